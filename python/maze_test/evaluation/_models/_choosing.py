"""Makes the model that a caller names."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from maze_test.errors import OptionError
from maze_test.evaluation._models._endpoint import Endpoint
from maze_test.evaluation._models._function import FunctionModel
from maze_test.evaluation._models._model import Model
from maze_test.evaluation._settings import CONCURRENCY, CONNECTION, MODEL, SENT
from maze_test.task.options import describe

ENDPOINT_KEYWORDS = (*(option.name for option in (*SENT, *CONNECTION)), "headers")


def make_model(
    model: object, name: str | None, concurrency: int | None, options: Mapping[str, Any]
) -> Model:
    """`options` holds the `ENDPOINT_KEYWORDS` that were given, and may hold others."""
    concurrency = None if concurrency is None else CONCURRENCY.check(concurrency)
    if isinstance(model, str):
        if name is not None:
            raise OptionError("name is for a function; an endpoint's model has its own")
        return Endpoint(model, options, concurrency)
    if not callable(model):
        raise OptionError(f"the model is a function or a model's name, not {describe(model)}")
    if given := [key for key in ENDPOINT_KEYWORDS if options.get(key) is not None]:
        raise OptionError(f"{given[0]} is for an endpoint; a function gets only the prompt")
    return FunctionModel(model, None if name is None else MODEL.check(name, "name"), concurrency)
