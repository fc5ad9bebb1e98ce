"""The class that lm-evaluation-harness builds for each of our tasks."""

from __future__ import annotations

import sys
from collections.abc import Mapping, Sequence
from typing import Any

from datasets import Dataset, DatasetDict
from lm_eval.api.task import ConfigurableTask
from lm_eval.models.api_models import TemplateAPI

from maze_test.datasets import default_row
from maze_test.errors import OptionError
from maze_test.integrations._settings import (
    MEASURING,
    ItemSet,
    identifier,
    options_of,
    reported_figures,
    require_text,
    warn_once,
)
from maze_test.task import require_single_turn
from maze_test.task.options import describe, suggestion
from maze_test.task.registry import list_tasks

_ALL_TASKS = "maze_test"
_KEYS = {name: f"{_ALL_TASKS}_{identifier(name)}" for name in list_tasks()}
_ALSO_MODEL_ARGS = ("seed", "revision")
_SHORTEST_REPLY = 256
_EMPTY_REPLY = (
    "Some replies are empty, and count as wrong. The harness gives an empty reply for a filtered "
    "one, for one that held only reasoning and for a response that it cannot read, so the figures "
    "may understate the model. maze-test eval tells these apart."
)


class HarnessTask(ConfigurableTask):
    """Serves the items as the harness's `test` split, whichever of ours they are drawn from."""

    def __init__(self, config: dict[str, Any]) -> None:
        name = config["task"].removeprefix(f"{_ALL_TASKS}_").replace("_", "-")
        metadata = config.get("metadata") or {}
        self._items = ItemSet.of(name, _settings(name, metadata), MEASURING)
        require_single_turn(self._items.task, "lm-evaluation-harness")
        require_text(self._items.task, "lm-evaluation-harness")
        config = config | {"metadata": metadata | {"version": self._items.task.revision}}
        del config["class"]
        # Without this key, the harness looks each figure's name up on Hugging Face's hub.
        config["process_results"] = "process_results"
        super().__init__(config=config)

    def download(self, *_: Any, **__: Any) -> None:
        self.dataset = DatasetDict(test=Dataset.from_list(list(map(default_row, self._items))))

    def build_all_requests(self, **settings: Any) -> None:
        # The request cache ignores --metadata, so it would serve an earlier run's items.
        super().build_all_requests(**settings | {"cache_requests": False})
        # The harness gives a task no other way to the model.
        model = sys._getframe(1).f_locals.get("lm")
        if hasattr(model, "max_length") and getattr(model, "tokenized_requests", True):
            self._keep_prompts_whole(model)

    def process_results(self, doc: Mapping[str, Any], results: Sequence[Any]) -> dict[str, float]:
        if not (results[0] or "").strip():
            warn_once(_EMPTY_REPLY)
        score = self._items.task.score(doc, results[0], reader=self._items.reader)
        return reported_figures(score, self._items.measure)

    def _keep_prompts_whole(self, model: Any) -> None:
        """Change the reply's limit, which the harness would otherwise cut out of the prompts."""
        longest = max(len(model.tok_encode(request.args[0])) for request in self.instances)
        room, asked = model.max_length - longest, self.config.generation_kwargs["max_gen_toks"]
        if asked <= room:
            return
        # An API's default length is not its model's, and only `max_gen_toks` counts against it.
        is_nominal = isinstance(model, TemplateAPI) and "max_length" not in self.config.metadata
        if room < (model._max_gen_toks if is_nominal else _SHORTEST_REPLY):
            raise OptionError(
                f"a prompt of {longest:,} tokens leaves no room for a reply in the model's length "
                f"of {model.max_length:,}: raise max_length in --model_args, to "
                f"{longest + asked + 1} for the whole reply"
            )
        if not is_nominal:
            warn_once(f"The model's length leaves a reply {room:,} tokens, not {asked:,}.")
        for request in self.instances:
            del request.args[1]["max_gen_toks"]
            request.args[1].update({"max_tokens": asked} if is_nominal else {"max_gen_toks": room})


def _settings(task_name: str, metadata: Mapping[str, Any]) -> dict[str, Any]:
    """Read a task's settings from their own keys in `--metadata`.

    The harness mixes `--model_args` in, and a model's sampling seed must not choose the items.
    """
    known = [_ALL_TASKS, *_KEYS.values()]
    for key, value in metadata.items():
        if key.startswith(_ALL_TASKS) and key not in known:
            raise OptionError(f"unknown key {describe(key)} in --metadata{suggestion(key, known)}")
        if key in known and not isinstance(value, Mapping):
            raise OptionError(f"{key} in --metadata must be an object, not {describe(value)}")
    if not any(key in metadata for key in known):
        _check_none_is_misplaced(task_name, metadata)
    return {**metadata.get(_ALL_TASKS, {}), **metadata.get(_KEYS[task_name], {})}


def _check_none_is_misplaced(task_name: str, metadata: Mapping[str, Any]) -> None:
    for name in (option.name for option in options_of(task_name) if option.name in metadata):
        advice = f"""--metadata '{{"{_KEYS[task_name]}": {{"{name}": ...}}}}'"""
        if name not in _ALSO_MODEL_ARGS:
            raise OptionError(f"{name} belongs under the task's name: {advice}")
        warn_once(f"{name} is taken to be the model's. To choose the items with it, pass {advice}")
