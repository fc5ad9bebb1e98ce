"""Options are declared once; keywords, flags, JSON keys and forms come from the declaration."""

from __future__ import annotations

import numbers
import reprlib
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Set, Sized
from typing import Any, Literal

from maze_test._core import words_after_thought
from maze_test.errors import OptionError


class Kind(ABC):
    """Says which values an option takes, and how they are written as text."""

    metavar = "VALUE"
    allowed: str
    """The words that follow "must be" in a refusal."""
    reads_files = False
    """Whether a value can name a file, so that a server must not accept the option."""

    @abstractmethod
    def check(self, value: object) -> Any:
        """Return the value in its JSON-ready form, or raise `ValueError` with an optional hint."""

    def parse(self, text: str) -> object:
        """Read the text of a flag or a form. The value is still to be checked."""
        return text

    def format(self, value: Any) -> str:
        """Write a value as the text that `parse` reads back."""
        return str(value)


def _is_number(value: object) -> bool:
    return type(value) is int or (isinstance(value, numbers.Real) and not isinstance(value, bool))


def _parse_number(text: str) -> object:
    for convert in (int, float):
        try:
            return convert(text)
        except ValueError:
            continue
    return text


class Integer(Kind):
    metavar = "N"

    def __init__(self, low: int, high: int, *, odd: bool = False) -> None:
        self.low, self.high, self.odd = low, high, odd
        self.allowed = f"an {'odd ' if odd else ''}integer from {low:,} to {high:,}"

    def check(self, value: Any) -> int:
        if not _is_number(value) or not self.low <= value <= self.high:
            raise ValueError
        if value % 1 or (self.odd and value % 2 == 0):
            raise ValueError
        return int(value)

    def parse(self, text: str) -> object:
        return _parse_number(text)


class Number(Kind):
    metavar = "X"

    def __init__(self, low: float, high: float) -> None:
        self.low, self.high = low, high
        self.allowed = f"a number from {low:g} to {high:g}"

    def check(self, value: Any) -> float:
        if not _is_number(value) or not self.low <= value <= self.high:
            raise ValueError
        return float(value) + 0.0  # -0.0 would give the same item another id

    def parse(self, text: str) -> object:
        return _parse_number(text)


class Choice(Kind):
    """One of some words, which a user may spell in any case, and with `_` for `-`."""

    metavar = "NAME"

    def __init__(self, *choices: str) -> None:
        self.choices = choices
        self.allowed = f"one of {', '.join(choices)}"
        self._by_name = {as_name(choice): choice for choice in choices}

    def check(self, value: object) -> str:
        if type(value) is str and value in self.choices:
            return value
        name = as_name(value)
        if name not in self._by_name:
            raise ValueError(suggestion(name, self.choices))
        return self._by_name[name]


class Switch(Kind):
    allowed = "true or false"

    def check(self, value: object) -> bool:
        # NumPy's bool is no subclass of Python's.
        if not isinstance(value, bool) and not (
            getattr(value, "shape", None) == () and getattr(value, "dtype", None) == "bool"
        ):
            raise ValueError
        return bool(value)

    def parse(self, text: str) -> object:
        words = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
        return words.get(text.strip().lower(), text)

    def format(self, value: Any) -> str:
        return str(value).lower()


class ListOf(Kind):
    """An ordered list; as text, its entries are joined by commas."""

    def __init__(self, entry: Kind, *, shortest: int = 1, longest: int = 10_000) -> None:
        self.entry, self.shortest, self.longest = entry, shortest, longest
        self.metavar = f"{entry.metavar},..."
        self.allowed = f"a list of {shortest} to {longest:,} entries, each {entry.allowed}"

    def check(self, value: Any) -> list[Any]:
        if isinstance(value, str):
            value = self.parse(value)
        elif isinstance(value, numbers.Number):
            value = [value]
        if isinstance(value, (Set, Mapping, bytes)) or not hasattr(value, "__len__"):
            raise ValueError
        if not self.shortest <= len(value) <= self.longest:
            raise ValueError
        return [self.entry.check(entry) for entry in value]

    def parse(self, text: str) -> object:
        return [self.entry.parse(part.strip()) for part in text.split(",") if part.strip()]

    def format(self, value: Any) -> str:
        return ",".join(map(self.entry.format, value))


class Option:
    """One option. A `default` of None means that it is unset or follows from other options.

    `later` marks one added after its task's release: at its default it stays out of `options` and
    of ids, so earlier items keep theirs. A `shorthand` stands for other options and is never
    stored. A `presentation` option changes how an item is worded, and not what it asks.
    """

    def __init__(
        self,
        name: str,
        kind: Kind,
        default: Any,
        help: str,
        *,
        flags: tuple[str, ...] = (),
        json_key: str = "",
        later: bool = False,
        shorthand: bool = False,
        presentation: bool = False,
    ) -> None:
        self.name, self.kind, self.default, self.help = name, kind, default, help
        self.later, self.shorthand, self.presentation = later, shorthand, presentation
        self.flags = flags or ("--" + name.replace("_", "-"),)
        self.json_key = json_key or camel_case(name)

    def check(self, value: object, called: str = "") -> Any:
        """Return the checked value. An error names the option as `called`, the user's word."""
        try:
            return self.kind.check(value)
        except OptionError:
            raise
        except (ValueError, TypeError) as refusal:
            hint = refusal if isinstance(refusal, ValueError) else ""
            raise OptionError(
                f"{called or self.name} must be {self.kind.allowed}, not {describe(value)}{hint}"
            ) from None

    def parse(self, text: str, called: str = "") -> Any:
        """Read and check the text of a flag or a form."""
        return self.check(self.kind.parse(text), called)


class OptionSet:
    """Holds a task's options, and finds them by keyword, JSON key or flag.

    `common` names the options to show first, where there are many. `beside` names the caller's
    other keywords, which a misspelling may have meant.
    """

    def __init__(
        self, *options: Option, common: tuple[str, ...] = (), beside: tuple[str, ...] = ()
    ) -> None:
        self._options, self._common, self._beside = options, common, beside
        self._by_spelling = {
            spelling: option
            for option in options
            for spelling in (
                option.name,
                option.json_key,
                *(flag[2:].replace("-", "_") for flag in option.flags),
            )
        }

    def __iter__(self) -> Iterator[Option]:
        return iter(self._options)

    def __getitem__(self, spelling: str) -> Option:
        known = self._by_spelling
        option = known.get(spelling) or known.get(str(spelling).replace("-", "_"))
        if option is None:
            hint = suggestion(str(spelling), [*known, *self._beside]) or (
                f"; the options are {', '.join(option.name for option in self)}"
            )
            raise OptionError(f"unknown option {describe(spelling)}{hint}")
        return option

    def defaults(self) -> dict[str, Any]:
        return {option.name: option.default for option in self._options if not option.shorthand}

    def with_option(self, added: Option) -> OptionSet:
        """Return a set with these options and `added`, which replaces any of its name."""
        kept = (option for option in self._options if option.name != added.name)
        return OptionSet(*kept, added, common=self._common, beside=self._beside)

    def grouped(self) -> tuple[list[Option], list[Option], list[Option]]:
        """Sort the options for help and forms: the common ones, those of wording, the rest.

        A set that names no `common` options is short, and all of it goes in the first group.
        """
        first = ("difficulty", *self._common, "language")
        declared = {option.name: option for option in self}
        common = [declared.pop(name) for name in first if name in declared]
        wording = [option for option in declared.values() if option.presentation]
        rest = [option for option in declared.values() if not option.presentation]
        return (common, wording, rest) if self._common else (common + rest + wording, [], [])

    def stored(self, resolved: Mapping[str, Any], keep: Iterable[str] = ()) -> dict[str, Any]:
        """Return the options that an item stores: all but the later ones at their default."""
        unset = {
            option.name
            for option in self._options
            if option.later and resolved.get(option.name) == option.default
        }.difference(keep)
        return {name: value for name, value in resolved.items() if name not in unset}

    def without_wording(self, stored: Mapping[str, Any]) -> dict[str, Any]:
        """Return only the options that decide what is asked, and not how it is worded."""
        wording = {option.name for option in self._options if option.presentation}
        return {name: value for name, value in stored.items() if name not in wording}

    def check(self, given: Mapping[str, object]) -> dict[str, Any]:
        """Check the given values, and key them by keyword. None counts as not given."""
        checked: dict[str, Any] = {}
        for spelling, value in given.items():
            option = self[spelling]
            if value is None:
                continue
            value = option.check(value, spelling)
            if checked.setdefault(option.name, value) != value:
                raise OptionError(f"{option.name} is given twice, with different values")
        return checked


def language_option(languages: Iterable[str]) -> Option:
    return Option(
        "language",
        Choice(*languages),
        "en",
        "the language of the prompt",
        flags=("--lang", "--language"),
        presentation=True,
    )


def asks_for_images(options: Mapping[str, Any]) -> bool:
    """Tell whether items with these options show their map as an image, in any task."""
    return options.get("map_format") == "image"


def check_image_size(rows: int, cols: int, *, with_texts: bool = False) -> None:
    """Refuse a map that providers would shrink past reading.

    39 cells make 1,312 pixels. Shrunk to 768, as some providers do, a cell still has 18. A cell
    that holds a text is twice as wide.
    """
    most = 19 if with_texts else 39
    if max(rows, cols) > most:
        raise OptionError(
            f"a map of {rows} by {cols} is too large to be read as an image: the largest that "
            f"fits is {most} by {most}"
        )


def difficulty_option(ladder: Sized) -> Option:
    top = len(ladder) - 1
    text = f"a preset from 0 (easiest) to {top}; options that you give override it"
    return Option("difficulty", Integer(0, top), None, text, shorthand=True)


def as_name(value: object) -> str:
    """Spell a text as names are spelt, in lower case with hyphens. Anything else is refused."""
    if not isinstance(value, str):
        raise ValueError
    return value.strip().lower().replace("_", "-")


def camel_case(name: str) -> str:
    first, *rest = name.split("_")
    return first + "".join(word.capitalize() for word in rest)


def describe(value: object) -> str:
    """Write a user's value in a short, printable form for a message."""
    if isinstance(value, int) and value.bit_length() > 128:
        return "a number that large"
    try:
        return reprlib.repr(value)
    except ValueError:  # it holds an integer too long to print
        return f"this {type(value).__name__}"


def suggestion(word: str, known: Iterable[str]) -> str:
    """Offer the nearest known word, as the end of a message. It is empty if none is near."""
    from difflib import get_close_matches

    by_lower_case = {name.lower(): name for name in known}
    word = word[:100].lower()
    # A shortened name comes first: by its letters alone, "val" is nearest to "all".
    longer = [name for name in by_lower_case if len(word.strip("-")) > 2 and name.startswith(word)]
    close = sorted(longer, key=len) or get_close_matches(word, by_lower_case, n=1)
    return f"; did you mean {by_lower_case[close[0]]}?" if close else ""


SEED = Option("seed", Integer(0, 2**53 - 1), 1, "the same seed and options give the same item")
REVISION = Option("revision", Integer(1, 1000), None, "the task's revision (default: the latest)")
Reader = Literal["lenient", "strict"]
READER = Option(
    "reader",
    Choice("lenient", "strict"),
    "lenient",
    "how replies are read; strict accepts only a final <answer> block in the requested format",
)
THINKING = Option(
    "thinking",
    Switch(),
    False,
    "set it if the chat template adds <think>; a reply without </think> then has no answer",
)
HISTORY = Option(
    "history",
    Integer(1, 10**9),
    None,
    "show the model only the opening message and the last N turns (default: all)",
)


def reply_text(reply: object, thinking: bool = False) -> str:
    """Check that a reply is text, and with `thinking`, keep only what follows the thought.

    Endpoints give None for a reply without content, which counts as an empty one.
    """
    if reply is None:
        return ""
    if not isinstance(reply, str):
        raise OptionError(f"a reply is text, not {type(reply).__name__}")
    return words_after_thought(reply) if thinking else reply
