"""Plays from the prompt's text alone, and shares no code with the package."""

import re
from collections import deque

STEPS = {"U": (-1, 0), "D": (1, 0), "L": (0, -1), "R": (0, 1)}


def board_in(prompt):
    return re.search(r"```\n(.*?)\n```", prompt, re.DOTALL)[1].split("\n")


def cells_of(rows, without="#G"):
    return {
        (r, c): symbol
        for r, row in enumerate(rows)
        for c, symbol in enumerate(row)
        if symbol not in without
    }


def find(cells, wanted):
    [cell] = [cell for cell, symbol in cells.items() if symbol == wanted]
    return cell


def neighbours(cells, cell):
    for letter, (down, right) in STEPS.items():
        if (there := (cell[0] + down, cell[1] + right)) in cells:
            yield letter, there


def routes_from_pacman(cells):
    start = find(cells, "P")
    routes, queue = {start: ""}, deque([start])
    while queue:
        cell = queue.popleft()
        for letter, there in neighbours(cells, cell):
            if there not in routes:
                routes[there] = routes[cell] + letter
                queue.append(there)
    return routes


def shortest(rows, without="#G"):
    cells = cells_of(rows, without)
    return routes_from_pacman(cells).get(find(cells, "C"))


def every_route(rows):
    """Each safe route that enters no cell twice, with the dots that it eats."""
    cells = cells_of(rows)

    def extend(moves, visited):
        if cells[visited[-1]] == "C":
            yield moves, sum(cells[cell] in ".O" for cell in visited)
            return
        for letter, there in neighbours(cells, visited[-1]):
            if there not in visited:
                yield from extend(moves + letter, [*visited, there])

    return list(extend("", [find(cells, "P")]))


def layers(cells):
    """The cells at each distance from Pac-Man."""
    found = {}
    for cell, route in routes_from_pacman(cells).items():
        found.setdefault(len(route), set()).add(cell)
    return found


def has_loop(rows):
    cells = cells_of(rows, without="#")
    return sum(1 for cell in cells for _ in neighbours(cells, cell)) // 2 >= len(cells)
