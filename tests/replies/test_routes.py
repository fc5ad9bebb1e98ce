"""Which of the routes in a reply is its answer."""

import pytest

from maze_test import load_task
from maze_test.replies import read_route

ROUTE = "DLLLLUUUURR"
STEPS = (
    "1. Move **down** 1 step to (6,6)\n2. Move **left** 4 steps to (6,2)\n"
    "3. Move **up** 4 steps to (2,2)\n4. Move **right** 2 steps to (2,4), the cherry"
)
TABLE = (
    "| Step | Direction | Cells | To |\n|---|---|---|---|\n| 1 | Down | 1 | (6,6) |\n"
    "| 2 | Left | 4 | (6,2) |\n| 3 | Up | 4 | (2,2) |\n| 4 | Right | 2 | (2,4) |"
)
GIVEN = [
    "@\n\nIt goes down first because going up and left runs into the ghost.",
    "Route:\n```\n@\n```\nGoing up or left at the start is blocked.",
    "@. This avoids the ghost on the right and the dead end further up.",
    "**@**\n\nThe final RR reaches the cherry.",
    "Answer: @\nThe first move, D, avoids the ghost; LLLL follows the bottom.",
    "The shortest route is @. Going left is shorter, but it hits a wall.",
    "The route is @, and any other route hits a wall.",
    "The route is @. It never hits a wall.",
    "@ does not hit a wall.",
    "I tried @ and it works.",
    "The route is @.\nI also tried UULL, but it hits a wall.",
    "UULL hits a wall, so we take @.",
    "UULL is blocked.\n@ works.",
    "Take @ instead of UULL.",
    "- UULL (blocked)\n- @ (safe)",
    "@ ✅\nUULL ❌",
    "Answer: @\n\nIncorrect: UULL",
    "Answer: @\n\n(wrong) UULL",
    "<answer>UULL</answer>\n最终答案：向下走1步，向左走4步，向上走4步，向右走2步",
    "@\nI could not find a shorter route.",
    "The route is @. There is no safe route on the right.",
    "Maybe there are others, but the shortest is @.",
    "Path so far: DLL\nGoing on, @ reaches the cherry.",
    "Answer: UULL\nWait, I misread the map.\nIt is @.",
    "1. Left is a wall.\n2. Up has a ghost.\n3. So the route is @.",
    "@\n\nAnother route, UUULLDDRRUULL, is possible too.",
    "@\n```\n#######\n#→→C..#\n#↑###P#\n#↑←←←↓#\n#######\n```",
    "@\nGo down 1, left 4, up 4 and right 2.",
    "down 1, left 4, up 4, right 2. This stays clear of the upper right corner.",
    "Go down once. Then go left four times along the bottom. Go up 4, then right 2.",
    "Go down 1 since up is a wall, then left 4, up 4, right 2.",
    "路线：@\n\n先向下是因为向上和向左会遇到幽灵。",
    "尽可能多吃豆子的路线：@",
    "先试 UULL，但是会撞墙。所以走 @。",
    "@，不会撞墙。",
    STEPS,
    f"{STEPS}\n\nThis is shortest, since going up and left meets the ghost.",
    STEPS.replace("\n", "\n\n"),
    STEPS.replace("\n", "\n   - This keeps left of the ghost.\n"),
    f"@\n\n{STEPS}",
    f"1. Up 1\n2. Left 2\n\nThat hits a wall. Again:\n\n{STEPS}",
    "1. Start at (5,6), on the right.\n2. Down 1 (left is a wall)\n3. Follow the corridor left 4 "
    "steps\n4. From row 6, up 4, past the right turn\n5. Right 2\n6. Eat the cherry.",
    "- Down to (6,6)\n- Left x4: (6,6) → (6,2)\n- Up four times to (2,2)\n- Right twice to (2,4)",
    "Step 1: D → (6,6)\nStep 2: LLLL → (6,2)\nStep 3: UUUU → (2,2)\nStep 4: RR → (2,4)",
    "Down 1 to the corner.\nLeft 4 along the bottom.\nUp 4 to the top.\nRight 2 to the cherry.",
    "1. 向下移动1步到(6,6)\n2. 向左移动4步到(6,2)\n3. 向上走四步，到达(2,2)\n4. 向右走两步吃到樱桃",
    "<answer>DLLLL (bottom)\nUUUURR (top)</answer>",
    "1. D - move down\n2. LLLL - move left four times\n3. U4 (the left side)\n4. RR (11 moves)",
    "Answer: 1. D\n2. LLLL\n3. UUUU\n4. RR",
    "A: UULLDDLLUUUURR (14)\nB is shorter:\n↓←←←←↑↑↑↑→→ reaches it.",
    "Answer: UUL\n\nHmm, that is not it.\n\n@ (11 moves)",
    TABLE,
    "| # | Move | Cell | Dots |\n|-|-|-|-|\n"
    + "\n".join(f"| {n} | {move} | (6,{n}) | {n} |" for n, move in enumerate(ROUTE, 1)),
]


@pytest.mark.parametrize("reply", GIVEN)
def test_remarks_attempts_and_steps(reply):
    assert read_route(reply.replace("@", ROUTE), "", strict=False)[1].moves == ROUTE


@pytest.mark.parametrize(
    "text",
    [STEPS, TABLE, "@\nIt goes down first, as left is blocked."],
)
@pytest.mark.parametrize("frame", ["<answer>{}</answer>", "\\boxed{{11}}\nFinal route:\n{}"])
def test_the_same_under_a_mark(text, frame):
    reply = frame.format(text.replace("@", ROUTE))
    assert read_route(reply, "", strict=False)[1].moves == ROUTE


@pytest.mark.parametrize(
    "reply",
    [
        "I tried @, but I think it hits a wall in column 2.",
        "@ hits a wall.",
        "<answer>@ runs into the ghost</answer>",
        "Route: @\nThat does not work.",
        "Consider @. Unfortunately, this route is blocked.",
        "@ (fails)",
        "❌ @",
        "@ ❌",
        "We can rule out @.",
        "A wrong route is @.",
        "One idea was @. I could not find a safe route.",
        "Try @.\nChecking, @ fails.",
        "Going down 1, left 4, up 4, right 2 hits a wall.",
        f"{STEPS}\n\nBut this runs into a ghost.",
        "我试了 @，但是会撞墙。",
        "@ 走不通。",
        "答案不是向下走1步，向左走4步，向上走4步，向右走2步",
        "向下走1步，向左走4步，向上走4步，向右走2步（错误）",
        "试过 @。没有找到安全路线。",
        "The route is probably @.",
        "<answer>D L L L L? U U U U R R</answer>",
        "Answer: UULL\nor @",
        "Answer: @\nor UULL",
    ],
)
def test_a_rejected_or_hedged_route_is_none(reply):
    assert read_route(reply.replace("@", ROUTE), "", strict=False)[1].moves == ""


@pytest.mark.parametrize(
    "sequel",
    ["The final move is R.", "The route is down the left side.", "Wait, check the start:\nDLL"],
)
def test_a_part_of_the_route_replaces_no_block(sequel):
    form, route = read_route(f"<answer>{ROUTE}</answer>\n{sequel}", "", strict=False)
    assert (form, route.moves) == ("block", ROUTE)


@pytest.mark.parametrize("language", ["en", "zh"])
@pytest.mark.parametrize("label", ["", "Observation: "])
def test_a_move_in_answer_to_an_invented_observation_is_not_played(language, label):
    task = load_task("maze-explore", language=language)
    item = task.item(4)

    def seen(reply):
        return task.episode(item).step(reply).observation

    real, later = "<answer>D R</answer>", "<answer>U</answer>"
    assert seen(real) != seen(later) == seen(f"{real}\nNo, I go up instead.\n{later}")
    assert seen(f"{real}\n\n{label}{seen(real)}\n\nA dead end.\n{later}") == seen(real)
