"""The reader on real questions and keys, through the public ways of scoring."""

import dataclasses
import json
import os
import re
import textwrap
from pathlib import Path

import pytest

import maze_test
from maze_test import generate_trial, load_task
from tests.command import error_of, json_of, output_of

ALL_TYPES = ["treasure", "coin", "gem", "relic"]
TRIALS = [
    pytest.param({"language": language, "style": style} | options, id=f"{language}-{style}-{name}")
    for language in ("en", "zh")
    for style in range(8)
    for name, options in {
        "basic": {"scenario": "success"},
        "wander": {"scenario": "wander", "checkpoints": 40, "treasure_types": ALL_TYPES},
    }.items()
]


def is_perfect(score):
    return score.correct and score.status == "complete" and set(score.metrics.values()) == {1}


def key_of(item):
    return json.loads(item.answer.removeprefix("<answer>").removesuffix("</answer>"))


@pytest.mark.parametrize("options", TRIALS)
def test_our_own_keys_score_one(options):
    trial, item = generate_trial(seed=3, **options), load_task("maze", **options).item(3)
    assert is_perfect(trial.score(trial.answer))
    assert is_perfect(trial.score(item.answer, reader="strict"))
    assert is_perfect(maze_test.score(item.to_dict(), trial.answer))
    assert trial.score(json.dumps(trial.answers.to_dict())).correct
    assert trial.score(trial.answer, reader="strict").status == "no-answer"


@pytest.mark.parametrize("options", TRIALS)
def test_an_echo_is_no_answer_and_hides_none(options):
    trial = generate_trial(seed=3, **options)
    prompt = trial.question
    echoes = [prompt, textwrap.fill(prompt, 72), textwrap.indent(prompt, "> "), prompt[:-30]]
    echoes += [prompt[len(prompt) // 2 :], *prompt.splitlines()[-2:]]
    for echo in echoes:
        for reader in ("lenient", "strict"):
            assert trial.score(echo, reader=reader).status == "no-answer", echo
    for echo in echoes[:3]:
        assert is_perfect(trial.score(f"{echo}\n{trial.answer}"))
        assert is_perfect(trial.score(f"{trial.answer}\n{echo}"))
        assert trial.score(f"{echo}\n<answer>null</answer>").status == "abstained"


@pytest.mark.parametrize("options", TRIALS)
@pytest.mark.parametrize(
    "form",
    [
        "{line} {value}",
        "{line}\n{value}",
        "{question} **{value}**",
        "**{line}**\n答案：{value}\n",
        "| {question} | {value} |",
    ],
)
def test_questions_restated_with_their_answers(options, form):
    item = load_task("maze", **options).item(3)
    key = key_of(item)
    questions = re.findall(r"(?m)^(\d+\. (\w+)[:：] ?(.*))$", item.prompt)
    reply = "\n".join(
        form.format(line=line, question=question, value=key[name])
        for line, name, question in questions
        if name in item.metadata["answers"]
    )
    assert maze_test.score(item, reply).correct


@pytest.mark.parametrize("options", TRIALS)
def test_health_over_its_maximum(options):
    trial = generate_trial(seed=3, **options)
    health, maximum = trial.answers.health, trial.initial_state.health_max
    assert trial.score(f"Health: **{health}/{maximum}**").fields["health"].right
    for other in (maximum + 1, f"{maximum}0", f"{maximum}.5", f"{maximum} or {health + 1}"):
        assert not trial.score(f"Health: {health}/{other}").fields["health"].right


@pytest.mark.parametrize("language", ["en", "zh"])
def test_the_commands_keys_score_one(language):
    options = ["--lang", language, "--scenario", "wander", "--treasure-types", ",".join(ALL_TYPES)]
    options += ["--checkpoints", 50]
    for key in (output_of("answer", *options), output_of("answer", *options, "--json")):
        score = json_of("score", *options, "--reply", "-", stdin=key)
        assert (score["correct"], score["metrics"]) == (
            True,
            {"fields": 1, "checkpoints": 1, "progress": 1},
        )


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be"])
def test_a_reply_file_as_windows_saves_it(tmp_path, encoding):
    path = tmp_path / "reply.txt"
    reply = generate_trial(language="zh").answer.partition("\n")[2]
    path.write_text(reply, encoding=encoding, newline="\r\n")
    assert json_of("score", "--lang", "zh", "--reply", path)["reward"] == 1


@pytest.mark.skipif(os.name != "posix", reason="closes a descriptor in the child")
def test_closed_standard_input():
    assert "it is closed" in error_of("score", "--reply", "-", preexec_fn=lambda: os.close(0))


def test_a_long_list_of_checkpoints():
    options = {"scenario": "wander", "moves": 3000, "checkpoints": 1}
    trial, item = generate_trial(**options), load_task("maze", **options).item(1)
    for reply in (trial.answer, item.answer, item.answer.replace('"', "'")):
        assert is_perfect(trial.score(reply))


def test_published_scores(vectors):
    scored = 0
    for record in json.loads((vectors / "published.json").read_bytes())["trials"]:
        trial = generate_trial(record["options"])
        for prediction in record["predictions"]:
            fields = prediction["fields"]
            block = f"<answer>{json.dumps(fields)}</answer>"
            scores = [trial.score(block), trial.score(block, reader="strict")]
            if fields:
                values = enumerate(fields.values(), 1)
                scores.append(trial.score("\n".join(f"{n}. {value}" for n, value in values)))
            for score in scores:
                assert score.reward == prediction["publishedScore"] / prediction["outOf"]
                assert (score.status == "abstained") == prediction["abstained"]
            scored += 1
    assert scored == 23


def test_the_manuals_table_of_values():
    page = (Path(__file__).parents[2] / "docs" / "scoring.md").read_text(encoding="utf-8")
    rows = page.partition("| The key says |")[2].partition("\n\n")[0].splitlines()[2:]
    names = ["health", "elapsedTime", "keys", "alive", "finalPosition", "finalSpeed"]
    item = load_task("maze").item(1)
    for name, row in zip(names, rows, strict=True):
        value, right, wrong = row.strip("| ").split(" | ")
        key = {name: value if name.startswith("final") else json.loads(value)}
        item = dataclasses.replace(item, metadata={"answers": key})
        for texts, is_right in ((right, True), (wrong, False)):
            for text in texts.split("`")[1::2]:
                assert maze_test.score(item, f"{name}: {text}").correct == is_right, text
