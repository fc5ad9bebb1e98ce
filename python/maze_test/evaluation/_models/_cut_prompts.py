"""Tells from a server's counts of tokens that it dropped part of a prompt without a word.

Ollama does so past its context, and keeps either all that fits or half of that. So a cut shows as
a count that stays put, mostly next to a round number, while the prompts grow. A low count alone
proves little: tokenizers differ, and some servers leave cached tokens out.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

from maze_test.evaluation._models._response import Failure, Response
from maze_test.task import Item

_SMALLEST_CONTEXT = 508
"""A lower count is a placeholder, or what a cache left over."""
_MOST_CHARACTERS_A_TOKEN = 12
"""Three times what real tokenizers reach on these prompts."""
_USUAL_CHARACTERS_A_TOKEN = 4
"""Taken until the run has shown the tokenizer's own rate."""
_MARGIN = 0.85


class PromptCheck:
    """Learns the tokenizer's rate from the run, for each wording of a task."""

    def __init__(self) -> None:
        self.cut_counts: set[int] = set()
        self._lengths: defaultdict[str, dict[int, int]] = defaultdict(dict)
        """The characters of the shortest prompt that got each count of tokens."""

    def learn(self, item: Item, characters: int, response: Response) -> None:
        if count := response.usage.get("prompt"):
            lengths = self._lengths[_wording(item)]
            lengths[count] = min(characters, lengths.get(count, characters))

    def failure(
        self, item: Item, characters: int, response: Response, earlier: Sequence[Response] = ()
    ) -> Failure | None:
        """`earlier` are the turns of a conversation that has only grown since."""
        count = response.usage.get("prompt", 0)
        # Most servers count cached tokens among the prompt's, but not all do.
        most = count + response.usage.get("cached", 0)
        has_shrunk = any(most < turn.usage.get("prompt", 0) for turn in earlier[-1:])
        if count < _SMALLEST_CONTEXT:
            return None
        if not has_shrunk and not self._is_too_few(item, characters, count, most):
            return None
        self.cut_counts.add(count)
        return Failure(
            "context",
            f"the server cut the prompt: it counted only {count:,} tokens for {characters:,} "
            "characters. Give it a longer context (for Ollama, set OLLAMA_CONTEXT_LENGTH), or if "
            "its counts are wrong, use --check-prompt-tokens false",
        )

    def _is_too_few(self, item: Item, characters: int, count: int, most: int) -> bool:
        if characters > _MOST_CHARACTERS_A_TOKEN * most:
            return True
        lengths = self._lengths[_wording(item)]
        growth = characters / lengths.get(count, characters)
        if not (_is_round(count) or abs(growth - 1) > 0.02 or count in self.cut_counts):
            return False
        whole = {n: size for n, size in lengths.items() if n != count and not _is_round(n)}
        is_ceiling = _is_round(count) and count > max(whole, default=0)
        if is_ceiling and (growth != 1 or count in self.cut_counts):
            return True  # prompts of different lengths stop at a count that none has passed
        rate = max((size / n for n, size in whole.items()), default=_USUAL_CHARACTERS_A_TOKEN)
        return most < _MARGIN * characters / rate


def _is_round(count: int) -> bool:
    """Contexts are 512 or multiples of 1,024 tokens, give or take the few that a server keeps."""
    return abs(count - 512) <= 4 or (count > 512 and (count + 4) % 1024 <= 8)


def _wording(item: Item) -> str:
    return repr([item.task, *(value for value in item.options.values() if type(value) is str)])
