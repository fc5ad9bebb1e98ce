"""A question's text alone must determine its key."""

import itertools

import pytest
from hypothesis import given, reject, settings
from hypothesis import strategies as st

from maze_test import GenerationError, OptionError, load_task
from tests.maze.prompt_solver import UnstatedRuleError, solve

LANGUAGES = ["en", "zh"]
MAP_FORMATS = ["rows", "grid"]
MOVE_FORMATS = ["prose", "compact"]
COMPLEXITIES = ["basic", "intermediate", "advanced"]
CLASSIC_SCENARIOS = ["success", "treasure-and-leave", "death-and-stop", "mechanism-tour"]


def odd(low, high):
    return st.integers(low // 2, high // 2).map(lambda half: 2 * half + 1)


def some(*names):
    return st.lists(st.sampled_from(names), min_size=1, max_size=len(names), unique=True)


@st.composite
def option_sets(draw):
    required = {
        "language": st.sampled_from(LANGUAGES),
        "style": st.integers(0, 2**31),
        "map_format": st.sampled_from(MAP_FORMATS),
        "move_format": st.sampled_from(MOVE_FORMATS),
        "show_seed": st.booleans(),
        "complexity": st.sampled_from(COMPLEXITIES),
        "rows": odd(7, 15),
        "cols": odd(7, 15) | odd(25, 55),
        # Options that no maze can meet are then refused quickly.
        "max_attempts": st.just(20),
    }
    optional = {
        "checkpoints": st.integers(0, 30),
        "braid": st.sampled_from([0.0, 0.3, 1.0]),
        **dict.fromkeys(["doors", "chests", "traps", "potions"], st.integers(0, 6)),
        "potion_kinds": some("healing", "poison", "antidote", "haste", "slow"),
        "key_materials": some("copper", "silver", "gold"),
        "treasure_types": some("treasure", "coin", "gem", "relic"),
        "trap_damage": st.lists(st.integers(1, 9), min_size=1, max_size=3),
        "poison_damage": st.integers(1, 4),
        "poison_duration": st.integers(1, 12),
        "speed_duration": st.integers(1, 12),
    }
    if draw(st.booleans()):
        required |= {"scenario": st.just("wander"), "moves": st.integers(10, 300)}
    else:
        required |= {"scenario": st.sampled_from(CLASSIC_SCENARIOS)}
    return draw(st.fixed_dictionaries(required, optional=optional))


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
