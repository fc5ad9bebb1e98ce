"""Follow moves on an open square, and name the last cell."""

from random import Random

from maze_test import Score, Task
from maze_test.replies import CELL, Token, read_answer
from maze_test.task import Worked
from maze_test.task.options import Integer, Option, OptionSet
from maze_test.task.scene import OFFSETS, Look, Mark, Route, Scene, Step

COLUMNS = "ABCDEFGHI"
SHAPE = Token(CELL, names=["cell"])
START = Look("Start", "S", "start", "green")
WALKER = Look("Walker", "@", "face", "blue")


def walk(side, moves):
    cells = [(0, 0)]
    for move in moves:
        (row, col), (down, right) = cells[-1], OFFSETS[move]
        cells.append((min(max(row + down, 0), side - 1), min(max(col + right, 0), side - 1)))
    return cells


def cell_name(cell):
    return f"{COLUMNS[cell[1]]}{cell[0] + 1}"


class ToyGrid(Task):
    name = "toy-grid"
    declared_options = OptionSet(
        Option("side", Integer(2, 9), 5, "the number of rows and of columns"),
        Option("steps", Integer(1, 10_000), 12, "the number of moves"),
    )
    ladder = ({"steps": 6}, {"steps": 12}, {"steps": 24}, {"steps": 48})
    length_option = "steps"

    def generate(self, seed):
        side, random = self.resolved["side"], Random(seed)
        moves = "".join(random.choices("UDLR", k=self.resolved["steps"]))
        prompt = (
            f"You stand on A1, the top left cell of a {side} by {side} grid. A move off the grid "
            f"is skipped. Moves: {moves}\nName your last cell, as <answer>CELL</answer>."
        )
        cell = cell_name(walk(side, moves)[-1])
        return prompt, f"<answer>{cell}</answer>", {"moves": moves, "cell": cell}

    @classmethod
    def grade(cls, item, reply, strict):
        answer = read_answer(reply, item.prompt, SHAPE, strict)
        right = answer.value == item.metadata["cell"]
        return Score(answer.status, right, float(right))

    @classmethod
    def work_out(cls, item):
        moves = item.metadata["moves"]
        cells = walk(item.options["side"], moves)[1:]
        lines = (f"{move} {cell_name(cell)}" for move, cell in zip(moves, cells, strict=True))
        return Worked("\n".join(lines), item.answer)

    @classmethod
    def scene(cls, item, reply, strict):
        side, moves = item.options["side"], item.metadata["moves"]
        cells = walk(side, moves)
        route = Route(WALKER, moves, lambda: cells, (), lambda: (Step(()) for _ in cells))
        return Scene(["." * side] * side, COLUMNS[:side], [Mark((0, 0), START)], "en", route)
