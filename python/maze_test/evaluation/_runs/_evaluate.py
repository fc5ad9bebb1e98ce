"""Evaluates a model on a task's items, or on given ones."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, Literal

from maze_test.evaluation._models import Model, ReplyFunction, make_model
from maze_test.evaluation._runs._evaluation import Evaluation, Items, plan_evaluation
from maze_test.evaluation._runs._file import Path
from maze_test.evaluation._runs._records import Run
from maze_test.evaluation._runs._runner import running
from maze_test.task import Reader, Task


def evaluate(
    model: str | ReplyFunction,
    task: Task | str | Sequence[Task] | None = None,
    *,
    n: int | None = None,
    seed: int | None = None,
    split: str | None = None,
    paired: bool = False,
    items: Items | None = None,
    samples: int = 1,
    reader: Reader = "lenient",
    history: int | None = None,
    thinking: bool = False,
    output: Path | None = None,
    concurrency: int | None = None,
    name: str | None = None,
    progress: bool = True,
    base_url: str | None = None,
    api_key_env: str | None = None,
    system: str | None = None,
    max_tokens: int | None = None,
    temperature: float | None = None,
    reasoning_effort: str | None = None,
    extra_body: Mapping[str, Any] | None = None,
    timeout: float | None = None,
    retries: int | None = None,
    api: Literal["chat", "responses"] | None = None,
    stream: bool | None = None,
    headers: Mapping[str, str] | None = None,
    requests_per_minute: float | None = None,
    check_prompt_tokens: bool | None = None,
) -> Run:
    """Ask a model `n` items of a task, or the given `items`, and score its replies.

    `model` is a plain or async function, called `name` in the run, from a prompt to a reply; in a
    task of many turns it gets the list of messages. Or it is the name of a model at the
    OpenAI-compatible `base_url`, which the keywords from there on are for.
    A list of settings of one task is mixed evenly, and `paired` gives them the same seeds.
    With `output`, each reply is appended to that file, and the same call resumes it.
    """
    keywords = dict(locals())
    evaluation = plan_evaluation(
        task,
        items,
        n=n,
        seed=seed,
        split=split,
        paired=paired,
        samples=samples,
        reader=reader,
        history=history,
        thinking=thinking,
        output=output,
    )
    asked = make_model(model, name, concurrency, keywords)
    return run_evaluation(asked, evaluation, output, progress)


def run_evaluation(
    model: Model, evaluation: Evaluation, output: Path | None, progress: bool = True
) -> Run:
    """Closes the model, so each run needs one of its own."""
    with running(model, output, evaluation.settings, evaluation.plan, progress) as runner:
        runner.ask(evaluation.requests(runner.recorder.store))
        return runner.recorder.run()
