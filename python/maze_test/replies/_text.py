"""Reads a reply as plain text, for a task that needs more than the value of a shape."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from maze_test.replies._answer import read_answer
from maze_test.replies._shape import Mention, Shape
from maze_test.replies._words import without_courtesy, words

_MARKS = r"</?(?:\w+[:_])?(?:answer|think)>|<\|\w+\|>|</s>|<eos>|(?:```|~~~)json|\\(?:boxed|text)"
# An arrow is a word too, and so is filler, since a model computes at every token.
_WORD = r"[a-z\d]+|[^\W_]|[^\x00-\x7f：，。“”]"


class FinalAnswer(NamedTuple):
    """The form of a final answer, and its text with all its white space.

    `text` is empty for `abstained` and `none`. With the form `text` nothing is marked, and it is
    all that the reply says in its own words.
    """

    form: str
    text: str


class _Text(Shape[str]):
    is_json = needs_label = True

    def parse(self, text: str, is_cut: bool) -> Mention[str]:
        return Mention(text)

    def mentions(self, text: str) -> Iterator[Mention[str]]:
        if text.strip(" \t\r\n\ufeff"):
            yield Mention(text, is_whole=False)

    def merged(self, first: str, second: str, strict: bool) -> str:
        return f"{first}\nor\n{second}"


def final_answer(reply: str, prompt: str, strict: bool) -> FinalAnswer:
    """Find the text of a reply's final answer, for a task whose answer has none of the shapes."""
    answer = read_answer(reply, prompt, _Text(), strict)
    if answer.value is None:
        return FinalAnswer("abstained" if answer.form == "abstained" else "none", "")
    return FinalAnswer(answer.form, answer.value)


def is_bare(reply: str, value: object, labels: Iterable[str] = ()) -> bool:
    """Check whether a reply says its answer and nothing else: no reasoning, working or extra field.

    `value` is what was read from it, and `labels` are other words that it may use, each once.
    """
    asked = json.dumps(value, ensure_ascii=False)
    said = re.sub(_MARKS, " ", without_courtesy(reply).lower())
    allowed = " ".join([asked.lower(), *labels, *words("answer labels"), "the final is 最终 是"])
    extra = Counter(re.findall(_WORD, said)) - Counter(re.findall(_WORD, allowed))
    return not extra and len(said) <= 4 * len(asked) + 50
