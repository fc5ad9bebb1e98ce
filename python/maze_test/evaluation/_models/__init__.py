"""The models that a run can ask: an endpoint, or a Python function."""

from collections.abc import Mapping
from typing import Any

from maze_test._util.extras import require_extra
from maze_test.datasets import MODEL
from maze_test.errors import OptionError
from maze_test.evaluation._models._cut_prompts import PromptCheck
from maze_test.evaluation._models._model import (
    EndpointError,
    FunctionModel,
    Model,
    ReplyFunction,
    stop_if_out_of_descriptors,
)
from maze_test.evaluation._models._options import (
    CONNECTION,
    ENDPOINT_KEYWORDS,
    TOOLS,
    sent_options,
    sent_settings,
)
from maze_test.evaluation._models._records import Failure, Question, Response, size_of
from maze_test.evaluation._models._refusals import classify_refusal, refused
from maze_test.evaluation._models._requests import never_blank
from maze_test.evaluation._models._responses import finish_failure, response_of
from maze_test.evaluation._settings import CONCURRENCY
from maze_test.task.options import describe

__all__ = [
    "CONNECTION",
    "ENDPOINT_KEYWORDS",
    "TOOLS",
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
    "stop_if_out_of_descriptors",
]


def make_model(
    model: object, name: str | None, concurrency: int | None, options: Mapping[str, Any]
) -> Model:
    """Make the model of a name at an endpoint, or of a function.

    `options` holds the `ENDPOINT_KEYWORDS` that were given, and may hold others.
    """
    concurrency = None if concurrency is None else CONCURRENCY.check(concurrency)
    if isinstance(model, str):
        if name is not None:
            raise OptionError("name is for a function; an endpoint's model has its own")
        require_extra("eval", "evaluating a model at an endpoint", "openai", "tenacity")
        from maze_test.evaluation._models._endpoint import Endpoint  # loads both

        return Endpoint(model, options, concurrency)
    if not callable(model):
        raise OptionError(f"the model is a function or a model's name, not {describe(model)}")
    if given := [key for key in ENDPOINT_KEYWORDS if options.get(key) is not None]:
        raise OptionError(f"{given[0]} is for an endpoint; a function gets only the prompt")
    return FunctionModel(model, None if name is None else MODEL.check(name, "name"), concurrency)
