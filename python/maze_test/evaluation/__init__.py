"""Runs a model on items, keeps its replies in a run file, and summarises runs.

`__all__` is the public interface. The other names serve the commands and the integrations.
"""

# ruff: noqa: F401
from typing import TYPE_CHECKING

from maze_test._util.lazy import lazy_exports
from maze_test.evaluation._agent import agent_run, agent_run_file, serve
from maze_test.evaluation._bulk import Scorer, Tally
from maze_test.evaluation._dry_run import dry_run
from maze_test.evaluation._evaluate import Evaluation, evaluate, plan_evaluation, run_evaluation
from maze_test.evaluation._measure_horizon import horizon, horizon_summary
from maze_test.evaluation._models import (
    CONNECTION,
    ENDPOINT_KEYWORDS,
    TOOLS,
    EndpointError,
    Model,
    PromptCheck,
    Question,
    Response,
    classify_refusal,
    make_model,
    never_blank,
)
from maze_test.evaluation._records import Result, Run
from maze_test.evaluation._replay import rescore
from maze_test.evaluation._reports import (
    MEASURE,
    Summary,
    Table,
    figure,
    horizon_tables,
    report,
    report_text,
    tables_text,
)
from maze_test.evaluation._run_file import (
    read_run,
    require_new,
    save_run,
    stored_revision,
    stored_settings,
)
from maze_test.evaluation._run_suite import suite
from maze_test.evaluation._runner import cost_of
from maze_test.evaluation._settings import (
    CONCURRENCY,
    COUNT,
    HORIZON_COUNT,
    MAX_MOVES,
    MAX_TOTAL_TOKENS,
    MIN_MOVES,
    PRICE,
    SAMPLES,
    SET_SEED,
)
from maze_test.evaluation._suites import QUICK, SUITE
from maze_test.evaluation._verify import verify

if TYPE_CHECKING:
    from maze_test.evaluation._horizon import horizon_size, measure_horizon, plan_horizon

__all__ = [
    "Result",
    "Run",
    "evaluate",
    "figure",
    "horizon",
    "read_run",
    "report",
    "suite",
    "verify",
]
# These bring NumPy and SciPy, which a run does not need.
__getattr__, __dir__ = lazy_exports(
    globals(), "_horizon", private=("horizon_size", "measure_horizon", "plan_horizon")
)
