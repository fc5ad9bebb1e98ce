"""Sentences, sets, guessers and the Python interface."""

import hashlib
import json
import pickle
import re
from statistics import fmean
from string import ascii_lowercase

import numpy as np
import pytest

from maze_test import Item, OptionError, audit, load_task
from maze_test.cli import main
from maze_test.pangram import Feature, Puzzle, random_words
from tests.pangram.solver import check, read_blocks, solve

PINNED = [
    ({}, "4c371e7b8d1c9de8"),
    ({"level": 65535}, "e738aad529d52519"),
    ({"level": 2**21 - 1}, "d38768515c7e0f47"),
    ({"level": 65535 - 256 - 8192, "language": "zh", "activation": 0.5}, "76f9891b5b24a47e"),
    ({"level": 1183, "source": "classic", "number": 2500}, "327f2bd5d3ce8cd7"),
    (
        {"level": 14, "candidates": 3, "wordlist_file": ["ada", "bob", "cy"], "number": 2},
        "ff05fdd34b616f0c",
    ),
]


@pytest.mark.parametrize(("options", "digest"), PINNED)
def test_revision_1_keeps_its_items(options, digest):
    task = load_task("pangram", revision=1, **options)
    text = json.dumps([task.item(seed).to_dict() for seed in range(30)])
    assert hashlib.sha256(text.encode()).hexdigest()[:16] == digest


@pytest.mark.slow
def test_over_99_percent_of_sentences_are_distinct():
    task = load_task("pangram")
    assert len(set(map(task.content, range(100_000)))) > 99_900


def test_sentences_are_pangrams_with_the_right_articles():
    task = load_task("pangram")
    for seed in range(3000):
        sentence = task.content(seed).decode()
        assert set(sentence) == set(ascii_lowercase + " ")
        assert not re.search(r"\ba [aeiou]|\ban [^aeiou]|\b(\w+) \1\b", sentence)


def test_a_seed_keeps_its_sentence_at_any_level_and_in_any_language():
    content = load_task("pangram").content(5)
    for options in ({}, {"level": 65535}, {"language": "zh", "number": 99}):
        task = load_task("pangram", **options)
        assert task.content(5) == content == task.item(5).metadata["sentence"].encode()
    assert load_task("pangram").content(5 + 2**32) != content


def test_splits_share_no_sentence():
    splits = {"train": 0, "validation": 14, "test": 1183}
    sentences = [
        item.metadata["sentence"]
        for split, level in splits.items()
        for item in load_task("pangram", level=level).items(100, split=split)
    ]
    assert len(set(sentences)) == 300


def test_classic_pangrams_are_a_fixed_list():
    task = load_task("pangram", source="classic")
    sentences = {task.item(seed).metadata["sentence"] for seed in range(300)}
    assert len(sentences) >= 9
    assert "the quick brown fox jumps over the lazy dog" in sentences
    assert task.content(1) is None


def test_the_look_of_the_table_varies_by_seed():
    task = load_task("pangram", source="classic")
    prompts = "".join(task.item(seed).prompt for seed in range(200))
    assert len(set(re.findall(r'operator "(.+?)"', prompts))) >= 10
    assert set(re.findall(r'" (\w+) them', prompts)) == {"before", "between", "after"}
    assert set(re.findall(r"every row the (\w+)", prompts)) == {"plain", "token"}


@pytest.mark.parametrize("level", [0, 14, 1183, 65535 - 32768])
def test_the_prompt_gives_away_no_metadata(level):
    task = load_task("pangram", level=level)
    for seed in range(30):
        item = task.item(seed)
        blocks, key = read_blocks(item.prompt), item.metadata
        text = "\n".join(blocks.values())
        assert key["sentence"] not in text
        assert not any(feature in text for feature in key["features"])
        assert f'"{key["token"]}"' not in blocks["instructions"]
        assert key["word"] not in solve(item.prompt).sentence.split()


@pytest.mark.parametrize("level", [0, 8, 4096])
@pytest.mark.parametrize("number", [1, 600, 3000])
def test_number_adds_that_many_rows(level, number):
    more, none = (load_task("pangram", level=level, number=n).item(2) for n in (number, 0))
    assert len(check(more).rows) == len(check(none).rows) + number


@pytest.mark.slow
@pytest.mark.parametrize(
    ("options", "chance"),
    [({}, 1 / 8), ({"level": 2**21 - 1}, 1 / 8), ({"level": 16, "candidates": 3}, 1 / 3)],
)
def test_no_guesser_beats_chance_by_3_points(options, chance, monkeypatch):
    monkeypatch.setattr(type(load_task("pangram")), "leaks", lambda *_: {})  # they are slow
    n = 1500 if options else 5000
    result = audit(load_task("pangram", **options), n)
    assert len(result["shortcuts"]) == 12
    assert abs(result["shortcuts"]["knows the candidates"]["correct"] - chance) < 0.03
    assert result["guessFloor"]["correct"] <= chance + 0.03
    if options:  # the candidates show, so every guesser that answers should reach chance
        scores = [score["correct"] for score in result["shortcuts"].values() if score["correct"]]
        assert len(scores) == (12 if options["level"] & 32768 else 11)
        assert min(scores) >= chance - 0.03


def test_the_guessers_catch_a_source_that_leaks():
    scores = audit(load_task("pangram", source="classic"), 400)["shortcuts"]
    assert scores["commonest answer"]["correct"] > 0.9
    assert scores["rarest letter in the table"]["correct"] > 0.6
    assert scores["rarest letter in English"]["correct"] > 0.2


@pytest.mark.parametrize(
    ("name", "options", "basis"),
    [
        ("pangram", {}, "construction"),
        ("maze-track", {"moves": 4}, "construction"),
        ("pangram", {"source": "classic"}, "best-known"),
        ("pacman-path", {}, "best-known"),
    ],
)
def test_the_audit_says_whether_its_floor_holds_by_construction(name, options, basis, capsys):
    assert audit(load_task(name, **options), 1)["floorBasis"] == basis
    flags = [f"--{option}={value}" for option, value in options.items()]
    assert main(["audit", "--task", name, "-n", "1", *flags]) == 0
    out = capsys.readouterr().out
    assert ("holds by construction" in out) == (basis == "construction") != ("known" in out)


@pytest.mark.parametrize(("level", "least", "most"), [(1183, 0.7, 1), (132192, 0, 0.2)])
def test_the_arithmetic_can_be_skipped_where_entries_of_two_words_show_a_rows_sides(
    level, least, most
):
    task = load_task("pangram", level=level)
    right = {
        name: fmean(task.score(item, solve(item)).correct for item in map(task.item, range(80)))
        for name, solve in task.leaks([]).items()
    }
    assert least < right["skips the rows' arithmetic"] <= max(right.values()) <= most


def test_an_item_survives_json_and_is_made_again_from_its_options():
    item = load_task("pangram", level=Feature.EXTRA_WORDS | 32, number=np.int64(3)).item(9)
    stored = Item.from_dict(json.loads(json.dumps(item.to_dict())))
    assert stored == item == load_task(stored.task, **stored.options).item(stored.seed)


def test_a_puzzle():
    words = random_words(40, 3)
    puzzle = Puzzle.new(7, Feature.CHAOS_WORDS, words)
    solution = solve(puzzle.prompt)
    assert list(solution.answers) == [puzzle.answer]
    assert solution.sentence.replace("___", solution.answers[puzzle.answer]) == puzzle.sentence
    assert len(set(words) & {plain for plain, _ in solution.rows}) >= 35
    assert puzzle.score(puzzle.answer).correct
    assert not puzzle.score("zzz").correct
    assert pickle.loads(pickle.dumps(puzzle)) == puzzle == Puzzle.new(7, 1, iter(words))
    assert len({puzzle, Puzzle.new(7, 1, np.array(words))}) == 1
    assert repr(puzzle) == "Puzzle(seed=7, level=1, number=40)"
    assert Puzzle.new(7, words=[]).item == load_task("pangram").item(7)


@pytest.mark.parametrize("words", ["words.txt", 5, [5], ["it's"]])
def test_a_puzzle_refuses_what_is_no_list_of_words(words):
    with pytest.raises(OptionError, match=r"words|not text"):
        Puzzle.new(1, 0, words)


def test_random_words():
    words = random_words(5000, 1)
    assert len(set(words)) == 5000
    assert words[:50] == random_words(50, 1) != random_words(50, 2)
    assert "walrus" in words
    assert re.fullmatch("([^aeiou][aeiou])+[^aeiou]?", words[-1])
    assert random_words(0, 1) == []


@pytest.mark.parametrize("n", [-1, 1_000_001, "5", None])
def test_random_words_has_limits(n):
    with pytest.raises(OptionError, match="n must be an integer from 0 to 1,000,000"):
        random_words(n, 1)


@pytest.mark.parametrize(
    "options", [{"number": 1_000_001}, {"candidates": 1}, {"candidates": 17}, {"activation": 2}]
)
def test_options_have_limits(options):
    with pytest.raises(OptionError, match=f"{next(iter(options))} must be"):
        load_task("pangram", **options)
