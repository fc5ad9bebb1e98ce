"""Finds the route that a reply gives, among its attempts and remarks. It never sees the map."""

from __future__ import annotations

import re
from functools import cache
from itertools import islice, pairwise

from maze_test.replies._mentions import SPELT_OUT, Mention, mentions_in
from maze_test.replies._moves import (
    HEDGED,
    MAX_CHARACTERS,
    MAX_MOVES,
    ONLY_LETTERS,
    Route,
    read_moves,
    too_long,
)
from maze_test.replies._prose import corrects, is_aside, is_doubted, last_clause
from maze_test.replies._scanner import FinalAnswer, Form
from maze_test.replies._single import single_answer
from maze_test.replies._vocabulary import pattern, words

_ONLY_A_BLOCK = re.compile(r"\s*<answer>([UDLR][UDLR ]*)</answer>\s*")
_ENDS_IN_ANSWER = re.compile(
    r"(?m)^[*# ]{0,8}(?:Final a|A)nswer[*: ]{0,3}: ?[* ]{0,3}([UDLR]+)[*.\s]*\Z"
)
_MOST_MENTIONS = 60
_MOST_REMARKS = 12
_REACH = 400
"""Characters after a route in which it can be rejected."""
_UNCLEAN = Route(refusal="The strict reader takes a block of moves and nothing else.")
_DOUBTED = Route(refusal="The answer hedges on its route.")
_REJECTED = Route(refusal="The reply rejects the route that it names.")


def read_route(
    reply: str, prompt: str, strict: bool, limit: int | None = MAX_MOVES
) -> tuple[Form, Route]:
    """The moves of a reply's final answer, and the form in which it was given.

    A route of more moves than `limit` is refused. With None, take `Route.first` of it instead.
    """
    if plain := _ONLY_A_BLOCK.fullmatch(reply):
        moves = plain[1].replace(" ", "")
        if limit is None or len(moves) <= limit:
            return "block", Route(((moves, 1),), True)
    found = single_answer(reply, prompt, strict, _names(), _whole_route)
    route = read_moves(found.text) if strict else _route_of(found)
    if limit is not None and route.length > limit:
        return found.form, too_long(limit)
    return found.form, _UNCLEAN if strict and route.runs and not route.clean else route


@cache
def _names() -> tuple[str, ...]:
    return tuple(words("route names"))


def _route_of(found: FinalAnswer) -> Route:
    if found.form == "text":
        return read_last_route(found.text)
    return _first_route(found.text) if found.form == "stated" else read_marked_route(found.text)


def _whole_route(found: FinalAnswer) -> str | None:
    """Nothing shows that some moves are a whole route but a mark or a label."""
    return None if found.form == "text" else _route_of(found).moves or None


def read_marked_route(text: str) -> Route:
    """The route in a text that is meant as the answer. Its lines are parts of one route."""
    route = read_moves(text)
    if route.clean or len(text) > MAX_CHARACTERS or not (route.runs or route == HEDGED):
        return route
    found = list(islice(mentions_in(text), _MOST_MENTIONS))
    kept = [it for it in found if not _is_rejected(it, text)]
    if found and not kept:
        return _REJECTED
    if any(is_doubted(it.before, it.after) for it in kept if it.style != "prose" or kept == [it]):
        return _DOUBTED
    parts = [it for it in kept if it.style != "prose" or re.search(r"\d", text[it.start : it.end])]
    if len(parts) == 1 and parts[0].style != "prose" and not _is_choice(found, text):
        return parts[0].route._replace(clean=False)
    return route


def _first_route(text: str) -> Route:
    """The route that a text starts with."""
    found = list(islice(mentions_in(text[:MAX_CHARACTERS]), _MOST_MENTIONS))
    if not found or (first := found[-1]).style == "prose":
        return Route()
    if re.search(r"[^\W\d_]", re.sub(r"```\w*|\|.*", "", text[: first.start])):
        return Route()
    is_firm = not (_is_rejected(first, text) or _is_choice(found[-2:], text))
    return first.route if is_firm and not is_doubted("", first.after) else Route()


def read_last_route(text: str) -> Route:
    """The last route in a reply that marks no answer, unless it is a remark on one above it."""
    if ONLY_LETTERS.fullmatch(text):
        return read_moves(text)
    if plain := _ENDS_IN_ANSWER.search(text, max(len(text) - _REACH, 0)):
        return Route(((plain[1], 1),), True)
    if len(text) > MAX_CHARACTERS:
        text = text[-MAX_CHARACTERS:].partition("\n")[2]
    chosen: Mention | None = None
    rejected: set[str] = set()
    remarks = 0
    for it in islice(mentions_in(text), _MOST_MENTIONS):
        if (remarks := remarks + (chosen is not None)) > _MOST_REMARKS:
            break
        if it.style == "prose" and not it.label and (chosen or rejected or it.route.length == 1):
            continue
        if _is_rejected(it, text) or (rejected and it.route.moves in rejected):
            rejected |= set() if it.style == "prose" else {it.route.moves}
        elif chosen and _is_choice([chosen, it], text):
            return HEDGED
        elif chosen and (corrects(text[it.end : chosen.end]) or not _is_remark(chosen, it)):
            break
        else:
            chosen = it
            if it.label == "final" and not _follows_choice(it):
                break
    if chosen is None:
        return _REJECTED if rejected else Route()
    return _DOUBTED if is_doubted(chosen.before, chosen.after) else chosen.route


def _follows_choice(mention: Mention) -> bool:
    return pattern("choices").search(last_clause(mention.before)) is not None


def _is_choice(found: list[Mention], text: str) -> bool:
    """Whether "or" is all that parts two of the routes, which come from the last."""
    gap = rf"[\W_]*{pattern('choices').pattern}(?:[\W_]|{pattern('doubts').pattern})*"
    return any(
        re.fullmatch(gap, text[earlier.end : later.start].lower())
        for later, earlier in pairwise(found)
        if later.start - earlier.end < 40
    )


def _is_remark(later: Mention, earlier: Mention) -> bool:
    """Whether the later moves only speak of the earlier route, and do not replace it."""
    if later.label == "final":
        return False
    if is_aside(later.before.rstrip(",， ")):
        return True
    moves, whole = later.route.length, earlier.route.length
    if later.style == "prose":
        return bool(earlier.label) or moves <= whole
    if later.route.refusal or moves >= whole:
        return False
    is_part = later.route.moves in earlier.route.moves
    if earlier.label == "final" and later.style != "bare":
        return is_part or bool(re.search(r"\w", later.before.rpartition("\n")[2]))
    return is_part and 2 * moves <= whole


def _is_rejected(mention: Mention, text: str) -> bool:
    """Whether the reply rules the route out, says that it fails, or then gives up."""
    if pattern("refusals").search(last_clause(mention.before.rpartition("\n")[2])):
        return True
    after = text[mention.end : mention.end + _REACH]
    if _surrender().search(after.lower()):
        return True
    # What is said after another route, or after "any other way", is about that one.
    about_it = SPELT_OUT.split(after, maxsplit=1)[0].lower()
    return _failure().search(pattern("other subjects").split(about_it, maxsplit=1)[0]) is not None


@cache
def _failure() -> re.Pattern[str]:
    """A failure whose subject is the route. A "not" or "never" before it breaks the match."""
    opener, subject, adverb, collision, obstacle, failure = (
        pattern(it).pattern
        for it in ("openers", "pronouns", "adverbs", "collisions", "obstacles", "failures")
    )
    gap = r"[\W_]{0,8}"
    return re.compile(
        rf"(?:^(?:{gap}{opener})?|(?:[,.;:!(\n，。；：（—]|{opener}){gap}{subject})"
        rf"(?:{gap}{adverb}){{0,4}}{gap}(?:{failure}|{collision} ?(?:an? |the )?{obstacle})"
    )


@cache
def _surrender() -> re.Pattern[str]:
    """As in "I cannot find a safe route.", but not "a shorter route" or "no route on the left"."""
    return re.compile(
        rf"{pattern('surrenders').pattern}(?: ?{pattern('route qualities').pattern}){{0,3}}"
        rf" ?{pattern('route names').pattern}(?: exists| to the \w+)?[*_ ]{{0,3}}(?:[.!。！\n]|$)"
    )
