"""The body of a request, in the form that the endpoint takes."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from maze_test.datasets import encodable
from maze_test.evaluation._models._records import Question, Response
from maze_test.evaluation._models._responses import parse_json, part

Json = dict[str, Any]

_TOOL = {
    "name": "reply",
    "description": "Give your reply by calling this, once a turn. It returns what happens next.",
    "parameters": {
        "type": "object",
        "properties": {
            "text": {"type": "string", "description": "Your reply, in the form that is asked for."}
        },
        "required": ["text"],
        "additionalProperties": False,
    },
}
_LIMITS = ("max_tokens", "max_completion_tokens", "max_output_tokens")
_NOT_PLAYED = "Not played: only the first call of a message counts."


@dataclass(frozen=True)
class RequestForm:
    """How questions are put to one endpoint, whose refusals change the fields from `api` on."""

    fields: Mapping[str, Any]
    """Those of a chat completion, but for its messages."""
    system: str | None
    tools: bool
    api: str | None
    """None while the endpoint may still choose it."""
    stream: bool
    token_limit: str = "max_tokens"
    """Every local server obeys this name; OpenAI's reasoning models ask for another."""
    left_out: frozenset[str] = frozenset()
    """The `extras` that are not sent."""

    @property
    def is_chat(self) -> bool:
        return self.api != "responses"

    @property
    def path(self) -> str:
        return "/chat/completions" if self.is_chat else "/responses"

    @property
    def limit(self) -> object:
        """The most tokens that a reply may have, under whichever name they were given."""
        return next((self.fields[name] for name in _LIMITS if name in self.fields), None)

    def adapted_to(self, refusal: str) -> RequestForm:
        """Give the form that this refusal asks for, which is the same one if it asks for none."""
        if refusal == "needs-max-completion-tokens" and "max_tokens" in self.fields:
            return replace(self, token_limit="max_completion_tokens")
        if refusal == "needs-responses":
            return replace(self, api=self.api or "responses")
        return replace(self, stream=True) if refusal == "needs-stream" else self

    def without(self, *extras: str) -> RequestForm:
        """Give the form without these `extras`. `limit` stands for the token limit."""
        fields = {k: v for k, v in self.fields.items() if k not in _LIMITS or "limit" not in extras}
        return replace(self, fields=fields, left_out=self.left_out.union(extras))

    def extras(self, question: Question) -> Json:
        """Give what the request holds that the user did not ask for, and an endpoint may refuse.

        They are fields of the body, but for `reasoning`, which stands for that of earlier turns.
        """
        extras: Json = {}
        if question.sample:  # so that a caching proxy does not take it for the first sample
            extras["user"] = f"sample-{question.sample}"
        if self.stream and self.is_chat:
            extras["stream_options"] = {"include_usage": True}
        if not self.is_chat:
            extras["store"] = False
            if "reasoning" not in self.left_out and question.item.multi_turn:
                extras["include"] = ["reasoning.encrypted_content"]
        extras = {name: value for name, value in extras.items() if name not in self.fields}
        if any(map(self._carried, question.shown_whole)):
            extras["reasoning"] = True
        return {name: value for name, value in extras.items() if name not in self.left_out}

    def body(self, question: Question) -> Json:
        limit = self.token_limit if self.is_chat else "max_output_tokens"
        body = {limit if name == "max_tokens" else name: it for name, it in self.fields.items()}
        body |= {name: it for name, it in self.extras(question).items() if name != "reasoning"}
        if self.stream:
            body["stream"] = True
        if self.tools:
            body["tools"] = [
                {"type": "function"} | ({"function": _TOOL} if self.is_chat else _TOOL)
            ]
        messages = map_texts(list(self._messages(question)), encodable)
        if self.is_chat:
            return body | {"messages": messages}
        if "reasoning_effort" in body:
            others = body["reasoning"] if isinstance(body.get("reasoning"), dict) else {}
            body["reasoning"] = others | {"effort": body.pop("reasoning_effort")}
        return body | {"input": [entry for message in messages for entry in _as_input(message)]}

    def _messages(self, question: Question) -> Iterator[Json]:
        """Give the conversation as chat messages. A turn of the Responses API is under `output`."""
        if self.system:
            yield {"role": "system", "content": self.system}
        yield question.messages[0]
        first = len(question.turns) - len(question.shown)
        for number, (turn, reply, observation) in enumerate(question.shown, first):
            response = question.turns[number]
            calls = _calls(response, number) if self.tools else []
            message: Json = {"role": "assistant", "content": never_blank(reply)}
            if calls and turn is None:
                calls = [_with_arguments(calls[0], json.dumps({"text": reply}, ensure_ascii=False))]
            if calls:
                said = None if turn is None else part(response.carried, "content")
                message |= {"content": said if isinstance(said, str) else "", "tool_calls": calls}
            yield message | ({} if turn is None else self._carried(response))
            for place, call in enumerate(calls):
                result = _NOT_PLAYED if place else observation
                yield {"role": "tool", "tool_call_id": call["id"], "content": result}
            if observation and not calls:
                yield {"role": "user", "content": observation}

    def _carried(self, response: Response) -> Json:
        """Give a turn's reasoning as it came, if it is sent and came through this API."""
        carried = response.carried or {}
        if "reasoning" in self.left_out or self.is_chat == ("output" in carried):
            return {}
        if response.tool_calls and not self.tools and not self.is_chat:
            return {}  # it leads up to a call that gets no result
        return {
            name: response.reasoning if value is None else value
            for name, value in carried.items()
            if name != "content" or not isinstance(value, str)
        }


def never_blank(reply: str | None) -> str:
    """Give an earlier reply as it is sent back, with a stand-in if it is blank.

    Several providers refuse a blank message, which would pause its episode for good.
    """
    return reply if reply and reply.strip() else "(no reply)"


def _calls(response: Response, turn: int) -> list[Json]:
    """Give a turn's calls as they came, but with the id and the JSON that endpoints insist on."""
    calls = []
    for place, call in enumerate(response.tool_calls or ()):
        arguments = part(call, "function.arguments") or ""
        if not isinstance(arguments, str):
            arguments = json.dumps(arguments, ensure_ascii=False)
        if not isinstance(parse_json(arguments), dict):
            arguments = json.dumps({"text": arguments}, ensure_ascii=False)
        own = {key: value for key, value in call.items() if value and key != "index"}
        defaults = {"id": f"call_{turn}_{place}", "type": "function"}
        calls.append(_with_arguments(defaults | own, arguments))
    return calls


def _with_arguments(call: Json, arguments: str) -> Json:
    name = part(call, "function.name") or _TOOL["name"]
    return call | {"function": {"name": name, "arguments": arguments}}


def _as_input(message: Json) -> list[Json]:
    """Convert a chat message to items of the Responses API."""
    role, content = message["role"], message["content"]
    if "output" in message:
        return list(message["output"])
    if role == "tool":
        result = {"call_id": message["tool_call_id"], "output": content}
        return [{"type": "function_call_output"} | result]
    if not isinstance(content, str):
        content = [
            {"type": "input_text", "text": it["text"]}
            if it["type"] == "text"
            else {"type": "input_image", "image_url": it["image_url"]["url"], "detail": "auto"}
            for it in content
        ]
    calls = [
        {"type": "function_call", "call_id": call["id"]} | call["function"]
        for call in message.get("tool_calls", ())
    ]
    return calls or [{"role": role, "content": content}]


def map_texts(value: Any, change: Callable[[str], str]) -> Any:
    """Change each string of a JSON value, keys included."""
    if isinstance(value, dict):
        return {change(key): map_texts(member, change) for key, member in value.items()}
    if isinstance(value, list):
        return [map_texts(entry, change) for entry in value]
    return change(value) if isinstance(value, str) else value
