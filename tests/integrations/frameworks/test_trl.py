"""Real GRPO steps on the CPU. MAZE_TEST_TRL_MODEL names another small causal model."""

import os
from statistics import fmean

import pytest

import maze_test
from maze_test.datasets._layouts import Layout
from maze_test.integrations.trl import correct, reward
from tests.command import output_of
from tests.integrations import mix

trl = pytest.importorskip("trl")
datasets = pytest.importorskip("datasets")
transformers = pytest.importorskip("transformers")

MODEL = os.environ.get("MAZE_TEST_TRL_MODEL", "HuggingFaceTB/SmolLM2-135M-Instruct")
PLAIN_CHAT = "{% for message in messages %}{{ message.content }}\n{% endfor %}"
ONE_SMALL_STEP = {
    "max_steps": 1,
    "num_generations": 2,
    "per_device_train_batch_size": 2,
    "logging_steps": 1,
    "use_cpu": True,
    "bf16": False,
    "report_to": "none",
    "save_strategy": "no",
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


def test_the_manuals_example(example, model):
    small = ONE_SMALL_STEP | {"max_completion_length": 8}
    preamble = (
        "import trl\nwhole = trl.GRPOConfig\n"
        f"trl.GRPOConfig = lambda *args, **given: whole(*args, **given | {small})\n"
    )
    assert "rewards/correct/mean" in example("TRL", model=model, preamble=preamble)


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
        model=model,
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
