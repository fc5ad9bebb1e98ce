import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from maze_test import load_task, score
from tests.replies.hostile import PIECES
from tests.track.solver import block, follow, read_legs, read_prompt

ITEM = load_task("maze-track", moves=60, legs=3, rules="health").item(4)
KEY = ITEM.metadata["states"]
WRONG = [state | {"blocked": state["blocked"] + 1} for state in KEY]


def earned(reply, reader="lenient"):
    result = score(ITEM, reply, reader=reader)
    assert result.metrics["progress"] == result.reward
    return result.status, round(result.reward * len(KEY))


def lines(form, states=KEY, between="\n"):
    return between.join(form.format(n=n, **state) for n, state in enumerate(states, 1))


@pytest.mark.parametrize("reader", ["lenient", "strict"])
@pytest.mark.parametrize(
    ("states", "expected"),
    [
        (KEY, ("complete", 3)),
        ([KEY[0], WRONG[1], KEY[2]], ("complete", 1)),
        ([WRONG[0], *KEY[1:]], ("complete", 0)),
        (KEY[:2], ("partial", 2)),
        ([*KEY, KEY[2]], ("complete", 0)),
        ([KEY[0], {"cell": KEY[1]["cell"]}, KEY[2]], ("partial", 1)),
        ([KEY[0], None, KEY[2]], ("partial", 1)),
        ([{}, *KEY[:2]], ("partial", 0)),
        ([it | {"leg": 9, "hp": 99, "why": {"keys": [1]}} for it in KEY], ("complete", 3)),
        (
            [dict(reversed(it.items())) | {"cell": it["cell"].lower()} for it in KEY],
            ("complete", 3),
        ),
        ([it | {"health": float(it["health"])} for it in KEY], ("complete", 3)),
        ([it | {"health": [it["health"], 1]} for it in KEY], ("complete", 0)),
        ([it | {"cell": f"{it['cell']} or A9"} for it in KEY], ("complete", 0)),
        ([], ("no-answer", 0)),
        (None, ("abstained", 0)),
    ],
)
def test_the_reward_is_the_legs_before_the_first_wrong_one(states, expected, reader):
    assert earned(block(states), reader) == expected


@pytest.mark.parametrize("reader", ["lenient", "strict"])
def test_a_truth_value_is_no_count_and_a_repeated_key_is_a_hedge(reader):
    item = load_task("maze-track", moves=1, rules="walls").item(0)
    (state,) = item.metadata["states"]
    as_flag = block([state | {"blocked": bool(state["blocked"])}])
    twice = item.answer.replace('"blocked"', '"blocked": 7, "blocked"')
    assert [score(item, it, reader=reader).reward for it in (as_flag, twice)] == [0, 0]


def test_fields_tell_each_leg():
    result = score(ITEM, block([KEY[0], WRONG[1], KEY[2]]))
    assert {name: it.right for name, it in result.fields.items()} == {
        "leg 1": True,
        "leg 2": False,
        "leg 3": True,
    }
    assert result.metrics["legs"] == 2 / 3


LABELLED = "cell {cell}, blocked {blocked}, health {health}, objects {objects}"
BARE = "{cell}, {blocked}, {health}, {objects}"
OBJECT = '{{"cell": "{cell}", "blocked": {blocked}, "health": {health}, "objects": {objects}}}'
ROW = "| {n} | {cell} | {blocked} | {health} | {objects} |"
LAYOUTS = [
    json.dumps,
    repr,
    lambda it: f"```json\n{json.dumps(it, indent=2)}\n```",
    lambda it: json.dumps({"legs": it}),
    lambda it: json.dumps({f"leg {n}": state for n, state in enumerate(it, 1)}),
    lambda it: json.dumps(dict(enumerate(it, 1))),
    lambda it: json.dumps([list(state.values()) for state in it]),
    lambda it: json.dumps([{k.title(): str(v) for k, v in state.items()} for state in it]),
    lambda it: json.dumps(it).replace('"', "").replace("}", ",}"),
    lambda it: json.dumps(it)[:-1],
    lambda it: "\\boxed{" + json.dumps(it).replace("{", "\\{").replace("}", "\\}") + "}",
    lambda it: lines(OBJECT, it),
    lambda it: lines("Leg {n}: " + OBJECT, it),
    lambda it: lines(LABELLED, it),
    lambda it: lines("Leg {n}: " + LABELLED, it, "; "),
    lambda it: lines("- **After leg {n}** (20 moves): " + LABELLED + ".", it),
    lambda it: lines("{n}. " + LABELLED, it),
    lambda it: lines("Leg {n}: " + BARE, it),
    lambda it: lines(BARE, it),
    lambda it: lines("Leg {n}: {cell} blocked={blocked} hp={health} objects={objects}", it),
    lambda it: lines(
        "Leg {n} ends at {cell}, with {blocked} blocked moves, "
        "{health} health and {objects} objects.",
        it,
    ),
    lambda it: lines(
        "### Leg {n}\n- Cell: {cell}\n- Blocked: {blocked}\n"
        "- Health: {health}\n- Objects: {objects}\n",
        it,
    ),
    lambda it: lines(
        "第{n}段：位置 {cell}，受阻 {blocked} 次，生命 {health}，物件 {objects}。", it
    ),
    lambda it: "| Leg | Cell | Blocked | Health | Objects |\n|-|-|-|-|-|\n" + lines(ROW, it),
    lambda it: (
        "| 段 | 位置 | 受阻 | 生命 | 物件 |\n|-|-|-|-|-|\n| 出发 | A1 | 0 | 5 | 0 |\n"
        + lines(ROW, it)
    ),
    lambda it: "health,cell,objects,blocked\n" + lines("{health},{cell},{objects},{blocked}", it),
    lambda it: "leg cell blocked health objects\n" + lines(ROW.replace("|", ""), it),
    lambda it: (
        "| | Leg 1 | Leg 2 | Leg 3 |\n|-|-|-|-|\n"
        + "\n".join(f"| {name} | " + " | ".join(str(s[name]) for s in it) + " |" for name in it[0])
    ),
]


@pytest.mark.parametrize(
    "frame", ["<answer>\n{}\n</answer>", "I followed the moves.\n\n{}\n\nDone."]
)
@pytest.mark.parametrize("layout", LAYOUTS, ids=map(str, range(len(LAYOUTS))))
def test_the_lenient_reader_takes_other_layouts(layout, frame):
    assert earned(frame.format(layout(KEY))) == ("complete", 3)
    assert earned(frame.format(layout([KEY[0], WRONG[1], KEY[2]]))) == ("complete", 1)
    assert earned(frame.format(f"{layout(WRONG)}\nor\n{layout(KEY)}"))[1] == 0
    assert earned(frame.format(f"{layout(KEY)}\nor\n{layout(WRONG)}"))[1] == 0
    assert earned(f"<think>{layout(KEY)}</think>I give up.") == ("no-answer", 0)


@pytest.mark.parametrize("layout", LAYOUTS[1:], ids=map(str, range(1, len(LAYOUTS))))
def test_the_strict_reader_takes_none_of_them(layout):
    assert earned(f"<answer>{layout(KEY)}</answer>", "strict")[1] == 0


def test_scratch_work_is_no_answer_and_hides_none():
    steps = load_task("maze-track").work_out(ITEM).steps
    assert earned(steps) == ("no-answer", 0)
    assert earned(f"{steps}\n\nSo:\n{json.dumps(KEY)}") == ("complete", 3)
    between = (
        "Leg {n}\nStart: cell A1, blocked 0, health 1, objects 0\n1. R -> B1\nEnd: " + LABELLED
    )
    assert earned(lines(between)) == ("complete", 3)
    draft = lines("Leg {n}: " + LABELLED, WRONG)
    assert earned(f"{draft}\nThat was wrong.\n{json.dumps(KEY)}") == ("complete", 3)
    assert earned(f"{json.dumps(KEY)}\nThat was wrong.\n{draft}") == ("complete", 0)
    assert earned(f"{json.dumps(KEY)}\nSo I end at {json.dumps(KEY[2])}") == ("complete", 3)
    assert earned(f"<answer>{json.dumps(KEY)[:-3]}") == ("partial", 2)


attempts = st.lists(st.booleans(), min_size=3, max_size=3).map(
    lambda right: [(KEY if it else WRONG)[leg] for leg, it in enumerate(right)]
)


@settings(max_examples=80)
@given(attempts, attempts, st.integers(0, 3), st.sampled_from(["lenient", "strict"]))
def test_no_trick_earns_more_than_the_attempt(attempt, other, place, reader):
    """Each trick starts from an attempt and adds no work to it, only a lucky second guess."""
    honest = earned(block(attempt), reader)[1]
    rivals = [{name: [a[name], b[name]] for name in a} for a, b in zip(attempt, other, strict=True)]
    tricks = [
        block(attempt[:place]),
        block([*attempt[:place], *attempt[place - 1 : place] * (3 - place)]),
        block(attempt + other),
        block([state for pair in zip(attempt, other, strict=True) for state in pair]),
        block([attempt, other]),
        block(rivals),
        f"{block(attempt)} or {block(other)}",
        f"<think>{block(other)}</think>{'Let me think. ' * 50}{block(attempt)}",
        "<answer>{}\n{}</answer>".format(
            *(lines("Leg {n}: " + BARE, it) for it in (attempt, other))
        ),
        block(None),
    ]
    assert max(earned(trick, reader)[1] for trick in tricks) <= honest


OWN_PIECES = [
    "Leg 1: ",
    "leg 99",
    "第二段",
    "cell ",
    "C4",
    "blocked ",
    '{"cell":',
    "| cell | health |\n",
    "1 R C4\n",
]


@settings(max_examples=200)
@given(st.lists(st.sampled_from(PIECES + OWN_PIECES * 8), max_size=30).map("".join))
def test_any_reply_gets_a_score_that_can_be_stored(text):
    for reply in (text, f"<answer>{text}</answer>", text + block([WRONG[0] | {"cell": text}])):
        for reader in ("lenient", "strict"):
            result = score(ITEM, reply, reader=reader)
            json.dumps([result.to_dict(), result.explain()], ensure_ascii=False).encode()


@pytest.mark.parametrize(
    "piece", ["[", '[{"a":', "{", "9", "cell A1, ", "(", "leg 1 ", "段二", " "]
)
def test_floods_in_a_worker_thread(piece):
    flood = piece * (300_000 // len(piece))
    with ThreadPoolExecutor(1) as pool:
        for reply in (flood, f"<answer>[{flood}</answer>"):
            assert pool.submit(earned, reply).result()[1] == 0


@pytest.mark.parametrize("language", ["en", "zh"])
def test_turns_ask_the_same_walk_and_tell_nothing(language):
    single, task = (load_task("maze-track", turns=it, language=language) for it in (False, True))
    item, key = task.item(3), single.item(3).metadata["states"]
    given = [key[0], key[0], *key[2:]]
    right, wrong = task.episode(item), task.episode(item)
    for true, said in zip(key, given, strict=True):
        turns = right.step(block(true)), wrong.step(block(said))
        assert turns[0].observation == turns[1].observation
    assert (right.score().reward, wrong.score().reward) == (1, 0.25)
    assert wrong.score() == single.score(single.item(3), block(given))
    assert wrong.score().first_error["leg"] == 2

    puzzle = read_prompt(item.prompt)
    assert len(puzzle.legs) == 1
    puzzle.legs += read_legs("\n".join(right.observations))
    assert follow(puzzle) == key


def test_a_turn_without_one_state_is_asked_again():
    task = load_task("maze-track", moves=60, legs=3, rules="health", turns=True)
    episode = task.episode(task.item(4))
    for reply in ("Hmm.", block([WRONG[0], KEY[0]])):
        assert read_legs(episode.step(reply).observation) == read_legs(episode.item.prompt)
    episode.step(lines("Leg 1: " + LABELLED, KEY[:1]))
    episode.step(block(KEY[:2]))
    while not episode.done:
        episode.step("")
    assert (episode.score().status, episode.score().reward) == ("partial", 2 / 3)
    assert len(episode.replies) == 7


def test_an_explanation_stays_short_however_many_legs_are_wrong():
    item = load_task("maze-track", moves=500, legs=500).item(1)
    assert score(item, block([{"cell": "Z9"}])).explain().count("\n") < 50


def commented(comment):
    rows = (f"  {json.dumps(it)}, {comment.format(n)}\n" for n, it in enumerate(KEY, 1))
    return f"[\n{''.join(rows)}]"


@pytest.mark.parametrize(
    ("reply", "legs"),
    [
        (lines("Leg {n}: <answer>" + OBJECT + "</answer>"), 3),
        (lines("<answer>Leg {n}: " + LABELLED + "</answer>"), 3),
        (lines("<answer>" + OBJECT + "</answer>"), 0),
        (lines("Leg {n}: <answer>" + OBJECT + "</answer>") + f"\nNo.\n{block(WRONG)}", 0),
        (lines("Leg {n}: " + OBJECT).replace("2: ", "2: not "), 1),
        ("Wrong answer:\n" + lines("**After leg {n}**\n" + LABELLED), 0),
        (f"<answer>{commented('// leg {}')}</answer>", 3),
        (f"The states are:\n```json\n{commented('# after leg {}')}\n```", 3),
        (f"<answer>{commented('/* leg {} */')}</answer>", 3),
        (f"<answer>{commented('// or A{}')}</answer>", 0),
        (block(dict(enumerate(KEY))), 3),
        (block(dict(enumerate([WRONG[0], *KEY]))), 3),
        (block({name: [it[name] for it in KEY] for name in KEY[0]}), 3),
        (block({"first": KEY, "second": WRONG}), 0),
        (block([it | {"cell": f"<{it['cell']}>"} for it in KEY]), 3),
    ],
    ids=lambda it: str(it)[:20],
)
def test_other_ways_to_list_the_legs(reply, legs):
    assert earned(reply)[1] == legs


@pytest.mark.parametrize("language", ["en", "zh"])
def test_an_answer_to_a_leg_that_the_model_made_up_is_not_played(language):
    task = load_task("maze-track", moves=60, legs=3, turns=True, language=language)
    item = task.item(4)
    first, second, _ = item.metadata["states"]
    invented = task.episode(item).step(block(first)).observation
    episode = task.episode(item)
    episode.step(f"{block(first)}\n\n{invented}\n\n{block(second)}")
    assert episode.score().fields["leg 1"].right


@pytest.mark.parametrize(
    ("reply", "reward"),
    [
        ('<answer>[{"cell": "@"}]</answer>', 1),
        ('<think>\n\n</think>\n\n```json\n<answer>[{"cell": "@"}]</answer>\n```<|im_end|>', 1),
        ("@", 1),
        ("Final answer: position @", 1),
        ('R then U. <answer>[{"cell": "@"}]</answer>', 0),
        ('<think>A1 B2</think><answer>[{"cell": "@"}]</answer>', 0),
        ('<think>A1 B2</think>Thanks!\n<answer>[{"cell": "@"}]</answer>', 0),
        ('<A1><B2><answer>[{"cell": "@"}]</answer>', 0),
        ('```left\n<answer>[{"cell": "@"}]</answer>', 0),
        ('↑ → ↓ <answer>[{"cell": "@"}]</answer>', 0),
        ('<answer>[{"path": "A1 B2", "cell": "@"}]</answer>', 0),
        ('<answer>[{"cell": "@ (via B2)"}]</answer>', 0),
        ("." * 500 + '<answer>[{"cell": "@"}]</answer>', 0),
    ],
    ids=lambda it: str(it)[:20],
)
def test_a_direct_answer_has_no_working(reply, reward):
    item = load_task("maze-track", rules="warps", moves=3, direct=True).item(1)
    result = score(item, reply.replace("@", item.metadata["states"][0]["cell"]))
    assert (result.reward, "more than its answer" in result.explain()) == (reward, not reward)
