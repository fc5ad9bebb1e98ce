"""Reads a provider's whole response object, and the reason that it gives for a reply's end."""

import re
from collections.abc import Mapping
from typing import Literal, NamedTuple

from maze_test.replies._messages import as_list, has_member, member, read_parts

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
# Gemini's older SDK writes the number of the enum.
_GEMINI_REASONS = {
    "1": "STOP",
    "2": "MAX_TOKENS",
    "3": "SAFETY",
    "4": "RECITATION",
    "7": "BLOCKLIST",
    "8": "PROHIBITED_CONTENT",
    "9": "SPII",
}


def classify_finish(reason: object) -> Finish:
    """Say what a finish reason means, in any provider's spelling and case.

    | Result | What to do |
    |---|---|
    | `finished` | Score the reply. No reason at all (None, blank, NaN) counts as this |
    | `truncated` | Give it the score of a cut-off reply |
    | `content-filter` | Record an error of that cause |
    | `transient` | Retry if possible, then record an error |
    | `unknown` | Score the reply, and count it in a note |
    """
    # Gemini's gateway says `content_filter: RECITATION`; a printed enum, `FinishReason.STOP`.
    name = (_reason_text(reason) or "")[:200].partition(":")[0].rpartition(".")[2]
    name = re.sub(r"[\W_]", "", name).lower()
    return "finished" if name in _NOT_GIVEN else _FINISHES.get(name, "unknown")


def _reason_text(reason: object) -> str | None:
    """Return a reason as text. An SDK gives an enum, and SGLang `{"type": "length"}`."""
    if isinstance(reason, Mapping):
        reason = reason.get("type")
    return None if reason is None else str(getattr(reason, "name", reason))


class Choice(NamedTuple):
    """One sample of a response. `finish_reason` is the provider's own word."""

    text: str | None
    reasoning: str | None
    finish_reason: str | None

    @property
    def finish(self) -> Finish:
        return classify_finish(self.finish_reason)


def read_response(response: object) -> list[Choice] | None:
    """Read each choice of a response, which is a dictionary or an SDK's object. Never raises.

    It knows OpenAI's chat, completions and Responses, Anthropic's messages, Gemini's candidates
    and Ollama's chat. A blocked prompt is one choice that ends in `content-filter`.

    None means that this is no such response. An empty list means that it is one, but holds no
    reply, which is the server's fault. The envelope of a batch, the HTTP status, an `error` at
    the top and the usage are left to the caller.
    """
    feedback = member(response, "promptFeedback", "prompt_feedback")
    if blocked := _reason_text(member(feedback, "blockReason", "block_reason") or None):
        return [Choice(None, None, f"content_filter: {blocked}")]
    if choices := as_list(member(response, "choices")):
        return [choice for choice in map(_openai_choice, choices) if choice]
    if candidates := as_list(member(response, "candidates")):
        return list(map(_gemini_candidate, candidates))
    output = as_list(member(response, "output"))
    if member(response, "object") == "response" or any(member(it, "type") for it in output):
        return [_openai_response(response, output)]
    if has_member(response, "stop_reason") and has_member(response, "content"):
        return [_choice(member(response, "content"), member(response, "stop_reason"))]
    if reason := member(response, "done_reason"):
        return [_choice(member(response, "message", "response"), reason)]
    if member(response, "incomplete_details"):
        return [_openai_response(response, output)]
    marks = ("choices", "candidates", "output", "usageMetadata", "usage_metadata")
    is_empty = any(has_member(response, it) for it in marks) and not member(response, "content")
    return [] if is_empty and not isinstance(member(response, "output"), str) else None


def _choice(message: object, reason: object) -> Choice:
    return Choice(*read_parts(message), _reason_text(reason))


def _openai_choice(choice: object) -> Choice | None:
    reason = "error" if member(choice, "error") else member(choice, "finish_reason", "finishReason")
    message = member(choice, "message", "text")
    if message is None and classify_finish(reason) in ("finished", "unknown"):
        return None
    return _choice(message, reason)


def _openai_response(response: object, output: list[object]) -> Choice:
    reason = member(member(response, "incomplete_details"), "reason") or member(response, "status")
    # Messages before the last are commentary.
    starts = [place for place, it in enumerate(output) if member(it, "type") == "message"]
    text = read_parts(output[starts[-1] :] if starts else output).text
    return Choice(text, read_parts(output).reasoning, _reason_text(reason))


def _gemini_candidate(candidate: object) -> Choice:
    reason = _reason_text(member(candidate, "finishReason", "finish_reason"))
    return _choice(member(candidate, "content"), _GEMINI_REASONS.get(reason or "", reason))
