import json

import pytest

from maze_test import OptionError
from maze_test.task.registry import task_class
from tests.command import output_of
from tests.integrations import mix
from tests.model_server import MODEL, ModelServer

TaskManager = pytest.importorskip("lm_eval.tasks").TaskManager

from lm_eval.evaluator import evaluate  # noqa: E402
from lm_eval.models.openai_completions import LocalCompletionsAPI  # noqa: E402

TAGGED = ("maze-track", "maze", "pacman-path", "pacman-build", "pangram")


def name_of(task):
    return f"maze_test_{task.replace('-', '_')}"


@pytest.fixture(scope="module")
def folder():
    return output_of("path", "lm-eval").strip()


def load(folder, task, **metadata):
    manager = TaskManager(include_path=folder, include_defaults=False, metadata=metadata)
    return manager.load(name_of(task))


def docs(folder, task, **metadata):
    return load(folder, task, **metadata)["tasks"][name_of(task)].eval_docs


class Completions(LocalCompletionsAPI):
    """`local-completions`, with a tokenizer that needs no download: a token is a byte."""

    def __init__(self, server, **settings):
        address = f"{server.base_url}/completions"
        super().__init__(address, tokenizer_backend="none", model=MODEL, **settings)
        self.tokenized_requests = True

    def tok_encode(self, text, **_):
        return list(text.encode()) if isinstance(text, str) else list(map(self.tok_encode, text))

    def create_message(self, messages, generate=False):
        return bytes(messages[0]).decode()


def requests_of(folder, settings, cache_requests=False, **model_args):
    with ModelServer(lambda request: "") as server:
        tasks = load(folder, "maze-track", maze_test={"num_samples": 1} | settings, **model_args)
        evaluate(Completions(server, **model_args), tasks, cache_requests=cache_requests)
    return server.requests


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
        assert (request.body["stop"], request.body["max_tokens"]) == (["<|never|>"], 16384)


@pytest.mark.parametrize("length", [None, 4096, 32768])
def test_the_reply_is_never_taken_out_of_the_prompt(folder, length):
    (item,) = mix.items_of("maze-track", 1)
    (request,) = requests_of(folder, {}, **({"max_length": length} if length else {}))
    assert request.prompt == item.prompt
    assert request.body["max_tokens"] == (4095 - len(item.prompt) if length == 4096 else 16384)


@pytest.mark.parametrize("model_args", [{}, {"max_length": 4096}])
def test_a_prompt_that_cannot_fit_is_refused(folder, model_args):
    with pytest.raises(OptionError, match="raise max_length"):
        requests_of(folder, {"moves": 4000}, **model_args)


def test_the_request_cache_serves_no_earlier_runs_items(folder, monkeypatch, tmp_path):
    monkeypatch.setattr("lm_eval.caching.cache.PATH", str(tmp_path))
    for seed in (1, 2):
        (request,) = requests_of(folder, {"seed": seed}, cache_requests=True)
        assert request.prompt == mix.items_of("maze-track", 1, seed=seed)[0].prompt


def test_many_turns_and_images_are_refused(folder):
    with pytest.raises(OptionError, match=r"asks only once.*maze-test eval"):
        docs(folder, "maze-explore")
    with pytest.raises(OptionError, match="carries only text"):
        docs(folder, "maze-track", maze_test={"map_format": "image"})


def test_the_default_is_the_first_hundred_items(folder):
    assert list(docs(folder, "pacman-path")["id"]) == [
        item.id for item in mix.items_of("pacman-path", 100)
    ]


def test_one_tasks_settings_win_over_those_for_all(folder):
    served = docs(
        folder,
        "maze",
        maze_test={"num_samples": 3, "seed": 1, "split": "train"},
        maze_test_maze={"seed": 2},
    )
    assert list(served["id"]) == [i.id for i in mix.items_of("maze", 3, seed=2, split="train")]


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
