"""A run that an agent plays at its own pace, and the MCP server through which it does so."""

import base64
import logging
import os
import re
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

from maze_test._core import VERSION
from maze_test.errors import InputError, MazeTestError, OptionError
from maze_test.evaluation._evaluate import Evaluation, evaluation_items
from maze_test.evaluation._models import Response
from maze_test.evaluation._records import ItemLine, Result, Run, Store, lines_of
from maze_test.evaluation._replay import Play, episode_response, rescore_result
from maze_test.evaluation._run_file import Recorder, recording, resumable_store

if TYPE_CHECKING:
    from mcp.server import MCPServer

MOST_AGENT_ITEMS = 10_000
_LONGEST_REPLY = 1_000_000
_LARGEST_REQUEST = 64 * 2**20
"""Far above the longest reply, so that one too long gets an error that an agent can read."""
_INSTRUCTIONS = (
    "Call start to get a puzzle, and answer it with reply until done is true. "
    "Then call start again, until no puzzle is left. Each can be played only once."
)

_log = logging.getLogger("maze_test")


class BadCallError(MazeTestError):
    """A call that the agent can mend. Only these messages are shown to it."""


class ToolResult(NamedTuple):
    """All that an agent learns from a call."""

    episode: int | None
    text: str
    done: bool
    images: tuple[bytes, ...] = ()


class AgentRun:
    """Hands out a run's items, each once. An episode's number is its item's index plus 1."""

    def __init__(self, recorder: Recorder, evaluation: Evaluation) -> None:
        self._recorder, self._store = recorder, recorder.store
        self._requests = evaluation.requests(self._store)
        self._plays: dict[int, Play] = {}
        self._offered: set[int] = set()
        """The episodes that the agent has met since the server started."""
        if evaluation.settings["source"] == "items":  # a report could not make these again
            for index, _, item, _ in self._requests:
                if index not in self._store.ids:
                    recorder.add(ItemLine(index, item))

    def start(self) -> ToolResult:
        """The next item. First come the episodes that an earlier server left open."""
        waiting = (index for index in self._open() if index not in self._offered)
        while (index := next(waiting, None)) is not None or (index := self._draw()) is not None:
            self._offered.add(index)
            if not (episode := self._play(index).episode).done:
                said = zip(episode.replies, episode.observations, strict=True)
                turns = (f"You replied:\n{reply}\n\n{told}" for reply, told in said)
                text = "\n\n".join([episode.item.prompt, *turns])
                return ToolResult(index + 1, text, False, episode.item.images)
        still_open = ", ".join(str(index + 1) for index in self._open())
        rest = f" These episodes are still open: {still_open}." if still_open else ""
        return ToolResult(None, f"No puzzle is left.{rest}", True)

    def _open(self) -> list[int]:
        return [index for index in sorted(self._store.ids) if not self._store.is_scored(index, 0)]

    def _draw(self) -> int | None:
        """Store the next new item, and give its index."""
        for request in self._requests:
            if request.number not in self._store.ids:
                try:
                    self._recorder.add(ItemLine(request.number, request.item))
                except OSError:
                    self._requests = chain([request], self._requests)
                    raise
                return request.number
        return None

    def _play(self, index: int) -> Play:
        if index not in self._plays:
            play = Play(self._recorder, index, 0, self._store.items[index])
            if play.episode.done:  # the server was stopped between the last turn and its result
                play.finish()
                return play
            self._plays[index] = play
        return self._plays[index]

    def reply(self, episode: int, text: str) -> ToolResult:
        """Store a turn, play it, and tell what follows."""
        index = episode - 1
        if index not in self._offered and not self._is_begun(index):
            raise BadCallError(f"There is no episode {episode}. Call start to get one.")
        if self._store.is_scored(index, 0) or (play := self._play(index)).episode.done:
            raise BadCallError(f"Episode {episode} is over. Call start for the next puzzle.")
        if len(text) > _LONGEST_REPLY:
            raise BadCallError(
                f"The text has {len(text):,} characters, and the limit is {_LONGEST_REPLY:,}. "
                "It was not played: send a shorter one."
            )
        self._offered.add(index)
        del self._plays[index]  # after a fault it is played anew from what was stored
        play.record(
            Response(text if re.search("(?i)<answer", text) else f"<answer>{text}</answer>")
        )
        if not play.episode.done:
            self._plays[index] = play
        return ToolResult(
            episode, play.episode.observations[-1] or "It is over.", play.episode.done
        )

    def _is_begun(self, index: int) -> bool:
        """Whether an earlier server handed it out. Given items are stored before they are."""
        if self._store.settings["source"] != "items":
            return index in self._store.ids
        return bool(self._store.turn_count(index, 0)) or self._store.is_scored(index, 0)


def agent_run_file(name: str) -> Path:
    """Where an agent's run is kept by default: in the user's state folder, under its name."""
    from platformdirs import user_state_path

    folder = user_state_path("maze-test", appauthor=False, ensure_exists=True)
    return folder / (re.sub(r"[^\w.-]", lambda found: f"%{ord(found[0]):02X}", name) + ".jsonl")


@contextmanager
def agent_run(evaluation: Evaluation, name: str, path: Path, sealed: bool) -> Iterator[AgentRun]:
    """Start or resume the run in `path`. Its plan only grows, and once unsealed it stays so."""
    settings = evaluation.settings | {"command": "mcp", "model": name}
    earlier = resumable_store(path, settings).plan
    if evaluation.n > MOST_AGENT_ITEMS:
        raise OptionError(f"an agent plays at most {MOST_AGENT_ITEMS:,} items")
    if evaluation.n < earlier["n"]:
        raise OptionError(f"{path} plans {earlier['n']:,} items: repeat that -n, or a larger one")
    plan = evaluation.plan | {"sealed": sealed and earlier.get("sealed", True)}
    if not os.path.lexists(path):
        path.touch(mode=0o600)  # it holds the keys, so no other account may read it
    with recording(path, settings, plan) as recorder:
        yield AgentRun(recorder, evaluation)


def serve(run: AgentRun, listener: socket.socket | None) -> None:
    """Speak MCP until stopped: over HTTP on a loopback socket, or else on stdin and stdout."""
    server = _server(run)
    if listener is None:
        server.run()
        return
    import uvicorn

    # For a loopback host, the package refuses any other Host or Origin.
    app = server.streamable_http_app(
        host="127.0.0.1",
        stateless_http=True,
        json_response=True,
        max_request_body_size=_LARGEST_REQUEST,
    )
    config = uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=1)
    uvicorn.Server(config).run([listener])


def _server(run: AgentRun) -> "MCPServer":
    from mcp.server import MCPServer
    from mcp.types import CallToolResult, ImageContent, TextContent
    from pydantic import BaseModel

    class Step(BaseModel):
        episode: int | None
        text: str
        done: bool

    def answer(call: Callable[[], ToolResult]) -> CallToolResult:
        try:
            told = call()
        except Exception as error:
            return CallToolResult(content=[TextContent(text=_refusal(error))], is_error=True)
        heading = f"episode: {told.episode or 'none'}\ndone: {str(told.done).lower()}"
        content: list[Any] = [TextContent(text=f"{heading}\n\n{told.text}")]
        for image in told.images:
            data = base64.b64encode(image).decode()
            content.append(ImageContent(data=data, mime_type="image/png"))
        step = Step(episode=told.episode, text=told.text, done=told.done)
        return CallToolResult(content=content, structured_content=step.model_dump())

    server = MCPServer(
        "maze-test", instructions=_INSTRUCTIONS, version=VERSION, log_level="WARNING"
    )

    # The tools never await, so calls run one at a time however many arrive.
    @server.tool()
    async def start() -> Annotated[CallToolResult, Step]:
        """Get the next puzzle, with its episode's number. When none is left, done is true."""
        return answer(run.start)

    @server.tool()
    async def reply(episode: int, text: str) -> Annotated[CallToolResult, Step]:
        """Give your answer or your next moves in an episode. A reply cannot be taken back.

        text is only what the puzzle says to put in its answer block; the tags are not needed.
        You get what follows, and done is true once the episode is over.
        """
        return answer(lambda: run.reply(episode, text))

    return server


def _refusal(error: Exception) -> str:
    """What the agent is told of an error. A fault's own words may name a seed, so are logged."""
    if isinstance(error, BadCallError):
        return str(error)
    _log.error("A call failed: %s", error)
    return "The server failed, through no fault of yours. Try again, or tell the user."


def with_unplayed(run: Run) -> Run:
    """An agent's run as a report counts it: an item that is open or was never started is lost."""
    if (n := run.plan["n"]) > MOST_AGENT_ITEMS:
        raise InputError(f"the run plans {n:,} items, more than an agent can be served")
    stored = {result.index for result in chain(run.results, run.under_way)}

    def unplayed() -> Iterator[Result]:
        for result in run.under_way:
            yield replace(result, response=episode_response(result.turns, result.response))
        if len(stored) < n and run.settings.get("source") == "task":
            for index, item in enumerate(evaluation_items(run.settings, n)):
                yield from [] if index in stored else [Result(index, 0, item, Response(), None)]

    lost = (rescore_result(result, run.settings) for result in unplayed())
    return Store(lines_of(run.settings, run.plan, chain(run.results, lost))).run(run.path)
