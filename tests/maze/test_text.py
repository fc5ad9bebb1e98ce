"""The question's wording: its variety, and what it must not hold."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from maze_test import generate_question, generate_trial, load_task
from maze_test.maze._options import CATALOGUES
from maze_test.maze._prompt import writer_for
from tests.maze.strategies import LANGUAGES

WORDS = {
    "en": {"door": "door", "chest": "chest", "trap": "trap", "poison": "poison", "haste": "haste"},
    "zh": {"door": "门", "chest": "宝箱", "trap": "陷阱", "poison": "毒", "haste": "加速"},
}


@pytest.mark.parametrize("language", LANGUAGES)
def test_each_section_has_eight_phrasings(language):
    styles = [generate_trial(language=language, style=style).sections for style in range(8)]
    for phrasings in zip(*styles, strict=True):
        assert len({text.split("\n", 1)[1] for text in phrasings}) == 8


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("style", range(8))
def test_only_rules_that_can_act_are_stated(language, style):
    text = {"language": language, "style": style}
    full = generate_trial(profile="advanced-rules", **text).sections.rules.lower()
    bare = generate_trial(doors=0, chests=0, traps=0, potions=0, **text).sections.rules.lower()
    for word in WORDS[language].values():
        assert word in full
        assert word not in bare


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("style", range(8))
def test_no_two_questions_read_alike(language, style):
    every_type = "treasure,coin,gem,relic"
    trial = generate_trial(moves=200, treasure_types=every_type, language=language, style=style)
    asked = re.findall(r"^\d+\. \w+\W+(.+)", trial.sections.questions, re.MULTILINE)
    assert len(asked) == len(set(asked)) == 22


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_question_holds_no_seed_scenario_or_move_count(language):
    options = {"seed": 987654321, "moves": 1237, "language": language}
    assert not re.search("987654321|1,?237|wander", generate_question(options))
    assert "987654321" in generate_question(options, show_seed=True)


def test_only_the_first_stretch_of_moves_is_called_the_first():
    assert generate_trial(moves=40, checkpoints=10, style=3).sections.actions.count("First") == 1


def test_objects_are_listed_in_reading_order_and_not_in_the_order_of_the_walk():
    trial = generate_trial(moves=200)
    (line,) = re.findall(r"- Traps: .*", trial.question)
    traps = sorted(piece.position for piece in trial.maze.objects if piece.type == "trap")
    assert re.findall(r"[A-Z]+\d+", line) == [cell.name for cell in traps]


@pytest.mark.parametrize("style", range(8))
def test_chinese_has_full_width_punctuation(style):
    question = generate_question(moves=100, language="zh", style=style, checkpoints=20)
    assert not re.search(r"[\u4e00-\u9fff][,.?;(]", question)


def test_every_language_has_every_phrase():
    def paths(entry, path=()):
        if isinstance(entry, list):
            return set().union(*(paths(inner, path) for inner in entry))
        if isinstance(entry, dict) and "n" not in entry:
            return set().union(*(paths(inner, (*path, key)) for key, inner in entry.items()))
        return {path}

    for language in CATALOGUES.languages:
        # A gauge's short label is optional.
        missing = paths(CATALOGUES["en"]) - paths(CATALOGUES[language])
        assert all(path[:2] == ("scene", "gauges") for path in missing)


@pytest.mark.parametrize("language", ["en", "zh"])
def test_a_question_does_not_depend_on_those_written_before_it(language):
    """The core remembers wordings, and tours differ in their number of checkpoints."""
    options = {"profile": "long-horizon", "checkpoints": 3, "language": language}

    def question(seed):
        return generate_trial(seed=seed, **options).question

    def first_question(seed):
        writer_for.cache_clear()
        return load_task("maze", **options).item(seed).prompt

    with ThreadPoolExecutor(3) as threads:
        questions = list(threads.map(question, range(400)))
    assert len({text[-400:] for text in questions}) > 256
    assert questions[::20] == [first_question(seed) for seed in range(0, 400, 20)]
