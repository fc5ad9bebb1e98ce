"""Does the data teach? Trains a tiny transformer from scratch, and scores its replies on `test`.

One model learns from worked solutions and one from answers alone, on the same items, each on one
core. Needs the `trl` extra, for PyTorch and transformers.

    python benchmarks/learning.py [--seed N] [--steps N]
"""

import argparse
import re
import time
from collections.abc import Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import islice
from multiprocessing import get_context
from statistics import fmean

import torch
from transformers import GPT2Config, GPT2LMHeadModel, get_cosine_schedule_with_warmup, logging

import maze_test
from maze_test import Item

TASK = maze_test.load_task("maze-track", rules="walls", rows=5, cols=5, moves=8, legs=2)
TARGET = 0.9
TEST_ITEMS = 1000
BATCH = 32
END, UNKNOWN, IGNORED = 0, 1, -100

# A cell's name, a number or a lone symbol is a token. So is each stretch of wording between them.
VALUE = re.compile(r"(\s*(?:\b[A-Z]\d+\b|\d+|(?<= )[#.UDLR](?=\s)))")


class Tokenizer:
    def __init__(self, texts: Iterable[str]) -> None:
        self.tokens = ["", "?", *sorted({token for text in texts for token in self.split(text)})]
        self.numbers = {token: number for number, token in enumerate(self.tokens)}

    @staticmethod
    def split(text: str) -> list[str]:
        return [token for token in VALUE.split(text) if token]

    def encode(self, text: str) -> list[int]:
        return [self.numbers.get(token, UNKNOWN) for token in self.split(text)]

    def decode(self, numbers: Sequence[int]) -> str:
        return "".join(self.tokens[number] for number in numbers)


def reply_to(item: Item, worked: bool) -> str:
    return TASK.solution(item) if worked else item.answer


def train(worked: bool, seed: int, steps: int) -> tuple[GPT2LMHeadModel, Tokenizer]:
    """Sees each item once, and learns only the reply."""
    first = list(TASK.items(5000, seed=seed, split="train"))
    tokenizer = Tokenizer(text for item in first for text in (item.prompt, reply_to(item, worked)))
    torch.manual_seed(seed)
    shape = {"n_layer": 3, "n_embd": 64, "n_head": 4, "n_inner": 128, "n_positions": 256}
    plain = dict.fromkeys(("attn_pdrop", "embd_pdrop", "resid_pdrop"), 0.0)
    ends = dict.fromkeys(("bos_token_id", "eos_token_id", "pad_token_id"), END)
    model = GPT2LMHeadModel(
        GPT2Config(
            vocab_size=len(tokenizer.tokens),
            activation_function="gelu",
            initializer_range=0.08,
            **shape | plain | ends,
        )
    )
    optimizer = torch.optim.AdamW(model.parameters(), 4e-3, (0.9, 0.98), weight_decay=0.01)
    schedule = get_cosine_schedule_with_warmup(optimizer, steps // 20, steps)
    items = TASK.items(steps * BATCH, seed=seed, split="train")
    for step in range(1, steps + 1):
        inputs, labels = batch_of(list(islice(items, BATCH)), tokenizer, worked)
        # Padding comes last, where causal attention never looks.
        logits = model(inputs[:, :-1], use_cache=False).logits
        loss = torch.nn.functional.cross_entropy(logits.flatten(0, 1), labels[:, 1:].flatten())
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        optimizer.zero_grad()
        schedule.step()
        if step % (steps // 10) == 0:
            name = "solutions" if worked else "answers"
            print(f"  {name}: step {step:,}, loss {loss.item():.4f}", flush=True)
    return model.eval(), tokenizer


def batch_of(
    items: Sequence[Item], tokenizer: Tokenizer, worked: bool
) -> tuple[torch.Tensor, torch.Tensor]:
    pairs = [
        (tokenizer.encode(item.prompt), [*tokenizer.encode(reply_to(item, worked)), END])
        for item in items
    ]
    padded = partial(torch.nn.utils.rnn.pad_sequence, batch_first=True)
    inputs = [torch.tensor(prompt + reply) for prompt, reply in pairs]
    labels = [torch.tensor([IGNORED] * len(prompt) + reply) for prompt, reply in pairs]
    return padded(inputs, padding_value=END), padded(labels, padding_value=IGNORED)


def exact_share(
    model: GPT2LMHeadModel, tokenizer: Tokenizer, items: Sequence[Item], prompts: Sequence[str]
) -> float:
    """Of the model's own greedy replies, by the strict reader."""
    inputs = torch.tensor([tokenizer.encode(prompt) for prompt in prompts])
    room = model.config.n_positions - inputs.shape[1]
    outputs = model.generate(
        inputs, attention_mask=torch.ones_like(inputs), max_new_tokens=room, do_sample=False
    )
    replies = map(tokenizer.decode, outputs[:, inputs.shape[1] :].tolist())
    return fmean(
        TASK.score(item, reply, reader="strict").correct
        for item, reply in zip(items, replies, strict=True)
    )


def with_map_of(item: Item, other: Item) -> str:
    own, others = ("\n".join(re.findall(r"(?m)^\d+ .*", it.prompt)) for it in (item, other))
    assert own in item.prompt
    return item.prompt.replace(own, others)


def experiment(worked: bool, seed: int, steps: int) -> tuple[int, float, float]:
    torch.set_num_threads(1)
    logging.set_verbosity_error()
    model, tokenizer = train(worked, seed, steps)
    items = list(TASK.items(TEST_ITEMS, seed=seed, split="test"))
    swapped = list(map(with_map_of, items, items[1:] + items[:1]))
    return (
        model.num_parameters(),
        exact_share(model, tokenizer, items, [item.prompt for item in items]),
        exact_share(model, tokenizer, items, swapped),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0, help="of the weights and the items")
    parser.add_argument("--steps", type=int, default=1500, help=f"each of {BATCH} new items")
    args = parser.parse_args()
    started = time.monotonic()
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        results = pool.map(partial(experiment, seed=args.seed, steps=args.steps), (True, False))
        print(f"{TASK}\nseed {args.seed}, {args.steps * BATCH:,} train items", flush=True)
        rows = dict(zip(("worked solutions", "answers alone"), results, strict=True))
    print(f"\nexact on {TEST_ITEMS:,} test items   own map  another item's map  parameters")
    for name, (parameters, own, swapped) in rows.items():
        print(f"{name:<26} {own:8.1%} {swapped:19.1%} {parameters:11,}")
    floor = maze_test.audit(TASK, TEST_ITEMS)["guessFloor"]["correct"]
    print(f"{'guess floor':<26} {floor:8.1%}\n{'target':<26} {TARGET:8.1%}")
    print(f"\n{(time.monotonic() - started) / 60:.1f} minutes")


if __name__ == "__main__":
    main()
