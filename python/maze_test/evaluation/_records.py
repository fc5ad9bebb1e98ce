"""The lines of a run file as typed records, and the fold that makes a run of them."""

from __future__ import annotations

import os
import pickle
import sys
import tempfile
import threading
import weakref
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timezone
from typing import IO, Annotated, Any, TypeVar

from msgspec import Meta, Struct

from maze_test._core import VERSION
from maze_test.errors import InputError
from maze_test.evaluation._models import Response, size_of
from maze_test.evaluation._settings import MOST_SAMPLES
from maze_test.task import Item, Status
from maze_test.task.options import describe

BYTES_A_TOKEN = 3
"""For estimates. Tokenizers give from 2, for maps and moves, to 4, for prose."""
_MOST_IN_MEMORY = 4 * 2**20

Key = tuple[int, int]
"""An item's index and a sample."""
Index = Annotated[int, Meta(ge=0, lt=2**53)]
Sample = Annotated[int, Meta(ge=0, lt=MOST_SAMPLES)]
K = TypeVar("K")
V = TypeVar("V")


class _Line(Struct, frozen=True, rename="camel", tag_field="kind"):
    """In the file, the fields of a line's `response` stand among its own."""


class RunLine(_Line, frozen=True, tag="run"):
    """The first line. Its settings cannot change when the run is resumed."""

    format_version: int
    settings: dict[str, Any]

    @classmethod
    def of(cls, settings: dict[str, Any]) -> RunLine:
        """The line for these settings, in format 2 only if a reader of 1 would misread them."""
        is_later = settings.get("thinking") or settings.get("method")
        is_plain = settings["command"] in ("eval", "horizon") and not is_later
        return cls(1 if is_plain else 2, settings)


class PlanLine(_Line, frozen=True, tag="plan", kw_only=True):
    """Written each time that a command starts or resumes the run."""

    started: str = ""
    maze_test: str = ""
    plan: dict[str, Any]

    @classmethod
    def of(cls, plan: dict[str, Any]) -> PlanLine:
        now = datetime.now(timezone.utc).isoformat(timespec="seconds")
        return cls(started=now, maze_test=VERSION, plan=plan)


class ItemLine(_Line, frozen=True, tag="item"):
    """Another item at the same index is a longer walk, whose episodes go on from their turns."""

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

    def turn_lines(self) -> Iterator[TurnLine]:
        for number, response in enumerate(self.turns, 1):
            yield TurnLine(self.index, self.item.id, self.sample, number, response)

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
    def is_agents(self) -> bool:
        """Whether an agent played it, at its own pace and with its own tools."""
        return bool(self.settings["command"] == "mcp")

    def __repr__(self) -> str:
        right = sum(result.correct for result in self.results)
        errors = sum(result.score is None for result in self.results)
        counts = f"results={len(self.results)}, correct={right}, errors={errors}"
        return f"Run(model={self.model!r}, {counts}, path={self.path!r})"


def lines_of(
    settings: dict[str, Any],
    plan: dict[str, Any],
    results: Iterable[Result],
    under_way: Iterable[Result] = (),
) -> Iterator[Line]:
    """The shortest run file that holds these results."""
    yield from (RunLine.of(settings), PlanLine.of(plan))
    written = set()
    for some, are_finished in ((results, True), (under_way, False)):
        for result in some:
            if result.index not in written:
                written.add(result.index)
                yield ItemLine(result.index, result.item)
            yield from result.turn_lines()
            if are_finished:
                yield result.line()


class Store:
    """The state of a run after the lines that were added. It holds little but their places."""

    def __init__(self, lines: Iterable[Line] = ()) -> None:
        self.settings: dict[str, Any] = {}
        self.plan: dict[str, Any] = {"n": 0, "samples": 1}
        self.ids: dict[int, str] = {}
        self.has_a_reply = False
        self.tokens: Counter[str] = Counter()
        """The `prompt` and `completion` tokens so far, estimated where a model gave no count."""
        self._spool = _Spool()
        self._numbers: list[int] = []
        self._items: dict[int, int] = {}
        self._turns: dict[Key, list[int]] = {}
        self._results: dict[Key, int] = {}
        self._scored: set[Key] = set()
        self._opening_sizes: dict[int, int] = {}
        self._reply_sizes: Counter[Key] = Counter()
        for line in lines:
            self.add(line)

    @property
    def items(self) -> Mapping[int, Item]:
        return _Lookup(self._items, lambda index: self._spool[self._items[index]].item)

    @property
    def results(self) -> Mapping[Key, Result]:
        return _Lookup(self._results, lambda key: _result(self._spool, *self._places(key)))

    def is_scored(self, index: int, sample: int) -> bool:
        return (index, sample) in self._scored

    def turn_count(self, index: int, sample: int) -> int:
        return len(self._turns.get((index, sample), ()))

    def turns(self, index: int, sample: int) -> list[Response]:
        """The turns so far, also of an episode that an error paused."""
        return [self._spool[place].response for place in self._turns.get((index, sample), ())]

    def lines(self) -> Iterator[tuple[int, Line]]:
        """Every line with its number, in the file's order."""
        return ((number, self._spool[place]) for place, number in enumerate(self._numbers))

    def run(self, path: str | None = None) -> Run:
        """The run as it stands, which later lines leave as it is."""
        # An agent has seen an item as soon as it is stored.
        begun = {(i, 0) for i in self.ids} if self.settings.get("command") == "mcp" else self._turns
        results, under_way = (
            _Results(self._spool, [self._places(key) for key in sorted(keys)])
            for keys in (self._results, {*begun} - self._results.keys())
        )
        return Run(self.settings, self.plan, results, path, under_way)

    def _places(self, key: Key) -> _Places:
        return key, self._items[key[0]], tuple(self._turns.get(key, ())), self._results.get(key)

    def add(self, line: Line, number: int | None = None) -> None:
        """Fold one line in. It is refused if it cannot follow those before it."""
        if isinstance(line, RunLine) and self._numbers:
            raise InputError("a second run starts here; keep each run in a file of its own")
        if isinstance(line, (TurnLine, ResultLine)):
            self._check_reply(line)
        place = self._spool.append(line)
        self._numbers.append(number or place + 1)
        if isinstance(line, RunLine):
            self.settings = line.settings
        elif isinstance(line, PlanLine):
            self.plan = line.plan
        elif isinstance(line, ItemLine):
            self._add_item(line, place)
        else:
            self._add_reply(line, place)

    def _check_reply(self, line: TurnLine | ResultLine) -> None:
        if self.ids.get(line.index) != line.id:
            raise InputError(f"no earlier line holds the item {describe(line.id)}")
        count = self.turn_count(line.index, line.sample)
        if isinstance(line, TurnLine) and line.turn != count + 1:
            raise InputError(f"turn {line.turn} stands where turn {count + 1} should")
        if isinstance(line, ResultLine) and line.turns != count:
            raise InputError(f"the result has {line.turns} turns, but earlier lines hold {count}")

    def _add_item(self, line: ItemLine, place: int) -> None:
        index, item = line.index, line.item
        if self.ids.get(index, item.id) != item.id:
            for key in [key for key in self._results if key[0] == index]:
                self._reopen(key)
        self.ids[index], self._items[index] = item.id, place
        self._opening_sizes[index] = size_of(item.prompt)

    def _add_reply(self, line: TurnLine | ResultLine, place: int) -> None:
        key, response = (line.index, line.sample), line.response
        # A reply is stored again when its prompt turns out to be cut, or is taken as whole.
        earlier = self._spool[self._results[key]].response if key in self._results else Response()
        is_again = bool(response.usage) and response.seconds == earlier.seconds
        is_again &= response.usage == earlier.usage
        self._reopen(key)
        if isinstance(line, TurnLine):
            self._turns.setdefault(key, []).append(place)
        else:
            self._results[key] = place
            if response.error is None:
                self._scored.add(key)
        self.has_a_reply |= response.error is None or bool(response.reply)
        is_total = isinstance(line, ResultLine) and line.turns and not response.error
        if not (is_total or is_again):
            self._count_tokens(key, response, isinstance(line, TurnLine))

    def _reopen(self, key: Key) -> None:
        self._results.pop(key, None)
        self._scored.discard(key)

    def _count_tokens(self, key: Key, response: Response, is_turn: bool) -> None:
        written = size_of(response.reply or "")
        sizes = {
            "prompt": self._opening_sizes[key[0]] + self._reply_sizes[key],
            "completion": written + size_of(response.reasoning or ""),
        }
        for kind, size in sizes.items():
            estimate = 0 if response.error else size // BYTES_A_TOKEN
            self.tokens[kind] += response.usage.get(kind) or estimate
        if is_turn and "history" not in self.settings:
            self._reply_sizes[key] += written


_Places = tuple[Key, int, tuple[int, ...], int | None]
"""Where a spool has the lines of one episode: its item, its turns, and its result if any."""


def _result(spool: _Spool, key: Key, item: int, turns: Sequence[int], end: int | None) -> Result:
    responses = tuple(spool[place].response for place in turns)
    if end is None:
        last = responses[-1] if responses else Response()
        return Result(*key, spool[item].item, last, None, responses)
    line = spool[end]
    return Result(*key, spool[item].item, line.response, line.score, responses)


class _Results(Sequence[Result]):
    """Reads each result when it is asked for. It compares, copies and pickles as a tuple."""

    def __init__(self, spool: _Spool, places: list[_Places]) -> None:
        self._spool, self._places = spool, places

    def __len__(self) -> int:
        return len(self._places)

    def __getitem__(self, at: Any) -> Any:
        if isinstance(at, slice):
            return tuple(_Results(self._spool, self._places[at]))
        return _result(self._spool, *self._places[at])

    def __eq__(self, other: object) -> bool:
        is_alike = isinstance(other, (tuple, _Results)) and len(self) == len(other)
        return is_alike and all(ours == theirs for ours, theirs in zip(self, other, strict=True))  # type: ignore[call-overload]

    def __hash__(self) -> int:
        return hash(tuple(self))

    def __add__(self, other: Iterable[Result]) -> tuple[Result, ...]:
        return (*self, *other)

    def __reduce__(self) -> tuple[Any, ...]:
        return tuple, (list(self),)

    def __repr__(self) -> str:
        return repr(tuple(self))


class _Lookup(Mapping[K, V]):
    """Reads each value when it is asked for."""

    def __init__(self, keys: Collection[K], read: Callable[[K], V]) -> None:
        self._keys, self._read = keys, read

    def __getitem__(self, key: K) -> V:
        if key not in self._keys:
            raise KeyError(key)
        return self._read(key)

    def __contains__(self, key: object) -> bool:
        return key in self._keys

    def __iter__(self) -> Iterator[K]:
        return iter(self._keys)

    def __len__(self) -> int:
        return len(self._keys)


def spooled(values: Iterable[V]) -> Iterator[V]:
    """Takes all the values, in little memory, before it gives the first."""
    spool = _Spool()
    places = [spool.append(value) for value in values]
    return (spool[place] for place in places)


class _Spool:
    """A list that moves to a temporary file after its first megabytes, if there is room.

    The run file itself would not do: it may be a pipe, or change while a `Run` is still in use.
    """

    def __init__(self) -> None:
        self._entries: list[bytes | tuple[int, int]] = []
        self._held = self._end = 0
        self._file: IO[bytes] | None = None
        self._lock = threading.Lock()

    def append(self, value: object) -> int:
        """Returns the value's place."""
        data = pickle.dumps(value)
        self._held += len(data)
        span = self._write(data) if self._held > _MOST_IN_MEMORY else None
        self._entries.append(span or data)
        return len(self._entries) - 1

    def _write(self, data: bytes) -> tuple[int, int] | None:
        with self._lock:
            try:
                if self._file is None:
                    self._file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
                    weakref.finalize(self, self._file.close)
                self._file.seek(start := self._end)
                if self._file.write(data) < len(data):
                    return None
            except OSError:
                return None
            self._end += len(data)
            return start, len(data)

    def __getitem__(self, place: int) -> Any:
        entry = self._entries[place]
        return pickle.loads(entry if isinstance(entry, bytes) else self._read(*entry))

    def _read(self, start: int, size: int) -> bytes:
        assert self._file is not None
        if sys.platform == "win32":
            with self._lock:
                self._file.seek(start)
                return self._file.read(size)
        # Forked workers share the file's position, which this call leaves alone.
        return os.pread(self._file.fileno(), size, start)
