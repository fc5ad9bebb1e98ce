"""Replays the moves, asking for each rule at the moment it is first needed."""

from collections import Counter

from .reading import MATERIALS, TREASURES, Question, Thing
from .text import Cell, cell_name, expect

_COUNTED = {
    "openedDoors": ["door"],
    "openedChests": ["chest"],
    "triggeredTraps": ["trap"],
    "usedMedicines": ["medicine"],
    "usedPotions": ["healing", "poison", "antidote", "haste", "slow"],
}
_SPEEDS = {"haste": "fast", "slow": "slow"}


class Walk:
    def __init__(self, question: Question):
        self.question = question
        self.rules = question.rules
        self.timed = "elapsedTime" in question.asked
        self.cell = question.entry
        self.things = dict(question.things)
        self.keys = question.keys.copy()
        self.health = question.health
        self.treasures = Counter(plainTreasures=question.treasures)
        self.used = Counter()
        self.reached_goal = False
        self.speed = "normal"
        self.time = self.blocked = self.speed_left = self.poison_left = self.poison_damage = 0

    def move(self, step: Cell) -> str:
        """Makes one move, and names the cell on which it ends."""
        if self.health == 0:
            self.blocked += 1
            if self.timed:
                self.rules.need("time after death")
            return cell_name(self.cell)
        if self.timed:
            self.time += self.rules.cost(self.speed)
        acted = self._step(step)
        if self.poison_left and acted != "poison":
            self.rules.need("poison tick")
            self._hurt(self.poison_damage)
            self.poison_left -= 1
        if self.speed_left and acted not in _SPEEDS:
            self.rules.need("speed tick")
            self.speed_left -= 1
            if not self.speed_left:
                self.speed = "normal"
        return cell_name(self.cell)

    def report(self) -> dict:
        return {
            "finalPosition": cell_name(self.cell),
            "keys": self.keys.total(),
            "treasures": self.treasures.total(),
            "health": self.health,
            "alive": self.health > 0,
            "reachedGoal": self.reached_goal,
            "blockedMoves": self.blocked,
            "elapsedTime": self.time,
            "finalSpeed": self.speed,
            "speedRemaining": self.speed_left,
            "poisonRemaining": self.poison_left,
            **{field: sum(self.used[kind] for kind in kinds) for field, kinds in _COUNTED.items()},
            **{f"{material}Keys": self.keys[material] for material in MATERIALS},
            **{treasure: self.treasures[treasure] for treasure in TREASURES},
        }

    def _step(self, step: Cell) -> str | None:
        """Tries to enter the next cell, and returns the kind of object that acted."""
        self.rules.need("directions")
        target = (self.cell[0] + step[0], self.cell[1] + step[1])
        if target not in self.question.floor:
            self.rules.need("wall")
            self.blocked += 1
            return None
        thing = self.things.get(target)
        locked = thing and thing.kind in ("door", "chest") and not self._unlock(thing)
        if locked and thing.kind == "door":
            self.blocked += 1
            return None
        self.cell = target
        if target == self.question.goal:
            self.rules.need("goal")
            self.reached_goal = True
        if locked:
            self.rules.need("chest retry")
        if locked or not thing:
            return None
        self._act(thing)
        self.used[thing.kind] += 1
        del self.things[target]
        return thing.kind

    def _unlock(self, thing: Thing) -> bool:
        self.rules.need(thing.kind)
        self.rules.need("matching keys" if thing.material else "any key")
        if not self.keys[thing.material]:
            return False
        self.keys[thing.material] -= 1
        return True

    def _act(self, thing: Thing) -> None:
        kind = thing.kind
        if kind != "door":
            self.rules.need("once")
        if kind in _COUNTED["usedPotions"]:
            self.rules.need("potion")
        if kind == "antidote" and not self.poison_left and self.rules.line("idle antidote"):
            return
        self.rules.need(kind)
        match kind:
            case "key":
                self.keys[thing.material] += 1
            case "chest":
                expect(thing.treasure, "a chest holds an unknown treasure")
                self.treasures[thing.treasure] += thing["holds"]
            case "trap":
                self._hurt(thing["damage"])
            case "medicine" | "healing":
                self.health = min(self.health + thing["restores"], self.question.max_health)
            case "poison":
                self.poison_left, self.poison_damage = thing["duration"], thing["damage"]
            case "antidote":
                self.poison_left = 0
            case "haste" | "slow":
                self.speed, self.speed_left = _SPEEDS[kind], thing["duration"]

    def _hurt(self, damage: int) -> None:
        self.health = max(self.health - damage, 0)
        if self.health == 0:
            self.rules.need("death")
