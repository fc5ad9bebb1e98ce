"""An OpenAI-compatible server on loopback, whose replies and faults a test decides.

    with ModelServer(lambda request: answers[request.prompt]) as server:
        ...  # point a client at server.base_url, then look at server.requests

It needs only the standard library, so it runs in every framework's environment.
"""

import json
import socket
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import TCPServer

MODEL = "test-model"
EVENT_STREAM = {"Content-Type": "text/event-stream"}


@dataclass(frozen=True)
class Request:
    """What a client sent. Header names are in lower case; `time` is monotonic."""

    path: str
    headers: dict
    body: dict
    time: float

    @property
    def prompt(self):
        """The text of the last user message, or of a plain completion's prompt."""
        if "prompt" in self.body:
            return self.body["prompt"]
        content = [turn for turn in self.messages if turn.get("role") == "user"][-1]["content"]
        return content if isinstance(content, str) else "".join(p.get("text", "") for p in content)

    @property
    def messages(self):
        return self.body.get("messages") or self.body["input"]


@dataclass(frozen=True)
class Reply:
    """A well-formed completion, streamed if the request asks for that."""

    content: str | None
    finish_reason: str = "stop"
    reasoning: str | None = None
    prompt_tokens: int = 10
    completion_tokens: int = 5
    calls: tuple = ()
    """The arguments of each call of the function `reply`."""


@dataclass(frozen=True)
class Raw:
    """Any HTTP response. A `body` is bytes, an iterator of them to send in chunks, or for JSON."""

    status: int
    body: object
    headers: dict = field(default_factory=dict)


DROP = object()
"""Closes the connection without a response."""


def failure(status, message, *, code=None, headers=None):
    """An error in OpenAI's shape."""
    return Raw(status, {"error": {"message": message, "type": code, "code": code}}, headers or {})


class ModelServer(ThreadingHTTPServer):
    """Calls `respond(request)`, in a thread a connection, for text, `Reply`, `Raw` or `DROP`."""

    request_queue_size = 1024

    def __init__(self, respond, port=0):
        super().__init__(("127.0.0.1", port), _Handler)
        self.respond = respond
        self.requests = []
        self.base_url = f"http://127.0.0.1:{self.server_port}/v1"

    def server_bind(self):
        # HTTPServer's own asks the resolver for this host's name.
        TCPServer.server_bind(self)
        self.server_port = self.server_address[1]

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


def unused_base_url():
    """A loopback address where nothing listens."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return f"http://127.0.0.1:{probe.getsockname()[1]}/v1"


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def handle(self):
        with suppress(ConnectionError):  # clients get killed and time out on purpose
            super().handle()

    def do_GET(self):
        if self.path.endswith("/models"):
            self._send(Raw(200, {"object": "list", "data": [{"id": MODEL, "object": "model"}]}))
        else:
            self._send(failure(404, "no such page"))

    def do_POST(self):
        length = int(self.headers["Content-Length"])
        sent = self.rfile.read(length)
        if len(sent) < length:
            raise ConnectionResetError
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Request(self.path, headers, json.loads(sent), time.monotonic())
        path = self.path.partition("?")[0]
        if not path.endswith(("/v1/chat/completions", "/v1/completions", "/v1/responses")):
            self._send(failure(404, "no such page"))
            return
        self.server.requests.append(request)
        response = self.server.respond(request)
        if response is DROP:
            self.close_connection = True
        elif isinstance(response, Raw):
            self._send(response)
        else:
            reply = response if isinstance(response, Reply) else Reply(response)
            send = _stream if request.body.get("stream") else _whole
            self._send((_response if path.endswith("/responses") else send)(request, reply))

    def _send_chunks(self, raw):
        self.send_response(raw.status)
        for name, value in (raw.headers | {"Transfer-Encoding": "chunked"}).items():
            self.send_header(name, str(value))
        self.end_headers()
        for chunk in raw.body:
            if chunk is DROP:
                self.close_connection = True
                return
            self.wfile.write(b"%x\r\n%b\r\n" % (len(chunk), chunk))
        self.wfile.write(b"0\r\n\r\n")

    def _send(self, raw):
        if isinstance(raw.body, Iterator):
            self._send_chunks(raw)
            return
        body = raw.body if isinstance(raw.body, bytes) else json.dumps(raw.body).encode()
        self.send_response(raw.status)
        headers = {"Content-Type": "application/json", "Content-Length": len(body)} | raw.headers
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)


def _whole(request, reply):
    if "messages" in request.body:
        calls = {"tool_calls": _calls(reply)} if reply.calls else {}
        kind, said = "chat.completion", {"message": _message(reply, reply.content) | calls}
    else:
        kind, said = "text_completion", {"text": reply.content}
    choices = [
        {"index": index, "finish_reason": reply.finish_reason} | said
        for index in range(request.body.get("n") or 1)
    ]
    return Raw(200, _envelope(request, kind, choices) | _usage(reply))


def _stream(request, reply):
    text = reply.content or ""
    half = len(text) // 2
    deltas = [(_message(reply, text[:half]), None), ({"content": text[half:]}, None)]
    for index, call in enumerate(_calls(reply)):
        arguments = call["function"]["arguments"]
        fragments = [call | {"function": {"name": "reply", "arguments": ""}}]
        fragments += [{"function": {"arguments": it}} for it in (arguments[:5], arguments[5:])]
        deltas += [({"tool_calls": [{"index": index} | it]}, None) for it in fragments]
    kind = "chat.completion.chunk"
    chunks = [
        _envelope(request, kind, [{"index": 0, "delta": delta, "finish_reason": finish_reason}])
        for delta, finish_reason in [*deltas, ({}, reply.finish_reason)]
    ]
    chunks.append(_envelope(request, kind, []) | _usage(reply))
    return Raw(200, events(*chunks, "[DONE]"), EVENT_STREAM)


def events(*payloads):
    """The bytes of server-sent events. A payload that is not text is sent as JSON."""
    texts = (data if isinstance(data, str) else json.dumps(data) for data in payloads)
    return "".join(f"data: {text}\n\n" for text in texts).encode()


def _response(request, reply):
    """The same reply from the Responses API."""
    summary = [{"type": "summary_text", "text": reply.reasoning}] if reply.reasoning else []
    thought = {"type": "reasoning", "id": "r", "summary": summary, "encrypted_content": "sealed"}
    output = [thought] if summary else []
    if reply.content is not None:
        content = [{"type": "output_text", "text": reply.content, "annotations": []}]
        output.append({"type": "message", "id": "m", "role": "assistant", "content": content})
    output += [
        {"type": "function_call", "call_id": call["id"]} | call["function"]
        for call in _calls(reply)
    ]
    reason = {"stop": None, "length": "max_output_tokens"}.get(
        reply.finish_reason, reply.finish_reason
    )
    whole = {
        "id": uuid.uuid4().hex,
        "object": "response",
        "model": request.body["model"],
        "status": "incomplete" if reason else "completed",
        "incomplete_details": reason and {"reason": reason},
        "error": None,
        "output": output,
        "usage": {"input_tokens": reply.prompt_tokens, "output_tokens": reply.completion_tokens},
    }
    if not request.body.get("stream"):
        return Raw(200, whole)
    opening = {"type": "response.created", "response": whole | {"status": "in_progress"}}
    delta = {"type": "response.output_text.delta", "delta": reply.content or ""}
    last = {"type": f"response.{whole['status']}", "response": whole}
    return Raw(200, events(opening, delta, last), EVENT_STREAM)


def _message(reply, content):
    reasoning = {} if reply.reasoning is None else {"reasoning_content": reply.reasoning}
    return {"role": "assistant", "content": content} | reasoning


def _calls(reply):
    return [
        {"id": f"call-{n}", "type": "function", "function": {"name": "reply", "arguments": it}}
        for n, it in enumerate(reply.calls)
    ]


def _envelope(request, kind, choices):
    model = request.body.get("model", MODEL)
    identifier = f"reply-{request.time:.9f}"
    return {"id": identifier, "object": kind, "created": 0, "model": model, "choices": choices}


def _usage(reply):
    counts = {"prompt_tokens": reply.prompt_tokens, "completion_tokens": reply.completion_tokens}
    return {"usage": counts | {"total_tokens": sum(counts.values())}}
