"""The one table of the reasons that providers give for the end of a reply."""

import re
from collections.abc import Mapping
from typing import Literal

Finish = Literal["finished", "truncated", "content-filter", "transient", "unknown"]

_REASONS: dict[Finish, str] = {
    "finished": "stop stop_sequence end_turn eos eos_token complete completed "
    "tool_call tool_calls tool_use function_call",
    "truncated": "length model_length max_tokens max_output_tokens max_completion_tokens "
    "model_context_window_exceeded error_limit incomplete repetition",
    "content-filter": "content_filter content_filtered sensitive refusal safety recitation "
    "blocklist prohibited_content spii image_safety model_armor guardrail_intervened error_toxic",
    "transient": "error abort aborted server_interrupted network_error "
    "insufficient_system_resource timeout failed cancelled queued in_progress",
}
_FINISHES = {
    reason.replace("_", ""): finish
    for finish, reasons in _REASONS.items()
    for reason in reasons.split()
}
_NOT_GIVEN = frozenset(("", "none", "null", "nan", "na"))


def classify_finish(reason: object) -> Finish:
    """What a finish reason means, in any provider's spelling and case.

    | Result | What to do |
    |---|---|
    | `finished` | Score the reply. No reason at all (None, blank, NaN) counts as this |
    | `truncated` | Give it the score of a cut-off reply |
    | `content-filter` | Record an error of that cause |
    | `transient` | Retry if possible, then record an error |
    | `unknown` | Score the reply, and count it in a note |
    """
    # Gemini's gateway says `content_filter: RECITATION`; a printed enum, `FinishReason.STOP`.
    name = (reason_text(reason) or "")[:200].partition(":")[0].rpartition(".")[2]
    name = re.sub(r"[\W_]", "", name).lower()
    return "finished" if name in _NOT_GIVEN else _FINISHES.get(name, "unknown")


def reason_text(reason: object) -> str | None:
    """A reason as text. An SDK gives an enum, and SGLang `{"type": "length"}`."""
    if isinstance(reason, Mapping):
        reason = reason.get("type")
    return None if reason is None else str(getattr(reason, "name", reason))
