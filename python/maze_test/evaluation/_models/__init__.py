"""The models that a run can ask: an endpoint, or a Python function."""

from maze_test.evaluation._models._cut_prompts import PromptCheck
from maze_test.evaluation._models._endpoint import (
    CONNECTION,
    ENDPOINT_KEYWORDS,
    NO_DESCRIPTORS,
    TOOLS,
    Endpoint,
    make_model,
    sent_options,
    sent_settings,
)
from maze_test.evaluation._models._model import EndpointError, Model, ReplyFunction
from maze_test.evaluation._models._records import Failure, Question, Response, size_of
from maze_test.evaluation._models._refusals import classify_refusal, refused
from maze_test.evaluation._models._requests import never_blank
from maze_test.evaluation._models._responses import finish_failure, response_of

__all__ = [
    "CONNECTION",
    "ENDPOINT_KEYWORDS",
    "NO_DESCRIPTORS",
    "TOOLS",
    "Endpoint",
    "EndpointError",
    "Failure",
    "Model",
    "PromptCheck",
    "Question",
    "ReplyFunction",
    "Response",
    "classify_refusal",
    "finish_failure",
    "make_model",
    "never_blank",
    "refused",
    "response_of",
    "sent_options",
    "sent_settings",
    "size_of",
]
