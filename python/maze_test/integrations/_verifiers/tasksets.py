"""Tasksets for `verifiers.v1`, the only interface from 0.4 on."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, ClassVar

import verifiers.v1 as vf
from pydantic import Field, create_model, model_validator

from maze_test.integrations._item_set import ItemSet, item_details, item_from, options_of
from maze_test.integrations._playing import score_conversation
from maze_test.integrations._scoring import figures, reward_weights
from maze_test.integrations._verifiers.ids import EnvironmentId
from maze_test.task import Item, Reader
from maze_test.task.registry import score, task_class


class ItemData(vf.TaskData):
    """All that scoring needs, since it may run in another process or from a saved trace."""

    answer: str
    item: dict[str, Any]
    reader: Reader
    measure: str


class ItemTask(vf.Task[ItemData]):
    @property
    def key(self) -> str:
        return self.item().id

    async def validate(self, runtime: vf.Runtime) -> bool:
        item = self.item()
        return score(item, item.answer, reader=self.data.reader).correct

    @vf.metric
    async def exact_score(self, trace: vf.Trace) -> dict[str, float]:
        """Records the rewards too: their names and weights vary by task, a decorator's cannot."""
        item = self.item()
        replies = [message.content for message in trace.assistant_messages] or [trace.last_reply]
        earned = score_conversation(item, replies, self.data.reader, truncated=trace.is_truncated)
        values = earned.metrics | figures(earned)
        for name, weight in reward_weights(task_class(item.task), self.data.measure).items():
            trace.record_reward(name, values[name], weight)
        trace.info["status"] = earned.status
        return {name: values[name] for name in ("correct", "completion")}

    def item(self) -> Item:
        return item_from(self.data.item, self.data.prompt_text, self.data.answer)


class _Config(vf.TasksetConfig):
    env_id: ClassVar[EnvironmentId]

    def item_set(self) -> ItemSet:
        own = vf.TasksetConfig.model_fields
        return self.env_id.item_set({name: value for name, value in self if name not in own})

    @model_validator(mode="after")
    def _check(self) -> _Config:
        self.item_set()
        return self

    def tasks(self) -> Iterator[ItemTask]:
        items = self.item_set()
        for item in items:
            data = ItemData(
                id=item.id,
                prompt=item.prompt,
                answer=item.answer,
                item=item_details(item),
                reader=items.reader,
                measure=items.measure,
            )
            yield ItemTask(data, self.task)


def taskset_classes(name: str, module: str, env_id: EnvironmentId) -> dict[str, type]:
    """The id's taskset and its config by name, as classes of `module`."""
    # A field, and so a flag, for each option of each of the id's tasks.
    options = [env_id.task_type, *(o for task in env_id.tasks.values() for o in options_of(task))]
    fields: dict[str, Any] = {
        option.name: (Any, Field(env_id.defaults.get(option.name), description=option.help))
        for option in options
    }
    config_name = name.replace("Taskset", "Config")
    config = create_model(config_name, __base__=_Config, __module__=module, **fields)
    config.env_id = env_id

    class Taskset(vf.Taskset[ItemTask, config]):
        def load(self) -> Iterator[ItemTask]:
            yield from self.config.tasks()

    Taskset.__module__, Taskset.__name__, Taskset.__qualname__ = module, name, name
    return {name: Taskset, config_name: config}
