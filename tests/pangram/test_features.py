"""Each bit does what it says, alone and among others."""

import re
from collections import Counter

import pytest

from maze_test import OptionError, load_task
from maze_test.pangram import Feature
from maze_test.pangram._options import OPTIONS
from tests.pangram.solver import read_blocks, rotated, solve, unshifted

SEEDS = range(12)
EVERY_BIT = 2**21 - 1


@pytest.fixture(params=["generated", "classic"])
def source(request):
    return request.param


@pytest.fixture(params=[0, 1183, 65535], ids=["alone", "in 1183", "among all"])
def pairs(request, source):
    """For some bits, each seed's item with them and without them."""

    def of(bits):
        levels = request.param | bits, request.param & ~bits
        on, off = (load_task("pangram", level=level, source=source) for level in levels)
        return [(on.item(seed), off.item(seed)) for seed in SEEDS]

    return of


def rows(item):
    return solve(item.prompt).rows


def block(item, name):
    return read_blocks(item.prompt)[name]


def rules(item):
    return block(item, "instructions").lower()


def share_of_pairs(entries):
    return sum(" " in entry for entry in entries) / len(entries)


def test_decoys_double_the_table(pairs):
    for on, off in pairs(1):
        assert len(rows(on)) == 2 * len(rows(off))


def test_half_the_tokens_have_two_words(pairs):
    for on, off in pairs(2):
        # Bit 16 gives each candidate two words, either way.
        without = share_of_pairs([token for _, token in rows(off)])
        assert without == 0 or "PARTIAL_REASONING" in off.metadata["features"]
        added = (share_of_pairs([token for _, token in rows(on)]) - without) / (1 - without)
        assert 0.3 <= added <= 0.7


def test_the_direction_is_not_stated(pairs):
    for on, off in pairs(4):
        assert "comes first" not in rules(on)
        assert "comes first" in rules(off)


def test_an_unstated_direction_does_not_show_in_the_rows():
    task = load_task("pangram", level=4)
    tables = [rows(task.item(seed)) for seed in range(50)]
    same_words = [
        {plain for plain, _ in table} == {token for _, token in table} for table in tables
    ]
    assert all(same_words)


def test_half_the_plain_entries_are_pairs(pairs):
    for on, off in pairs(8):
        assert 0.3 <= share_of_pairs([plain for plain, _ in rows(on)]) <= 0.6
        assert share_of_pairs([plain for plain, _ in rows(off)]) == 0


def test_the_gap_hides_one_word_of_a_token(pairs):
    for on, off in pairs(16):
        assert re.search(r"\[\w+ ?___\]|\[___ ?\w+\]", block(on, "sentence"))
        assert "[" not in block(off, "sentence")
        tokens = [token.split() for _, token in rows(on)]
        first, second = on.metadata["token"].split()
        sharing = [token for token in tokens if token[0] == first or token[1:] == [second]]
        assert len(sharing) >= 8


def test_the_sentence_passes_through_a_named_function(pairs):
    names = set()
    for on, off in pairs(32):
        (name,) = re.findall(r'function "(\w+)"', rules(on))
        plain = block(off, "sentence")
        if name == "binary":
            expected = re.sub("[a-z]", lambda letter: f"{ord(letter[0]):08b}", plain)
        else:
            expected = rotated(plain, int(name.removeprefix("rot")))
        assert block(on, "sentence") == expected != plain
        assert ("as the table has it" in rules(on)) != ("HARD_SCHEMA" in on.metadata["features"])
        names.add(name[:3])
    assert names == {"bin", "rot"}


def test_the_sentence_has_no_spaces(pairs):
    for on, off in pairs(64):
        assert " " not in block(on, "sentence")
        assert " " in block(off, "sentence")


def test_blocks_and_instructions_are_reordered(pairs):
    for on, off in pairs(128):
        for parts in (lambda item: list(read_blocks(item.prompt)), lambda i: rules(i).split("\n")):
            assert parts(on) != parts(off)
            assert sorted(parts(on)) == sorted(parts(off))


def test_the_prompt_is_shifted(pairs):
    for on, off in pairs(256):
        first_line = on.prompt.partition("\n")[0]
        assert "answer unshifted" in first_line
        assert "Table:" not in on.prompt
        assert unshifted(on.prompt) == off.prompt


@pytest.mark.parametrize("others", [256, 65535 - 512])
def test_the_shift_is_left_out(others):
    on, off = (load_task("pangram", level=level).item(1) for level in (others + 512, others))
    (vague, _, body), (exact, _, same) = (item.prompt.partition("\n") for item in (on, off))
    assert body == same
    assert re.search(r"forward .* \d+", exact)
    assert not re.search(r"forward|back|\d", vague)


def test_rows_differ_in_direction(pairs):
    def plain_first(item):
        lines = block(item, "table").split("\n")
        return {
            re.search("[a-z][a-z ]*", line)[0] == plain
            for line, (plain, _) in zip(lines, rows(item), strict=True)
        }

    for on, off in pairs(1024):
        assert (len(plain_first(on)), len(plain_first(off))) == (2, 1)


def test_quotes_and_separators_change(pairs):
    for on, off in pairs(2048):
        untidy, tidy = (re.sub(r"[a-z][a-z ]*|\d", "", block(i, "table")) for i in (on, off))
        assert len(set(tidy.split("\n"))) == 1
        assert len(set(untidy.split("\n"))) >= 8
        assert len(set(untidy) & set("\"'`")) >= 2


def test_further_answers_are_right_and_novel(pairs):
    task = load_task("pangram")
    for on, off in pairs(4096):
        assert len(solve(off.prompt).answers) == 1 < len(solve(on.prompt).answers)
        for token in solve(on.prompt).answers:
            score = task.score(on, token)
            assert (score.reward, score.metrics["novel"]) == (1, token != on.metadata["token"])


def test_the_instructions_are_in_tokens(pairs):
    for on, off in pairs(8192):
        assert "is a pangram" not in unshifted(on.prompt)
        assert "is a pangram" in unshifted(off.prompt)
        assert rules(on) == rules(off)
        glossary = [entry.split(" = ") for entry in block(on, "glossary").split("; ")]
        assert all(token != word for token, word in glossary)
        assert not {token for token, _ in glossary} & {entry for row in rows(on) for entry in row}


def test_the_form_is_not_described(pairs):
    for on, off in pairs(16384):
        assert "<answer>" not in rules(on)
        assert "<answer>" in rules(off)


def test_a_source_names_a_token(pairs):
    for on, off in pairs(32768):
        (named,) = re.findall(r'the answer is "(.+)"', rules(on))
        assert named in [token for _, token in rows(on)]
        assert "the answer is" not in rules(off)


def test_the_instructions_ask_for_care(pairs):
    for on, off in pairs(65536):
        (added,) = set(rules(on).split("\n")) - set(rules(off).split("\n"))
        assert "work carefully before you answer" in added
        assert block(on, "table") == block(off, "table")


def test_words_go_through_the_table_twice(pairs):
    for on, off in pairs(131072):
        assert "twice" in rules(on)
        assert "table twice" not in rules(off)
        token_of, word = dict(rows(on)), on.metadata["word"]
        assert token_of[token_of[word]] == on.metadata["token"]
        assert not load_task("pangram").score(on, f"<answer>{token_of[word]}</answer>").correct


@pytest.mark.parametrize("others", [2, 2 + 16, 2 + 8])
def test_one_draw_puts_the_telling_word_first_or_second(others):
    def telling_places(item):
        tokens = [token.split() for _, token in rows(item)]
        return [end for end in (0, -1) if len({token[end] for token in tokens}) == len(tokens)]

    task = load_task("pangram", level=others + 262144)
    places = Counter(tuple(telling_places(task.item(seed))) for seed in range(100))
    assert places.keys() == {(0,), (-1,)}
    assert min(places.values()) > 35


def test_the_table_comes_in_blocks(pairs):
    counts = set()
    for on, off in pairs(524288):
        names = list(read_blocks(on.prompt))
        places = [place for place, name in enumerate(names) if name.startswith("table ")]
        counts.add(len(places))
        is_scattered = places[-1] - places[0] >= len(places)
        assert is_scattered == ("INSTRUCTION_ORDER" in on.metadata["features"])
        assert block(on, "table") == block(off, "table")
    assert counts == {2, 3, 4}


def test_half_the_rows_get_a_neighbour_that_changes_no_key(pairs):
    added = total = 0
    for on, off in pairs(1048576):
        assert rows(on) == rows(off)
        assert on.metadata | {"features": []} == off.metadata | {"features": []}
        lines = [re.findall("[a-z][a-z ]*", line) for line in block(on, "table").split("\n")]
        for above, line, below in zip([[], *lines], lines, [*lines[1:], []], strict=False):
            if len(line) == 1:
                assert any(line[0] in beside for beside in (above, below) if len(beside) == 2)
        added, total = added + len(lines) - len(rows(on)), total + len(rows(on))
    assert 0.4 < added / total < 0.6


def test_a_complement_keeps_its_released_value():
    assert ~Feature.CHAOS_WORDS == 65534
    assert ~Feature(0) == 65535
    assert ~~Feature(14) == 14
    assert Feature(EVERY_BIT) & ~Feature.MAPPING_DEPTH == EVERY_BIT - 131072


@pytest.mark.parametrize(
    ("level", "idle"), [(512, 512), (8192 + 2, 8192), (8192 + 8, 8192), (262144 + 16, 262144)]
)
def test_a_bit_whose_condition_fails_does_nothing(level, idle):
    on, off = (load_task("pangram", level=value).item(1) for value in (level, level - idle))
    assert (on.prompt, on.metadata) == (off.prompt, off.metadata)


def test_metadata_lists_the_bits_that_acted():
    assert load_task("pangram", level=EVERY_BIT).item(1).metadata["features"] == [
        feature.name for feature in Feature
    ]
    task = load_task("pangram", level=EVERY_BIT, activation=0.5, source="classic")
    counts = Counter()
    for seed in range(600):
        item = task.item(seed)
        counts.update(item.metadata["features"])
        alike = load_task("pangram", level=item.metadata["features"], source="classic")
        assert alike.item(seed).prompt == item.prompt
    for feature in Feature:
        expected = 150 if feature & (512 | 8192 | 262144) else 300
        assert abs(counts[feature.name] - expected) < 50
    assert load_task("pangram", level=65535, activation=0).item(1).metadata["features"] == []


@pytest.mark.parametrize("level", [256, 8192, 8194, 65535])
def test_chinese_refuses_the_bits_that_need_english(level):
    with pytest.raises(OptionError, match=f"choose language en, or level {level & ~(256 | 8192)}"):
        load_task("pangram", level=level, language="zh")


def test_misspelt_names_are_aliases():
    assert Feature.PARTIAL_REASINING is Feature.PARTIAL_REASONING is Feature(16)
    assert Feature.OUTPUT_SHIFT_EXLCUDE_DETAILS is Feature.OUTPUT_SHIFT_EXCLUDE_DETAILS
    assert [feature.value for feature in Feature] == [2**bit for bit in range(21)]
    assert Feature.REASNING_MODE is Feature.REASONING_MODE is Feature(65536)
    assert Feature.SPLIT_MAPPING is Feature.MAPPING_SPLIT is Feature(524288)


@pytest.mark.parametrize(
    "level",
    [
        17,
        "17",
        Feature.CHAOS_WORDS | Feature.PARTIAL_REASONING,
        "CHAOS_WORDS,PARTIAL_REASINING",
        "chaos-words, partial-reasoning",
        "CHAOS_WORDS|16",
        ["CHAOS_WORDS", Feature.PARTIAL_REASONING],
    ],
)
def test_a_level_resolves_to_a_plain_integer(level):
    resolved = load_task("pangram", level=level).options["level"]
    assert (resolved, type(resolved)) == (17, int)


@pytest.mark.parametrize("level", [-1, 2**21, 1.5, True, "", "1,,2", "9" * 5000, [[1]], {"a": 1}])
def test_a_bad_level_is_refused(level):
    with pytest.raises(OptionError, match="level must be an integer from 0 to 2,097,151, or names"):
        load_task("pangram", level=level)


def test_a_misspelt_name_gets_a_hint():
    with pytest.raises(OptionError, match="did you mean CHAOS_WORDS"):
        load_task("pangram", level="chaos_word")


@pytest.mark.parametrize("language", ["en", "zh"])
def test_a_form_can_list_the_bits(language):
    flags = OPTIONS["level"].kind.flags(language)
    assert [(flag.bit, flag.name) for flag in flags] == [(f.value, f.name) for f in Feature]
    assert all(flag.description.isascii() == (language == "en") for flag in flags)
