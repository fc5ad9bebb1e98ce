"""The models that a run can ask: an endpoint, or a Python function."""

from typing import TYPE_CHECKING

from maze_test._util.lazy import lazy_exports

if TYPE_CHECKING:
    from maze_test.evaluation._models._endpoint import Endpoint, sent_options, sent_settings
    from maze_test.evaluation._models._model import (
        EndpointError,
        FunctionModel,
        Model,
        ReplyFunction,
    )
    from maze_test.evaluation._models._response import Failure, Response, finish_failure

__all__ = [
    "Endpoint",
    "EndpointError",
    "Failure",
    "FunctionModel",
    "Model",
    "ReplyFunction",
    "Response",
    "finish_failure",
    "sent_options",
    "sent_settings",
]
__getattr__, __dir__ = lazy_exports(
    globals(),
    {
        "_endpoint": ("Endpoint", "sent_options", "sent_settings"),
        "_model": ("EndpointError", "FunctionModel", "Model", "ReplyFunction"),
        "_response": ("Failure", "Response", "finish_failure"),
    },
)
