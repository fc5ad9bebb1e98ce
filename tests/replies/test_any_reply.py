from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from tests.replies.hostile import (
    ANSWER,
    ASKED,
    KEY,
    PIECES,
    check_any_reply,
    check_valid_json,
    read_reply,
)

texts = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=40).map("".join)
json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | texts,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, max_size=3),
    max_leaves=6,
)


@pytest.mark.slow
@settings(max_examples=200)
@given(texts, texts, st.booleans())
def test_any_reply(reply, prompt, echoes):
    check_any_reply(prompt + reply if echoes else reply, prompt)


@settings(max_examples=40)
@given(json_values)
@example({"a": ['{"":!' + "Thanks!" * 28]})  # the last 200 characters start like a courtesy
def test_other_members_of_valid_json_change_nothing(members):
    check_valid_json(members)


@pytest.mark.slow
@pytest.mark.parametrize(
    "piece", ["{", "[", '{"a":', "<answer>", "\\boxed{", "\ud800", "9"], ids=ascii
)
def test_megabytes_in_a_worker_thread(piece):
    flood = piece * (5_000_000 // len(piece))
    replies = [flood, f"<answer>{flood}</answer>", flood + ANSWER]
    with ThreadPoolExecutor(3) as pool:
        found = list(pool.map(lambda reply: read_reply(reply, "", ASKED, False), replies))
    assert found == [("no-answer", {}), ("no-answer", {}), ("complete", KEY)]


@pytest.mark.slow
@pytest.mark.parametrize(
    "opening", ["N11 (move 60)", "<health>", "health: 8", "Leg 1: [C4", "Answer:"]
)
@pytest.mark.parametrize("filler", ["\n", " ", ".", "-"], ids=ascii)
def test_a_long_run_of_one_character_is_read_once(opening, filler):
    """A pattern that tried each way to split the run would take hours."""
    check_any_reply(f"{opening}{filler * 150_000}", "")
    check_any_reply(f"{opening}{filler * 1900}x y keys: 1", "")
