"""A taskset, a harness and an environment for `verifiers.v1`, the only interface from 0.4 on."""

from __future__ import annotations

import ssl
from collections.abc import Iterator
from functools import cache
from typing import Any, ClassVar

import verifiers.v1 as vf
from openai import APIError, AsyncOpenAI, DefaultAsyncHttpxClient
from pydantic import Field, create_model, model_validator
from verifiers.v1.dialects.chat import message_to_wire

from maze_test.evaluation import classify_refusal, never_blank
from maze_test.integrations._playing import later_messages, play
from maze_test.integrations._settings import (
    ItemSet,
    figures,
    item_details,
    item_from,
    options_of,
    reward_weights,
)
from maze_test.integrations._verifiers import EnvironmentId
from maze_test.task import Episode, Item, Reader, score
from maze_test.task.registry import task_class


class ItemData(vf.TaskData):
    """All that scoring needs, since it may run in another process or from a saved trace."""

    answer: str
    item: dict[str, Any]
    reader: Reader
    measure: str

    def to_item(self) -> Item:
        return item_from(self.item, self.prompt_text, self.answer)

    def replay(self, trace: vf.Trace) -> Episode:
        """Give the episode as the trace's replies have played it."""
        replies = [message.content for message in trace.assistant_messages]
        return play(self.to_item(), replies, self.reader, truncated=trace.is_truncated)


class ItemTask(vf.Task[ItemData]):
    @property
    def key(self) -> str:
        return str(self.data.id)

    async def validate(self, runtime: vf.Runtime) -> bool:
        item = self.data.to_item()
        return score(item, item.answer, reader=self.data.reader).correct

    @vf.metric
    async def exact_score(self, trace: vf.Trace) -> dict[str, float]:
        """Give the metrics, and record the rewards, whose names and weights vary by task."""
        episode = self.data.replay(trace)
        if not episode.replies:  # another harness may give only its last reply
            episode.step(trace.last_reply, truncated=trace.is_truncated)
        earned = episode.score()
        values, task = figures(earned), task_class(episode.item.task)
        for name, weight in reward_weights(task, self.data.measure).items():
            trace.record_reward(name, values[name], weight)
        trace.info["status"] = earned.status
        return {name: values[name] for name in ("correct", "completion")}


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
                prompt=items.task.episode(item).messages if item.has_images else item.prompt,
                answer=item.answer,
                item=item_details(item),
                reader=items.reader,
                measure=items.measure,
            )
            yield ItemTask(data, self.task)


def taskset_classes(
    name: str, config_name: str, module: str, env_id: EnvironmentId
) -> dict[str, type]:
    """Make the id's taskset and its config by name, as classes of `module`."""
    # A field, and so a flag, for each option of each of the id's tasks.
    options = [env_id.task_type, *(o for task in env_id.tasks.values() for o in options_of(task))]
    fields: dict[str, Any] = {
        option.name: (Any, Field(env_id.defaults.get(option.name), description=option.help))
        for option in options
    }
    config = create_model(config_name, __base__=_Config, __module__=module, **fields)
    config.env_id = env_id

    class Taskset(vf.Taskset[ItemTask, config]):
        def load(self) -> Iterator[ItemTask]:
            yield from self.config.tasks()

    Taskset.__module__, Taskset.__name__, Taskset.__qualname__ = module, name, name
    return {name: Taskset, config_name: config}


class OneReplyHarness(vf.Harness[vf.HarnessConfig]):
    """Asks for one reply, and offers no tools: a model that can run code need not reason."""

    APPENDS_SYSTEM_PROMPT = True
    SUPPORTS_RESUME = True
    EXECUTES_CODE = False
    NEEDS_CONTAINER = False

    async def launch(
        self,
        ctx: vf.ModelContext,
        trace: vf.Trace,
        runtime: vf.Runtime,
        endpoint: str,
        secret: str,
        mcp_urls: dict[str, str],
        data: vf.TaskData,
    ) -> vf.ProgramResult:
        # The endpoint is verifiers' own relay on this machine, which no proxy could reach.
        http = DefaultAsyncHttpxClient(verify=_tls_context(), trust_env=False)
        async with AsyncOpenAI(
            base_url=endpoint, api_key=secret, timeout=None, http_client=http
        ) as client:
            try:
                response = await client.chat.completions.create(
                    model=ctx.model, messages=_conversation(trace)
                )
            except APIError as error:
                refusal = classify_refusal(getattr(error, "status_code", None), str(error))
                if refusal != "context" or not trace.assistant_messages:
                    return _exit(str(error))
                trace.stop("max_input_tokens")  # the model has filled the context, and loses
                return _exit()
        is_filtered = response.choices[0].finish_reason == "content_filter"
        return _exit("a content filter stopped the reply" if is_filtered else "")


def _conversation(trace: vf.Trace) -> list[Any]:
    """Give what the episode shows next, which may be less than all that has been said."""
    data: ItemData = trace.task.data
    episode = data.replay(trace)
    system = [{"role": "system", "content": data.system_prompt}] if data.system_prompt else []
    replies = [
        message_to_wire(reply) | {"content": never_blank(reply.content)}
        for reply in trace.assistant_messages
    ]
    return [*system, episode.messages[0], *later_messages(episode, replies, dict)]


def _exit(error: str = "") -> vf.ProgramResult:
    return vf.ProgramResult(exit_code=1 if error else 0, stdout="", stderr=error)


@cache
def _tls_context() -> ssl.SSLContext:
    """Load the certificates once, since that takes a client longer than its request."""
    return ssl.create_default_context()


class LocalEnvConfig(vf.EnvConfig):
    """Replaces verifiers' defaults, which are a shell in a cloud sandbox."""

    # Unless the harness is named, setting one of its options would select `bash`. It is copied
    # in because checking its id would import this module again.
    agent: vf.AgentConfig = vf.AgentConfig(runtime=vf.SubprocessConfig()).model_copy(
        update={"harness": vf.HarnessConfig(id="maze-test-env")}
    )


class LocalEnv(vf.Env[LocalEnvConfig]):
    """Answers each reply with the episode's observation."""

    async def run(self, task: ItemTask, agents: vf.Agents) -> None:
        item = task.data.to_item()
        if not item.multi_turn:
            await agents.agent.run(task)  # which, unlike an interaction, verifiers can retry
            return
        episode, observation = play(item, [], task.data.reader), None
        async with agents.agent.interaction(task) as interaction:
            while not episode.done:
                segment = await interaction.turn(observation)
                if segment.terminated or interaction.trace.errors:
                    break
                cut_off = interaction.trace.is_truncated
                observation = episode.step(segment.last_reply, truncated=cut_off).observation
