"""The lines of a run file as typed records, and the fold that makes a run of them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timezone
from typing import Annotated, Any, NamedTuple

from msgspec import Meta, Struct

from maze_test._core import VERSION
from maze_test.errors import InputError
from maze_test.evaluation._models import Response, size_of
from maze_test.evaluation._settings import MOST_SAMPLES
from maze_test.evaluation._spool import LazyMapping, LazyTuple, Spool
from maze_test.task import Item, Status
from maze_test.task.options import describe

BYTES_A_TOKEN = 3
"""Estimates assume this. Tokenizers give from 2, for maps and moves, to 4, for prose."""

Key = tuple[int, int]
"""An episode is named by its item's index and its sample."""
Index = Annotated[int, Meta(ge=0, lt=2**53)]
Sample = Annotated[int, Meta(ge=0, lt=MOST_SAMPLES)]


class _Line(Struct, frozen=True, rename="camel", tag_field="kind"):
    """A line of a run file. There, the fields of its `response` stand among its own."""


class RunLine(_Line, frozen=True, tag="run"):
    """The first line. Its settings cannot change when the run is resumed."""

    format_version: int
    settings: dict[str, Any]

    @classmethod
    def of(cls, settings: dict[str, Any]) -> RunLine:
        """Make the line, in format 2 only if a reader of format 1 would misread the settings."""
        is_later = settings.get("thinking") or settings.get("method")
        is_plain = settings["command"] in ("eval", "horizon") and not is_later
        return cls(1 if is_plain else 2, settings)


class PlanLine(_Line, frozen=True, tag="plan", kw_only=True):
    """What a command set out to ask. One is written at each start and each resume."""

    started: str = ""
    maze_test: str = ""
    plan: dict[str, Any]

    @classmethod
    def of(cls, plan: dict[str, Any]) -> PlanLine:
        now = datetime.now(timezone.utc).isoformat(timespec="seconds")
        return cls(started=now, maze_test=VERSION, plan=plan)


class ItemLine(_Line, frozen=True, tag="item"):
    """An item. A later one at its index is a longer walk, which goes on from the same turns."""

    index: Index
    item: Item


class TurnLine(_Line, frozen=True, tag="turn"):
    """One reply in a task of many turns. `turn` counts from 1."""

    index: Index
    id: str
    sample: Sample
    turn: int
    response: Response


class ResultLine(_Line, frozen=True, tag="result", kw_only=True):
    """The end of an episode, or the error that paused it. It replaces an earlier result."""

    index: Index
    id: str
    sample: Sample
    status: Status
    turns: int = 0
    response: Response
    score: dict[str, Any] | None


Line = RunLine | PlanLine | ItemLine | TurnLine | ResultLine


@dataclass(frozen=True)
class Result:
    """One sample of the run's item number `index`.

    `score` is what `Score.to_dict` gives, or None after an error. In a task of many turns,
    `turns` holds each reply, and `response` is the last one with the tokens and seconds of all, or
    the error that paused the episode.
    """

    index: int
    sample: int
    item: Item
    response: Response
    score: dict[str, Any] | None = field(hash=False, repr=False)
    turns: tuple[Response, ...] = field(default=(), repr=False)

    @property
    def reply(self) -> str | None:
        return self.response.reply

    @property
    def responses(self) -> tuple[Response, ...]:
        """Each response that holds a reply, in a task of one turn or of many."""
        return self.turns or (() if self.response.error else (self.response,))

    @property
    def replies(self) -> list[str]:
        return [response.reply or "" for response in self.responses]

    @property
    def status(self) -> Status:
        status: Status = "error" if self.score is None else self.score["status"]
        return status

    @property
    def correct(self) -> bool:
        return self.score is not None and bool(self.score["correct"])

    def line(self) -> ResultLine:
        return ResultLine(
            index=self.index,
            id=self.item.id,
            sample=self.sample,
            status=self.status,
            turns=len(self.turns),
            response=self.response,
            score=self.score,
        )


@dataclass(frozen=True)
class Run:
    """A model's results, in order of item and sample, with the settings that produced them.

    `settings` cannot change when a run is resumed. `plan` can: it holds `n` and `samples`.
    `under_way` holds the episodes that are begun but have no result yet.
    """

    settings: dict[str, Any] = field(hash=False)
    plan: dict[str, Any] = field(hash=False)
    results: Sequence[Result] = ()
    path: str | None = field(default=None, compare=False)
    under_way: Sequence[Result] = ()

    @property
    def model(self) -> str:
        return str(self.settings["model"])

    @property
    def is_horizon(self) -> bool:
        return bool(self.settings["command"] == "horizon")

    @property
    def is_survival(self) -> bool:
        """Whether it is a horizon in turns, where a walk that is still right stays under way."""
        return self.is_horizon and self.settings.get("method") == "survival"

    @property
    def is_agents(self) -> bool:
        """Whether an agent played it, at its own pace and with its own tools."""
        return bool(self.settings["command"] == "mcp")

    def __repr__(self) -> str:
        right = sum(result.correct for result in self.results)
        errors = sum(result.score is None for result in self.results)
        counts = f"results={len(self.results)}, correct={right}, errors={errors}"
        return f"Run(model={self.model!r}, {counts}, path={self.path!r})"


def lines_of(run: Run) -> Iterator[Line]:
    """Give the lines of the shortest file that holds the run."""
    yield from (RunLine.of(run.settings), PlanLine.of(run.plan))
    written = set()
    for results, are_finished in ((run.results, True), (run.under_way, False)):
        for result in results:
            if result.index not in written:
                written.add(result.index)
                yield ItemLine(result.index, result.item)
            for number, response in enumerate(result.turns, 1):
                yield TurnLine(result.index, result.item.id, result.sample, number, response)
            if are_finished:
                yield result.line()


class Store:
    """The state of a run after the lines that it has been given.

    The lines go to a spool, and the store keeps only their places in it.
    """

    def __init__(self, path: str | None = None) -> None:
        self.path = path
        self.settings: dict[str, Any] = {}
        self.plan: dict[str, Any] = {"n": 0, "samples": 1}
        self.plans: dict[int, PlanLine] = {}
        """Every plan, by the number of its line."""
        self.ids: dict[int, str] = {}
        self.has_a_reply = False
        self.error_count = 0
        """The number of results that were errors, those that were replaced included."""
        self.tokens: Counter[str] = Counter()
        """The `prompt` and `completion` tokens so far, estimated where a model gave no count."""
        self._lines = Spool[Line]()
        self._numbers: list[int] = []
        self._items: dict[int, int] = {}
        self._turns: dict[Key, list[int]] = {}
        self._results: dict[Key, int] = {}
        self._scored: set[Key] = set()
        self._opening_sizes: dict[int, int] = {}
        self._reply_sizes: Counter[Key] = Counter()

    @property
    def items(self) -> Mapping[int, Item]:
        return LazyMapping(self._items, lambda index: self._lines[self._items[index]].item)

    @property
    def results(self) -> Mapping[Key, Result]:
        return LazyMapping(self._results, lambda key: self._snapshot([key])[0])

    def is_scored(self, index: int, sample: int) -> bool:
        return (index, sample) in self._scored

    def turn_count(self, index: int, sample: int) -> int:
        return len(self._turns.get((index, sample), ()))

    def turns(self, index: int, sample: int) -> list[Response]:
        """Give an episode's turns so far, also where an error has paused it."""
        return [self._lines[place].response for place in self._turns.get((index, sample), ())]

    def lines(self) -> Iterator[tuple[int, Line]]:
        """Give every line with its number, in the file's order."""
        return zip(self._numbers, self._lines, strict=True)

    def line_of_item(self, index: int) -> int:
        return self._numbers[self._items[index]]

    def line_of_result(self, key: Key) -> int:
        return self._numbers[self._results[key]]

    def run(self) -> Run:
        """Give the run as it stands. Later lines do not change it."""
        # An agent has seen an item as soon as it is stored.
        begun = {(i, 0) for i in self.ids} if self.settings.get("command") == "mcp" else self._turns
        results, under_way = map(self._snapshot, (self._results, {*begun} - self._results.keys()))
        return Run(self.settings, self.plan, results, self.path, under_way)

    def _snapshot(self, keys: Iterable[Key]) -> Sequence[Result]:
        places = [
            _Places(key, self._items[key[0]], (*self._turns.get(key, ()),), self._results.get(key))
            for key in sorted(keys)
        ]
        return _Results(self._lines, places)

    def add(self, line: Line) -> None:
        """Add the next line. It is refused if it cannot follow those before it."""
        self._fold(line, len(self._lines) + 1)

    def add_item(self, index: int, item: Item) -> None:
        """Add the line of an item, unless the run already has the item at that index."""
        if self.ids.get(index) != item.id:
            self.add(ItemLine(index, item))

    def _fold(self, line: Line, number: int) -> None:
        self._check(line)
        place = len(self._lines)
        self._lines.append(line)
        self._numbers.append(number)
        if isinstance(line, RunLine):
            self.settings = line.settings
        elif isinstance(line, PlanLine):
            self.plan, self.plans[number] = line.plan, line
        elif isinstance(line, ItemLine):
            self._fold_item(line.index, line.item, place)
        else:
            self._fold_reply(line, place)

    def _check(self, line: Line) -> None:
        if isinstance(line, RunLine) and self._lines:
            raise InputError("a second run starts here; keep each run in a file of its own")
        if not isinstance(line, (TurnLine, ResultLine)):
            return
        if self.ids.get(line.index) != line.id:
            raise InputError(f"no earlier line holds the item {describe(line.id)}")
        count = self.turn_count(line.index, line.sample)
        if isinstance(line, TurnLine) and line.turn != count + 1:
            raise InputError(f"turn {line.turn} stands where turn {count + 1} should")
        if isinstance(line, ResultLine) and line.turns != count:
            raise InputError(f"the result has {line.turns} turns, but earlier lines hold {count}")

    def _fold_item(self, index: int, item: Item, place: int) -> None:
        if self.ids.get(index, item.id) != item.id:
            for key in [key for key in self._results if key[0] == index]:
                self._drop_result(key)
        self.ids[index], self._items[index] = item.id, place
        self._opening_sizes[index] = size_of(item.prompt)

    def _fold_reply(self, line: TurnLine | ResultLine, place: int) -> None:
        key, response = (line.index, line.sample), line.response
        self._count_tokens(key, line)
        self._drop_result(key)
        self.has_a_reply |= response.error is None or bool(response.reply)
        if isinstance(line, TurnLine):
            self._turns.setdefault(key, []).append(place)
            return
        self._results[key] = place
        if response.error:
            self.error_count += 1
        else:
            self._scored.add(key)

    def _drop_result(self, key: Key) -> None:
        self._results.pop(key, None)
        self._scored.discard(key)

    def _count_tokens(self, key: Key, line: TurnLine | ResultLine) -> None:
        response = line.response
        if isinstance(line, ResultLine) and line.turns and not response.error:
            return  # it holds the totals of turns that are counted already
        if response.usage and key in self._results:
            # A reply is stored again when its prompt turns out to be cut, or is taken as whole.
            earlier = self._lines[self._results[key]].response
            if (response.usage, response.seconds) == (earlier.usage, earlier.seconds):
                return
        written = size_of(response.reply or "")
        sizes = {
            "prompt": self._opening_sizes[line.index] + self._reply_sizes[key],
            "completion": written + size_of(response.reasoning or ""),
        }
        for kind, size in sizes.items():
            estimate = 0 if response.error else size // BYTES_A_TOKEN
            self.tokens[kind] += response.usage.get(kind) or estimate
        if isinstance(line, TurnLine) and "history" not in self.settings:
            self._reply_sizes[key] += written


class _Places(NamedTuple):
    """Where a store's spool has the lines of one episode."""

    key: Key
    item: int
    turns: tuple[int, ...]
    result: int | None


class _Results(LazyTuple[Result]):
    """Puts each result together from its lines."""

    def __init__(self, lines: Spool[Line], places: list[_Places]) -> None:
        self._lines, self._entries = lines, places

    def _load(self, entry: _Places) -> Result:
        item = self._lines[entry.item].item
        turns = tuple(self._lines[place].response for place in entry.turns)
        if entry.result is None:
            return Result(*entry.key, item, turns[-1] if turns else Response(), None, turns)
        line = self._lines[entry.result]
        return Result(*entry.key, item, line.response, line.score, turns)
