"""A question's text alone must determine its key."""

import itertools

import pytest
from hypothesis import given, reject, settings
from hypothesis import strategies as st

from maze_test import GenerationError, OptionError, load_task
from tests.maze.prompt_solver import UnstatedRuleError, solve
from tests.maze.strategies import LANGUAGES, MAP_FORMATS, MOVE_FORMATS, option_sets


def check(item):
    key = dict(item.metadata["answers"])
    if checkpoints := item.metadata.get("checkpoints"):
        key["checkpoints"] = checkpoints
    assert solve(item.prompt) == key, item.prompt


@settings(max_examples=200)
@given(options=option_sets(), seed=st.integers(0, 2**32 - 1))
def test_the_text_determines_the_key(options, seed):
    try:
        item = load_task("maze", **options).item(seed)
    except (OptionError, GenerationError):
        reject()
    check(item)


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("map_format", MAP_FORMATS)
@pytest.mark.parametrize("move_format", MOVE_FORMATS)
def test_every_style_can_be_solved(language, map_format, move_format):
    text = {"language": language, "map_format": map_format, "move_format": move_format}
    walks = [
        {"scenario": "wander", "moves": 80, "checkpoints": 25},
        {"scenario": "mechanism-tour", "complexity": "advanced"},
        {"scenario": "death-and-stop", "complexity": "basic"},
    ]
    for style, walk in itertools.product(range(24), walks):
        check(load_task("maze", style=style, rows=11, cols=11, **text, **walk).item(style))


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("style", range(8))
def test_the_solver_misses_any_rule_that_is_taken_out(language, style):
    """Otherwise one rule's cues could be met by another's line, and hide a missing rule."""
    options = {"language": language, "style": style, "complexity": "advanced"}
    tour = load_task("maze", scenario="mechanism-tour", **options)
    wander = load_task("maze", scenario="wander", moves=100, **options)
    prompts = [tour.item(1).prompt, *(wander.item(seed).prompt for seed in range(12))]
    # The section opens with its heading and the starting state.
    for rule in prompts[0].split("\n\n")[1].splitlines()[2:]:
        # Rules may be numbered, and the numbers differ between prompts.
        ending = rule[-12:] if len(rule) < 24 else rule[9:]
        assert any(needs_line(prompt, ending) for prompt in prompts), rule


def needs_line(prompt, ending):
    try:
        solve("\n".join(line for line in prompt.splitlines() if not line.endswith(ending)))
    except UnstatedRuleError:
        return True
    return False
