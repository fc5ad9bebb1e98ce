"""One of each kind of public object. Run by a release's Python, it writes that release's pickles.

python tests/released/objects.py tests/released/COMMIT.pickles
"""

import pickle
import sys
from dataclasses import replace
from pathlib import Path

import maze_test
from maze_test import maze, pacman, pangram
from maze_test.evaluation import read_run

RUNS = Path(__file__).parents[1] / "evaluation" / "format_1"


def public_objects():
    objects = {}
    for name, wrong in {
        "maze": '<answer>{"alive": true, "finalPosition": "B2"}</answer>',
        "pacman-path": "<answer>UUUUUUUUUUUUUUUUUUUU</answer>",
        "pacman-build": "<answer>\n###\n#P#\n###\n</answer>",
        "pangram": "<answer>zebra</answer>",
    }.items():
        task = maze_test.load_task(name)
        item = task.item(3)
        objects |= {f"task {name}": task, f"item {name}": item}
        objects[f"score {name}, right"] = task.score(item, item.answer)
        objects[f"score {name}, wrong"] = task.score(item, wrong)
        objects[f"score {name}, wrong and explained"] = explained = task.score(item, wrong)
        explained.explain()

    trial = maze_test.generate_trial(seed=4, profile="advanced-rules", checkpoints=50)
    own = maze.furnish(maze.carve(11, 21, seed=5), complexity="advanced")
    built = maze.build_trial(own, "RRDDLU", {"health": 8}, language="zh")
    walk = maze.simulate(own, "RRDDLU")
    objects |= {
        "trial": trial,
        "score of a trial": trial.score("alive: yes\nfinal position: B2"),
        "own trial": built,
        "score of an own trial": built.score("alive: yes\nfinal position: B2"),
        "maze": own,
        "generated maze": trial.maze,
        "metrics": maze.measure(own),
        "pieces": (trial.maze.doors, trial.maze.objects),
        "cell": own.goal,
        "walk": walk,
        "trace": walk.trace,
        "step": trial.trace[7],
        "state": walk.state,
        "initial state": trial.initial_state,
        "answers": trial.answers,
        "sections": trial.sections,
        "puzzle": pangram.Puzzle.new(5, 14),
        "feature": pangram.Feature.CHAOS_WORDS | pangram.Feature(4),
        "complement of a feature": ~pangram.Feature.CHAOS_WORDS,
        "task with words": maze_test.load_task("pangram", wordlist_file=["apple", "pear"]),
        "score of a route": pacman.score_route("#####\n#P.C#\n#####", "<answer>L</answer>"),
        "error": maze_test.OptionError("rows must be odd"),
    }
    for name in ("eval", "horizon"):
        run = replace(read_run(RUNS / f"{name}.jsonl"), path=None)
        objects |= {f"run {name}": run, f"results {name}": tuple(run.results)}
    return objects


if __name__ == "__main__":
    pickles = {name: pickle.dumps(value) for name, value in public_objects().items()}
    Path(sys.argv[1]).write_bytes(pickle.dumps(pickles))
