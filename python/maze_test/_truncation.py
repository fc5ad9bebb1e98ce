"""What a reply earns when it reaches the token limit, in `eval` and in the frameworks alike."""

from dataclasses import replace

from maze_test._registry import score
from maze_test.task import Item, Score


def truncated_score(item: Item) -> Score:
    # The empty reply's score has the task's fields and metrics, each without credit.
    note = "The reply was cut off at the token limit, so it earns nothing."
    return replace(score(item, ""), status="truncated", notes=(note,))
