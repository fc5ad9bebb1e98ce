"""What a worker does. Each call also tells how many seconds it took."""

from __future__ import annotations

from array import array
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from maze_test.datasets._drafts import Draft, write_draft
from maze_test.datasets._formats import Encoded, Encoding
from maze_test.datasets._layouts import Layout, Row, compact_json
from maze_test.datasets._pool import Parcel, Stopwatch
from maze_test.errors import GenerationError, OptionError
from maze_test.task.registry import register_task
from maze_test.task.sampling import Mix, Survey

Built = list[Encoded] | list[Draft] | GenerationError | None
"""Something for each order, or why not: a seed gave no item, or no draft could be written."""


class Order(NamedTuple):
    """Consecutive rows of one file, and the seeds that were picked for them."""

    numbers: range
    seeds: array[int]


@dataclass(frozen=True)
class Work:
    """What a worker needs to know of the set."""

    mix: Mix
    layout: Layout
    encoding: Encoding

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        for task in {type(task) for task in self.mix.tasks}:
            with suppress(OptionError):  # its hooks may look it up by name
                register_task(task)

    def rows(self, order: Order) -> Iterator[Row]:
        (numbers, seeds), make_row = order, self.layout.row
        tasks, width = self.mix.tasks, self.mix.width
        options = [compact_json(task.options) for task in tasks]
        first_pick = numbers.start // width
        for number in numbers:
            turn = number % len(tasks)
            item = tasks[turn].item(seeds[number // width - first_pick])
            yield make_row(item, type(tasks[turn]), options[turn])
        # A pair stands or falls as one, so the part that begins it tries the rest of it.
        if (begun := numbers.stop % width) and begun <= len(numbers):
            for task in tasks[begun:]:
                task.item(seeds[-1])


def survey(
    parcel: Parcel[Work], lane: int, positions: range, try_items: bool
) -> tuple[Survey, float]:
    stream, watch = parcel.open().mix.streams[lane], Stopwatch()
    return stream.survey(positions, try_items=try_items), watch.seconds()


def encode(parcel: Parcel[Work], order: Order, whole_groups: bool) -> tuple[Built, float]:
    work, watch = parcel.open(), Stopwatch()
    try:
        return [work.encoding.encode(work.rows(order), whole_groups=whole_groups)], watch.seconds()
    except GenerationError as error:
        return error, 0.0


def write_drafts(parcel: Parcel[Work], orders: list[Order], folder: str) -> tuple[Built, float]:
    """Each order is a whole file."""
    work, watch = parcel.open(), Stopwatch()
    if not work.encoding.is_the_same_here:
        return None, 0.0
    try:
        writers = (partial(work.encoding.write_rows, rows=work.rows(order)) for order in orders)
        return [write_draft(folder, write) for write in writers], watch.seconds()
    except GenerationError as error:
        return error, 0.0
    except OSError:  # if the disk is at fault, the coordinator meets that too, and reports it
        return None, 0.0
