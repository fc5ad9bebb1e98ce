"""The Rust core. Private: its users are the task packages."""

from typing import Final, Literal, TypeAlias, final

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

PANGRAM_MAX_CANDIDATES: int
PANGRAM_MAX_LETTERS: int
PANGRAM_MAX_NUMBER: int

def pangram_check(sentence: str) -> None:
    """Refuse lower-case words that are no pangram, or that have no word to leave out."""

def pangram_words(count: int, seed: int) -> list[str]:
    """Different words: the lexicon's, and then made-up ones."""

@final
class PangramGenerator:
    """`pangrams` and `words` have one entry a line, and may be empty."""

    def __new__(
        cls,
        *,
        classic: bool,
        pangrams: str,
        level: int,
        activation: float,
        candidates: int,
        number: int,
        words: str,
    ) -> PangramGenerator: ...
    def sentence(self, seed: int) -> str:
        """`facts(seed).sentence`, without the work of the table."""

    def facts(self, seed: int) -> PangramFacts: ...

@final
class PangramFacts:
    """One puzzle in no language. Every read converts its value anew."""

    features: Final[int]
    """The bits that acted."""
    table: Final[str]
    rows: Final[list[tuple[str, str]]]
    """Each row's plain entry and token, in the table's order."""
    sentence: Final[str]
    word: Final[str]
    around_gap: Final[tuple[str, str]]
    """The tokens before and after the gap."""
    shown: Final[tuple[str, bool] | None]
    """The word of the answer's token that stays in view, and whether it is the first."""
    accepted: Final[list[str]]
    """Every right token. The first is that of `word`."""
    planted: Final[str]
    spare: Final[list[str]]
    """Words that are not in the table, as tokens for the instructions."""
    row_form: Final[tuple[str, int, bool]]
    """The operator, the entries before it, and whether plain is first (where the sum is even)."""
    row_sum: Final[tuple[int, int, int]]
    """The factor, the offset and the modulus."""
    rotation: Final[int | None]
    """None for binary."""
    shift: Final[int]
    ranks: Final[bytes]
    """The numbers 0 to 31, shuffled."""

# Replies

_Form: TypeAlias = Literal["block", "open-block", "boxed", "json", "text", "none"]
_Members: TypeAlias = list[tuple[str, str | _Members]]

def final_answer(reply: str, prompt: str, strict: bool) -> tuple[_Form, str]: ...
def own_words(reply: str, prompt: str) -> str:
    """All that a reply says outside reasoning and outside any echo of the prompt."""

def object_members(text: str, whole: bool) -> _Members:
    """The keys of the JSON-like objects in `text`, each with its value's text or members."""

@final
class Labels:
    def __new__(
        cls,
        meanings: list[tuple[str, int]],
        fillers: list[str],
        qualifiers: list[str],
        copulas: list[str],
    ) -> Labels: ...
    def meaning(self, label: str) -> int | None: ...
    def last_line(
        self, text: str, before: int | None, highest: int
    ) -> tuple[int, int | None, str, list[tuple[int, str]], str] | None:
        """The last labelled or numbered line: its byte, number, body, values and what follows."""
