"""Option sets and trials for property tests."""

from hypothesis import reject
from hypothesis import strategies as st

from maze_test import GenerationError, OptionError, generate_trial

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


@st.composite
def trials(draw):
    try:
        return generate_trial(seed=draw(st.integers(0, 2**53 - 1)), **draw(option_sets()))
    except (OptionError, GenerationError):
        reject()
