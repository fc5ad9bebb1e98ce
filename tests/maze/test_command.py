"""`maze-test question` and `maze-test answer`."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from maze_test import (
    __version__,
    generate_answer,
    generate_question,
    generate_trial,
    list_tasks,
    score,
)
from maze_test.cli import main
from maze_test.task.registry import task_class
from tests.command import COMMAND, error_of, json_of, output_of


def test_the_default_command_and_the_aliases():
    assert output_of() == output_of("q") == generate_question() + "\n"
    assert output_of("a", "--seed=42") == generate_answer(seed=42) + "\n"
    assert output_of("-v") == output_of("answer", "--version") == __version__ + "\n"


def test_every_flag_reaches_the_trial():
    flags = """
        --seed 9 --rows=17 --cols 19 --braid 0.1 --complexity ADVANCED --doors 2 --chests 3
        --traps 4 --medicines 3 --trap-damage 2,5 --potion-kinds poison,slow --key-materials gold
        --treasure-types gem,coin --poison-damage 2 --poison-duration 5 --speed-duration 6
        --scenario mechanism-tour --language zh --style 3 --min-distance 10 --max-attempts 99
        --map-format grid --move-format compact --checkpoints 25 --show-seed
    """
    result = json_of("question", *flags.split())
    trial = generate_trial(result["options"])
    assert result["question"] == trial.question
    defaults = generate_trial().options
    assert [name for name, value in trial.options.items() if value == defaults[name]] == ["moves"]


def test_key_materials_may_be_empty():
    options = json_of("question", "--key-materials=")["options"]
    assert options["mechanisms"]["keyMaterials"] == []


def test_question_json_holds_no_answers():
    result = json.loads(output_of("question", "--moves=50", "--format", "json"))
    assert list(result) == ["schemaVersion", "kind", "options", "maze", "sections", "question"]
    assert list(result["maze"]) == ["id", "requestedSeed", "effectiveSeed", "metrics"]


def test_the_trace_comes_on_request():
    assert "trace" not in json_of("answer")
    result = json_of("answer", "--moves=30", "--trace")
    assert [step["step"] for step in result["trace"]] == list(range(1, 31))


@pytest.mark.parametrize(
    ("args", "told"),
    [
        ("--rows 20", "--rows must be an odd integer"),
        ("--braid nan", "--braid must be a number"),
        ("--seed -1", "--seed must be"),
        ("--seed", "--seed: expected one argument"),
        ("--sed 3", "did you mean --seed?"),
        ("anser", "did you mean answer?"),
        ("answer 42", "unexpected argument '42'"),
        ("answer --trace", "--trace needs --json"),
        ("--ghosts 2", "--ghosts is not an option of maze: add --task pacman-path"),
        (
            "--task pangram --moves=50",
            "--moves is not an option of pangram: add --task maze or maze-track",
        ),
        ("dataset --split val", "did you mean validation?"),
        ("--task mase", "did you mean maze?"),
        ("--braid 1", "dead end"),
        ("--lang \x1b[31m", r"\x1b[31m"),
    ],
)
def test_an_error_is_one_line(args, told):
    (line,) = error_of(*args.split()).splitlines()
    assert told in line


def test_help_has_commands_flags_and_examples():
    text = output_of("--help")
    assert all(part in text for part in ("  dataset ", "--trap-damage", "examples:"))


def test_the_bytes_are_the_same_under_any_hash_seed_locale_or_thread():
    flags = ["--moves=300", "--lang=zh", "--seed=11"]
    with ThreadPoolExecutor(4) as pool:
        (wanted,) = set(
            pool.map(lambda _: generate_question(moves=300, lang="zh", seed=11), range(32))
        )
    plain = {"PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0", "LC_ALL": "C"}
    for env in (
        {"PYTHONHASHSEED": "1", **plain},
        {"PYTHONHASHSEED": "2", "PYTHONIOENCODING": "gbk"},
    ):
        assert output_of(*flags, env=env) == wanted + "\n"


def test_a_closed_pipe_ends_quietly():
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*COMMAND, "--moves=100000"], **pipes) as process:
        process.stdout.read(10)
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_the_default_command_imports_nothing_slow():
    script = (
        "import sys; from maze_test.cli import main; main([]); print(*sys.modules, file=sys.stderr)"
    )
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, encoding="utf-8")
    slow = {"asyncio", "dataclasses", "hashlib", "inspect", "numpy", "openai", "shutil", "tqdm"}
    assert "maze_test._core" in loaded.stderr.split()
    assert not slow.intersection(loaded.stderr.split())


@pytest.mark.parametrize("task", list_tasks())
@pytest.mark.parametrize(("flag", "key"), [("--as-reply", "reply"), ("--solution", "solution")])
def test_the_answer_as_a_reply_passes_the_strict_reader(task, flag, key, capsys):
    assert main(["answer", "--task", task, "--lang", "zh", flag]) == 0
    reply = capsys.readouterr().out
    item = task_class(task).for_one_trial({"language": "zh"}).item(1)
    assert score(item, reply, reader="strict").correct
    assert main(["answer", "--task", task, "--lang", "zh", flag, "--json"]) == 0
    assert json.loads(capsys.readouterr().out)[key] + "\n" == reply


@pytest.mark.parametrize("at_terminal", [True, False])
@pytest.mark.parametrize("scenario", ["success", "wander"])
def test_a_guessable_scenario_says_so_at_a_terminal(at_terminal, scenario, capsys, monkeypatch):
    monkeypatch.setattr("sys.stderr.isatty", lambda: at_terminal)
    assert main(["question", "--scenario", scenario]) == 0
    out, err = capsys.readouterr()
    assert out == generate_question(scenario=scenario) + "\n"
    assert err.count("can be guessed") == err.count("\n") == (at_terminal and scenario != "wander")


@pytest.mark.parametrize(("moves", "guessable"), [(10, True), (1000, False)])
def test_audit_lists_leaks_apart_and_says_what_can_be_guessed(moves, guessable, capsys):
    assert main(["audit", "--task", "maze", "--moves", str(moves), "-n", "5"]) == 0
    out = capsys.readouterr().out
    assert out.index("no-moves") < out.index("guess floor") < out.index("\nbeam")
    assert ("This setting can be guessed" in out) == guessable
