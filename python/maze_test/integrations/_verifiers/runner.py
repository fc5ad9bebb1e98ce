"""Plays a task as one request from this process, in place of a shell in a cloud sandbox."""

from __future__ import annotations

import ssl
from functools import cache
from typing import Any

import verifiers.v1 as vf
from openai import APIError, AsyncOpenAI, DefaultAsyncHttpxClient


class OneReplyHarness(vf.Harness[vf.HarnessConfig]):
    """Offers no tools: a model that can run code need not reason."""

    APPENDS_SYSTEM_PROMPT = True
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
        system, prompt = self.resolve_text_prompt(data)
        messages: Any = [{"role": "system", "content": system}] if system else []
        messages.append({"role": "user", "content": prompt})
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
    async def run(self, task: vf.Task, agents: vf.Agents) -> None:
        await agents.agent.run(task)
