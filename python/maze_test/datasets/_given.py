"""Writes items that the user already has."""

from __future__ import annotations

from collections.abc import Generator

from maze_test.datasets._recipe import Part, Progress, Recipe
from maze_test.task import Item


class GivenItems:
    """The `Source` of a list of items. It is in memory already, so no worker would help."""

    def __init__(self, recipe: Recipe, items: tuple[Item, ...]) -> None:
        self._layout, self._items, self._done = recipe.layout, items, 0
        longest = sorted(items, key=lambda item: len(item.prompt))[-1:]
        self.encoding = recipe.encoding([(item, None) for item in longest])

    def skip(self, progress: Progress) -> None:
        self._done += progress.rows

    def parts(self, file_rows: int, drafts: str | None = None) -> Generator[Part, None, None]:
        while self._done < len(self._items):
            length = min(self.encoding.group_rows, file_rows - self._done % file_rows)
            items = self._items[self._done : self._done + length]
            self._done += len(items)
            content = self.encoding.encode(map(self._layout.row, items), whole_groups=True)
            yield Part(content, Progress(len(items), b"", []))
