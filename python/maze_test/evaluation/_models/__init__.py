"""The models that a run can ask: an endpoint, or a Python function."""

from typing import TYPE_CHECKING

from maze_test._util.lazy import lazy_exports
from maze_test.evaluation._models._cut_prompts import PromptCheck
from maze_test.evaluation._models._response import Failure, Response, finish_failure

if TYPE_CHECKING:
    from maze_test.evaluation._models._bodies import read_usage
    from maze_test.evaluation._models._choosing import ENDPOINT_KEYWORDS, make_model
    from maze_test.evaluation._models._endpoint import Endpoint
    from maze_test.evaluation._models._function import ReplyFunction
    from maze_test.evaluation._models._model import EndpointError, Model
    from maze_test.evaluation._models._refusals import classify_refusal
    from maze_test.evaluation._models._requests import sent_options, sent_settings

__all__ = [
    "ENDPOINT_KEYWORDS",
    "Endpoint",
    "EndpointError",
    "Failure",
    "Model",
    "PromptCheck",
    "ReplyFunction",
    "Response",
    "classify_refusal",
    "finish_failure",
    "make_model",
    "read_usage",
    "sent_options",
    "sent_settings",
]
__getattr__, __dir__ = lazy_exports(
    globals(),
    {
        "_bodies": ("read_usage",),
        "_choosing": ("ENDPOINT_KEYWORDS", "make_model"),
        "_endpoint": ("Endpoint",),
        "_function": ("ReplyFunction",),
        "_model": ("EndpointError", "Model"),
        "_refusals": ("classify_refusal",),
        "_requests": ("sent_options", "sent_settings"),
    },
)
