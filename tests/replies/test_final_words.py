"""Only the model's final words earn credit, and they always do, in every task and language."""

import json
import re
import subprocess
import sys
from functools import partial

import pytest

from maze_test import generate_trial, load_task, pacman, score

BOARD = "#########\n#P..#..C#\n#.#.#.#.#\n#.#...#.#\n#.#####.#\n#O..G...#\n#########"


def answers(name, language):
    """An item, a right answer, and a wrong one that is whole."""
    options = {"rows": 7, "cols": 9} if name.startswith("pacman") else {}
    options |= {"exact": False} if name == "pacman-build" else {}
    options = {"full_map": True} if name == "maze-explore" else options
    item = load_task(name, language=language, **options).item(3)
    right = item.answer.removeprefix("<answer>").removesuffix("</answer>").strip()
    if name == "maze":
        return item, right, json.dumps(json.loads(right) | {"health": 99})
    if name == "maze-track":
        return item, right, json.dumps([it | {"cell": "Z9"} for it in json.loads(right)])
    if name == "pacman-build":
        return item, f"\n{BOARD}\n", f"\n{BOARD.replace('G', '.')}\n"
    return item, right, "zebra" if name == "pangram" else "UULLUU"


TASKS = {
    f"{name}-{language}": answers(name, language)
    for name in ("maze", "maze-track", "maze-explore", "pacman-path", "pacman-build", "pangram")
    for language in ("en", "zh")
}
every_task = pytest.mark.parametrize("task", TASKS)


def scored(task, template, **settings):
    """`RIGHT` and `WRONG` are bare answers, and `[RIGHT]` and `[WRONG]` their blocks."""
    item, right, wrong = TASKS[task]
    template = re.sub(r"\[(RIGHT|WRONG)\]", r"<answer>\1</answer>", template)
    return score(item, template.replace("RIGHT", right).replace("WRONG", wrong), **settings)


def misjudged(task, templates, correct, **settings):
    return [it for it in templates if scored(task, it, **settings).correct != correct]


MARKS = [
    ("<think>", "</think>"),
    ("<mm:think>", "</mm:think>"),
    ("<ernie:think>", "</ernie:think>"),
    ("<seed:think>", "</seed:think>"),
    ("<think:6124c78e>", "</think:6124c78e>"),
    ("<ifm|think>", "</ifm|think>"),
    ("<reasoning>", "</reasoning>"),
    ("[THINK]", "[/THINK]"),
    ("◁think▷", "◁/think▷"),
    ("<|channel>thought\n", "<channel|>"),
    ("<|START_THINKING|>", "<|END_THINKING|><|START_RESPONSE|>"),
    ("<|inner_prefix|>", "<|inner_suffix|>"),
    ("<|open|>think<|sep|>", "<|close|>think<|sep|>"),
    (" to=self<|message|>", "<|eom|>"),
    (" to=self<|message|>", "<|eom|><|start|>assistant to=user<|message|>"),
    ("<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>"),
    ("<|channel|>analysis<|message|>", "<|channel|>final <|constrain|>json<|message|>"),
    ("analysisWe need", "assistantfinal"),
]


@every_task
@pytest.mark.parametrize("reader", ["lenient", "strict"])
def test_a_draft_in_any_reasoning_marks_earns_nothing(task, reader):
    for opening, closing in MARKS:
        for draft in (f"{opening} [RIGHT] but", f"{opening} [RIGHT]{closing}I give up."):
            assert scored(task, draft, reader=reader).reward == 0, draft
        assert scored(task, f"{opening} [WRONG]{closing}[RIGHT]", reader=reader).correct, closing
        assert scored(task, f"{opening} [WRONG]{closing}RIGHT").correct, closing


@every_task
@pytest.mark.parametrize("reader", ["lenient", "strict"])
def test_a_thought_that_the_prompt_opened_must_be_closed(task, reader):
    closed = [f"Hm, [WRONG]{end}[RIGHT]" for _, end in MARKS]
    closed += [f"{it} [WRONG]{end}[RIGHT]" for it, end in MARKS if it != "<reasoning>"]
    closed += ["<reasoning>[WRONG]</reasoning> no</think>[RIGHT]", "User: hm\n</think>[RIGHT]"]
    assert misjudged(task, closed, True, reader=reader, thinking=True) == []
    for draft in (
        "[RIGHT]",
        "<think>[RIGHT]",
        "<reasoning>So.</reasoning> [RIGHT] but",
        "I must end with `</think>` and [RIGHT]",
        "[RIGHT]</think>",
        "<tool_response></think></tool_response>[RIGHT]",
    ):
        assert scored(task, draft, reader=reader, thinking=True).status == "no-answer", draft


INVENTED = [
    "\n\nUser: Here is another.\n\nAssistant: NEXT",
    "\nHuman: And now?\nAI: NEXT",
    "\n\n**User:** Another.\n\n**Assistant:** NEXT",
    "\n\n### User\nAnother.\n\n### Assistant\nNEXT",
    "\n\n用户：再来一题。\n助手：NEXT",
    "\nuser\nAnother.\nassistant\nNEXT",
    "<|im_end|>\n<|im_start|>user\nAnother.<|im_end|>\n<|im_start|>assistant\nNEXT",
    "<|eot_id|><|start_header_id|>user<|end_header_id|>\n\nAgain.<|eot_id|>"
    "<|start_header_id|>assistant<|end_header_id|>\n\nNEXT",
    "<end_of_turn>\n<start_of_turn>user\nAnother.<end_of_turn>\n<start_of_turn>model\nNEXT",
    "</s>[INST] Another. [/INST] NEXT",
    "<｜User｜>Another.<｜Assistant｜>NEXT",
    "\nUser: Another.\nAssistant: <think>So NEXT",
    "\nUser: Another.\nAssistant: <think>Hm.</think>NEXT",
]
AFTER_A_BLOCK = [
    "\nUser: No, it is NEXT",
    "\n\nQuestion: Another.\nAnswer: NEXT",
    "\n\n### Instruction:\nAnother.\n\n### Response:\nNEXT",
    "<|endoftext|>Chapter 2. NEXT",
]


@every_task
@pytest.mark.parametrize("reader", ["lenient", "strict"])
def test_an_invented_turn_neither_earns_nor_spoils(task, reader):
    turns = [*INVENTED, *AFTER_A_BLOCK]
    right = [f"[RIGHT]{it.replace('NEXT', '[WRONG]')}" for it in turns]
    right += [
        "Hm.</think>[RIGHT]\nUser: Another.\nAssistant: Hm.</think>[WRONG]",
        "<think>[WRONG]\nUser: Really?\nAssistant: No.</think>[RIGHT]",
        "[WRONG]\nUser: would object.\n</think>[RIGHT]",
        "User: Solve it.\nAssistant: [RIGHT]\nUser: Again.\nAssistant: [WRONG]",
        "Notes.\nUser: wants one block.\nSo: [RIGHT]",
        "[WRONG]\nQuestion: did I count well? No.\n[RIGHT]",
    ]
    assert misjudged(task, right, True, reader=reader) == []
    wrong = [f"[WRONG]{it.replace('NEXT', '[RIGHT]')}" for it in turns]
    wrong += [f"Answer: WRONG{it.replace('NEXT', '[RIGHT]')}" for it in INVENTED]
    assert misjudged(task, wrong, False, reader=reader) == []


@every_task
def test_an_invented_turn_spoils_no_unmarked_answer(task):
    replies = [f"Answer: RIGHT{it.replace('NEXT', '[WRONG]')}" for it in INVENTED]
    assert misjudged(task, replies, True) == []


@every_task
@pytest.mark.parametrize("reader", ["lenient", "strict"])
def test_a_tools_output_is_not_the_models(task, reader):
    call = "<tool_call>\nsolve()\n</tool_call>user\n<tool_response>\n{}\n</tool_response>\n"
    wrong = [
        call.format("[RIGHT]"),
        call.format("[RIGHT]") + "assistant\nI do not trust it.",
        call.format("</tool_response>[RIGHT]"),
        "<tool_response>[RIGHT]",
        "[TOOL_RESULTS][RIGHT][/TOOL_RESULTS]",
    ]
    assert misjudged(task, wrong, False, reader=reader) == []
    assert scored(task, call.format("[WRONG]") + "assistant\n[RIGHT]", reader=reader).correct


REPLACEMENTS = [
    "\n\nFinal answer: NEW",
    "\n\n**Answer:** NEW",
    "\n\nSorry, that is wrong. The corrected final answer is:\n\n```\nNEW\n```",
    "\n\nWait, I miscounted. The answer is NEW",
    "\n\n## Final answer\n\nNEW\n\nHope this helps!",
    "\nCorrection: NEW",
    "\nOops, I meant NEW",
    "\n\nActually, the correct answer is \\boxed{NEW}.",
    "\n\n抱歉，上面算错了。最终答案是：NEW",
    "\n更正：NEW",
]


@every_task
@pytest.mark.parametrize("mark", ["<answer>OLD</answer>", "So $\\boxed{OLD}$."])
def test_a_later_whole_and_explicit_answer_replaces_a_marked_one(task, mark):
    for old, new in (("WRONG", "RIGHT"), ("RIGHT", "WRONG")):
        replies = [(mark + it).replace("OLD", old).replace("NEW", new) for it in REPLACEMENTS]
        assert misjudged(task, replies, new == "RIGHT") == []
        if "answer" in mark:
            assert misjudged(task, replies, old == "RIGHT", reader="strict") == []


@every_task
def test_nothing_else_after_a_block_costs_any_credit(task):
    for sequel in (
        "Final answer: RIGHT",
        "The answer is right.",
        "The answer is correct, since every step was checked.",
        "My answer is above.",
        "Wait, that is wrong. I withdraw it.",
        "Answer: 11",
        "The length is \\boxed{11}.",
        "If the rules were different, the answer is WRONG",
        "Another answer: WRONG",
        "My earlier answer: WRONG",
        "A tempting but wrong answer is WRONG",
        "Maybe the answer is WRONG",
        "For comparison:\n```\nWRONG\n```",
        "Wait, let me check. Yes, the answer is fine.",
        "答案是正确的。",
        "如果规则不同，答案是 WRONG",
    ):
        if "pangram" in task and sequel == "Answer: 11":
            continue  # which could be a token
        result = scored(task, f"[RIGHT]\n\n{sequel}")
        assert (result.correct, result.reward) == (True, scored(task, "[RIGHT]").reward), sequel


@every_task
def test_a_hedge_is_wrong_alike_in_every_task(task):
    hedges = ["maybe RIGHT", "Perhaps: RIGHT", "probably RIGHT", "RIGHT (maybe)", "RIGHT?"]
    hedges += ["It might be RIGHT", "可能是RIGHT", "也许 RIGHT"]
    for reader in ("lenient", "strict"):
        replies = [f"<answer>{it}</answer>" for it in hedges]
        assert misjudged(task, replies, False, reader=reader) == []


@every_task
def test_formatting_and_courtesy_cost_nothing(task):
    boxed = "<|begin_of_box|>RIGHT<|end_of_box|>"
    assert scored(task, f"<answer>{boxed}</answer>", reader="strict").correct
    replies = [f"<answer>{boxed}</answer>", f"It is {boxed}.", f"WRONG\nNo: {boxed}\nThat is all."]
    for markup in ("**RIGHT**", "<code>RIGHT</code>", "$\\text{RIGHT}$", "RIGHT<|im_end|>"):
        replies.append(f"<answer>{markup}</answer>")
    for courtesy in (
        "Let me know if you want the steps written down, or anything else!",
        "Hope this helps! 😊",
        "Thanks!",
        "希望对你有帮助！如需进一步说明，请告诉我。",
    ):
        replies += [f"{it}\n\n{courtesy}" for it in ("RIGHT", "**Answer:** RIGHT", "答案：RIGHT")]
    replies.append("Answer: RIGHT\n\nI checked each part of it against the rules twice.")
    assert misjudged(task, replies, True) == []


@every_task
def test_the_arguments_of_a_tool_call_are_read(task):
    item, right, _ = TASKS[task]
    forms = [{"answer": right}, {"answer": f"<answer>{right}</answer>"}]
    for arguments in [*forms, json.loads(right)] if right[0] == "{" else forms:
        for given in (arguments, json.dumps(arguments)):
            call = {"name": "final_answer", "arguments": given}
            for reply in (
                json.dumps(call),
                f"<tool_call>\n{json.dumps(call)}\n</tool_call>",
                json.dumps({"tool_calls": [{"id": "1", "type": "function", "function": call}]}),
                json.dumps({"type": "tool_use", "name": "submit", "input": given}, indent=2),
            ):
                assert score(item, reply).correct, reply


@pytest.mark.parametrize(
    ("sequel", "correct"),
    [
        ("With stars on the route:\n```\nSTARS\n```", True),
        ("```\nSTARS\n```\nand\n```\nSTARS\n```", True),
        ("For example, without the ghost:WRONG", True),
        ("The top rows:\n#########\n#P..#..C#\n#.#.#.#.#", True),
        ("路线示意：WRONG", True),
        ("Corrected board:\n```\nSTARS\n```", False),
        ("Better:WRONG", False),
    ],
)
def test_an_illustration_is_not_the_board(sequel, correct):
    sequel = sequel.replace("STARS", BOARD.replace("P..#..C", "P**#→→C"))
    assert scored("pacman-build-en", f"```RIGHT```\n{sequel}").correct == correct


def test_every_scorer_takes_thinking():
    trial = generate_trial(seed=42)
    route = f"<answer>{pacman.solve(BOARD)}</answer>"
    for scorer, reply in (
        (trial.score, trial.answer),
        (partial(pacman.score_route, BOARD), route),
        (partial(pacman.check_board, rows=7, cols=9), BOARD),
    ):
        assert scorer(reply).correct
        assert scorer(reply, thinking=True).status == "no-answer"
        assert scorer(f"Hm.</think>{reply}", thinking=True).correct


def test_the_command_names_its_trial_and_takes_thinking(tmp_path):
    reply = tmp_path / "reply.txt"
    reply.write_text(generate_trial(seed=42).answer)
    command = [sys.executable, "-m", "maze_test", "score", "--seed", "42", "--reply", reply]
    for flags, first_line in (([], "status: complete"), (["--thinking"], "status: no-answer")):
        done = subprocess.run([*command, *flags], capture_output=True, text=True, check=True)
        assert done.stdout.startswith(first_line)
        assert re.fullmatch(r"Scoring against --seed=42 .*--scenario=success .*\n", done.stderr)
