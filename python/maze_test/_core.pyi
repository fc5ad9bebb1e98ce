"""The Rust core. Private: its users are the task packages."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Final, Literal, Protocol, TypeAlias, TypedDict, final

from maze_test.errors import GenerationError

__all__ = [
    "MAX_CELLS",
    "MAX_MAZE_MOVES",
    "MAX_MAZE_PIECES",
    "MAX_SIDE",
    "PACMAN_MAX_SIDE",
    "PANGRAM_MAX_CANDIDATES",
    "PANGRAM_MAX_LETTERS",
    "PANGRAM_MAX_NUMBER",
    "TRACK_MAX_MOVES",
    "TRACK_MAX_SIDE",
    "VERSION",
    "Canvas",
    "ExactRecords",
    "ExploreMap",
    "ExplorePlay",
    "ExploreWording",
    "FieldForm",
    "ItemIds",
    "Labels",
    "MazeLayout",
    "MazeRecipe",
    "MazeStart",
    "MazeStep",
    "MazeWalk",
    "PacmanBrief",
    "PacmanConstruction",
    "PacmanDesign",
    "PacmanDesigner",
    "PacmanFault",
    "PacmanGame",
    "PacmanGenerator",
    "PacmanRound",
    "PacmanSearch",
    "PacmanSolved",
    "PangramFacts",
    "PangramGenerator",
    "PangramRow",
    "Picker",
    "PieceTraits",
    "QuestionForm",
    "RouteReader",
    "Sprite",
    "StepEvents",
    "StepPhrases",
    "Track",
    "TrackRecipe",
    "TrackWording",
    "add_up",
    "candidate_seeds",
    "cell_name",
    "json_members",
    "narrowed",
    "opens_thought",
    "pacman_forks",
    "pacman_replay",
    "pacman_search",
    "pacman_solve",
    "pacman_walk",
    "pangram_check",
    "pangram_words",
    "parse_cell_name",
    "scan_reply",
    "split_marks",
    "survey",
    "track_fields",
    "track_leg_ends",
    "track_symbols",
    "words_after_thought",
]

VERSION: str
MAX_SIDE: int
MAX_CELLS: int

def candidate_seeds(prefix: str, start: int, stop: int) -> list[int]: ...
def survey(
    prefix: str,
    start: int,
    stop: int,
    tenths: tuple[int, int],
    hooks: Sequence[Callable[[int], bytes | None]],
) -> tuple[bytes, GenerationError | None]: ...

@final
class Sprite:
    def __new__(cls, layers: Sequence[tuple[str, str, str, float]], size: int) -> Sprite: ...

@final
class Canvas:
    def __new__(cls, width: int, height: int) -> Canvas: ...
    def fill(self, boxes: Sequence[tuple[int, int, int, int]], paint: str) -> None: ...
    def paint(self, sprite: Sprite, left: int, top: int) -> None: ...
    def png(self) -> bytes: ...

@final
class ItemIds:
    def __new__(cls, identity: str) -> ItemIds: ...
    def of(self, seed: int) -> str: ...

@final
class Picker:
    def __new__(cls, shares: Sequence[float], width: int) -> Picker: ...
    def positions(self) -> list[int]: ...
    def restart(self, positions: Sequence[int]) -> None: ...
    def remember(self, fingerprints: bytes) -> None: ...
    def forget(self, fingerprints: bytes) -> None: ...
    def offer(self, picked: int, candidates: bytes) -> None: ...
    def limit(self, picked: int) -> int: ...
    def pick(self, picked: int, count: int) -> tuple[bytes, bytes]: ...

# Maze trials. Cells cross by name, or as a row and a column counted from 0.

MAX_MAZE_MOVES: int
MAX_MAZE_PIECES: int

_Fields: TypeAlias = dict[str, Any]

def cell_name(row: int, col: int) -> str: ...
def parse_cell_name(name: str) -> tuple[int, int]: ...

@final
class PieceTraits:
    """What a piece is. What its kind lacks is "" or 0."""

    kind: Final[str]
    material: Final[str]
    treasure: Final[str]
    amount: Final[int]
    duration: Final[int]
    def __new__(
        cls,
        kind: str,
        *,
        material: str = "",
        treasure: str = "",
        amount: int = 0,
        duration: int = 0,
    ) -> PieceTraits: ...
    def __eq__(self, other: object, /) -> bool: ...
    def __hash__(self) -> int: ...

@final
class MazeStart:
    health: Final[int]
    max_health: Final[int]
    keys: Final[list[int]]
    """Ordinary, copper, silver and gold."""
    treasures: Final[int]
    def __new__(
        cls, *, health: int, max_health: int, keys: Sequence[int], treasures: int
    ) -> MazeStart: ...
    def __eq__(self, other: object, /) -> bool: ...
    def __hash__(self) -> int: ...

@final
class StepEvents:
    """What happened in one move. Pieces are places in `MazeLayout.pieces()`."""

    blocked: Final[str | None]
    used: Final[int | None]
    passed_chest: Final[int | None]
    reached_goal: Final[bool]
    poison_damage: Final[int]
    speed_expired: Final[bool]
    died: Final[bool]
    def __eq__(self, other: object, /) -> bool: ...
    def __hash__(self) -> int: ...

@final
class MazeStep:
    direction: Final[str]
    target: Final[str | None]
    """The cell that the move tries to enter, if that is on the map."""
    before: Final[_Fields]
    events: Final[StepEvents]
    after: Final[_Fields]

@final
class MazeRecipe:
    revision: Final[int]
    def __new__(
        cls,
        options: Mapping[str, Any],
        revision: int,
        medicine_rooms: bool,
        move_time: Sequence[int],
    ) -> MazeRecipe: ...
    def kinds(self) -> list[str]:
        """The kinds of door and object that each of its mazes holds."""
    def check(self) -> None:
        """Refuse what is past a limit, and what no seed can give."""
    def generate(self, seed: int) -> tuple[MazeWalk, int]:
        """The trial's walk and its effective seed."""
    def walls(self, seed: int) -> bytes: ...
    def furnish(self, bare: MazeLayout, seed: int) -> MazeLayout: ...

@final
class MazeLayout:
    rows: Final[int]
    cols: Final[int]
    entry: Final[str]
    goal: Final[str]
    def __new__(
        cls,
        rows: Sequence[str],
        entry: str,
        goal: str,
        pieces: Sequence[tuple[str, PieceTraits]],
        move_time: Sequence[int],
    ) -> MazeLayout: ...
    @staticmethod
    def carve(rows: int, cols: int, braid: float, seed: int) -> MazeLayout: ...
    def pieces(self) -> list[tuple[str, PieceTraits]]:
        """Doors and then objects."""
    def draw(self) -> str: ...
    def measure(self) -> dict[str, Any]:
        """Those attributes of `Metrics` that take a search or a count of cells."""
    def problems(self) -> list[str]: ...
    def route(self, start: str, end: str) -> list[tuple[int, int]] | None: ...
    def walk(self, moves: str, start: MazeStart, entry: str | None = None) -> MazeWalk: ...

@final
class MazeWalk:
    def __len__(self) -> int: ...
    def layout(self) -> MazeLayout: ...
    def start(self) -> MazeStart: ...
    def moves(self) -> str: ...
    def fields(self) -> _Fields:
        """The final state, under the names by which questions ask."""
    def checkpoints(self, interval: int) -> list[str]: ...
    def uses(self) -> list[tuple[int, int]]:
        """The move and the piece of each use, earliest first."""
    def step(self, index: int) -> MazeStep: ...
    def distinct_events(self) -> set[StepEvents]: ...
    def guess_by_pillars(self) -> _Fields: ...
    def guess_by_pairs(self) -> _Fields: ...
    def guess_by_beam(self) -> _Fields: ...
    def guess_from_objects(self) -> list[tuple[float, _Fields]]:
        """The ends of likely walks, each with the weight of its vote."""
    def misreadings(self) -> list[tuple[str, _Fields]]:
        """The final state under each single misreading of the rules."""

_Position: TypeAlias = tuple[int, int]
"""A row and a column, counted from 1."""

class _Par(TypedDict):
    mean: float
    budget: int
    tie_break: int

class _Plan(TypedDict):
    aim: Literal["goal", "key", "door", "frontier"]
    start: _Position
    sighted: list[_Position]
    target: _Position
    moves: str
    distance: int

class _Leg(TypedDict):
    layers: list[list[tuple[_Position, str]]]
    moves: str

class _Mistake(TypedDict):
    turn: int
    move: int
    row: int
    col: int

class _Tally(TypedDict):
    moves: int
    blocked: int
    retraced: int
    progress: float
    wall: _Mistake | None
    loop: _Mistake | None
    strikes: list[_Mistake]

@final
class ExploreMap:
    HEALTH: Final[int]
    TRAP_DAMAGE: Final[int]
    HEALING: Final[int]
    STRIKES: Final[int]
    def __new__(cls, rows: Sequence[str]) -> ExploreMap: ...
    @staticmethod
    def generate(*, rows: int, cols: int, doors: int, traps: int, seed: int) -> ExploreMap: ...
    def rows(self) -> list[str]: ...
    def walls(self) -> str: ...
    def route(self) -> str:
        """A shortest solution."""
    def legs(self) -> list[_Leg]:
        """For each key and the goal, the search that finds it: cells with their last moves."""
    def par(self, view: int, moves_per_turn: int) -> _Par: ...
    def careful_turns(self, view: int, moves_per_turn: int, tie_break: int) -> list[_Plan]: ...
    def mindless(self, habit: str, view: int | None, budget: int, seed: int) -> str:
        """The moves of a player without memory. With a `view`, it heads for what it sees."""
    def walk(self, moves: str) -> MazeWalk: ...

@final
class ExploreWording:
    def __new__(
        cls,
        *,
        space: str,
        events: dict[str, str],
        used: dict[str, str],
        keys: dict[str, str],
        status: str,
    ) -> ExploreWording: ...

@final
class ExplorePlay:
    def __new__(
        cls, map: ExploreMap, view: int, moves_per_turn: int, fade: bool, budget: int
    ) -> ExplorePlay: ...
    def take_turn(self, turn: int, moves: str) -> str:
        """Gives the moves that count: those made, and one that was blocked."""
    @property
    def ending(self) -> Literal["goal", "death", "strikes", "budget"] | None: ...
    @property
    def blocked_by(self) -> Literal["wall", "door"] | None:
        """What stopped the last turn."""
    def without_a_map(
        self, *, radius: int, trail: bool, weights: Sequence[Sequence[float]], seed: int
    ) -> str:
        """Plays to the end, a move a turn, and remembers only the cells within `radius`."""
    def observation(self, wording: ExploreWording) -> str:
        """What became of the last turn, and unless the game is over, the situation."""
    def situation(self, wording: ExploreWording) -> str:
        """The view, what is carried, and the moves left."""
    def tally(self) -> _Tally: ...
    def shown(self) -> list[_Position]:
        """The cells of the latest view that have not faded."""
    def seen(self, skip: int) -> list[_Position]:
        """The cells seen so far, earliest first, without the first `skip`."""

@final
class FieldForm:
    """A text with a blank for each of some fields: the words before, the field, those after."""

    def __new__(
        cls, blanks: Sequence[tuple[str, str, str]], *, flags: Sequence[str], speeds: Sequence[str]
    ) -> FieldForm: ...
    def fill(self, walk: MazeWalk) -> str: ...
    def values(self, walk: MazeWalk) -> _Fields: ...

@final
class StepPhrases:
    def __new__(
        cls,
        *,
        start: str,
        towards: Sequence[Sequence[str]],
        nowhere: Sequence[Sequence[str]],
        now: str,
        checkpoint: Sequence[str],
    ) -> StepPhrases: ...
    def describe(
        self, walk: MazeWalk, state: FieldForm, interval: int, events: dict[StepEvents, str]
    ) -> str: ...

class _Writer(Protocol):
    def template(
        self,
        *,
        rows: int,
        cols: int,
        treasures: int,
        shows_seed: bool,
        has_moves: bool,
        checkpoints: int,
    ) -> str: ...
    def keys_held(self, keys: Sequence[int]) -> str: ...
    def detail(self, traits: PieceTraits) -> str: ...

@final
class QuestionForm:
    def __new__(
        cls, *, rows: dict[str, Any], pieces: dict[str, Any], moves: dict[str, Any], interval: int
    ) -> QuestionForm:
        """The dicts hold phrases, under the keys that the bindings' `text.rs` lists."""
    def fill(self, walk: MazeWalk, seed: int | None, writer: _Writer, gap: str) -> str:
        """`writer` must be the same in every call, since what it says is remembered."""

# maze-track. Legs and places in the moves are counted from 0.

TRACK_MAX_MOVES: int
TRACK_MAX_SIDE: int

def track_fields(rules: str) -> list[str]:
    """The fields of a state under these rules, in the order of the answer."""

def track_symbols(rules: str) -> str:
    """The symbols of the objects that these rules have."""

def track_leg_ends(moves: int, legs: int | None, most: int | None = None) -> list[int]:
    """The moves made by the end of each leg, or of the first `most`."""

@final
class TrackRecipe:
    """Here, in `Track` and in `track_leg_ends`, legs of None grow."""

    def __new__(
        cls, *, rules: str, rows: int, cols: int, moves: int, legs: int | None
    ) -> TrackRecipe: ...
    def generate(self, seed: int) -> Track: ...
    def content(self, seed: int) -> bytes: ...

@final
class Track:
    def __new__(
        cls,
        *,
        rules: str,
        grid: Sequence[str],
        start: str,
        moves: str,
        numbers: dict[str, int],
        legs: int | None,
        warps: Sequence[str],
    ) -> Track: ...
    def start(self) -> dict[str, Any]: ...
    def states(self) -> list[dict[str, Any]]: ...
    def states_after(self, ends: Sequence[int]) -> list[dict[str, Any]]:
        """The state after each of these numbers of moves, which never fall."""
    def answer(self) -> str: ...
    def metadata(self) -> dict[str, Any]: ...
    def leg(self, leg: int) -> tuple[int, int]:
        """Where its moves start and stop."""
    def cells(self) -> list[tuple[int, int]]:
        """The start, and the cell after each move."""
    def moments(self, start: int, stop: int) -> list[dict[str, Any]]:
        """For each move: `target`, its `symbol`, `blocked`, `acted`, `poisoned` and `state`."""
    def causes(self, given: Sequence[dict[str, Any]]) -> tuple[list[tuple[str, int | None]], bool]:
        """Each cause that fits with its move from 1, and whether the search for slips gave up."""

@final
class TrackWording:
    def __new__(cls, words: Mapping[str, Any]) -> TrackWording: ...
    def prompt(self, track: Track) -> str: ...
    def leg(self, track: Track, leg: int) -> str: ...
    def steps(self, track: Track) -> list[str]: ...

# Pac-Man

PACMAN_MAX_SIDE: int

@final
class PacmanGenerator:
    """Makes the boards of `pacman-path`. It refuses pieces that do not fit."""

    def __new__(
        cls,
        *,
        rows: int,
        cols: int,
        ghosts: int,
        pellets: int,
        braid: float,
        dot_density: float,
        deceptive: bool,
    ) -> PacmanGenerator: ...
    def board(self, seed: int) -> PacmanSolved: ...

@final
class PacmanSolved:
    """A board without margins, its best route, and the dots on each. A pellet is a dot."""

    text: Final[str]
    moves: Final[str]
    dots_eaten: Final[int]
    dots: Final[int]

@final
class PacmanSearch:
    """How the best route is found. Cells are written `(row,column)`, counted from 1."""

    start: Final[str]
    cherry: Final[str]
    layers: Final[str]
    """A line for each distance: its cells, each with the move that enters it and the dots."""
    back: Final[str]
    moves: Final[str]

@final
class PacmanGame:
    """What moves did on a board."""

    moves: Final[str]
    ending: Final[Literal["cherry", "wall", "ghost", "edge", "short"]]
    made: Final[int]
    """The safe moves, which leave Pac-Man at `row` and `col`, counted from 1."""
    direct: Final[int]
    """The leading moves that each shortened the safe distance to the cherry."""
    row: Final[int]
    col: Final[int]
    dots_eaten: Final[int]
    dots: Final[int]
    shortest: Final[int]

def pacman_solve(board: str) -> PacmanSolved: ...
def pacman_search(board: str) -> PacmanSearch: ...
def pacman_replay(board: str, moves: str) -> PacmanGame: ...
def pacman_walk(board: str, habit: str, erase_loops: bool) -> str:
    """The moves of the `left hand`, the `right hand` or the `greedy walk`."""

def pacman_forks(board: str, *, counted: bool, both_ends: bool) -> str:
    """The moves of a player that looks one corridor ahead at each fork."""

@final
class PacmanDesigner:
    """Makes the items of `pacman-build`. A side that is None is drawn."""

    def __new__(cls, *, rows: int | None, cols: int | None, exact: bool) -> PacmanDesigner: ...
    def design(self, seed: int) -> PacmanDesign: ...

@final
class PacmanDesign:
    """A board, and requirements that it meets."""

    board: Final[str]
    rows: Final[int]
    cols: Final[int]
    ghosts: Final[int]
    pellets: Final[int]
    route: Final[int]
    """The shortest route's moves: exactly, where cells are `given`, and else at least."""
    min_walls: Final[int]
    wall_percent: Final[int]
    given: Final[str | None]

@final
class PacmanBrief:
    """What an item of `pacman-build` asks."""

    is_strict: Final[bool]
    def __new__(cls, rows: int, cols: int) -> PacmanBrief: ...
    def requiring(
        self, *, ghosts: int, pellets: int, route: int, min_walls: int, given: str | None
    ) -> PacmanBrief: ...
    def check(self, board: str) -> list[PacmanFault]: ...
    def one_pass(self) -> str | None:
        """A board round the given cells that is drawn without a check."""
    def construct(self) -> PacmanConstruction: ...

@final
class PacmanFault:
    """Why a check failed: the key of a sentence in the catalogues, and its placeholders."""

    check: Final[str]
    reason: Final[str]
    values: Final[dict[str, str]]

@final
class PacmanConstruction:
    """The steps from a brief to a board. Cells are written as in `PacmanSearch`."""

    rounds: Final[list[PacmanRound]]
    """Without any, the route is a snake."""
    along_rows: Final[bool]
    route: Final[str]
    branches: Final[list[str]]
    pellets: Final[str]
    ghosts: Final[str]
    board: Final[str]
    layers: Final[str]
    """Of the search that checks the board, in which the cherry is `length` moves away."""
    length: Final[int]

@final
class PacmanRound:
    """A search after adding `walls`, and the cells of the `shortest` routes that it finds."""

    walls: Final[str]
    layers: Final[str]
    length: Final[int]
    shortest: Final[str]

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
class PangramRow:
    number: Final[int]
    plain: Final[str]
    token: Final[str]

@final
class PangramFacts:
    """One puzzle in no language. Every read converts its value anew."""

    features: Final[int]
    """The bits that acted."""
    table: Final[str]
    """With a blank line between its blocks."""
    rows: Final[list[PangramRow]]
    """As printed, without the redundant ones."""
    token_of: Final[dict[str, str]]
    """For each plain entry, the token that stands for it in a sentence."""
    contenders: Final[list[str]]
    """The tokens that could be right until the sentence is decoded."""
    sentence: Final[str]
    word: Final[str]
    before: Final[str]
    after: Final[str]
    """The tokens on each side of the gap."""
    shown: Final[str | None]
    """The word of the answer's token that stays in view."""
    shown_first: Final[bool]
    accepted: Final[list[str]]
    """Every right token. The first is that of `word`."""
    planted: Final[str]
    spare: Final[list[str]]
    """Words that are not in the table, as tokens for the instructions."""
    operator: Final[str]
    operator_place: Final[int]
    """How many of a row's entries stand before the operator."""
    plain_first: Final[bool]
    """In every row, or in those for which (factor × number + offset) mod modulus is even."""
    factor: Final[int]
    offset: Final[int]
    modulus: Final[int]
    rotation: Final[int | None]
    """None for binary."""
    shift: Final[int]
    ranks: Final[bytes]
    """The numbers 0 to 31, shuffled."""

# Replies

_Runs: TypeAlias = list[tuple[str, int]]

def scan_reply(reply: str, prompt: str, strict: bool) -> list[tuple[str, str]]:
    """The form and text of each span of the model's own words: texts, with marks between them."""

def split_marks(text: str) -> list[tuple[str, str]]: ...
def json_members(text: str) -> list[tuple[str, str, str]]:
    """Each key of a loose object or list, with its value's text and any comment after it."""

def narrowed(text: str) -> str: ...
def add_up(values: list[int], in_chinese: bool) -> int | None: ...
def words_after_thought(reply: str) -> str:
    """What follows the end of a thought that the prompt opened. It is empty if that never ends."""

def opens_thought(prompt: str) -> bool:
    """Whether a prompt, as the chat template wrote it out, ends by opening a thought."""

@final
class Labels:
    def __new__(cls, labels: list[tuple[str, int]], fillers: list[str]) -> Labels: ...
    def find(self, text: str) -> list[tuple[int, int, int]]:
        """The start, the end and the meaning of each label."""

@final
class ExactRecords:
    def __new__(cls, fields: list[tuple[str, str, list[str]]]) -> ExactRecords: ...
    def read(self, text: str, is_list: bool) -> list[dict[str, Any]]:
        """The records of a text in exactly the asked form, and otherwise none."""

@final
class RouteReader:
    def __new__(cls, words: list[tuple[str, str, int]]) -> RouteReader: ...
    def read(self, text: str) -> tuple[_Runs, bool, bool]:
        """The runs, whether the text holds nothing else, and whether it offers a choice."""

    def mentions(self, text: str, most: int) -> list[tuple[_Runs, bool, str, str, str]]:
        """From the last: the runs, whether they are a choice, a style, and the text round them."""
