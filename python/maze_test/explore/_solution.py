"""Worked replies: the careful explorer's turns, and a search of the whole map."""

from __future__ import annotations

from collections.abc import Iterator

from maze_test.explore._options import Puzzle
from maze_test.task import Worked


def answer_block(moves: str) -> str:
    return f"<answer>{' '.join(moves)}</answer>"


def careful_turns(puzzle: Puzzle) -> Iterator[tuple[str, str]]:
    """Each turn's reasoning and moves, in a run that needs no more moves than par."""
    setting, rows = puzzle.setting, puzzle.map.rows()
    words, names = setting.words["turn"], setting.words["names"]
    sight = setting.view, setting.moves_per_turn
    plans = puzzle.map.careful_turns(*sight, puzzle.map.par(*sight)["tie_break"])
    # Without coordinates, the explorer can only count from where it started.
    top, left = (0, 0) if setting.coordinates else plans[0]["start"]

    def facts(cell: tuple[int, int]) -> dict[str, str]:
        name = names.get(rows[cell[0] - 1][cell[1] - 1], "")
        return {"cell": f"({cell[0] - top}, {cell[1] - left})", "name": name}

    for plan in plans:
        said = [words["here" if setting.coordinates else "counted"].format(**facts(plan["start"]))]
        if sighted := [words["thing"].format(**facts(cell)) for cell in plan["sighted"]]:
            said.append(words["seen"].format(words["comma"].join(sighted)))
        said.append(words[plan["aim"]].format(**facts(plan["target"])))
        moves, distance = plan["moves"], plan["distance"]
        way = words["whole" if len(moves) == distance else "part"]
        said.append(way.format(moves=" ".join(moves), distance=distance, count=len(moves)))
        yield setting.words["space"].join(said), moves


def explored_route(puzzle: Puzzle) -> Worked:
    """The careful explorer's turns in one reply. Each line acts on the views up to its turn."""
    turns, line = list(careful_turns(puzzle)), puzzle.setting.words["turn"]["numbered"]
    steps = (line.format(number, said) for number, (said, _) in enumerate(turns, 1))
    return Worked("\n".join(steps), answer_block("".join(moves for _, moves in turns)))


def searched_route(puzzle: Puzzle) -> Worked:
    """A breadth-first search from the start to each key in turn, and then to the goal."""
    words, names = puzzle.setting.words["search"], puzzle.setting.words["names"]
    rows, lines = puzzle.map.rows(), [words["method"]]
    for leg in puzzle.map.legs():
        [(start, _)], *layers = leg["layers"]
        lines += ["", words["start"].format(cell=start)]
        lines += (
            f"{distance}: " + ", ".join(f"{cell} {move}" for cell, move in layer)
            for distance, layer in enumerate(layers, 1)
        )
        row, col = target = layers[-1][-1][0]
        symbol, moves = rows[row - 1][col - 1], leg["moves"]
        lines.append(words["found"].format(name=names[symbol], cell=target))
        lines.append(words["back"].format(back=" ".join(moves[::-1]), moves=" ".join(moves)))
        if symbol.isalpha():
            lines.append(words["key"].format(door=names[symbol.upper()]))
    return Worked("\n".join(lines), answer_block(puzzle.map.route()))
