"""The prompt is enough to find the answer, and to see that there is no other."""

from dataclasses import replace
from itertools import combinations, product
from string import ascii_lowercase

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from maze_test import GenerationError, load_task
from maze_test.pangram import Feature
from tests.pangram.replay import replay
from tests.pangram.solver import check, solve

ENGLISH_ONLY = 256 | 8192
EVERY_BIT = 2**21 - 1
TWICE = 131072
NAMED_LEVELS = [0, *(bit.value for bit in Feature), 14, 768, 1028, 1183, 65535, EVERY_BIT]
CASES = [(level, "en") for level in NAMED_LEVELS]
CASES += [(level, "zh") for level in dict.fromkeys(n & ~ENGLISH_ONLY for n in NAMED_LEVELS)]


@pytest.mark.parametrize("source", ["generated", "classic"])
@pytest.mark.parametrize(("level", "language"), CASES)
def test_named_levels(level, language, source):
    task = load_task("pangram", level=level, language=language, source=source)
    for seed in range(8):
        item = task.item(seed)
        for token in check(item).answers:
            assert task.score(item, f"<answer>{token}</answer>", reader="strict").correct


@pytest.mark.slow
@pytest.mark.parametrize("others", [0, EVERY_BIT], ids=["alone", "left out"])
def test_every_pair_of_bits_has_its_answer_and_a_worked_solution(others):
    """One bit of a pair is enough for a fault to show only with the other, or only without it."""
    pairs = list(combinations([bit.value for bit in Feature], 2))
    assert len(pairs) == 210
    for seed, (one, other) in enumerate(pairs):
        level = others ^ one ^ other
        for language, refused in (("en", 0), ("zh", ENGLISH_ONLY)):
            task = load_task("pangram", level=level & ~refused, language=language)
            replay(task, task.item(seed))


@settings(max_examples=100)
@given(
    seed=st.integers(0, 2**53 - 1),
    level=st.randoms(use_true_random=True).map(lambda random: random.getrandbits(21)),
    language=st.sampled_from(["en", "zh"]),
    source=st.sampled_from(["generated", "classic"]),
    candidates=st.integers(2, 16),
    number=st.sampled_from([0, 0, 1, 30, 300]),
    activation=st.sampled_from([1.0, 1.0, 0.5]),
)
def test_any_options(seed, level, language, **options):
    level &= ~ENGLISH_ONLY if language == "zh" else level
    task = load_task("pangram", level=level, language=language, **options)
    replay(task, task.item(seed))


@pytest.mark.parametrize("level", [4, 64, 68, 78, 94, 4096 + 68, TWICE + 4, TWICE + 94 + 262144])
def test_the_smallest_tables_have_one_reading(level):
    """Among a few rows, the wrong direction would often give an answer too."""
    pangrams = ["abcdefghijklm nopqrstuvwxyz", "a ab b abcdefghijklmnopqrstuvwxyz"]
    task = load_task("pangram", level=level, pangram_file=pangrams, candidates=2)
    for seed in range(150):
        check(task.item(seed))


@pytest.mark.parametrize("level", [4, 64, 68, 64 + 2, 64 + 16, 64 + 14, TWICE + 64, 262144 + 66])
def test_words_that_spell_each_other_leave_one_decoding(level):
    words = ["".join(letters) for n in range(1, 5) for letters in product("aehot", repeat=n)]
    task = load_task("pangram", level=level, wordlist_file=[*ascii_lowercase, *words])
    for seed in range(8):
        check(task.item(seed))


@pytest.mark.slow
def test_a_large_table_with_every_bit():
    check(load_task("pangram", level=EVERY_BIT, number=10_000).item(1))


@pytest.mark.slow
def test_every_word_of_three_letters_gives_a_sound_item_or_an_error():
    words = ["".join(letters) for letters in product(ascii_lowercase, repeat=3)]
    task = load_task("pangram", level=68, wordlist_file=words, source="classic")
    try:
        item = task.item(1)
    except GenerationError as error:
        assert "bit 64" in str(error)  # noqa: PT017
    else:
        check(item)


def test_the_solver_notices_a_broken_puzzle():
    item = load_task("pangram").item(3)
    word, token = item.metadata["word"], item.metadata["token"]
    (row,) = (line for line in item.prompt.split("\n") if f'"{word}"' in line and token in line)
    rival = row.replace(word, word + "s").replace(token, "zzz")
    with pytest.raises(AssertionError):
        solve(item.prompt.replace(row, f"{row}\n{rival}"))
    with pytest.raises(AssertionError):
        check(replace(item, metadata=item.metadata | {"accepted": ["zzz"]}))
