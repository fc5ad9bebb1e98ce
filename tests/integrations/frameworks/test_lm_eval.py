import json

import pytest

from maze_test import OptionError
from maze_test.task.registry import task_class
from tests.command import output_of
from tests.integrations import mix
from tests.model_server import MODEL, ModelServer

TaskManager = pytest.importorskip("lm_eval.tasks").TaskManager

TAGGED = ("maze", "pacman-path", "pacman-build", "pangram")


def name_of(task):
    return f"maze_test_{task.replace('-', '_')}"


@pytest.fixture(scope="module")
def folder():
    return output_of("path", "lm-eval").strip()


def docs(folder, task, **metadata):
    manager = TaskManager(include_path=folder, include_defaults=False, metadata=metadata)
    return manager.load(name_of(task))["tasks"][name_of(task)].eval_docs


def test_the_manuals_example(example, tmp_path):
    example("lm-evaluation-harness", mix.right_replies(mix.items_of("maze-track", 4, moves=100)))
    (file,) = tmp_path.glob("results/*/results_*.json")
    assert json.loads(file.read_text())["results"]["maze_test_maze_track"]["correct,none"] == 1


def test_the_figures_are_our_score_of_the_same_text(command, folder, tmp_path):
    sets = {task: mix.items_of(task, **options) for task, options in mix.OPTIONS.items()}
    replies = {}
    for items in sets.values():
        replies |= mix.mixed_replies(items)
    metadata = {name_of(task): options for task, options in mix.OPTIONS.items()}
    added = [name_of(task) for task in sets if task not in TAGGED]
    with mix.serving(replies) as server:
        # A model's seed must not choose the items.
        model = f"model={MODEL},base_url={server.base_url}/chat/completions,seed=5"
        command(
            *("lm-eval", "run", "--include_path", folder, "--tasks", "maze_test", *added),
            *("--model", "local-chat-completions", "--model_args", model, "--apply_chat_template"),
            *("--metadata", json.dumps(metadata | {"maze_test": {"num_samples": mix.COUNT}})),
            *("--output_path", "out"),
        )
    (file,) = tmp_path.glob("out/*/results_*.json")
    report = json.loads(file.read_text())
    for task, items in sets.items():
        reported = {name: report["results"][name_of(task)][f"{name},none"] for name in mix.FIGURES}
        assert reported == pytest.approx(mix.mean_figures(items, replies, sees_finish_reason=False))
        assert report["versions"][name_of(task)] == task_class(task).latest_revision
    assert sorted(request.prompt for request in server.requests) == sorted(replies)
    for request in server.requests:
        assert (request.body["stop"], request.body["max_tokens"]) == ([], 16384)


def test_prompts_that_the_harness_would_cut_and_empty_replies_are_told(command, folder):
    with ModelServer(lambda request: "") as server:
        model = f"model={MODEL},base_url={server.base_url}/completions,tokenizer_backend=none"
        printed = command(
            *("lm-eval", "run", "--include_path", folder, "--tasks", "maze_test_maze_track"),
            *("--model", "local-completions", "--model_args", model),
            *("--metadata", '{"maze_test": {"num_samples": 2, "measure": "progress"}}'),
            with_stderr=True,
        )
    for words in ("add max_length=", "replies are empty", "does not say why", "|progress"):
        assert words in printed


def test_a_task_of_many_turns_is_refused(folder):
    with pytest.raises(OptionError, match=r"asks only once.*maze-test eval"):
        docs(folder, "maze-explore")


def test_the_default_is_the_first_hundred_items(folder):
    assert list(docs(folder, "pacman-path")["id"]) == [
        item.id for item in mix.items_of("pacman-path", 100)
    ]


def test_one_tasks_settings_win_over_those_for_all(folder):
    served = docs(
        folder,
        "maze",
        maze_test={"num_samples": 3, "seed": 1, "split": "train"},
        maze_test_maze={"seed": 2, "reader": "strict"},
    )
    assert list(served["id"]) == [i.id for i in mix.items_of("maze", 3, seed=2, split="train")]
    assert set(served["reader"]) == {"strict"}


def test_a_bare_seed_is_the_models_and_a_warning_says_so(folder, caplog):
    served = docs(folder, "pacman-path", seed=5, revision="main")
    assert served[0]["id"] == mix.items_of("pacman-path", 1)[0].id
    assert "seed is taken to be the model's" in caplog.text


@pytest.mark.parametrize(
    ("metadata", "message"),
    [
        ({"moves": 100}, '{"maze_test_maze": {"moves"'),
        ({"maze_test_maze": {"movs": 100}}, "did you mean moves"),
        ({"maze_test_mase": {}}, "did you mean maze_test_maze"),
        ({"maze_test": 3}, "must be an object"),
    ],
)
def test_settings_that_would_be_ignored_are_refused(folder, metadata, message):
    with pytest.raises(OptionError) as refusal:
        docs(folder, "maze", **metadata)
    assert message in str(refusal.value)
