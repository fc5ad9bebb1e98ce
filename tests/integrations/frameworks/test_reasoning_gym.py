import json
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import maze_test
from maze_test.task.registry import list_tasks
from tests.integrations import mix
from tests.model_server import Reply

rg = pytest.importorskip("reasoning_gym")

from reasoning_gym.coaching.curriculum_config import (  # noqa: E402
    CurriculumAttributeConfig,
    CurriculumExperimentConfig,
)
from reasoning_gym.coaching.experiment import CurriculumExperiment  # noqa: E402
from reasoning_gym.composite import DatasetSpec  # noqa: E402
from reasoning_gym.utils import extract_answer  # noqa: E402

from maze_test.integrations.reasoning_gym import register  # noqa: E402

NAMES = dict(zip(list_tasks(), register(), strict=True))
SINGLE_TURN = [name for name in list_tasks() if not maze_test.load_task(name).multi_turn]


def test_the_manuals_example(example):
    assert json.loads(example("reasoning-gym")) == [1] * 10


def test_registering_again_does_no_harm():
    assert register() == [f"maze_test_{task.replace('-', '_')}" for task in list_tasks()]


@pytest.mark.parametrize(("task", "options"), mix.OPTIONS.items())
@pytest.mark.parametrize("measure", ["reward", "progress"])
def test_a_score_is_ours_of_the_same_text(task, options, measure):
    items = mix.items_of(task, **options)
    replies = mix.mixed_replies(items)
    dataset = rg.create_dataset(
        NAMES[task], size=len(items), measure=measure, split="test", reader="lenient", **options
    )
    for entry, item in zip(dataset, items, strict=True):
        assert (entry["question"], entry["answer"]) == (item.prompt, item.answer)
        reply = replies[item.prompt]
        ours = mix.earned(item, reply, sees_finish_reason=False)[measure]
        if task == "pacman-build" and reply.content.startswith("So, all in all"):
            ours = 1  # this may be a block's inside, where a remark before the board costs nothing
        assert dataset.score_answer(reply.content, entry) == ours
        block = extract_answer(reply.content)
        tagged = Reply(None if block is None else f"<answer>{block}</answer>")
        ours = mix.earned(item, tagged, sees_finish_reason=False)[measure]
        assert dataset.score_answer(block, entry) == ours


@pytest.mark.parametrize("task", SINGLE_TURN)
def test_a_stored_entry_is_enough_to_score(task):
    entry = json.loads(json.dumps(rg.create_dataset(NAMES[task], seed=4)[2]))
    item = mix.items_of(task, 3, seed=4, split="train")[2]
    assert entry["question"] == item.prompt
    assert rg.get_score_answer_fn(NAMES[task])(item.answer, entry) == 1


@pytest.mark.parametrize("task", SINGLE_TURN)
def test_the_strict_reader_takes_a_block_but_not_scratch_work(task):
    dataset = rg.create_dataset(NAMES[task])
    entry = dataset[0]
    block = extract_answer(entry["answer"])
    assert dataset.score_answer(block, entry) == 1
    if task != "pacman-build":  # whose block may hold a remark
        assert dataset.score_answer(f"Perhaps it is:\n{block}", entry) == 0


def test_many_turns_and_images_are_refused():
    with pytest.raises(maze_test.OptionError, match="asks only once"):
        rg.create_dataset(NAMES["maze-explore"])
    with pytest.raises(maze_test.OptionError, match="carries only text"):
        rg.create_dataset(NAMES["maze-track"], map_format="image")


def test_they_mix_with_its_own_datasets():
    specs = [DatasetSpec(name, 1, {}) for name in [*map(NAMES.get, SINGLE_TURN), "leg_counting"]]
    mixed = rg.create_dataset("composite", size=40, seed=1, datasets=specs)
    entries = list(mixed)
    assert {entry["metadata"]["source_dataset"] for entry in entries} == {s.name for s in specs}
    for entry in entries:
        assert mixed.score_answer(entry["answer"], entry) > 0.7
        assert mixed.score_answer("I cannot say.", entry) == 0


@pytest.mark.parametrize("task", SINGLE_TURN)
def test_a_curriculum_is_the_ladder(task):
    curriculum = rg.factory.create_curriculum(NAMES[task])
    questions = []
    for _ in range(4):
        dataset = rg.create_dataset(NAMES[task], **vars(curriculum.generate_configuration()))
        assert dataset[0]["metadata"]["difficulty"] == curriculum.get_global_level()
        questions.append(dataset[0]["question"])
        curriculum.increment_global_level()
    rungs = [mix.items_of(task, 1, split="train", difficulty=rung)[0].prompt for rung in range(4)]
    assert questions == rungs
    levels = curriculum.get_attribute("difficulty").levels
    assert len(levels) == len(maze_test.load_task(task).ladder)


def test_an_experiment_raises_the_difficulty_and_reads_past_the_default_size():
    name = NAMES["pacman-path"]
    config = CurriculumExperimentConfig({name: CurriculumAttributeConfig({"*": 1})})
    experiment = CurriculumExperiment("run", config, size=600, seed=1)
    easy = experiment.get_dataset_entry(599)
    experiment.update_difficulty(name, "increment")
    hard = experiment.get_dataset_entry(0)
    assert [it["metadata"]["difficulty"]["difficulty"] for it in (easy, hard)] == [1, 2]
    assert experiment.score_answer_with_id(easy["answer"], easy["metadata"]["entry_id"]) > 0.7


def test_entries_are_the_same_in_any_order_thread_or_process():
    prompts = [item.prompt for item in mix.items_of("pacman-path", 50, seed=9, split="train")]
    dataset = rg.create_dataset(NAMES["pacman-path"], size=50, seed=9)
    with ThreadPoolExecutor(4) as pool:
        backwards = list(pool.map(dataset.__getitem__, range(-1, -51, -1)))
    assert [entry["question"] for entry in reversed(backwards)] == prompts
    code = "import pickle, sys; print(pickle.load(sys.stdin.buffer)[7]['question'], end='')"
    printed = subprocess.check_output([sys.executable, "-c", code], input=pickle.dumps(dataset))
    assert printed.decode() == prompts[7]


def test_running_out_of_distinct_items_is_an_error_each_time():
    dataset = rg.create_dataset(NAMES["pacman-path"], rows=5, cols=5, split="all")
    first = dataset[0]
    for _ in range(2):
        with pytest.raises(maze_test.GenerationError, match="distinct"):
            dataset[100_000]
    assert dataset[0] == first


@pytest.mark.parametrize("given", [{"rows": 8}, {"size": 0}, {"split": "dev"}])
def test_a_bad_option_is_named(given):
    with pytest.raises(maze_test.OptionError, match=f"^{next(iter(given))} must be"):
        rg.create_dataset(NAMES["maze"], **given)
