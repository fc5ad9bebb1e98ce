"""Real SFT and GRPO steps on the CPU. MAZE_TEST_TRL_MODEL names another small causal model."""

import json
import os
import re
import socket
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import fmean

import pytest

import maze_test
from maze_test.datasets import write_dataset
from maze_test.datasets._layouts import Layout
from maze_test.integrations.trl import Environment, correct, curriculum_arguments, reward
from tests.command import output_of
from tests.integrations import mix

trl = pytest.importorskip("trl")
datasets = pytest.importorskip("datasets")
transformers = pytest.importorskip("transformers")

MODEL = os.environ.get("MAZE_TEST_TRL_MODEL", "HuggingFaceTB/SmolLM2-135M-Instruct")
SEEING_MODEL = "HuggingFaceTB/SmolVLM-256M-Instruct"
PLAIN_CHAT = "{% for message in messages %}{{ message.content }}\n{% endfor %}"
ON_THE_CPU = {
    "logging_steps": 1,
    "use_cpu": True,
    "bf16": False,
    "report_to": "none",
    "save_strategy": "no",
}
ONE_SMALL_STEP = ON_THE_CPU | {
    "max_steps": 1,
    "num_generations": 2,
    "per_device_train_batch_size": 2,
}


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    """A folder with the model, and a chat template if it has none."""
    folder = tmp_path_factory.mktemp("model")
    tokenizer = transformers.AutoTokenizer.from_pretrained(MODEL)
    tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
    tokenizer.chat_template = tokenizer.chat_template or PLAIN_CHAT
    tokenizer.save_pretrained(folder)
    transformers.AutoModelForCausalLM.from_pretrained(MODEL).save_pretrained(folder)
    return str(folder)


def tiny(model):
    """An untrained model of the same kind, where only the trainer's own work is under test."""
    config = transformers.AutoConfig.from_pretrained(model)
    config.update({"num_hidden_layers": 1, "hidden_size": 18, "intermediate_size": 16})
    return transformers.AutoModelForCausalLM.from_config(config, dtype="float32")


def trls_template(name):
    return (Path(trl.__file__).parent / f"chat_templates/{name}.jinja").read_text()


def shortened(config, settings):
    """Code that cuts the training of a manual's example down to these settings."""
    return (
        f"import trl\nwhole = trl.{config}\n"
        f"trl.{config} = lambda *args, **given: whole(*args, **given | {settings})\n"
    )


def test_the_manuals_examples(example, model):
    tiny(model).save_pretrained("tiny")
    transformers.AutoTokenizer.from_pretrained(model).save_pretrained("tiny")
    grpo = shortened("GRPOConfig", ONE_SMALL_STEP | {"max_completion_length": 8})
    assert "rewards/correct/mean" in example("TRL", model="tiny", preamble=grpo)
    sft = shortened("SFTConfig", ON_THE_CPU | {"max_steps": 1, "per_device_train_batch_size": 1})
    assert "train_loss" in example("SFT", model="tiny", preamble=sft, page="training.md")
    assert "'difficulty'" in example("GRPO with a curriculum", preamble=grpo, page="training.md")


@pytest.mark.parametrize("layout", ["chat", "default"])
def test_one_grpo_step(tmp_path, model, layout):
    file = tmp_path / "train.parquet"
    output_of(
        *("dataset", "--task", "pacman-path", "-n", 1, "--split", "train"),
        *("--layout", layout, "-o", file),
    )
    (item,) = mix.items_of("pacman-path", 1, split="train")
    tokenizer = transformers.AutoTokenizer.from_pretrained(model)
    right = [*tokenizer.encode(item.answer), tokenizer.eos_token_id]
    texts = []

    class Trainer(trl.GRPOTrainer):
        """So small a model earns nothing, and equal rewards teach nothing: one reply is given."""

        def _generate_single_turn(self, *args, **kwargs):
            completions, *rest = super()._generate_single_turn(*args, **kwargs)
            completions[0] = right
            texts.extend(tokenizer.batch_decode(completions, skip_special_tokens=True))
            return completions, *rest

    trainer = Trainer(
        model=model,
        processing_class=tokenizer,
        reward_funcs=[reward, correct],
        train_dataset=datasets.Dataset.from_parquet(str(file), cache_dir=tmp_path),
        args=trl.GRPOConfig("out", max_completion_length=len(right), **ONE_SMALL_STEP),
    )
    before = next(trainer.model.parameters()).detach().clone()
    trainer.train()

    logged = trainer.state.log_history[0]
    ours = fmean(maze_test.score(item, text, reader="strict").reward for text in texts)
    assert logged["rewards/reward/mean"] == pytest.approx(ours)
    assert logged["rewards/correct/mean"] == 0.5
    assert not before.equal(next(trainer.model.parameters()))


@pytest.mark.parametrize("opens", [False, True])
def test_the_trainer_shows_an_opened_thought_and_a_cut_off_completion(model, opens):
    (item,) = mix.items_of("pacman-path", 1)
    tokenizer = transformers.AutoTokenizer.from_pretrained(model)
    tokenizer.chat_template = PLAIN_CHAT + "<think>\n" * opens
    tokenizer.add_special_tokens({"additional_special_tokens": ["<channel|>"]})
    limit, end = 100, [tokenizer.eos_token_id]
    closed = tokenizer.encode(f"Hm.</think>{item.answer}")
    completion_ids = [
        tokenizer.encode(item.answer) + end,
        closed + end,
        closed,  # ended by a stop string
        (closed + tokenizer.encode(" but") * limit)[:limit],
        tokenizer.encode(f"{item.answer}<channel|>I give up.") + end,
    ]
    rows = [Layout("chat").row(item)] * len(completion_ids)
    trainer = trl.GRPOTrainer(
        model=tiny(model),
        processing_class=tokenizer,
        reward_funcs=[correct],
        train_dataset=datasets.Dataset.from_list([{"prompt": rows[0]["prompt"]}]),
        args=trl.GRPOConfig("out", max_completion_length=limit, **ONE_SMALL_STEP),
    )
    texts = tokenizer.batch_decode(completion_ids, skip_special_tokens=True)
    completions = [[{"role": "assistant", "content": text}] for text in texts]
    prompts = [row["prompt"] for row in rows]
    rewards = trainer._calculate_rewards(rows, prompts, completions, completion_ids)
    assert rewards.flatten().tolist() == [not opens, 1, 1, 0, 0]


@pytest.mark.parametrize(
    ("task", "think", "template"),
    [
        ("maze-track", False, None),
        ("maze-explore", False, None),
        ("maze-explore", True, None),
        ("maze-explore", True, "qwen3"),  # which keeps only the last thought
    ],
)
def test_the_sft_recipe_trains_on_each_reply_and_nothing_else(
    tmp_path, model, task, think, template
):
    task = maze_test.load_task(task, difficulty=1)
    (item,) = task.items(1, split="train")
    write_dataset(task, "sft.parquet", 1, layout="sft", think=think)
    tokenizer = transformers.AutoTokenizer.from_pretrained(model)
    if template:
        tokenizer.chat_template = trls_template(template)
    settings = ON_THE_CPU | {"max_steps": 1, "per_device_train_batch_size": 1}
    trainer = trl.SFTTrainer(
        model=tiny(model),
        processing_class=tokenizer,
        train_dataset=datasets.Dataset.from_parquet("sft.parquet", cache_dir=tmp_path),
        args=trl.SFTConfig("out", assistant_only_loss=True, max_length=None, **settings),
    )
    labels = trainer.data_collator(list(trainer.train_dataset))["labels"]
    trained_on = tokenizer.decode(labels[labels != -100], skip_special_tokens=True)
    replies = "".join(turn.reply(think=think) for turn in task.work_out_turns(item))
    assert "".join(trained_on.split()) == "".join(replies.split())
    assert trainer.train().training_loss > 0


def test_the_grpo_recipes_limit_holds_the_solutions_of_rung_15(model):
    recipe = (Path(__file__).parents[3] / "docs/training.md").read_text(encoding="utf-8")
    limit = int(re.search(r"max_completion_length=(\d+)", recipe)[1])
    task = maze_test.load_task("maze-track", difficulty=15)
    solutions = [task.solution(item) for item in task.items(5, split="train")]
    tokenizer = transformers.AutoTokenizer.from_pretrained(model)
    assert max(map(len, tokenizer(solutions)["input_ids"])) < limit


def test_grpo_shows_the_model_the_image_and_scores_its_reply(tmp_path):
    processor = transformers.AutoProcessor.from_pretrained(SEEING_MODEL, do_image_splitting=False)
    config = transformers.AutoConfig.from_pretrained(SEEING_MODEL)
    for part in (config.text_config, config.vision_config):
        part.update({"num_hidden_layers": 1, "intermediate_size": 16})
    task = maze_test.load_task(difficulty=2, map_format="image")
    write_dataset(task, "train.parquet", 1, layout="chat")
    rows = datasets.Dataset.from_parquet("train.parquet", cache_dir=tmp_path)

    class Trainer(trl.GRPOTrainer):
        def _generate_and_score_completions(self, inputs):
            self.answer = inputs[0]["answer"]
            batch = super()._generate_and_score_completions(inputs)
            assert batch["pixel_values"].any()
            return batch

        def _generate_single_turn(self, *args, **kwargs):
            texts = [f"{text}<end_of_utterance>" for text in (self.answer, "No.")]
            return processor.tokenizer(texts, add_special_tokens=False)["input_ids"], None, None

    curriculum = maze_test.Curriculum("maze-track", map_format="image")
    for arguments in (
        {"train_dataset": rows, "reward_funcs": correct},
        curriculum_arguments(curriculum),
    ):
        trainer = Trainer(
            model=transformers.AutoModelForImageTextToText.from_config(config, dtype="float32"),
            processing_class=processor,
            args=trl.GRPOConfig("out", **ONE_SMALL_STEP),
            **arguments,
        )
        trainer.train()
        assert trainer.state.log_history[0]["reward"] == 0.5


@pytest.mark.parametrize("measure", [None, "correct"])
def test_the_environment_plays_an_episode_and_it_is_paid_once(tmp_path, model, measure):
    """With a `measure`, it plays a curriculum's items."""
    options = {"moves": 3, "legs": 3, "turns": True}
    task = maze_test.load_task(**options)
    if measure:
        curriculum = maze_test.Curriculum("maze-track", **options)
        arguments = curriculum_arguments(curriculum, measure=measure)
    else:
        write_dataset(task, "train.parquet", 1, layout="chat")
        rows = datasets.Dataset.from_parquet("train.parquet", cache_dir=tmp_path)
        arguments = {"train_dataset": rows}
    tokenizer = transformers.AutoTokenizer.from_pretrained(model)
    tokenizer.chat_template = trls_template("qwen3")
    shown = []

    class Trainer(trl.GRPOTrainer):
        def _generate_single_turn(self, prompt_ids, *args, **kwargs):
            item = self.environments[0].episode.item
            right = [mix.block_of(turn.answer) for turn in task.work_out_turns(item)]
            turn, replies = len(shown), []
            shown.append(tokenizer.decode(prompt_ids[0]))
            # One player wins and then calls the tool once more, and the other gives up.
            for script in [[*right, "U"], right[:1]][: len(prompt_ids)]:
                call = {"name": "move", "arguments": {"moves": "".join(script[turn : turn + 1])}}
                said = f"<tool_call>\n{json.dumps(call)}\n</tool_call>"
                replies.append(said if turn < len(script) else "Done.")
            return [tokenizer.encode(f"{reply}<|im_end|>") for reply in replies], None, None

    trainer = Trainer(
        model=tiny(model),
        processing_class=tokenizer,
        environment_factory=Environment,
        args=trl.GRPOConfig("out", max_completion_length=1000, **ONE_SMALL_STEP),
        **arguments,
    )
    trainer.train()

    assert [tool.__name__ for tool in trainer.tools] == ["move"]
    won = trainer.environments[0].episode
    assert all(text in shown[-1] for text in [won.item.prompt, *won.observations])
    assert trainer.state.log_history[0]["reward"] == pytest.approx(1 / 2 if measure else 2 / 3)


@pytest.mark.parametrize("processes", [1, 2])
def test_a_curriculum_follows_grpo_and_resumes_with_it(command, tmp_path, model, processes):
    tiny(model).save_pretrained("tiny")
    transformers.AutoTokenizer.from_pretrained(model).save_pretrained("tiny")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]

    def train(steps):
        shared = {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": str(port), "GLOO_SOCKET_IFNAME": "lo"}
        shared |= {"WORLD_SIZE": str(processes), "LOCAL_WORLD_SIZE": str(processes)}

        def run(rank):
            env = shared | {"RANK": str(rank), "LOCAL_RANK": str(rank)} if processes > 1 else {}
            script = Path(__file__).with_name("grpo_with_a_curriculum.py")
            command("python", script, steps, f"{rank}.json", env=env | {"OMP_NUM_THREADS": "1"})
            return json.loads((tmp_path / f"{rank}.json").read_text())

        with ThreadPoolExecutor(processes) as pool:
            first, *others = pool.map(run, range(processes))
        for other in others:
            assert other["state"] == first["state"]
            assert other["prompts"] == first["prompts"], "a group of four spans both processes"
        return first

    first = train(6)
    assert first["state"]["difficulty"] >= 2
    assert first["logged"] == sorted(first["logged"])
    assert len({prompt.count("Leg") for prompt in first["prompts"]}) > 1, "harder items came"
    assert train(7)["logged"][-1] >= first["state"]["difficulty"]
