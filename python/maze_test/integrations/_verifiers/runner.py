"""Plays a task by plain requests from this process, in place of a shell in a cloud sandbox."""

from __future__ import annotations

import ssl
from functools import cache
from typing import Any

import verifiers.v1 as vf
from openai import APIError, AsyncOpenAI, DefaultAsyncHttpxClient
from verifiers.v1.dialects.chat import message_to_wire

from maze_test.integrations._playing import start_episode
from maze_test.integrations._verifiers.tasksets import ItemTask
from maze_test.replies import chat_messages
from maze_test.task.registry import task_class


class OneReplyHarness(vf.Harness[vf.HarnessConfig]):
    """Offers no tools: a model that can run code need not reason."""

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
        system, prompt = self.resolve_prompt(data)
        if isinstance(prompt, str):
            messages: Any = chat_messages(prompt, system=system)
        else:  # a later turn, with the conversation so far
            opening = chat_messages("", system=system)[:-1]
            messages = [*opening, *map(message_to_wire, prompt)]
        # The endpoint is verifiers' own relay on this machine, which no proxy could reach.
        http = DefaultAsyncHttpxClient(verify=_tls_context(), trust_env=False)
        async with AsyncOpenAI(
            base_url=endpoint, api_key=secret, timeout=None, http_client=http
        ) as client:
            try:
                await client.chat.completions.create(model=ctx.model, messages=messages)
            except APIError as error:
                return vf.ProgramResult(exit_code=1, stdout="", stderr=str(error))
        return vf.ProgramResult(exit_code=0, stdout="", stderr="")


@cache
def _tls_context() -> ssl.SSLContext:
    """Each client would otherwise load every certificate again, which outweighs its request."""
    return ssl.create_default_context()


class LocalEnvConfig(vf.EnvConfig):
    # Unless the harness is named, setting one of its options would select `bash`. It is copied
    # in because checking its id would import this module again.
    agent: vf.AgentConfig = vf.AgentConfig(runtime=vf.SubprocessConfig()).model_copy(
        update={"harness": vf.HarnessConfig(id="maze-test-env")}
    )


class LocalEnv(vf.Env[LocalEnvConfig]):
    async def run(self, task: ItemTask, agents: vf.Agents) -> None:
        item = task.item()
        if not task_class(item.task).is_multi_turn(item.options):
            await agents.agent.run(task)  # which, unlike an interaction, verifiers can retry
            return
        episode, observation = start_episode(item, task.data.reader), None
        async with agents.agent.interaction(task) as interaction:
            while not episode.done:
                segment = await interaction.turn(observation)
                if segment.terminated:
                    break
                cut_off = interaction.trace.is_truncated
                observation = episode.step(segment.last_reply, truncated=cut_off).observation
