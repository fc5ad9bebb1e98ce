"""What is sent to an endpoint, in the form that it takes."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from maze_test.datasets import encodable
from maze_test.evaluation._models._address import Secrets, read_headers, read_key
from maze_test.evaluation._models._model import Question
from maze_test.evaluation._settings import MODEL, SENT
from maze_test.replies import chat_messages


def sent_options(options: Mapping[str, Any]) -> dict[str, Any]:
    return SENT.check({option.name: options.get(option.name) for option in SENT})


def sent_settings(model: str, options: Mapping[str, Any]) -> dict[str, Any]:
    """The model and the `SENT` options, as a run file stores them."""
    sent, headers = sent_options(options), read_headers(options.get("headers"))
    settings = {"model": MODEL.check(model)} | {SENT[name].json_key: sent[name] for name in sent}
    secrets = Secrets([read_key(options.get("api_key_env")), *headers.values()])
    if "extraBody" in settings:
        settings["extraBody"] = json.loads(secrets.hidden(json.dumps(sent["extra_body"])))
    return settings


def messages_of(question: Question, system: str | None) -> list[dict[str, str]]:
    first, *rest = chat_messages(question) if isinstance(question, str) else question
    return [
        # Several providers refuse an empty message, which would pause its episode for good.
        message | {"content": encodable(message["content"])}
        if message["role"] != "assistant" or message["content"].strip()
        else message | {"content": "(no reply)"}
        for message in [*chat_messages(first["content"], system=system), *rest]
    ]


@dataclass(frozen=True)
class RequestForm:
    """`api` is None while the endpoint may still choose it."""

    api: str | None = None
    stream: bool = False
    token_limit: str = "max_tokens"
    """Every local server obeys this name; OpenAI's reasoning models ask for another."""
    asks_for_usage: bool = True

    @property
    def path(self) -> str:
        return "/responses" if self.api == "responses" else "/chat/completions"

    def mended(self, refusal: str) -> RequestForm:
        """The form that this refusal asks for, which is the same one if it asks for none."""
        changes: dict[str, dict[str, Any]] = {
            "needs-stream": {"stream": True},
            "needs-responses": {"api": self.api or "responses"},
            "needs-max-completion-tokens": {"token_limit": "max_completion_tokens"},
            "no-stream-options": {"asks_for_usage": False},
        }
        return replace(self, **changes.get(refusal, {}))

    def body(self, fields: Mapping[str, Any], messages: list[dict[str, str]]) -> dict[str, Any]:
        """`fields` are those of a chat completion, but for its messages."""
        is_chat = self.api != "responses"
        limit = self.token_limit if is_chat else "max_output_tokens"
        body = {limit if name == "max_tokens" else name: value for name, value in fields.items()}
        if not is_chat and "reasoning_effort" in body:
            others = body["reasoning"] if isinstance(body.get("reasoning"), dict) else {}
            body["reasoning"] = others | {"effort": body.pop("reasoning_effort")}
        if self.stream:
            body["stream"] = True
            if is_chat and self.asks_for_usage:
                body.setdefault("stream_options", {"include_usage": True})
        return body | {"messages" if is_chat else "input": messages}
