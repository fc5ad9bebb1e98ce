"""The reward functions, called as TRL's `GRPOTrainer` and verl's reward managers call them."""

import asyncio
import json
import pickle
import re
from functools import partial
from itertools import cycle
from types import SimpleNamespace

import numpy as np
import pytest

from maze_test import InputError, OptionError, evaluate, load_task
from maze_test.datasets import write_dataset
from maze_test.datasets._layouts import Layout
from maze_test.evaluation import report
from maze_test.integrations import trl, verl
from tests.integrations import episodes, mix

pq = pytest.importorskip("pyarrow.parquet")


def written_rows(folder, task, layout):
    file = folder / "rows.parquet"
    write_dataset(
        load_task(task, **mix.OPTIONS[task]),
        file,
        mix.COUNT,
        layout=layout,
        split="test",
        workers=1,
    )
    return pq.read_table(file).to_pylist()


def call_as_trl(function, rows, completions):
    columns = {name: [row[name] for row in rows] for name in rows[0]}
    return function(
        prompts=columns.pop("prompt"),
        completions=completions,
        completion_ids=[[1]] * len(completions),
        trainer_state=object(),
        log_metric=print,
        **columns,
    )


def call_as_verl(row, text, **reward_kwargs):
    return verl.compute_score(
        data_source=row["data_source"],
        solution_str=text,
        ground_truth=row["reward_model"]["ground_truth"],
        extra_info=row["extra_info"] | {"num_turns": 2, "rollout_reward_scores": {}},
        reward_router_address=None,
        **reward_kwargs,
    )


def replies_and_figures(task, reader):
    items = mix.items_of(task, **mix.OPTIONS[task])
    replies = mix.mixed_replies(items)
    ours = [
        mix.earned(i, replies[i.prompt], sees_finish_reason=False, reader=reader) for i in items
    ]
    return [replies[item.prompt].content for item in items], ours


@pytest.mark.parametrize(("task", "layout"), [*zip(mix.OPTIONS, cycle(["default", "chat"]))])
def test_trl_gives_our_strict_score(tmp_path, task, layout):
    rows = written_rows(tmp_path, task, layout)
    completions, strict = replies_and_figures(task, "strict")
    _, lenient = replies_and_figures(task, "lenient")
    if layout == "chat":
        completions = [[{"role": "assistant", "content": text}] for text in completions]
    for name in ("reward", "correct", "progress"):
        function = getattr(trl, name)
        assert call_as_trl(function, rows, completions) == [one[name] for one in strict]
        function = pickle.loads(pickle.dumps(partial(function, reader="lenient")))
        assert call_as_trl(function, rows, completions) == [one[name] for one in lenient]
    assert strict != lenient


@pytest.mark.parametrize("task", mix.OPTIONS)
def test_verl_gives_our_strict_score(tmp_path, task):
    rows = written_rows(tmp_path, task, "verl")
    for reader, chosen in (("strict", {}), ("lenient", {"reader": "lenient"})):
        for row, text, ours in zip(rows, *replies_and_figures(task, reader), strict=True):
            logged = {"acc": ours["correct"], "completion": ours["completion"]}
            assert call_as_verl(row, text, **chosen) == {"score": ours["progress"]} | logged
            assert call_as_verl(row, text, measure="correct", **chosen)["score"] == ours["correct"]


def test_trl_scores_a_batch_of_mixed_tasks_by_the_last_assistant_message():
    items = [mix.items_of(task, 1, **options)[0] for task, options in mix.OPTIONS.items()]
    rows = [json.loads(json.dumps(Layout("chat").row(item))) for item in items]

    def correct(conversation):
        return set(call_as_trl(trl.correct, rows, [conversation(item.answer) for item in items]))

    def said(content, role="assistant"):
        return {"role": role, "content": content}

    assert correct(lambda key: [said("Hm."), said("No.", "tool"), said(key)]) == {1}
    assert correct(lambda key: [said([{"type": "text", "text": key}])]) == {1}
    assert correct(lambda key: [said("Hm."), said(key, "tool")]) == {0}
    assert correct(lambda key: [{"role": "assistant", "reasoning_content": key}]) == {0}
    assert correct(lambda key: []) == {0}


def test_a_task_of_many_turns_needs_the_environment():
    (item,) = mix.items_of("maze-explore", 1, difficulty=1)
    row, task = Layout("chat").row(item), load_task("maze-explore")
    with pytest.raises(OptionError, match="environment_factory"):
        call_as_trl(trl.reward, [row], [item.answer])
    environment = trl.Environment()
    assert "`move`" in environment.reset(**row)
    assert environment.move(None)
    assert environment.get_reward() == 0
    environment.reset(**row)
    for turn in task.work_out_turns(item):
        environment.move(mix.block_of(turn.answer))
    assert "no more" in environment.move("U")
    assert environment.get_reward() == 1


@pytest.mark.parametrize(("name", "options"), episodes.OPTIONS.items())
def test_the_figures_that_the_adapters_must_give_are_evals(name, options):
    task = load_task(name, **options)
    items = list(task.items(episodes.COUNT))
    scripts = episodes.scripts_of(items)
    with episodes.serving(scripts) as server:
        summary = report(evaluate("m", task, n=len(items), base_url=server.base_url))["runs"][0]
    episodes.assert_the_model_saw_the_episodes(server, items, scripts)
    ours = episodes.mean_figures(items, scripts, ("correct", "reward", "progress"))
    assert {figure: summary[figure]["mean"] for figure in ours} == pytest.approx(ours)


def test_rows_that_cannot_be_scored_are_refused_and_not_given_zero():
    (item,) = mix.items_of("maze", 1)
    with pytest.raises(InputError, match="remove_unused_columns"):
        trl.reward([item.prompt], [item.answer])
    with pytest.raises(InputError, match="no answer"):
        call_as_trl(trl.reward, [Layout(answers=False).row(item)], [item.answer])
    with pytest.raises(InputError, match="2 completions, but 1"):
        call_as_trl(trl.reward, [Layout().row(item)], [item.answer] * 2)
    with pytest.raises(InputError, match="--layout verl"):
        verl.compute_score("openai/gsm8k", "4", "4", {"index": 0})
    with pytest.raises(OptionError, match="measure must be one of reward, correct"):
        call_as_verl(Layout("verl").row(item), item.answer, measure="all")


def test_a_thought_that_the_template_opened_must_be_closed():
    (item,) = mix.items_of("maze", 1)
    draft, closed = f"Perhaps {item.answer} but", f"Hm.</think>{item.answer}"
    told = partial(trl.correct, thinking=True)
    row = Layout().row(item)
    assert call_as_trl(trl.correct, [row] * 2, [draft, closed]) == [1, 1]
    assert call_as_trl(told, [row] * 2, [draft, closed]) == [0, 1]
    parsed = [{"role": "assistant", "reasoning_content": "Hm.", "content": item.answer}]
    assert call_as_trl(told, [row], [parsed]) == [1]

    chat = Layout("chat").row(item)
    for opened in (
        row | {"prompt": f"<|im_start|>user\n{item.prompt}<|im_start|>assistant\n<think>\n"},
        chat | {"prompt": [*chat["prompt"], {"role": "assistant", "content": "<think>"}]},
    ):
        assert call_as_trl(trl.correct, [opened] * 2, [draft, closed]) == [0, 1]
        assert call_as_trl(partial(trl.correct, thinking=False), [opened], [draft]) == [1]
    for ending in ("<think>\n\n</think>\n\n", "Reason in <think> tags."):
        assert call_as_trl(trl.correct, [row | {"prompt": item.prompt + ending}], [draft]) == [1]

    row = Layout("verl").row(item)
    assert [call_as_verl(row, it, thinking=True)["acc"] for it in (draft, closed)] == [0, 1]


@pytest.mark.parametrize(
    "turn",
    [
        "<tool_call>\n{}\n</tool_call>\nuser\n<tool_response>\n@\n</tool_response>\nassistant\n",
        '{"name": "python", "parameters": {}}ipython\n\n@assistant\n\n',
        "Is it so?\nuser\n@\nassistant\n",
    ],
)
def test_only_the_models_turns_of_a_verl_rollout_count(turn):
    (item,) = mix.items_of("pacman-path", 1)

    def correct(rollout):
        info = item.to_dict() | {"num_turns": 4}
        return verl.compute_score("maze-test", rollout, item.answer, info)["acc"]

    wrong = "<answer>U</answer>"
    assert correct(turn.replace("@", item.answer) + "I cannot finish.") == 0
    assert correct(turn.replace("@", item.answer).rpartition("assistant")[0]) == 0
    assert correct(wrong + turn.replace("@", wrong) + item.answer) == 1
    assert correct(item.answer + turn.replace("@", wrong) + "Done.") == 1


class Tokenizer:
    """A token is a character, or one of the special marks."""

    MARKS = (
        "<|channel>",
        "<channel|>",
        "<turn|>",
        "<|im_start|>",
        "<|im_end|>",
        "[THINK]",
        "[/THINK]",
    )

    def encode(self, text):
        tokens = re.findall("|".join(map(re.escape, self.MARKS)) + "|.", text, re.DOTALL)
        return [~self.MARKS.index(it) if it in self.MARKS else ord(it) for it in tokens]

    def decode(self, ids, skip_special_tokens=False):
        marks = [""] * len(self.MARKS) if skip_special_tokens else self.MARKS
        return "".join(marks[~it] if it < 0 else chr(it) for it in ids)


class Config(dict):
    __getattr__ = dict.__getitem__


@pytest.mark.parametrize(
    ("opening", "response", "limit", "earned"),
    [
        ("", "@<turn|>", 1000, 1),
        ("", "@<turn|>", 0, 1),
        ("", "@ But wait", 0, 0),
        ("<think>\n", "Perhaps @<|im_end|>", 1000, 0),
        ("<think>\n", "Hm.</think>@<|im_end|>", 1000, 1),
        ("", "<|channel>thought\nPerhaps @<turn|>", 1000, 0),
        ("", "<|channel>thought\nPerhaps @<channel|>I give up.<turn|>", 1000, 0),
        ("<|channel>thought\n", "Hm.<channel|>@<turn|>", 1000, 1),
        ("", "[THINK]Perhaps @", 1000, 0),
        ("", "[THINK]Hm.[/THINK]@", 1000, 1),
        ("", "Hm.<|im_end|>\n<|im_start|>user\n@<|im_end|>\n<|im_start|>assistant\nNo.", 1000, 0),
        ("", "Hm.<|im_end|>\n<|im_start|>user\nOn.<|im_end|>\n<|im_start|>assistant\n@", 1000, 1),
    ],
)
def test_verls_manager_sees_the_marks_the_prompt_and_the_length(opening, response, limit, earned):
    """A `limit` of 0 stands for the response's own length."""
    (item,) = mix.items_of("maze-track", 1, moves=8)
    prompt = Tokenizer().encode(item.prompt + opening)
    ids = Tokenizer().encode(response.replace("@", item.answer))
    padded = {
        "prompts": [48, *prompt],
        "responses": [*ids, 48],
        "attention_mask": [0, *[1] * (len(prompt) + len(ids)), 0],
    }
    rollout = SimpleNamespace(
        batch={name: np.array(values) for name, values in padded.items()},
        non_tensor_batch=Layout("verl").row(item) | {"__num_turns__": 2 + 2 * ("user" in response)},
    )
    lengths = Config(response_length=limit or len(ids))
    config = Config(reward=Config(), actor_rollout_ref=Config(rollout=lengths))
    manager = verl.RewardManager(config=config, tokenizer=Tokenizer(), compute_score=None)
    result = asyncio.run(manager.run_single([rollout]))
    assert result["reward_score"] == result["reward_extra_info"]["acc"] == earned
