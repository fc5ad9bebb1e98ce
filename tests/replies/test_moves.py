import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

from maze_test.replies import read_route

MAX_MOVES, MAX_CHARACTERS = 1_000_000, 200_000


def read_moves(text):
    return read_route(f"<answer>{text}</answer>", "", strict=False, limit=None)[1]


def read_last_route(text):
    return read_route(text, "", strict=False, limit=None)[1]


RRDDD = [
    "RRDDD", "rrddd", "R R D D D", "R,R,D,D,D", "RR DDD", "RR\nDDD", "R\r\nR\r\nD\r\nD\r\nD",
    "right, right, down, down, down", "Right Right DOWN down Down.", "R-R-D-D-D", "R/R/D/D/D",
    "R2 D3", "R2D3", "r2, d3", "2R 3D", "2R3D", "2R D3", "R 2 D 3", "2 R 3 D", "R 2, 3 D",
    "RR D3", "R2DDD", "RRD3", "2RDDD", "R2 L0 D3", "R02 D003", "R(2) D(3)", "R: 2, D: 3",
    "right x2, down x3", "right x 2 down x 3", "Rx2 Dx3", "rightx2 down3", "R*2 D*3", "R×2 D×3",
    "2x right, 3x down", "2 x right 3 x down", "2×R 3×D", "right (x2), down (x3)",
    "right 2, down 3", "2 right, 3 down", "right 2 times, then down 3 times",
    "right twice and down three times", "2 steps to the right, 3 steps down",
    "right by 2, down for 3 cells", "right (2 steps), down (3 steps)",
    '["R", "R", "D", "D", "D"]', "['right','right','down','down','down']",
    '[["R", 2], ["D", 3]]', '[[2, "R"], [3, "D"]]', "(R, R, D, D, D)", "(R)(R)(D)(D)(D)",
    "→→↓↓↓", "→ → ↓ ↓ ↓", "➡️➡️⬇️⬇️⬇️", "→2 ↓3", ">>vvv", "R, →, down, 下, S",
    "R -> R -> D -> D -> D", "R → R → D → D → D", "right→right→down→down→down", "R2 → D3",
    "2R → 3D", "R > R > D > D > D",
    "east east south south south", "E E S S S", "eesss", "E2 S3", "East x2, South x3",
    "右右下下下", "右、右、下、下、下。", "右2下3", "向右走两步，再向下走三步",
    "向右 2 步，向下 3 步", "东东南南南", "右×2，下×3", "ＲＲＤＤＤ", "Ｒ２，Ｄ３",
    "1. right\n2. right\n3. down\n4. down\n5. down", "1) R 2) R 3) D 4) D 5) D",
    "Step 1: R2\nStep 2: D3", "第1步：右2\n第2步：下3", "- R\n- R\n- D x3", "* right x2\n* down x3",
    "R^2 D^3", "$R^{2}D^{3}$", "R² D³", "[R]*2 + [D]*3",
    "**RRDDD**", "`RRDDD`", "```\nRRDDD\n```", '```json\n["R","R","D","D","D"]\n```',
    r"$\text{RRDDD}$", r"\rightarrow \rightarrow \downarrow \times 3", "\ufeffRRDDD",
]  # fmt: skip

RRDDD_AND_MORE = [
    "Moves: RRDDD", "The right route is RRDDD", "RRDDD. It goes right and then down.",
    "RRDDD (5 moves)", "RRDDD (5)", "R R D D D (5 steps)", "R, R, D, D, D, 5 moves",
    "5 moves: R R D D D", "right, right, down, down, down (5 moves)", "R R D D D（5步）",
    "R R D D D (6 moves)", "R R D D D\n17 moves", "4 steps: R, R, D, D, D", "RR...DDD", "RR…DDD",
    "right, right, down, down, down (4 steps)",
    "RRDDD (down the left side)", "RRDDD (right, right, down, down, down)",
    "R (right), R (right), D3", "R (1,2) R (1,3) D (2,3) D (3,3) D (4,3)",
    "R R banana D D D", "I'd say it's RRDDD", "we see RRDDD", "a dull route: RRDDD", "résumé RRDDD",
    "go right 2, go down 3", "P → R → R → D → D → D → C",
    "路线如下：右右下下下", "路线是右右下下下", "下面的路线：RRDDD",
]  # fmt: skip


@pytest.mark.parametrize("text", RRDDD)
def test_reads_moves_as_people_write_them(text):
    reading = read_moves(text)
    assert (reading.moves, reading.clean) == ("RRDDD", True)


@pytest.mark.parametrize("text", RRDDD_AND_MORE)
def test_other_words_add_no_moves_but_are_noticed(text):
    reading = read_moves(text)
    assert (reading.moves, reading.clean) == ("RRDDD", False)


@pytest.mark.parametrize(
    ("text", "moves"),
    [
        ("(RD)x3 L", "RDRDRDL"),
        ("U 2(R2 D)", "URRDRRD"),
        ("R(2) D(2) L(3)", "RRDDLLL"),
        ("up, left, down 3 steps", "ULDDD"),
        ("north west ← ↑ 上 左", "ULLUUL"),
        ("向左十二格", "L" * 12),
        ("[R, D] * 3", "RDRDRD"),
        ("U [RD]x2", "URDRD"),
        ("left, left, down 3 steps", "LLDDD"),
        ("L L D (3 steps) R", "LLDDDR"),
        ("L, D (3 steps)", "LDDD"),
        ("^2>3", "UURRR"),
        ("up thirteen", "U" * 13),
        ("R12", "R" * 12),
        ("right thirty steps", "R" * 30),
        ("twenty-one up, one hundred and two left", "U" * 21 + "L" * 102),
        ("right two and three down", "RRDDD"),
        ("right 1,000 steps", "R" * 1000),
        ("向右走一百零二步", "R" * 102),
        ("<b>RRD</b><|im_end|>", "RRD"),
    ],
)
def test_counts_go_to_their_moves(text, moves):
    assert read_moves(text).moves == moves


@pytest.mark.parametrize(
    "text",
    ["", " ,", "Dunno", "Rudder", "upright", "northeast", "R2.5", "R1e9", "R0", "42", "不知道",
     "上面没有路线", "I don't see it", "dúll", "(1, 2)", "\ud800"],
)  # fmt: skip
def test_only_whole_tokens_count(text):
    reading = read_moves(text)
    assert (reading.moves, reading.clean) == ("", False)


@pytest.mark.parametrize(
    "text",
    ["RRD or DRR", "RRD (or DRR)", "RRD\nor\nDRR", "右右下或下右右", "either R2 or maybe D2"],
)
def test_a_hedge_is_refused(text):
    for read in (read_moves, read_last_route):
        assert "more than one route" in read(text).refusal


@pytest.mark.parametrize(
    "template", ["R{}", "{}R", "right x{}", "R {}", "(RD)x{}", "(R{})", "(R999999)x{}"]
)
@pytest.mark.parametrize("count", [str(MAX_MOVES + 1), "9" * 18, "9" * 10_000], ids=len)
def test_a_count_past_the_limit_is_refused(template, count):
    _, reading = read_route(template.format(count), "", strict=False)
    assert "limit of 1,000,000 moves" in reading.refusal
    assert reading.moves == ""


def test_the_limit_is_on_the_whole_route():
    assert read_moves(f"R{MAX_MOVES}").length == read_moves("R" * MAX_MOVES).length == MAX_MOVES
    for moves in (f"R{MAX_MOVES} D", "R" * (MAX_MOVES + 1)):
        assert read_route(f"<answer>{moves}</answer>", "", strict=True)[1].refusal


@pytest.mark.parametrize("moves", ["D R1000000000", "D (RR)x1000000000", "D (R1000000000) U"])
def test_without_a_limit_the_first_moves_of_a_huge_route_are_cheap(moves):
    _, route = read_route(f"<answer>{moves}</answer>", "", strict=True, limit=None)
    assert route.first(4) == "DRRR"
    assert route.length >= 10**9


def test_a_runaway_text_is_not_read_word_by_word():
    runaway = "hmm\n" * MAX_CHARACTERS
    assert "bare letters" in read_moves(runaway + "RRD").refusal
    assert read_last_route(runaway + "RRD").moves == "RRD"


@pytest.mark.parametrize(
    ("reply", "moves"),
    [
        ("RRD", "RRD"),
        ("First I tried LLU.\n\nAnswer: RRD\n\nHope that is right!", "RRD"),
        ("LLU\n**Final answer:** R", "R"),
        ("Going up fails. The route:\n\n1. right\n2. right\n3. down\n\nDone.", "RRD"),
        ("LLU\nThat hits a wall, so:\n```\nRR\nD\n```", "RRD"),
        ("Left is a wall.\nSo the shortest route is RRD.", "RRD"),
        ("先试左左上，不通。\n答案：右右下", "RRD"),
        ("Answer: RRD\n\nIt goes right, then down.", "RRD"),
        ("Route: LLU\nThat fails, so we take RRD.", "RRD"),
        ("~~LLU~~ RRD", "RRD"),
        ("RRD, not LLU", "RRD"),
        ("It is not RRD", ""),
        ("Could it be RRD?", ""),
        ("I give up.", ""),
    ],
)
def test_an_unmarked_reply_gives_its_last_route(reply, moves):
    assert read_last_route(reply).moves == moves


NAMES = {
    "U": "up north ↑ 上",
    "D": "down south ↓ 下",
    "L": "left west ← 左",
    "R": "right east → 右",
}


@given(
    moves=st.text("UDLR", min_size=1, max_size=30),
    notation=st.integers(0, 4),
    form=st.sampled_from(["{m}{n}", "{n}{m}", "{m} {n}", "{n} {m}", "{m} x{n}", "{m} ({n})"]),
    separator=st.sampled_from([" ", ", ", "\n", "; ", " then "]),
)
def test_any_route_survives_any_notation(moves, notation, form, separator):
    text = separator.join(
        form.format(m=[letter, *NAMES[letter].split()][notation], n=len(list(run)))
        for letter, run in itertools.groupby(moves)
    )
    reading = read_moves(text)
    assert (reading.moves, reading.clean) == (moves, True)


PIECES = [*"RDx02()[],. \n*→右十或٣²", "up", "or", "steps", "twice", "see", "1. ", "999999"]


@given(st.lists(st.sampled_from(PIECES)).map("".join) | st.text())
def test_no_text_raises_or_gives_other_letters(text):
    for reading in (read_moves(text), read_last_route(text)):
        assert set(reading.moves) <= set("UDLR")
        assert len(reading.moves) == min(reading.length, MAX_MOVES)
