"""Everything that decides the bytes of a dataset, and what a writer needs of its source."""

from __future__ import annotations

import logging
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import BinaryIO, NamedTuple, Protocol

from maze_test.datasets._drafts import Draft
from maze_test.datasets._formats import Encoded, Encoding, FileFormat
from maze_test.datasets._layouts import Layout
from maze_test.task import Item, Task
from maze_test.task.sampling import Mix

# A shorter seed may be in a prompt by chance, and is soon guessed anyway.
_SMALLEST_SECRET_SEED = 10**6

_log = logging.getLogger("maze_test")


@dataclass(frozen=True)
class Recipe:
    """`items` are drawn from a mix of tasks, or given as they are."""

    items: Mix | tuple[Item, ...]
    n: int
    split: str
    layout: Layout
    file_format: FileFormat

    @property
    def is_batch(self) -> bool:
        return self.layout.name == "openai-batch"

    def encoding(self, examples: Sequence[tuple[Item, type[Task] | None]]) -> Encoding:
        """Fitted to some items of the set. Also warns where they give their seed away."""
        if not self.layout.shows_answers and any(
            item.seed >= _SMALLEST_SECRET_SEED and str(item.seed) in item.prompt
            for item, _ in examples
        ):
            _log.warning(
                "The prompts show their seeds, from which anyone can make the answers: "
                "leave out the option that shows them."
            )
        rows = [self.layout.row(item, task) for item, task in examples]
        return Encoding.fitted(self.file_format, rows, self.layout.blank_row())


class Progress(NamedTuple):
    """So many rows, with what a later run needs to go on after them."""

    rows: int
    fingerprints: bytes
    positions: list[int]


class Part(NamedTuple):
    """Consecutive rows of one file."""

    content: Encoded | Draft
    progress: Progress


class Source(Protocol):
    encoding: Encoding

    def skip(self, progress: Progress) -> None:
        """Move past rows that an earlier run wrote."""

    def parts(self, file_rows: int, drafts: str | None = None) -> Generator[Part, None, None]:
        """The remaining rows in order, for files of `file_rows` rows each.

        Given a folder for `drafts`, a part may be a whole file there.
        """


def write_parts(
    file: BinaryIO, source: Source, parts: Iterable[Part], note: Callable[[Progress], object]
) -> None:
    def contents() -> Iterator[Encoded]:
        for content, progress in parts:
            assert not isinstance(content, Draft)
            yield content
            note(progress)

    source.encoding.write(file, contents())
