"""The rules, text and score of `maze-explore`. `test_fading` has what revision 2 adds."""

import json
import random
import re
from dataclasses import replace
from hashlib import sha256
from itertools import pairwise

import pytest

from maze_test import InputError, OptionError, audit, load_task
from maze_test.task import check_task
from tests.explore.players import STEPS, Drifter, Mapper, beside, button_masher, play, view_of

TASK = load_task("maze-explore")
LASTING = load_task("maze-explore", revision=1)
SMALL = [
    "#########",
    "#@..C..*#",
    "#.#^#####",
    "#c#^+^..#",
    "#########",
]


def on_map(rows, budget=40, par=12, **options):
    item = load_task("maze-explore", **{"fade": False} | options).item(0)
    return replace(item, metadata={"map": rows, "par": par, "budget": budget})


def after(item, *replies):
    episode = TASK.episode(item)
    for reply in replies:
        episode.step(f"<answer>{reply}</answer>")
    return episode


def cells_of(item):
    rows = item.metadata["map"]
    return {(row, col): symbol for row, text in enumerate(rows) for col, symbol in enumerate(text)}


def every_state(item):
    """The fewest moves to each state, by brute force over keys, doors, traps and health."""
    cells = cells_of(item)
    start = next(cell for cell in cells if cells[cell] == "@"), frozenset(), 3
    moves, queue = {start: 0}, [start]
    for state in queue:
        here, used, health = state
        for move in STEPS if cells[here] != "*" else ():
            cell = beside(here, move)
            symbol, had = "." if cell in used else cells[cell], [cells[it] for it in used]
            locked = symbol in "CSG" and had.count(symbol.lower()) == had.count(symbol)
            left = min(3, health + {"^": -2, "+": 2}.get(symbol, 0))
            following = cell, used if symbol in ".@*" else used | {cell}, left
            if symbol != "#" and not locked and left > 0 and following not in moves:
                moves[following] = moves[state] + 1
                queue.append(following)
    return moves


@pytest.mark.parametrize(
    "options",
    [{}, {"revision": 1}, {"full_map": True}, {"language": "zh", "coordinates": False, "view": 1}],
)
def test_it_keeps_the_contract(options):
    check_task(load_task("maze-explore", **options), n=2)


def test_a_turn_tells_what_happened_and_what_is_in_view():
    assert after(on_map(SMALL), "D D U U R").observations == [
        "You moved D D U U R. You picked up a copper key.\n"
        "# # # # #\n"
        "# # # # #\n"
        "# . @ . C\n"
        "# . # ^ #\n"
        "# . # ^ +\n"
        "Position: (2, 3). Keys: copper. Health: 3. Moves left: 35."
    ]


@pytest.mark.parametrize(
    ("reply", "told", "left"),
    [
        ("U R", "You did not move. Move 1 of your reply, U, was blocked by a wall. The moves", 39),
        ("R R R", "You moved R R. Move 3 of your reply, R, was blocked by a locked door.\n", 37),
        ("RLRLRLRLRL", "R L. The moves after the first 8 were dropped.\n", 32),
        ("RLRLRLRU", "L R. Move 8 of your reply, U, was blocked by a wall.\n", 32),
        ("RLRLRLRUR", "a wall. The moves after it were dropped.\n", 32),
        ("R R D", "A trap dealt 2 damage.", 37),
        ("R x1000000000", "You moved R R. Move 3 of your reply, R, was blocked", 37),
    ],
)
def test_only_moves_that_were_tried_count(reply, told, left):
    [observation] = after(on_map(SMALL), reply).observations
    assert told in observation
    assert observation.endswith(f"Moves left: {left}.")


def test_a_trap_acts_once_and_the_second_kills():
    episode = after(on_map(SMALL), "R R D U D")
    assert "Health: 1" in episode.observations[0]
    assert episode.step("<answer>D R</answer>")[0::2] == (
        "You moved D. A trap dealt 2 damage. You died.",
        True,
    )


def test_a_potion_heals_up_to_the_start():
    item = on_map(["########", "#@+^+^*#", "#.####.#", "#......#", "########"])
    healths = [re.search(r"Health: (\d)", it)[1] for it in after(item, *"RRRR").observations]
    assert healths == ["3", "1", "3", "1"]


@pytest.mark.parametrize(
    ("replies", "budget", "reward", "correct"),
    [
        (["DDUU", "RRRRRR"], 40, 1, True),
        (["DDUU", "RRRRRRLL"], 10, 1, True),
        (["DDUU", "RRRRRR"], 9, 0.4 * 9 / 10, False),
        (["RLRLRL", "DDUU", "RRRRRR"], 40, 0.5 + 0.5 * 9 / 16, True),
        (["DDUU", "DD"], 40, 0.4 * 4 / 10, False),
        (["RR"], 40, 0, False),
    ],
)
def test_the_reward(replies, budget, reward, correct):
    item = on_map(SMALL, budget, par=10 if reward == 1 else 9)
    score = after(item, *replies).score()
    assert (score.reward, score.correct) == (pytest.approx(reward), correct)


def test_the_move_that_kills_is_no_progress():
    item = on_map(["########", "#@^^..*#", "#.####.#", "#......#", "########"])
    assert after(item, "RR").score().metrics == after(item, "R").score().metrics


def test_metrics_and_the_first_error():
    episode = after(on_map(SMALL), *"DUDUDL")
    episode.step("pardon?")
    score = episode.score()
    shares = {"blocked": 1 / 6, "retraced": 3 / 6, "invalid": 1 / 7}
    assert score.metrics == {"progress": 0.1, "efficiency": 0, "turns": 7} | shares
    assert score.first_error == {"kind": "loop", "turn": 3, "move": 3, "row": 3, "col": 2}
    assert "move 6 ran into the wall at (3, 1)" in score.explain()


@pytest.mark.parametrize(
    ("options", "replies", "causes"),
    [
        ({}, ["DDUU", "RRRRRR"], []),
        ({}, ["", "", ""], []),
        ({"budget": 12}, ["RLRLRL", "RLRLRL"], ["out-of-moves"]),
        ({}, ["RRDD"], ["died"]),
        ({}, ["U"], ["stopped-short"]),
        ({"fade": True}, ["DDUURRRR", "LLLU", "U", "U"], ["strikes"]),
        ({}, ["R", "", "", ""], ["unreadable-replies"]),
        ({"full_map": True}, ["RU"], ["hit-wall"]),
        ({"full_map": True}, ["RRR"], ["hit-door"]),
        ({"full_map": True}, ["DD"], ["stopped-short"]),
    ],
)
def test_a_lost_game_names_its_cause(options, replies, causes):
    english, chinese = (
        after(on_map(SMALL, language=language, **options), *replies).score()
        for language in ("en", "zh")
    )
    assert english.likely_causes == chinese.likely_causes == causes
    assert len(english.explain().splitlines()) == len(chinese.explain().splitlines())
    assert not re.search("[a-z]", chinese.explain())


def test_a_wall_that_was_not_yet_seen_is_no_error():
    item = on_map(["########", "#@....##", "#*######", "########"])
    assert after(item, "RRRRR").score().first_error is None
    assert after(item, "RRRR", "R").score().first_error["turn"] == 2


def test_notes_are_in_the_items_language():
    assert "撞上了已经见过的墙 (1, 2)" in after(on_map(SMALL, language="zh"), "U").score().explain()


@pytest.mark.parametrize("options", [{}, {"doors": 7, "traps": 2}, {"rows": 7, "cols": 30}])
def test_shortest_is_exact_and_no_key_can_be_wasted(options):
    for item in load_task("maze-explore", **options).items(4, split="all"):
        cells, states = cells_of(item), every_state(item)
        wins = {state: moves for state, moves in states.items() if cells[state[0]] == "*"}
        assert min(wins.values()) == item.metadata["shortest"] == len(item.metadata["route"])
        locks = {cell for cell in cells if cells[cell].isalpha()}
        assert len(locks) == 2 * item.options["doors"]
        assert all(locks <= used for _, used, _ in wins)
        # Keys and doors can be used in one order only.
        assert len({used & locks for _, used, _ in states}) == len(locks) + 1


@pytest.mark.parametrize(
    "size", [(5, 5), (5, 6), (6, 6), (5, 12), (7, 9), (10, 10), (201, 5), (27, 27)]
)
def test_every_size_holds_as_much_as_it_accepts(size):
    rows, cols = size[0] - 2, size[1] - 2
    most = {
        "doors": max(1, min(rows * cols // 20, 5 + min(size) // 3)),
        "traps": max(1, rows * cols // 16),
    }
    for counts in ({}, most):
        task = load_task("maze-explore", rows=size[0], cols=size[1], **counts)
        for item in map(task.item, range(5)):
            assert (len(item.metadata["map"]), len(item.metadata["map"][0])) == size
            assert task.score(item, item.answer).reward == 1
    with pytest.raises(OptionError, match="traps must be at most"):
        load_task("maze-explore", rows=size[0], cols=size[1], traps=most["traps"] + 1)


def test_a_key_is_not_counted_for_a_second_door_behind_the_first():
    item = on_map(["##########", "#@cC....c#", "####C#####", "####*#####", "##########"])
    assert TASK.score(item, "RRRRRRR").metrics["progress"] == pytest.approx(7 / 13)


def test_the_maze_does_not_depend_on_how_it_is_shown():
    shown = {"view": 4, "moves_per_turn": 1, "coordinates": False, "language": "zh"}
    for other in load_task("maze-explore", **shown), load_task("maze-explore", full_map=True):
        assert other.content(3) == TASK.content(3)
        assert other.item(3).metadata["map"] == TASK.item(3).metadata["map"]


def test_the_opening_holds_nothing_of_the_maze_but_the_view_and_the_budget():
    def rules(item):
        head = item.prompt.rpartition("You see:")[0]
        return head.replace(f"within {item.metadata['budget']} moves", "")

    items = [TASK.item(seed) for seed in range(20)]
    assert len({rules(item) for item in items}) == 1
    assert all(item.metadata["budget"] % 10 == 0 for item in items)


def test_what_is_not_seen_changes_no_observation():
    for item in TASK.items(10):
        worked = [turn.reply() for turn in TASK.work_out_turns(item)][:6]
        episode = TASK.episode(item)
        assert not any(episode.step(reply).reward for reply in worked)
        scene = episode.scene()
        seen = {*scene.seen_at_first, *(cell for turn in scene.turns for cell in turn.revealed)}
        rows = [
            "".join("+" if it == "." and (r, c) not in seen else it for c, it in enumerate(row))
            for r, row in enumerate(item.metadata["map"])
        ]
        other = TASK.episode(replace(item, metadata=item.metadata | {"map": rows}))
        assert [other.step(reply).observation for reply in worked] == episode.observations


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"fade": False},
        {"language": "zh", "coordinates": False},
        {"view": 1, "moves_per_turn": 3},
    ],
)
def test_the_careful_explorer_wins_from_what_it_was_shown(options):
    task = load_task("maze-explore", **options)
    for item in task.items(6):
        episode, witness, message = task.episode(item, reader="strict"), Mapper(), item.prompt
        start = re.search(r"Position: \((\d+), (\d+)\)", message)
        top, left = map(int, start.groups()) if start else (0, 0)
        for turn in task.work_out_turns(item):
            witness.observe(message)
            named = re.findall(r"\((-?\d+), (-?\d+)\)", turn.steps)
            here, *others = [(int(row) - top, int(col) - left) for row, col in named]
            assert here == witness.here
            assert all(cell in witness.cells for cell in others)
            for move in re.findall("[UDLR]", turn.answer):
                assert witness.cells[here := beside(here, move)] not in "#^"
            message = episode.step(turn.reply(think=item.seed % 2)).observation
        score = episode.score()
        assert (score.reward, score.first_error, score.metrics["retraced"]) == (1, None, 0)
        assert task.score(item, task.solution(item), reader="strict").reward == 1


@pytest.mark.parametrize("language", ["en", "zh"])
def test_the_search_of_a_full_map_can_be_followed(language):
    task = load_task("maze-explore", full_map=True, language=language)
    for item in task.items(5):
        rows = re.findall(r"^ ?\d+ +(#.*)$", item.prompt, re.MULTILINE)
        assert [row.replace(" ", "") for row in rows] == item.metadata["map"]
        cells, solution = cells_of(item), task.solution(item)
        for leg in solution.split("\n\n")[1:-1]:
            first, *lines = leg.splitlines()
            layer = {tuple(int(n) - 1 for n in re.findall(r"\d+", first))}
            for line in filter(re.compile(r"\d+: ").match, lines):
                found = re.findall(r"\((\d+), (\d+)\) (\w)", line)
                entered = {(int(row) - 1, int(col) - 1): move for row, col, move in found}
                for cell, move in entered.items():
                    assert cells[cell] not in "#^"
                    assert cell in {beside(known, move) for known in layer}
                layer = set(entered)
        assert task.score(item, solution, reader="strict").reward == 1
        assert item.metadata["par"] == item.metadata["shortest"]
        assert task.episode(item).step(item.answer).done


@pytest.mark.parametrize("language", ["en", "zh"])
def test_a_player_that_maps_the_text_wins(language):
    task = load_task("maze-explore", language=language, coordinates=language == "en")
    assert sum(play(task.episode(item), Mapper()).correct for item in task.items(40)) >= 38


def test_a_habit_loses_even_without_fading():
    items = list(LASTING.items(10))
    assert not any(play(TASK.episode(item), button_masher(item.seed)).correct for item in items)
    for habit in ("left-hand", "right-hand", "no-turning-back"):
        scores = [play(TASK.episode(item), Drifter(habit, True, item.seed)) for item in items]
        assert sum(score.correct for score in scores) <= 2


@pytest.mark.parametrize("options", [{}, {"full_map": True}])
def test_without_fading_a_player_with_no_map_wins_most_games(options):
    floors = audit(load_task("maze-explore", revision=1, **options), 60)["shortcuts"]
    assert floors.pop("no-map")["correct"] > (0.03 if options else 0.6)
    assert max(floor["correct"] for floor in floors.values()) <= 0.25


def test_pacing_or_quitting_never_earns_more():
    draw, back = random.Random(0), dict(zip("UDLR", "DURL", strict=True))
    for item in TASK.items(15):
        route = item.metadata["route"]
        rewards = [
            TASK.score(item, f"<answer>{route[:n]}</answer>").reward for n in range(len(route) + 1)
        ]
        assert all(less < more for less, more in pairwise(rewards))
        for _ in range(10):
            at, end = sorted(draw.sample(range(1, len(route) + 1), 2))
            pacing = (back[route[at - 1]] + route[at - 1]) * draw.randint(1, 40)
            paced = f"<answer>{route[:at]}{pacing}{route[at:end]}</answer>"
            assert TASK.score(item, paced).reward <= rewards[end]


@pytest.mark.slow
def test_the_ladder_has_no_cliff_for_a_forgetful_player():
    wins = []
    for difficulty in range(1, 10, 2):
        task = load_task("maze-explore", difficulty=difficulty)
        assert (
            load_task("maze-explore", difficulty=difficulty, full_map=True).difficulty == difficulty
        )
        players = ((task.item(seed), Mapper(seed, forgetting=0.003)) for seed in range(30))
        wins.append(sum(play(task.episode(item), player).correct for item, player in players))
    # Over 30 items, chance can lift a rung a little above the one before.
    assert all(-4 < easier - harder < 15 for easier, harder in pairwise(wins))
    assert wins[0] - wins[-1] > 20


def test_the_scene_holds_what_each_turn_showed():
    item = TASK.item(2)
    episode = TASK.episode(item)
    for reply in ["pardon?", *(turn.answer for turn in TASK.work_out_turns(item))]:
        episode.step(reply)
    scene, cells = episode.scene(), cells_of(item)
    path, seen = scene.route.cells(), set(scene.seen_at_first)
    assert [turn.reply for turn in scene.turns] == episode.replies
    for turn in scene.turns:
        row, col = path[turn.moves]
        shown = {(row + down, col + right) for down, right in view_of(turn.observation)}
        assert set(turn.revealed) == (shown & cells.keys()) - seen
        seen |= shown
    assert cells[path[scene.turns[-1].moves]] == "*"
    assert dict(scene.controls)["ArrowLeft"] == "<answer>L</answer>"


@pytest.mark.parametrize(
    "change",
    [
        {"map": ["#@#*#"]},
        {"map": ["@?*"]},
        {"map": []},
        {"map": None},
        {"budget": -1},
        {"par": "x"},
    ],
)
def test_a_damaged_item_is_named(change):
    item = TASK.item(0)
    with pytest.raises(InputError, match=item.id):
        TASK.score(replace(item, metadata=item.metadata | change), "R")


@pytest.mark.parametrize("value", [None, "x", -3, []])
@pytest.mark.parametrize("option", TASK.options)
def test_an_item_with_a_damaged_option_is_named(option, value):
    item = TASK.item(0)
    with pytest.raises(InputError, match=item.id):
        TASK.score(replace(item, options=item.options | {option: value}), ["R"])


def test_a_map_without_its_outer_wall_is_not_explored_for_ever():
    item = load_task("maze-explore", difficulty=1).item(1)
    opened = replace(item, metadata=item.metadata | {"map": item.metadata["map"][1:]})
    with pytest.raises(InputError, match="outer wall"):
        TASK.solution(opened)


@pytest.mark.parametrize(
    ("options", "digest"),
    [
        ({}, "192d17c6c1883f11"),
        ({"full_map": True, "language": "zh"}, "4afff48131d1ab12"),
        ({"difficulty": 1, "coordinates": False, "language": "zh"}, "bac6e0f689cab138"),
        ({"difficulty": 11, "view": 3, "moves_per_turn": 5}, "dd4c4e86a1ab0dff"),
        ({"revision": 2}, "0687d9ec12382d81"),
        ({"revision": 2, "difficulty": 0, "language": "zh"}, "237dd1bef76f5407"),
    ],
)
def test_items_never_change(options, digest):
    task = load_task("maze-explore", **{"revision": 1} | options)
    items = [task.item(seed).to_dict() for seed in range(20)]
    assert sha256(json.dumps(items).encode()).hexdigest()[:16] == digest
