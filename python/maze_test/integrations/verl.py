"""A reward manager for verl, over the rows that `maze-test dataset --layout verl` writes."""

from __future__ import annotations

import re
from collections.abc import Mapping
from itertools import compress
from typing import Any

from maze_test.datasets import item_of_row
from maze_test.errors import InputError
from maze_test.integrations._playing import decode_reply, score_reply
from maze_test.integrations._settings import MEASURE, figures
from maze_test.replies import opens_thought
from maze_test.task import Reader
from maze_test.task.options import describe

__all__ = ["RewardManager", "compute_score"]

_PROMPT_END = 64
"""The tokens of a prompt that show whether it opens a thought."""
# Without special tokens, a turn starts with the bare name of its role.
_OTHER_TURN = r"(?s)(?<![ \w])(?:{})\n.*?(?:(?<! )assistant\n|\nmodel\n|\Z)"
_TOOLS = "tool|ipython"


class RewardManager:
    """Scores a rollout from its tokens, which show an open thought and a reply that was cut off.

    verl's own managers drop the special tokens that mark some models' thoughts, and show a reward
    function neither the prompt nor the length. The settings are those of `compute_score`, under
    `reward.custom_reward_function.reward_kwargs`.
    """

    def __init__(self, config: Any, tokenizer: Any, **_unused: Any) -> None:
        function = config.reward.get("custom_reward_function") or {}
        self._settings = dict(function.get("reward_kwargs") or {})
        self._rollout = config.actor_rollout_ref.rollout
        self._tokenizer = tokenizer

    async def run_single(self, data: Any) -> dict[str, Any]:
        """Score the last sequence in verl's `DataProto`."""
        rollout = data[-1:][0]
        tensors, row = rollout.batch, rollout.non_tensor_batch
        mask, start = tensors["attention_mask"].tolist(), len(tensors["prompts"])
        prompt = list(compress(tensors["prompts"].tolist(), mask[:start]))
        response = list(compress(tensors["responses"].tolist(), mask[start:]))
        limit = self._rollout.response_length
        if context := self._rollout.get("max_model_len"):
            limit = min(limit, context - len(prompt))
        text, truncated = decode_reply(self._tokenizer, response, limit)
        opened = opens_thought(self._tokenizer.decode(prompt[-_PROMPT_END:]))
        settings = {"thinking": opened, **self._settings, "truncated": truncated}
        info = {**row.get("extra_info", {}), "num_turns": row.get("__num_turns__")}
        result = compute_score(row["data_source"], text, None, info, **settings)
        return {"reward_score": result["score"], "reward_extra_info": result}

    @classmethod
    def assemble_rm_scores(cls, data: Any, scores: list[float]) -> Any:
        """Lay the scores out as verl's own managers do."""
        # `compute_score` must work without verl, which loads PyTorch and Ray.
        from verl.experimental.reward_loop.reward_manager.base import RewardManagerBase

        return RewardManagerBase.assemble_rm_scores(data, scores)


def compute_score(
    data_source: str,
    solution_str: str | None,
    ground_truth: object,
    extra_info: Mapping[str, Any] | None = None,
    *,
    measure: str = "progress",
    reader: Reader = "strict",
    thinking: bool = False,
    truncated: bool = False,
    **_unused: Any,
) -> dict[str, float]:
    """Score a rollout's text. verl trains on `score`, which is the `measure`, and logs the rest.

    `thinking` says that the chat template opens the thought, so a rollout that never closes it
    earns nothing. Nor does one that is `truncated`. `RewardManager` finds out both.
    """
    if not isinstance(extra_info, Mapping) or "task" not in extra_info:
        raise InputError(
            f"a row of {describe(data_source)} has no item in extra_info: "
            "write the rows with maze-test dataset --layout verl"
        )
    said = _own_turns(solution_str, extra_info.get("num_turns"))
    score = score_reply(
        item_of_row(extra_info), said, reader, truncated=truncated, thinking=thinking
    )
    earned = figures(score)
    # verl's validation reports `acc` first, and has a `reward` of its own.
    return {
        "score": earned[MEASURE.check(measure)],
        "acc": earned["correct"],
        "completion": earned["completion"],
    }


def _own_turns(rollout: str | None, turns: int | None) -> str | None:
    """Remove the tools' and the user's turns from a rollout.

    What looks like a user's turn is the model's own text, unless verl counted over two `turns`.
    """
    if not isinstance(rollout, str) or (turns is not None and turns <= 2):
        return rollout
    roles = _TOOLS if turns is None else f"{_TOOLS}|user"
    return re.sub(_OTHER_TURN.format(roles), "\n", rollout)
