"""A task can gain an option, a revision and a ladder, and what it released stays as it was."""

import pickle
from typing import ClassVar

import pytest

from maze_test import OptionError, evaluate, list_tasks, load_task, register_task, score
from maze_test.cli import main
from maze_test.task import FieldScore, Score
from maze_test.task.options import Choice, Option, Switch
from tests.task.counting import Counting


class WithLaterOption(Counting):
    declared_options = Counting.declared_options.with_option(
        Option("loud", Switch(), False, "shout", later=True)
    )

    def generate(self, seed):
        prompt, answer, metadata = super().generate(seed)
        return prompt.upper() if self.resolved["loud"] else prompt, answer, metadata


class Revised(Counting):
    latest_revision = 2

    def number(self, seed):
        return super().number(seed) + (self.revision > 1)


class LoudByDefault(WithLaterOption):
    revised_defaults: ClassVar = {2: {"loud": True}, 3: {"language": "zh"}}


@pytest.mark.parametrize("unset", [{}, {"loud": None}, {"loud": False}])
def test_a_later_option_leaves_items_alone_while_unset(unset):
    task = WithLaterOption(unset)
    assert task.item(3) == Counting().item(3) == pickle.loads(pickle.dumps(task)).item(3)
    assert task.options == {"digits": 6, "language": "en"}


def test_a_later_option_that_is_set_is_stored():
    item = WithLaterOption({"loud": True}).item(3)
    assert item.prompt.isupper()
    assert item.id != Counting().item(3).id
    assert WithLaterOption(item.options).item(3) == item


def test_an_earlier_revision_stays_selectable():
    old, new = Revised({}, 1), Revised()
    assert old.item(3) == Counting().item(3) == pickle.loads(pickle.dumps(old)).item(3)
    assert (new.revision, new.item(3).metadata["next"]) == (2, old.item(3).metadata["next"] + 1)
    assert new.item(3).id != old.item(3).id


@pytest.mark.parametrize(
    ("revision", "given", "stored"),
    [
        (1, {}, {"language": "en"}),
        (1, {"loud": True}, {"language": "en", "loud": True}),
        (2, {}, {"language": "en", "loud": True}),
        (2, {"loud": False}, {"language": "en", "loud": False}),
        (None, {}, {"language": "zh", "loud": True}),
        (None, {"language": "en", "loud": None}, {"language": "en", "loud": True}),
    ],
)
def test_a_revision_that_changes_defaults_is_a_row(revision, given, stored):
    task = LoudByDefault(given, revision)
    item = task.item(3)
    assert (item.revision, item.options) == (revision or 3, {"digits": 6} | stored)
    assert LoudByDefault(item.options, item.revision).item(3) == item
    assert pickle.loads(pickle.dumps(task)).item(3) == item
    assert LoudByDefault(given).at_revision(item.revision) == task
    assert LoudByDefault({"difficulty": 2}, revision).difficulty == 2


def test_a_resumed_run_keeps_the_defaults_of_its_revision(tmp_path):
    output = tmp_path / "run.jsonl"
    evaluate(lambda prompt: "1", LoudByDefault({}, 1), n=2, output=output)
    run = evaluate(lambda prompt: "1", LoudByDefault(), n=3, output=output)
    assert [result.item for result in run.results] == list(Counting().items(3))


def test_difficulty_stands_for_ordinary_options():
    assert Counting({"difficulty": 2}).item(1) == Counting({"digits": 3}).item(1)
    assert Counting({"difficulty": 2, "digits": 11}).options["digits"] == 11
    assert Counting({"digits": 3, "language": "zh"}).difficulty == 2
    assert Counting({"digits": 11}).difficulty is None
    with pytest.raises(OptionError, match="difficulty must be an integer from 0 to 7"):
        Counting({"difficulty": 8})


def test_a_registered_task_is_served_by_name():
    assert "counting" not in list_tasks()
    assert register_task(Counting) is register_task(Counting) is Counting
    item = load_task("Counting", digits=2).item(1)
    assert score(item.to_dict(), item.answer).correct
    assert list_tasks()[-1] == "counting"


def test_evaluate_takes_a_task_that_nobody_registered():
    run = evaluate(lambda prompt: str(int(prompt[13:-1]) + 1), Counting(), n=3)
    assert [result.correct for result in run.results] == [True] * 3


@pytest.mark.parametrize(
    ("task", "named"),
    [
        (type("Rival", (Counting,), {"name": "maze"}), "maze is taken"),
        (type("Spaced", (Counting,), {"name": "my task"}), "lower-case words"),
        (type("Empty", Counting.__bases__, {"name": "empty"}), "define generate and grade"),
        (Counting(), "subclass of Task"),
    ],
)
def test_what_cannot_be_registered_is_named(task, named):
    with pytest.raises(OptionError, match=named):
        register_task(task)


@pytest.mark.parametrize(
    ("command", "name"), [("show", "route"), ("eval", "temperature"), ("question", "help")]
)
def test_an_option_whose_flag_a_command_has_is_named(command, name, capsys):
    def register(**settings):
        declared = Counting.declared_options.with_option(
            Option(name, Switch(), False, "", **settings)
        )
        register_task(type("Clashing", (Counting,), {"declared_options": declared}))

    register()
    assert main([command, "--task", "counting"]) == 1
    assert f"already has --{name}, so the task counting must" in capsys.readouterr().err
    register(flags=("--own",))
    assert main([command, "--task", "counting", "--own", "--help"]) == 0


def test_an_explanation_shows_the_key_as_it_shows_the_reply():
    wrong = Score("complete", False, 0, fields={"word": FieldScore("七", "八", False)})
    assert '"七"' in wrong.explain()
    assert '"八"' in wrong.explain()


@pytest.mark.parametrize(
    ("given", "chosen"),
    [("pt-BR", "pt-BR"), (" PT_br", "pt-BR"), ("Top-Down", "top_down"), ("x", "x"), ("X", "X")],
)
def test_a_choice_is_stored_as_it_was_declared(given, chosen):
    option = Option("kind", Choice("pt-BR", "top_down", "x", "X"), "x", "")
    assert option.parse(given) == option.check(chosen) == chosen
