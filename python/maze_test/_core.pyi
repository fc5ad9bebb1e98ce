"""The Rust core. Private: its users are the task packages."""

VERSION: str
MAX_SIDE: int
MAX_CELLS: int

# Maze trials

# Pac-Man

PACMAN_MAX_SIDE: int

def pacman_validate(options: tuple[int, int, int, int, float, float]) -> None:
    """Refuse pieces that do not fit. `options`: rows, cols, ghosts, pellets, braid, dot density."""

def pacman_generate(
    options: tuple[int, int, int, int, float, float], seed: int
) -> tuple[str, str, int, int]:
    """A board, its best route, the food on that route and the food on the board."""

def pacman_solve(board: str) -> tuple[str, str, int, int]:
    """As `pacman_generate`, for a user's board, which comes back without its margins."""

def pacman_replay(board: str, moves: str) -> tuple[str, int, tuple[int, int], int, int, int]:
    """The ending, moves made, last cell, food eaten, food on the board and shortest length."""

def pacman_design(
    rows: int | None, cols: int | None, seed: int
) -> tuple[str, int, int, tuple[int, int, int, int], int]:
    """A board, its rows and columns, its `strict` for `pacman_check`, and its wall percentage."""

def pacman_check(
    board: str, rows: int, cols: int, strict: tuple[int, int, int, int] | None
) -> list[tuple[str, str]]:
    """Each failed check and why. `strict`: ghosts, pellets, fewest moves, fewest inner walls."""

# Pangrams

# Replies
