"""Puts a refusal into the page's language, from the catalogues' templates."""

from __future__ import annotations

from functools import cache

from maze_test._util.catalogue import Translator
from maze_test.task.registry import task_classes
from maze_test.web._page import CATALOGUES


def translated(message: str, language: str) -> str:
    return _translator(language)(message)


@cache
def _translator(language: str) -> Translator:
    templates = dict(CATALOGUES[language]["errors"])
    for task in task_classes().values():
        templates |= task.form(language).errors
    return Translator(templates, _labels(language))


def _labels(language: str) -> dict[str, str]:
    """An option or a choice as the form shows it, beside the name that the address holds."""
    words, forms = CATALOGUES[language], [task.form(language) for task in task_classes().values()]
    labels = {name: label for form in forms for name, label in form.names.items()}
    for options in (*(form.options for form in forms), words["options"]):
        labels |= {name: label for name, (label, *_) in options.items()}
    return {
        name: label if name in label else words["labelled"].format(label=label, name=name)
        for name, label in labels.items()
    }
