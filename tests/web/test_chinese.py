"""Whatever a person does on a Chinese page, or with a Chinese item, nothing stays in English."""

import json
import re
from html import unescape
from pathlib import Path
from random import Random

import pytest

import maze_test
from maze_test import MazeTestError, generate_trial, load_task, replies
from maze_test._util.catalogue import Catalogues
from maze_test.cli import main
from maze_test.task.options import Choice, Integer, ListOf, Number, Switch
from maze_test.task.registry import BUILT_IN, task_class
from maze_test.web import _views
from maze_test.web._page import CATALOGUES, translated
from maze_test.web._settings import offered_options
from tests.web.support import ENDLESS, MAZE, serving

PACKAGE = Path(maze_test.__file__).parent
ODD_TEXTS = ("mny", "-1", "1e99", "0.5", "nan", ",", "9" * 60, "7," * 600, "1,x")
NAMES = "maze-test Python question task seed revision true false"


def english_in(text, *allowed):
    """The Latin words of a text, but for those of the `allowed` texts."""

    def words(text):
        return set(re.findall(r"[a-z][a-z_-]+[a-z]", text.lower()))

    return words(text) - words(" ".join(map(str, allowed)))


def ask(view, settings, replies=(), reader="lenient"):
    return view(_views.PageRequest(settings, replies, reader, "zh"))


def names_of(task):
    """What a person types: the names of tasks, options and choices."""
    yield from (NAMES, *BUILT_IN)
    for option in task.declared_options:
        kind = getattr(option.kind, "entry", option.kind)
        yield from (option.name, option.json_key, *option.flags, *getattr(kind, "choices", ()))
        yield from (flag.name for flag in getattr(kind, "flags", list)())


def drawn(kind, random):
    """Mostly a small value that is allowed by itself, so that the combination is what fails."""
    if isinstance(kind, Choice):
        return random.choice(kind.choices)
    if isinstance(kind, Switch):
        return "true"
    if isinstance(kind, Number):
        return random.choice(("0", "0.9", "1"))
    if isinstance(kind, ListOf):
        return ",".join(drawn(kind.entry, random) for _ in range(random.randrange(3))) or ","
    if isinstance(kind, Integer):
        value = min(kind.low + random.choice((0, 0, 1, 2, 4, 8, 30)), kind.high)
        return str(value | kind.odd)
    return str(random.getrandbits(16))


def odd_settings(task, random):
    options = offered_options(task)
    chosen = random.sample(options, random.randint(1, min(6, len(options))))
    settings = {option.name: drawn(option.kind, random) for option in chosen}
    if random.random() < 0.3:
        name = random.choice([*(option.name for option in task.declared_options), "seed"])
        wrong = random.choice([name, name, name, name[:-1], "zzz", "revision", "task"])
        settings[wrong] = random.choice([*ODD_TEXTS, "9", "1001", f"{settings.get(name)}x"])
    return settings


@pytest.mark.parametrize("name", BUILT_IN)
def test_no_refusal_of_settings_stays_in_english(name):
    task, random, kinds = task_class(name), Random(name), set()
    # A profile or a high rung makes a large item, and the rest of its options are drawn anyway.
    small = {"profile": "quick", "difficulty": "1"}
    for _ in range(1500 if name == "maze" else 250):
        settings = odd_settings(task, random)
        settings |= {option: small[option] for option in small.keys() & settings.keys()}
        try:
            _views.Attempt(_views.PageRequest({"task": name} | settings, ui="zh"))
        except MazeTestError as error:
            told = translated(str(error), "zh")
            assert not english_in(told, settings, "none", *names_of(task)), (settings, told)
            kinds.add(re.sub(r"[^\u4e00-\u9fff]", "", told))
    assert len(kinds) > 10


@pytest.mark.parametrize(
    ("settings", "told"),
    [
        ({"rows": "203"}, "行数（rows）须为 7 到 201 的奇数（演练场的上限），不能是 203"),
        ({"movs": "20"}, "没有 'movs' 这个选项；是否想用步数（moves）？"),
        ({"doors": "1", "doorCount": "2"}, "门（doors）设置了两次"),
        ({"profile": "extreme", "chests": "400"}, "输出：maze-test question --task maze"),
        ({"min_distance": "90", "max_attempts": "1"}, "终点离入口太近"),
    ],
)
def test_the_server_refuses_in_the_pages_language(server, settings, told):
    assert told in server.ask("question", MAZE | settings, 400, ui="zh")["error"]
    assert server.ask("question", MAZE | settings, 400, ui="en")["error"].isascii()


@pytest.mark.slow
def test_a_timeout_is_told_in_chinese():
    with serving("--timeout", "0.1") as server:
        assert "已在 0.1 秒后停止" in server.ask("question", ENDLESS, 504, ui="zh")["error"]


def test_every_template_is_of_a_message_that_still_exists():
    """The drawn settings do not reach the rarest refusals, so a change of wording could hide."""
    files = [*PACKAGE.rglob("*.py"), *Path(__file__).parents[2].glob("rust/core/src/**/*.rs")]
    sources = "".join(file.read_text(encoding="utf-8") for file in files)
    sources = re.sub(r'"\s*\n\s*f?"|\\\n\s*', "", sources).replace(r"\"", '"')
    templates = CATALOGUES["zh"]["errors"] | Catalogues(replies.__file__)["zh"]["errors"]
    for name in BUILT_IN:
        templates |= task_class(name).form("zh").errors
    for english, chinese in templates.items():
        parts = [f"<{number}>" for number in range(english.count("{}"))]
        assert all(part in chinese.format(*parts) for part in parts), english
        clauses = [it.strip(' "') for it in re.split(r"\{}|[;:,]", english)]
        # These few are put together from pieces, and the drawn settings reach them.
        if not re.match("an (odd )?integer|OUTPUT_SHIFT|this replay|.* sets legs", english):
            assert all(clause in sources for clause in clauses), english


def wrong_replies(task, item):
    other = task.item(item.seed + 1)
    yield from (
        "",
        "不知道。",
        "<answer>null</answer>",
        "<answer>x</answer>",
        "<answer>{}</answer>",
    )
    yield from (other.answer, task.solution(other), item.answer[8:-9], item.answer[:-14])
    yield item.answer[:-10].rpartition(",")[0] + "}</answer>"
    for route in ("U U U", "R", "R D 或 D R", "可能是 R R D", "R2000000", "向右走 RRD 吧"):
        yield f"<answer>{route}</answer>"
    yield from ("RRDD 会撞墙。", "<answer>\n#####\n#P x\n###\n</answer>")


def strings_in(value):
    """Those of a replay that a person reads."""
    if isinstance(value, dict):
        value = [it for key, it in value.items() if key not in ("icon", "shape", "style")]
    if isinstance(value, list | tuple):
        return [text for part in value for text in strings_in(part)]
    return [value] if isinstance(value, str) and not re.fullmatch("[UDLR]+", value) else []


CHINESE_ITEMS = [
    {"task": "maze", "moves": 30, "checkpoints": 10},
    {"task": "maze-track", "moves": 30, "rules": "potions"},
    {"task": "maze-track", "moves": 6, "rules": "warps", "map_format": "image"},
    {"task": "maze-track", "moves": 6, "legs": 2, "turns": True},
    {"task": "maze-explore", "difficulty": 3},
    {"task": "maze-explore", "difficulty": 3, "full_map": True},
    {"task": "pacman-path"},
    {"task": "pacman-build", "exact": True},
    {"task": "pangram"},
]
OF_THE_PAGE = "good bad plain minor Shift JavaScript {rows} {cols} {move} {moves} {turn} {turns} "
OF_THE_PAGE += "{first} {last}"


@pytest.mark.parametrize("options", CHINESE_ITEMS, ids=str)
def test_what_is_said_of_a_reply_is_chinese(options):
    options = options | {"language": "zh"}
    task = load_task(options["task"], **{k: v for k, v in options.items() if k != "task"})
    item, settings = task.item(1), {name: str(value) for name, value in options.items()}
    for reply in wrong_replies(task, item):
        for reader in ("lenient", "strict"):
            shown = ask(_views.answer, settings, [reply] * 3, reader)
            score = shown["score"]
            names = [field["name"] for field in score["fields"]]
            assert not english_in(" ".join(names))
            assert not re.search(r"(?m)^[ -~]+：", score["explanation"])
            told = [score["explanation"], *score["notes"], *strings_in(shown.get("replay"))]
            quoted = item.prompt, item.answer, reply, OF_THE_PAGE
            assert not english_in(" ".join(told), *quoted), (reply, reader)

    episode = task.episode(item)
    episode.step("x", truncated=True)
    assert not english_in(episode.score().explain())


@pytest.mark.parametrize("name", [name for name in BUILT_IN if name != "pangram"])
def test_show_and_its_page_are_chinese(name, tmp_path, capsys):
    task = task_class(name).for_one_trial({"language": "zh"})
    item, reply = task.item(1), task.item(2).answer
    (file := tmp_path / "reply.txt").write_text(reply, encoding="utf-8")
    command = ["show", "--task", name, "--lang", "zh", "--reply", str(file)]
    assert main(command) == main([*command, "-o", str(tmp_path / "page.html")]) == 0
    below_the_map = capsys.readouterr().out.partition("\n\n")[2]
    assert not english_in(below_the_map, item.prompt, item.answer, reply)
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    text = unescape(re.sub(r"(?s)<(style|script)\b.*?</\1>|<[^>]*>", " ", page))
    options = json.dumps(item.options), "revision"
    assert not english_in(text, item.prompt, item.answer, reply, name, *options, "JavaScript")


def test_each_reason_to_refuse_a_route_has_its_own_sentence():
    task = load_task("pacman-path", language="zh")
    routes = "R D 或 D R", "maybe R R D", "R2000000"
    notes = [task.score(task.item(1), f"<answer>{route}</answer>").notes[0] for route in routes]
    assert notes == [
        "答案给出了不止一条路线。",
        "答案对所给的路线含糊其辞。",
        "路线超过了 1,000,000 步的上限。",
    ]


def test_a_trial_names_its_fields_as_its_item_does():
    task, reply = load_task("maze", moves=10, language="zh"), '{"finalPosition": "A1"}'
    told = generate_trial(moves=10, language="zh").score(reply).explain()
    assert told == task.score(task.item(1), reply).explain()
    assert "最终位置：应为" in told
