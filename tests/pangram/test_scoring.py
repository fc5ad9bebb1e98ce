from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from maze_test import InputError, load_task, score
from tests.pangram.solver import read_blocks, rotated, solve

ITEM = load_task("pangram").item(1)
TOKEN, WORD = ITEM.metadata["token"], ITEM.metadata["word"]
OTHER = next(token for _, token in solve(ITEM.prompt).rows if token != TOKEN)


def filled(reply):
    return reply.replace("TOKEN", TOKEN).replace("OTHER", OTHER).replace("WORD", WORD)


def first_item(encoding, **options):
    items = map(load_task("pangram", **options).item, range(100))
    return next(item for item in items if item.metadata["encoding"].startswith(encoding))


@pytest.mark.parametrize("reader", ["lenient", "strict"])
@pytest.mark.parametrize(
    "reply",
    [
        "<answer>TOKEN</answer>",
        "It is not OTHER.\n<answer>\n TOKEN \n</answer>\n",
        "<answer>OTHER</answer> No, wait. <answer>TOKEN</answer>",
        "<think><answer>OTHER</answer></think><answer>TOKEN</answer>",
    ],
)
def test_right_for_both_readers(reply, reader):
    result = score(ITEM, filled(reply), reader=reader)
    assert (result.status, result.correct, result.reward) == ("complete", True, 1)
    assert result.metrics == {"novel": 0, "progress": 1}


@pytest.mark.parametrize(
    "reply",
    [
        "TOKEN",
        "It is not OTHER.\r\n\r\nTOKEN\r\n\r\n",
        '<answer>"TOKEN"</answer>',
        "<answer>'TOKEN'.</answer>",
        "<answer>“TOKEN”</answer>",
        "<answer>**`TOKEN`**</answer>",
        "<answer>TOKEN.</answer>",
        "```text\nTOKEN\n```",
        r"So it is $\boxed{\text{TOKEN}}$.",
        "Answer: TOKEN",
        "**Final answer:** `TOKEN`",
        'Therefore, the missing token is **"TOKEN"**.',
        "答案：TOKEN",
        "所以，缺失的代号是“TOKEN”。",
        '{"answer": "TOKEN"}',
        "### Answer: TOKEN",
        "**答案**：TOKEN",
        "\\[\nTOKEN\n\\]",
        'The token for "WORD" is "TOKEN".',
        "The token for **WORD** is **TOKEN**",
        "TOKEN (WORD)",
        '<answer>TOKEN (stands for "WORD", which supplies j and v)</answer>',
        "**TOKEN** — the token for WORD",
        "TOKEN（对应原词 WORD）",
        'The missing word is "WORD", and its token is **TOKEN**.',
        'The missing word is WORD, whose token is "TOKEN".',
        "The plain entry is **WORD**, so the answer is **TOKEN**.",
        "The token of that entry is `TOKEN`.",
        "The token for the word that is missing must be TOKEN",
        'The token corresponding to "WORD" is "TOKEN".',
        'The token is "TOKEN", which stands for "WORD".',
        "So the gap should be filled with **TOKEN**.",
        "缺失的原词是“WORD”，对应的代号是“TOKEN”。",
        "“WORD”的代号是“TOKEN”。",
        "Answer - TOKEN ✅",
        "**Answer:** The token is `TOKEN`.",
        "The answer is: TOKEN!",
        '"WORD" → "TOKEN"',
        "<answer>[TOKEN]</answer>",
    ],
)
def test_dressing_is_forgiven_unless_strict(reply):
    assert score(ITEM, filled(reply)).correct
    assert score(ITEM, filled(reply), reader="strict").reward == 0


@pytest.mark.parametrize(
    "reply",
    [
        "OTHER",
        "TOKENs",
        "TOKEN\nOTHER",
        "TOKEN or OTHER",
        "TOKEN (or OTHER)",
        "TOKEN (OTHER)",
        "TOKEN (the)",
        "TOKEN (WORD?)",
        "TOKEN (or the token for WORD)",
        "TOKEN（也可能是别的）",
        "TOKEN - OTHER",
        "WORD (TOKEN)",
        "not TOKEN",
        "The answer is not TOKEN",
        "OTHER, or else the answer is TOKEN",
        "The answer is OTHER, and the token is TOKEN",
        "The answer is TOKEN, and the token is OTHER",
        "Maybe the answer is TOKEN",
        "The wrong answer is TOKEN",
        "The token beside OTHER is TOKEN",
        "The token is TOKEN, which is as good as OTHER",
        "The token for TOKEN is OTHER",
        "答案不是 TOKEN",
        "代号是 OTHER，答案是 TOKEN",
        "OTHER → TOKEN",
        "[TOKEN] [OTHER]",
        "<answer>TOKEN, OTHER</answer>",
        "<answer>TOKEN OTHER</answer>",
        "<answer>OTHER\nTOKEN</answer>",
        "<answer>TOKEN</answer><answer>OTHER</answer>",
        "<answer>OTHER</answer>\nTOKEN",
        '{"answer": "OTHER", "answer": "TOKEN"}',
        '{"answer": ["TOKEN", "OTHER"]}',
        "<think>TOKEN</think>",
        "<think>\nTOKEN",
        TOKEN.upper(),
        TOKEN.title(),
        "WORD",
        ITEM.metadata["sentence"],
    ],
)
def test_wrong(reply):
    result = score(ITEM, filled(reply))
    assert (result.correct, result.reward, result.metrics) == (
        False,
        0,
        {"novel": 0, "progress": 0},
    )


@pytest.mark.parametrize(
    ("reply", "status"),
    [
        (None, "no-answer"),
        (" \n", "no-answer"),
        ("<answer></answer>", "no-answer"),
        ("<answer>null</answer>", "abstained"),
        (ITEM.prompt, "no-answer"),
        ("no idea", "no-answer"),
        ("Answer: I cannot solve this.", "no-answer"),
        ("抱歉，我无法回答。", "no-answer"),
        ("<answer>[masked]</answer>", "no-answer"),
        (OTHER, "complete"),
        (f"{OTHER} or {TOKEN}", "complete"),
        (f"<answer>{OTHER} {TOKEN}</answer>", "complete"),
        (f"{ITEM.metadata['tokensBefore']} {OTHER} {ITEM.metadata['tokensAfter']}", "complete"),
        (ITEM.metadata["sentence"], "complete"),
    ],
    ids=lambda it: ascii(it)[:24],
)
def test_the_status_of_a_reply_that_earns_nothing(reply, status):
    result = score(ITEM, reply)
    assert (result.status, result.reward, result.metrics) == (
        status,
        0,
        {"novel": 0, "progress": 0},
    )


@pytest.mark.parametrize("word", ["answer", "token", "a", "the", "or", "one", "yes", "text"])
def test_a_token_that_means_something_else_is_still_right(word):
    item = replace(ITEM, metadata=ITEM.metadata | {"token": word, "accepted": [word]})
    assert score(item, f"<answer>{word}</answer>", reader="strict").correct
    for reply in (word, f"Answer: {word}", f'<answer>"{word}"</answer>'):
        assert score(item, reply).correct


@pytest.mark.parametrize("level", [0, 2, 16, 64, 14 + 16 + 64, 32, 4096])
def test_the_whole_sentence_in_tokens_is_accepted(level):
    task = load_task("pangram", level=level)
    for item in map(task.item, range(8)):
        shown, key = read_blocks(item.prompt)["sentence"], item.metadata
        for token in key["accepted"]:
            hidden = token
            if level & 16:
                hidden = token.split()[0 if "[___" in shown else 1]
            for sentence in (
                shown.replace("___", hidden),
                f"{key['tokensBefore']} {token} {key['tokensAfter']}",
            ):
                assert score(item, f"<answer>{sentence}</answer>", reader="strict").correct
        for wrong in (shown, shown.replace("___", "zzz"), shown.replace("___", "")):
            assert not score(item, f"<answer>{wrong}</answer>").correct


def test_the_encoded_token_counts_only_where_no_form_is_described():
    for level, right in ((32, False), (32 + 16384, True)):
        item = first_item("rot", level=level)
        token = item.metadata["token"]
        assert score(item, rotated(token, int(item.metadata["encoding"][3:]))).correct == right
        assert score(item, token).correct

        item = first_item("binary", level=level)
        octets = [f"{ord(letter):08b}" for letter in item.metadata["token"]]
        assert score(item, "".join(octets)).correct == right
        assert score(item, " ".join(octets)).correct == right


def test_strict_asks_for_no_block_that_the_prompt_does_not_mention():
    item = load_task("pangram", level=16384).item(1)
    token = item.metadata["token"]
    for reply in (item.answer, token, f"Let me see.\n{token}\n"):
        assert score(item, reply, reader="strict").correct
    for reply in (f'"{token}"', f"Answer: {token}", rf"\boxed{{{token}}}", f"<answer>{token}"):
        assert not score(item, reply, reader="strict").correct


def test_prose_may_name_the_word_of_a_novel_token():
    item = load_task("pangram", level=4096 + 16384).item(1)
    for token, word in solve(item.prompt).answers.items():
        assert score(item, f'The word is "{word}", so the token is "{token}".').correct
        assert score(item, f"**{token}** (stands for {word})").correct


def test_two_right_tokens_are_a_hedge():
    item = load_task("pangram", level=4096).item(1)
    for separator in (" ", ", ", "\n", " or "):
        assert not score(
            item, f"<answer>{separator.join(item.metadata['accepted'])}</answer>"
        ).reward


def test_notes_name_the_slip():
    halved = load_task("pangram", level=16).item(1)
    for item, given_text, note in [
        (ITEM, TOKEN.upper(), "letter case"),
        (ITEM, WORD, "plain word"),
        (ITEM, f'"{TOKEN}"', "without quotes"),
        (halved, halved.metadata["token"].split()[0], "whole token"),
    ]:
        assert note in score(item, f"<answer>{given_text}</answer>", reader="strict").explain()


@pytest.mark.parametrize("name", ["token", "accepted", "features", "tokensAfter", "encoding"])
def test_a_damaged_key_is_named(name):
    with pytest.raises(InputError, match=f"no usable {name}"):
        score(replace(ITEM, metadata=ITEM.metadata | {name: 5}), TOKEN)


@given(st.lists(st.sampled_from([*'{}[]":*`$\n\ud800', "<answer>", "</answer>", "answer", "is"])))
def test_no_reply_raises_or_is_right_by_accident(parts):
    for reader in ("lenient", "strict"):
        result = score(ITEM, "".join(parts), reader=reader)
        assert result.reward == 0
        assert result.explain().encode()


@pytest.mark.parametrize("unit", ["{", '{"answer":', "*", " ", "answer ", "9", "<answer>"])
def test_a_huge_reply_gives_a_small_score(unit):
    result = score(ITEM, unit * 300_000)
    assert not result.correct
    assert len(result.explain()) < 1000
