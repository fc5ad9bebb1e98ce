"""Sizes up a run without sending or writing anything."""

from __future__ import annotations

from collections.abc import Mapping
from statistics import median
from typing import Any

from maze_test.evaluation._models import sent_options, sent_settings
from maze_test.evaluation._runs._evaluate import Exam
from maze_test.evaluation._runs._recorder import Recorder, resumable_run
from maze_test.evaluation._runs._records import Run


def dry_run(
    exam: Exam, model: str | None, options: Mapping[str, Any], output: str | None
) -> dict[str, Any]:
    """The requests that are still to be sent. With no `model` there is no run to resume."""
    sent, earlier = sent_options(options), None
    if model is not None:
        settings = exam.settings | sent_settings(model, sent, options["api_key_env"])
        earlier = resumable_run(output, settings)
    requests = exam.requests(Recorder(earlier or Run(exam.settings, exam.plan)))
    system = sent.get("system", "")
    sizes = [len((system + request.item.prompt).encode(errors="replace")) for request in requests]
    return exam.plan | {
        "requests": len(sizes),
        "done": exam.n * exam.samples - len(sizes),
        "promptBytes": {
            "total": sum(sizes),
            "median": round(median(sizes or [0])),
            "max": max(sizes, default=0),
        },
        "maxReplyTokens": len(sizes) * sent["max_tokens"] if "max_tokens" in sent else None,
    }
