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
from maze_test._util.catalogue import Catalogues
from maze_test.errors import InputError, MazeTestError, OptionError
from maze_test.evaluation._evaluate import Evaluation, evaluation_items, stored_tasks
from maze_test.evaluation._models import Response
from maze_test.evaluation._records import Result, Run, Store
from maze_test.evaluation._replay import Play, as_ended, merged, rescore_result, task_of
from maze_test.evaluation._run_file import recording, resumable_store
from maze_test.evaluation._spool import Spool
from maze_test.task import Episode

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
_WORDS = Catalogues(__file__)
"""What is added to a puzzle's own text is in its language. The tools speak English."""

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

    def __init__(self, store: Store, evaluation: Evaluation) -> None:
        self._store, self._requests = store, evaluation.requests(store)
        self._plays: dict[int, Play] = {}
        self._offered: set[int] = set()
        """The episodes that the agent has met since the server started."""
        if store.settings["source"] == "items":  # a report could not make these again
            for index, item in enumerate(evaluation.items):
                store.add_item(index, item)

    def start(self) -> ToolResult:
        """Hand out the next item. The episodes that an earlier server left open come first."""
        for request in self._requests:
            index, _, item, _ = request
            if index in self._offered:
                continue
            try:
                self._store.add_item(index, item)
                episode = self._play(index).episode
            except OSError:  # the next call tries this item again
                self._requests = chain([request], self._requests)
                raise
            self._offered.add(index)
            if not episode.done:
                return ToolResult(index + 1, _transcript(episode), False, item.images)
        numbers = [str(i + 1) for i in sorted(self._store.ids) if not self._store.is_scored(i, 0)]
        rest = f" These episodes are still open: {', '.join(numbers)}." if numbers else ""
        return ToolResult(None, f"No puzzle is left.{rest}", True)

    def _play(self, index: int) -> Play:
        """Give an episode as it stands. Only one that is open is kept for the next call."""
        play = self._plays.pop(index, None) or Play(self._store, index, 0, self._store.items[index])
        play.resume()
        if not play.episode.done:
            self._plays[index] = play
        return play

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
        told = play.episode.observations[-1] or _WORDS[play.item.options.get("language")]["over"]
        return ToolResult(episode, told, play.episode.done)

    def _is_begun(self, index: int) -> bool:
        """Check whether an earlier server handed it out. A given item is stored before that."""
        if self._store.settings["source"] != "items":
            return index in self._store.ids
        return bool(self._store.turn_count(index, 0)) or self._store.is_scored(index, 0)


def _transcript(episode: Episode) -> str:
    """Write out an episode's opening, and all that has been said since."""
    replied = _WORDS[episode.item.options.get("language")]["replied"]
    said = zip(episode.replies, episode.observations, strict=True)
    turns = (f"{replied}\n{reply}\n\n{told}" for reply, told in said)
    return "\n\n".join([episode.item.prompt, *turns])


def agent_run_file(name: str) -> Path:
    """Give the default file of an agent's run, which is in the user's state folder."""
    from platformdirs import user_state_path

    folder = user_state_path("maze-test", appauthor=False, ensure_exists=True)
    return folder / (re.sub(r"[^\w.-]", lambda found: f"%{ord(found[0]):02X}", name) + ".jsonl")


@contextmanager
def agent_run(evaluation: Evaluation, name: str, path: Path, sealed: bool) -> Iterator[AgentRun]:
    """Start or resume the run in `path`. Its plan only grows, and once unsealed it stays so."""
    _require_hidden_seeds(evaluation)
    settings = evaluation.settings | {"command": "mcp", "model": name}
    earlier = resumable_store(path, settings).plan
    if evaluation.n > MOST_AGENT_ITEMS:
        raise OptionError(f"an agent plays at most {MOST_AGENT_ITEMS:,} items")
    if evaluation.n < earlier["n"]:
        raise OptionError(f"{path} plans {earlier['n']:,} items: repeat that -n, or a larger one")
    plan = evaluation.plan | {"sealed": sealed and earlier.get("sealed", True)}
    if not os.path.lexists(path):
        path.touch(mode=0o600)  # it holds the keys, so no other account may read it
    with recording(path, settings, plan) as store:
        yield AgentRun(store, evaluation)


def _require_hidden_seeds(evaluation: Evaluation) -> None:
    """Refuse options under which a prompt shows its seed, since an agent can run maze-test too."""
    is_given = evaluation.settings["source"] == "items"
    tasks = map(task_of, evaluation.items) if is_given else stored_tasks(evaluation.settings)
    for task in filter(None, set(tasks)):
        # A given seed may be short, and in its prompt by chance. One that is drawn is not.
        item = next(task.items(1, split="all"))
        if str(item.seed) in item.prompt:
            raise OptionError(
                "the prompts show their seeds, from which an agent can make the keys: "
                "turn off the option that shows them"
            )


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
    """Word an error for the agent. A fault's own words may name a seed, so are only logged."""
    if isinstance(error, BadCallError):
        return str(error)
    _log.error("A call failed: %s", error)
    return "The server failed, through no fault of yours. Try again, or tell the user."


def with_unplayed(run: Run) -> Run:
    """Score the items that an agent left open or never started, which a report counts as lost."""
    if (n := run.plan["n"]) > MOST_AGENT_ITEMS:
        raise InputError(f"the run plans {n:,} items, more than an agent can be served")
    stored = {result.index for result in chain(run.results, run.under_way)}
    has_more = len(stored) < n and run.settings.get("source") == "task"
    items = enumerate(evaluation_items(run.settings, n) if has_more else ())
    unseen = (Result(i, 0, item, Response(), None) for i, item in items if i not in stored)
    lost = (rescore_result(as_ended(it), run.settings) for it in merged(run.under_way, unseen))
    return replace(run, results=Spool(merged(run.results, lost)), under_way=())
