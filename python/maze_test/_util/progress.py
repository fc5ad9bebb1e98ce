"""A progress bar on standard error, shown only at a terminal or in a notebook."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def progress_bar(
    total: int | None, unit: str, *, done: int = 0, show: bool = True
) -> Iterator[Callable[[int], object]]:
    """Gives a function that adds to the count. `done` is what an earlier run finished."""
    watched = sys.stderr is not None and (sys.stderr.isatty() or "ipykernel" in sys.modules)
    if not (show and watched):
        yield lambda _: None
        return
    from tqdm import tqdm

    with tqdm(total=total, initial=done, unit=f" {unit}", dynamic_ncols=True, leave=False) as bar:
        yield bar.update
