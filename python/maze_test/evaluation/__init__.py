"""Runs a model on items, keeps its replies in a run file, and summarises runs.

`__all__` is the public interface. The other names serve the commands and the integrations.
"""

from typing import TYPE_CHECKING

from maze_test._util.lazy import lazy_exports
from maze_test.evaluation._agent import agent_run as agent_run
from maze_test.evaluation._agent import agent_run_file as agent_run_file
from maze_test.evaluation._agent import serve as serve
from maze_test.evaluation._bulk import Scorer as Scorer
from maze_test.evaluation._bulk import Tally as Tally
from maze_test.evaluation._bulk import score_files as score_files
from maze_test.evaluation._dry_run import dry_run as dry_run
from maze_test.evaluation._evaluate import Evaluation as Evaluation
from maze_test.evaluation._evaluate import evaluate
from maze_test.evaluation._evaluate import plan_evaluation as plan_evaluation
from maze_test.evaluation._evaluate import run_evaluation as run_evaluation
from maze_test.evaluation._measure_horizon import horizon
from maze_test.evaluation._measure_horizon import horizon_summary as horizon_summary
from maze_test.evaluation._models import CONNECTION as CONNECTION
from maze_test.evaluation._models import ENDPOINT_KEYWORDS as ENDPOINT_KEYWORDS
from maze_test.evaluation._models import TOOLS as TOOLS
from maze_test.evaluation._models import Endpoint as Endpoint
from maze_test.evaluation._models import EndpointError as EndpointError
from maze_test.evaluation._models import PromptCheck as PromptCheck
from maze_test.evaluation._models import Question as Question
from maze_test.evaluation._models import Response as Response
from maze_test.evaluation._models import classify_refusal as classify_refusal
from maze_test.evaluation._records import Result, Run
from maze_test.evaluation._replay import rescore as rescore
from maze_test.evaluation._reports import MEASURE as MEASURE
from maze_test.evaluation._reports import Summary as Summary
from maze_test.evaluation._reports import Table as Table
from maze_test.evaluation._reports import figure, report
from maze_test.evaluation._reports import horizon_tables as horizon_tables
from maze_test.evaluation._reports import report_text as report_text
from maze_test.evaluation._reports import tables_text as tables_text
from maze_test.evaluation._run_file import read_run
from maze_test.evaluation._run_file import require_new as require_new
from maze_test.evaluation._run_file import save_run as save_run
from maze_test.evaluation._run_file import stored_revision as stored_revision
from maze_test.evaluation._run_file import stored_settings as stored_settings
from maze_test.evaluation._run_suite import suite
from maze_test.evaluation._runner import cost_of as cost_of
from maze_test.evaluation._settings import BUDGET as BUDGET
from maze_test.evaluation._settings import CONCURRENCY as CONCURRENCY
from maze_test.evaluation._settings import COUNT as COUNT
from maze_test.evaluation._settings import MAX_MOVES as MAX_MOVES
from maze_test.evaluation._settings import MAX_TOTAL_TOKENS as MAX_TOTAL_TOKENS
from maze_test.evaluation._settings import MIN_MOVES as MIN_MOVES
from maze_test.evaluation._settings import MODEL as MODEL
from maze_test.evaluation._settings import PRICE as PRICE
from maze_test.evaluation._settings import SAMPLES as SAMPLES
from maze_test.evaluation._settings import SENT as SENT
from maze_test.evaluation._settings import SET_SEED as SET_SEED
from maze_test.evaluation._suites import QUICK as QUICK
from maze_test.evaluation._suites import SUITE as SUITE
from maze_test.evaluation._verify import verify

if TYPE_CHECKING:
    from maze_test.evaluation._horizon import horizon_size as horizon_size
    from maze_test.evaluation._horizon import measure_horizon as measure_horizon
    from maze_test.evaluation._horizon import plan_horizon as plan_horizon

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
    globals(), {"_horizon": ("horizon_size", "measure_horizon", "plan_horizon")}
)
