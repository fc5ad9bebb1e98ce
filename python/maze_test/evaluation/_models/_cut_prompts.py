"""Tells from a server's counts of tokens that it dropped part of a prompt without a word.

The one rule is that more words take more tokens, under any tokenizer. A count can break it against
the prompt's own words, against other prompts, or against the episode's previous request. That is
proof of a cut unless an honest server could give the same count, because it leaves cached tokens
out or ignores earlier reasoning. Then the cut is only possible, and the reply is scored.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import Literal

from maze_test.evaluation._models._records import Failure, Question, Response, size_of

Evidence = Literal["none", "possible", "proof"]

_WORD = re.compile(rb"\S{1,12}")
"""No tokenizer joins two words, or as a rule fits more bytes than this into a token."""
_PIECE = re.compile(r"[^\w\s]?[A-Za-z]+|\d+|[^\w\s]+|\w{1,3}")
"""What tokenizers split a text into first: more than words, but more than a gateway may count."""
_MOST_BYTES_A_TOKEN = 6
"""For gateways that estimate their counts from the length, usually at four bytes a token."""
_SMALLEST_LIMIT = 500
"""An opening's count below this is a placeholder, or what a cache left over."""
_SMALLEST_USUAL_LIMIT = 2_000
_CERTAIN_GROWTH = 8
"""Words. Prompts that differ by fewer often have the same count."""
_TEMPLATE_TOKENS = 32
"""By which a template may write a turn differently once it is no longer the last."""
_CACHE_BLOCK = 1_024


class PromptCheck:
    """Judges the counts that one server gives in one run."""

    def __init__(self) -> None:
        self.limits: set[int] = set()
        """The counts that this server has provably cut openings to."""
        self._openings: Counter[int] = Counter()
        self._words: defaultdict[int, set[int]] = defaultdict(set)
        """For each count, the numbers of words in the openings that got it."""

    def checked(self, question: Question, response: Response) -> Response:
        """Add an error to a response whose prompt was cut, or `may_be_cut` short of proof."""
        if not response.usage.get("prompt"):
            return response
        if question.turns:
            evidence = _in_episode(question, response)
        else:
            evidence = self._in_opening(question.item.prompt, response.usage)
        if evidence == "proof":
            return _cut(response)
        return response.replace(may_be_cut=True) if evidence == "possible" else response

    def withdrawn(self, response: Response) -> Response:
        """Add an error to an opening's response if later ones show its count to be a limit."""
        return _cut(response) if response.usage.get("prompt") in self.limits else response

    def doubts(self, usage: Mapping[str, int]) -> bool:
        """Check whether an opening with these counts may have been cut, in view of the others."""
        count = usage.get("prompt", 0)
        # Prompts of one length cannot show growth, and an honest count can be the same for all.
        is_stuck = count > _SMALLEST_USUAL_LIMIT and self._openings[count] > 1 and _is_round(count)
        return count in self.limits or (is_stuck and not self._most_nearby(count))

    def _in_opening(self, prompt: str, usage: Mapping[str, int]) -> Evidence:
        """Judge a first prompt's count. Any two of low, round and repeated prove a cut."""
        count = usage.get("prompt", 0)
        if count < _SMALLEST_LIMIT:
            return "none"
        self._openings[count] += 1
        self._words[count].add(_words(prompt))
        is_low = _with_cached(usage) < _fewest_tokens(prompt)
        if is_low + _is_round(count) + self._ignores_growth(count) >= 2:
            self.limits.add(count)
        return "proof" if count in self.limits else "possible" if is_low else "none"

    def _ignores_growth(self, count: int) -> bool:
        """Check whether prompts of many lengths pile up on this count, as on no count near it."""
        lengths = self._words[count]
        if len(lengths) < 3 or max(lengths) - min(lengths) < _CERTAIN_GROWTH:
            return False
        return len(lengths) >= 3 + 3 * self._most_nearby(count)

    def _most_nearby(self, count: int) -> int:
        nearby = (other for other in range(count - 32, count + 33) if other != count)
        return max(len(self._words.get(other, ())) for other in nearby)


def _in_episode(question: Question, response: Response) -> Evidence:
    """Judge a later request's count by how far it falls short of the earlier ones."""
    turns, count = question.turns, response.usage["prompt"]
    counts = [turn.usage.get("prompt", 0) for turn in turns]
    if not all(counts) or count == counts[0]:  # a placeholder never changes
        return "none"
    # Most servers count cached tokens among the prompt's, but not all do.
    totals = [_with_cached(turn.usage) for turn in turns]
    least = min(_fewest_due(question, counts), _fewest_due(question, totals))
    shortfall = least - _with_cached(response.usage)
    if shortfall <= _TEMPLATE_TOKENS:
        return "none"
    # A cache of the previous request leaves what is new, which past a full history is nearly all.
    _, reply, observation = question.shown[-1]
    new = turns[-1].usage.get("completion", size_of(reply)) + size_of(observation)
    may_be_cached = count <= new + _CACHE_BLOCK or len(question.shown) < len(turns)
    has_counted_whole = len(turns) > 1 and not any(turn.may_be_cut for turn in turns)
    reasoning = sum(turn.usage.get("completion", least) for turn in turns if _may_shrink(turn))
    is_proof = has_counted_whole and not may_be_cached and shortfall > reasoning
    return "proof" if is_proof else "possible"


def _fewest_due(question: Question, counts: list[int]) -> int:
    """Give the previous request's count, plus what was added since and less what was left out."""
    shown = question.shown
    if len(question.shown_whole) < len(shown):  # only the opening is as it was
        return counts[0] + sum(_fewest_added(question, *turn) for turn in shown)
    # Each step in the counts is the turn that came in, less the one that left the history. So the
    # steps a whole history apart add up to the turn that has left now, if one has.
    history = len(shown)
    steps = range(len(counts) - history - 1, -1, -history)
    left_out = sum(counts[turn + 1] - counts[turn] for turn in steps)
    return counts[-1] + _fewest_added(question, *shown[-1]) - left_out


def _fewest_added(question: Question, turn: int | None, reply: str, observation: str) -> int:
    """Give the fewest tokens that a reply and its observation add to a conversation."""
    # Templates drop a thought from earlier replies.
    said = re.split(r"</think\w*>|\[/THINK\]|<\|message\|>|<channel\|>", reply)[-1]
    usage = {} if turn is None else question.turns[turn].usage
    written = usage.get("completion", 0) - usage.get("reasoning", 0)
    # The server's own count may include reasoning that it does not show.
    counted = min(written, len(_PIECE.findall(said))) if said == reply else 0
    return max(counted, _fewest_tokens(said)) + _fewest_tokens(observation)


def _may_shrink(turn: Response) -> bool:
    """Check whether a server may read the turn's reasoning at first, and ignore it later."""
    return turn.has_reasoning or bool(turn.carried) or "</think" in (turn.reply or "")


def _with_cached(usage: Mapping[str, int]) -> int:
    return usage.get("prompt", 0) + usage.get("cached", 0)


def _words(text: str) -> int:
    return len(_WORD.findall(text.encode(errors="replace")))


def _fewest_tokens(text: str) -> int:
    return min(_words(text), size_of(text) // _MOST_BYTES_A_TOKEN)


def _is_round(count: int) -> bool:
    """Check for a context's size: 512 or a multiple of 1,024, give or take a few tokens."""
    return abs(count - 512) <= 4 or (count > 512 and (count + 4) % 1024 <= 8)


def _cut(response: Response) -> Response:
    message = (
        f"the server cut the prompt: it counted only {response.usage['prompt']:,} tokens. Give it "
        "a longer context (for Ollama, set OLLAMA_CONTEXT_LENGTH), or if its counts are wrong, "
        "score the stored replies with --check-prompt-tokens false"
    )
    return response.replace(error=Failure("context", message))
