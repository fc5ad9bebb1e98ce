"""The final answer of a task that asks for one text, which a reply may wrap in JSON."""

import json
import re
from collections.abc import Sequence

from maze_test.replies._final import WholeValue, final_answer
from maze_test.replies._prose import without_courtesy
from maze_test.replies._scanner import FinalAnswer, object_members, own_words
from maze_test.replies._vocabulary import words

_OBJECT = re.compile(r"\s{0,64}(?:```\w{0,8}\s{0,64})?\{")
_MOST_MEMBERS = 100


def single_answer(
    reply: str, prompt: str, strict: bool, keys: Sequence[str], whole: WholeValue | None = None
) -> FinalAnswer:
    """As `final_answer`, but the form `json` holds the value under `answer` or one of the `keys`.

    An object with no such key is scratch work, if the reply goes on after it.
    """
    if strict:
        return final_answer(reply, prompt, strict)
    inner = whole and (lambda found: whole(_value_in(found, keys) or found))
    found = final_answer(reply, prompt, strict, keys, inner)
    if value := _value_in(found, keys):
        return value
    if found.form == "json":
        _, is_there, after = own_words(reply, prompt).rpartition(found.text)
        if is_there and re.search(r"\w", after):
            found = FinalAnswer("text", after)
    if found.form in ("text", "open-block"):
        return FinalAnswer(found.form, without_courtesy(found.text))
    return found


def _value_in(found: FinalAnswer, keys: Sequence[str]) -> FinalAnswer | None:
    """The answer under its key, if what was found is an object that has one."""
    if found.form == "text" or not _OBJECT.match(found.text):
        return None
    members = object_members(found.text, found.form != "open-block")[:_MOST_MEMBERS]
    texts = [(_decoded(f'"{key}"').lower(), it) for key, it in members if isinstance(it, str)]
    for wanted in (*words("answer keys"), *keys):
        # `"moves": 28` and `"path": [[1, 2]]` only describe the answer.
        values = [it for key, it in texts if key.endswith(wanted) and re.search(r"[^\W\d]", it)]
        if values in (["null"], ["None"]):
            return FinalAnswer("abstained", "")
        if values:
            return FinalAnswer("json", "\nor\n".join(dict.fromkeys(map(_decoded, values))))
    return None


def _decoded(literal: str) -> str:
    """A string, or a list of strings as lines. Anything else stays as it was written."""
    if literal.count("[") > 1 or "{" in literal:  # could nest too deeply for a thread's stack
        return literal
    try:
        value = json.loads(literal if '"' in literal else literal.replace("'", '"'))
        return value if isinstance(value, str) else "\n".join(value)
    except (ValueError, TypeError):
        return literal
