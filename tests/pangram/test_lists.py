"""Word and pangram files, as people save them."""

import json
import pickle

import pytest

from maze_test import InputError, MazeTestError, OptionError, load_task, score
from maze_test.pangram import random_words
from tests.pangram.solver import check

WORDS = ["aloe", "eerie", "idea", "oleo"]
PANGRAMS = ["the five boxing wizards jump quickly", "jackdaws love my big sphinx of quartz"]
SAVED = {
    "plain": lambda lines: "\n".join(lines).encode(),
    "BOM and CRLF": lambda lines: "\r\n".join([*lines, ""]).encode("utf-8-sig"),
    "CR": lambda lines: "\r".join(lines).encode(),
    "UTF-16": lambda lines: "\r\n".join(lines).encode("utf-16"),
    "UTF-16 with no mark": lambda lines: "\n".join(lines).encode("utf-16-be"),
    "capitals": lambda lines: "\n".join(lines).upper().encode(),
    "repeats and blanks": lambda lines: "\n \n\t".join(["", *lines, lines[0].title()]).encode(),
    "two files joined": lambda lines: b"".join(f"{x}\xa0\n".encode("utf-8-sig") for x in lines),
    "JSON": lambda lines: json.dumps(lines, indent=1).encode("utf-16"),
}


@pytest.fixture
def file(tmp_path):
    return tmp_path / "list.txt"


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize(("name", "lines"), [("wordlist_file", WORDS), ("pangram_file", PANGRAMS)])
def test_a_file_gives_the_clean_lists_item(file, caplog, saved, name, lines):
    file.write_bytes(SAVED[saved](lines))
    assert load_task("pangram", **{name: file}).item(1) == load_task(
        "pangram", **{name: lines}
    ).item(1)
    assert not caplog.text


def test_the_whole_list_is_added_unless_number_says_otherwise():
    def listed(**options):
        rows = check(load_task("pangram", wordlist_file=WORDS, **options).item(1)).rows
        return len(rows), sum(plain in WORDS for plain, _ in rows)

    size, _ = listed(number=0)
    assert listed() == (size + 4, 4)
    assert listed(number=3) == (size + 3, 3)
    assert listed(number=9) == (size + 9, 4)


@pytest.mark.parametrize("level", [0, 4096])
def test_a_word_that_would_be_a_second_completion_is_passed_over(level):
    alphabet = "abcdefghijklmnopqrstuvwxyz"
    rows = check(load_task("pangram", level=level, wordlist_file=[alphabet]).item(1)).rows
    assert alphabet not in [plain for plain, _ in rows]


def test_odd_words_are_named_and_left_out(file, caplog):
    odd = ["café", "it's", 'a"b', "ice cream", "\x1b[2J", "x" * 28, "r2d2", "日本"]
    file.write_text("\n".join(["aloe", *odd]), encoding="utf-8")
    task = load_task("pangram", level=2048, wordlist_file=file)
    assert task.options["wordlist_file"] == ["aloe"]
    (message,) = caplog.messages
    assert all(f"{word!r} (line {line})" in message for line, word in enumerate(odd[:5], 2))
    assert "and 3 more" in message
    check(task.item(1))


def test_giving_up_is_never_the_right_answer(caplog):
    task = load_task("pangram", candidates=2, wordlist_file=["aloe", "NULL"])
    assert "'NULL' (entry 2)" in caplog.text
    for item in map(task.item, range(200)):
        assert score(item, "<answer>null</answer>").status == "abstained"
    with pytest.raises(OptionError, match=r"entry 1: .* the word null"):
        load_task("pangram", pangram_file=["the five null boxing wizards jump quickly"])


def test_no_word_of_our_own_is_the_word_for_giving_up():
    assert "null" not in random_words(5000, 1)


def test_a_pangram_loses_its_punctuation_and_accents(file):
    file.write_text("“Mr. Jock’s TV-quiz PhD,” bags few lynx at the café!\n", encoding="utf-8")
    item = load_task("pangram", pangram_file=file).item(1)
    assert item.metadata["sentence"] == "mr jocks tv quiz phd bags few lynx at the cafe"
    check(item)


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("the quick brown fox jumped over the lazy cat", "it lacks g, s"),
        (f"{PANGRAMS[0]} {PANGRAMS[0]}", "no word can be the gap"),
        ("abcdefghijklmnopqrstuvwxyz", "only one word"),
        (f"{PANGRAMS[0]} 42", '"42" is not a word'),
        (PANGRAMS[0] + " a" * 100, "more than 100 words"),
        (PANGRAMS[0] + " \\ud800ø", "is not a word"),
    ],
)
def test_a_bad_pangram_is_named_with_its_line(file, line, reason):
    file.write_text(f"{PANGRAMS[1]}\n\n{line}\n", encoding="utf-8")
    with pytest.raises(InputError, match=f"list.txt, line 3: .*{reason}"):
        load_task("pangram", pangram_file=file)


@pytest.mark.parametrize("name", ["wordlist_file", "pangram_file"])
@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "cannot read .*list.txt"),
        (b"\n\n", "has no usable"),
        (b"[]", "has no usable"),
        (b'["a", ', "cannot be read as JSON"),
        (b"[" * 100_000, "cannot be read as JSON"),
        (b'{"words": []}', "not an array"),
        (b'["a", 5]', "entry 2: 5 is not text"),
        (b'["\\ud800"]', "has no usable"),
        (b"caf\x81\n", "save it as UTF-8"),
    ],
    ids=range(9),
)
def test_a_bad_file_gets_its_cause(file, name, content, message):
    if content is not None:
        file.write_bytes(content)
    with pytest.raises(MazeTestError, match=message):
        load_task("pangram", **{name: file})


def test_a_pangram_file_replaces_the_classic_list():
    task = load_task("pangram", pangram_file=PANGRAMS)
    assert {task.item(seed).metadata["sentence"] for seed in range(30)} == set(PANGRAMS)
    assert task.content(1) is None
    assert load_task("pangram", **task.options) == task
    with pytest.raises(OptionError, match="source generated cannot go with pangram_file"):
        load_task("pangram", source="generated", pangram_file=PANGRAMS)


def test_an_item_keeps_a_short_file_whole(file):
    file.write_text("\n".join(WORDS))
    item = load_task("pangram", wordlist_file=file).item(1)
    file.unlink()
    assert load_task("pangram", **item.options).item(1) == item


def test_an_item_keeps_only_the_name_and_digest_of_a_long_file(file):
    words = random_words(20_000, 1)
    file.write_text("\n".join(words))
    task = load_task("pangram", wordlist_file=file, number=10)
    item = task.item(1)
    assert len(pickle.dumps(item)) < 5000
    assert item.prompt == load_task("pangram", wordlist_file=words, number=10).item(1).prompt

    file.write_text("\r\n".join(words).upper())
    assert load_task("pangram", **item.to_dict()["options"]).item(1) == item

    file.write_text("\n".join(words[1:]))
    with pytest.raises(InputError, match="no longer has the words"):
        load_task("pangram", **item.options)

    file.unlink()
    assert score(item.to_dict(), item.answer).correct
    assert pickle.loads(pickle.dumps(task)).item(1) == item
