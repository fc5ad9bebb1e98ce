"""How busy `evaluate` keeps a slow server, beside the bare openai client.

    python benchmarks/evaluation.py

The server runs in another process and answers every request after 200 ms.
"""

import asyncio
import multiprocessing
import sys
import tempfile
import time
from collections.abc import Callable
from multiprocessing.connection import Connection
from pathlib import Path

import openai
from timing import print_table

from maze_test import evaluate, load_task

sys.path.append(str(Path(__file__).parents[1]))
from tests.model_server import ModelServer, Request

IN_FLIGHT, DELAY, REQUESTS = 64, 0.2, 1920
IDEAL = IN_FLIGHT / DELAY


def serve(replies: dict[str, str], pipe: Connection) -> None:
    def respond(request: Request) -> str:
        time.sleep(DELAY)
        return replies[request.prompt]

    with ModelServer(respond) as server:
        pipe.send(server.base_url)
        pipe.recv()


async def bare_client(url: str, prompts: list[str]) -> None:
    left = iter(prompts)
    async with openai.AsyncOpenAI(base_url=url, api_key="none") as client:

        async def work() -> None:
            for prompt in left:
                messages = [{"role": "user", "content": prompt}]
                await client.chat.completions.create(model="m", messages=messages)

        await asyncio.gather(*(work() for _ in range(IN_FLIGHT)))


def measured(name: str, replies: dict[str, str], work: Callable[[str], object]) -> list[str]:
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    context.Process(target=serve, args=(replies, theirs), daemon=True).start()
    url = ours.recv()
    start, cpu_start = time.perf_counter(), time.process_time()
    work(url)
    rate, cpu = REQUESTS / (time.perf_counter() - start), time.process_time() - cpu_start
    ours.send("stop")
    return [name, f"{rate:.0f}", f"{rate / IDEAL:.0%}", f"{1000 * cpu / REQUESTS:.2f}"]


def main() -> None:
    task = load_task("maze")
    items = list(task.items(REQUESTS))
    right = {item.prompt: item.answer for item in items}
    # Another item's answer is wrong, so each is also searched for its likely causes.
    wrong = {item.prompt: items[index - 1].answer for index, item in enumerate(items)}

    def run(url: str) -> None:
        with tempfile.TemporaryDirectory() as folder:
            settings = {"base_url": url, "concurrency": IN_FLIGHT, "progress": False}
            results = evaluate("m", task, n=REQUESTS, output=f"{folder}/run", **settings).results
        assert [result.status for result in results] == ["complete"] * REQUESTS

    print(f"{IN_FLIGHT} in flight, {DELAY:.1f} s a reply, openai {openai.__version__}\n")
    rows = [
        measured("evaluate, right replies", right, run),
        measured("evaluate, wrong replies", wrong, run),
        measured("the client alone", right, lambda url: asyncio.run(bare_client(url, [*right]))),
    ]
    print_table(["", "Requests a second", f"Of the ideal {IDEAL:.0f}", "CPU ms a request"], rows)


if __name__ == "__main__":
    main()
