"""The playground's one page and its words. Its forms come from the tasks' declarations."""

from __future__ import annotations

from functools import cache
from pathlib import Path
from typing import Any

from maze_test._util.catalogue import Catalogues, Translator
from maze_test.pictures import page
from maze_test.task import Task
from maze_test.task.options import READER, SEED, Choice, Integer, ListOf, Number, Option, Switch
from maze_test.task.registry import TASK, task_classes
from maze_test.web._settings import offered_options

CATALOGUES = Catalogues(__file__)
_ASSETS = Path(__file__).with_name("assets")
_FILES = ("playground.css", "parts.js", "form.js", "reply.js", "result.js", "playground.js")


def playground_page(most_bytes: int) -> str:
    tasks = sorted(task_classes().values(), key=lambda task: not task.form("en").first)
    data = {
        "words": {language: CATALOGUES[language] for language in CATALOGUES.languages},
        "tasks": {task.name: _described(task) for task in tasks},
        "defaultTask": TASK.default,
        "reader": _field(READER),
        "mostBytes": most_bytes,
    }
    body = (_ASSETS / "playground.html").read_text(encoding="utf-8")
    files = [_ASSETS / name for name in _FILES]
    return page("maze-test playground", "en", body, data, files, served=True)


def _described(task: type[Task]) -> dict[str, Any]:
    """Describe a task's form: its fields, its opening settings, and its words in each language."""
    offered = {option.name: option for option in offered_options(task)}
    revised = {name: {"default": it} for name, it in task.defaults_at(task.latest_revision).items()}
    common, *further = (
        [_field(offered[it.name]) | revised.get(it.name, {}) for it in group if it.name in offered]
        for group in task.declared_options.grouped()
    )
    forms = {language: task.form(language)._asdict() for language in CATALOGUES.languages}
    return {
        "fields": [_field(SEED), *common],
        "opening": task.form("en").opening,
        "further": [field for group in further for field in group],
        "words": {
            language: {part: form[part] for part in ("title", "about", "options", "names")}
            for language, form in forms.items()
        },
    }


def _field(option: Option) -> dict[str, Any]:
    """Describe an option's control. An unknown kind gets a box for the text that its flag takes."""
    kind, field = option.kind, dict[str, Any](name=option.name, help=option.help, kind="text")
    if isinstance(kind, Choice):
        field |= {"kind": "choice", "choices": kind.choices}
    elif isinstance(kind, Switch):
        field |= {"kind": "switch", "default": bool(option.default)}
    elif isinstance(kind, Integer):
        field |= {"kind": "odd" if kind.odd else "integer", "low": kind.low, "high": kind.high}
    elif isinstance(kind, Number):
        field |= {"kind": "number", "low": kind.low, "high": kind.high}
    elif isinstance(kind, ListOf):
        field |= {"kind": "list", "choices": getattr(kind.entry, "choices", None)}
    elif hasattr(kind, "flags"):
        bits = {language: kind.flags(language) for language in CATALOGUES.languages}
        field |= {"kind": "bits", "bits": bits}
    return field


def translated(message: str, language: str) -> str:
    """Put a refusal into the page's language, from the catalogues' templates."""
    return _translator(language)(message)


@cache
def _translator(language: str) -> Translator:
    templates = dict(CATALOGUES[language]["errors"])
    for task in task_classes().values():
        templates |= task.form(language).errors
    return Translator(templates, _labels(language))


def _labels(language: str) -> dict[str, str]:
    """Map each option and choice to its label, followed by the name that the address holds."""
    words, forms = CATALOGUES[language], [task.form(language) for task in task_classes().values()]
    labels = {name: label for form in forms for name, label in form.names.items()}
    for options in (*(form.options for form in forms), words["options"]):
        labels |= {name: label for name, (label, *_) in options.items()}
    return {
        name: label if name in label else words["labelled"].format(label=label, name=name)
        for name, label in labels.items()
    }
