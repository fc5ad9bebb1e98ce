"""No key, header or login is shown or stored, however an endpoint repeats it."""

import base64
import html
import json
import re
import textwrap
from pathlib import Path
from urllib.parse import quote

import pytest

from maze_test import evaluate
from tests.evaluation.support import ITEMS, TASK, eval_args, lines_of, refusal, right
from tests.model_server import ModelServer, Raw, Reply, failure, unused_base_url

KEY, TOKEN = "sk-Zq7/Wd4+Xv9Kp2Jh8Gt5Ny3Bm6=", "gw/Fr1Lc0Hs7+Dx4Qa9Vz2"
PASSWORD, QUERY = "Uo5@Ti8/Ek3Rb6Yw1Mj", "Pn4Cg7Sl2Ah9Ix6"


def each(form):
    return lambda text: "".join(form.format(ord(character)) for character in text)


def marks(form):
    return lambda text: re.sub(r"[/+=@]", lambda mark: form.format(ord(mark[0])), text)


SPELLINGS = {
    "plain": str,
    "upper case": str.upper,
    "entities": marks("&#x{:X};"),
    "named entities": lambda text: text.replace("/", "&sol;").replace("+", "&plus;"),
    "entities twice": lambda text: html.escape(marks("&#{};")(text)),
    "all entities": each("&#{};"),
    "percent": lambda text: quote(text, safe=""),
    "percent twice": lambda text: quote(quote(text, safe="")),
    "all percent": each("%{:02x}"),
    "form": lambda text: text.replace("+", " "),
    "JSON": lambda text: json.dumps(text.replace("/", "\\/")),
    "all JSON": each("\\u{:04x}"),
    "entities in JSON": lambda text: marks("&#x{:X};")(text).replace("&", "\\u0026"),
    "entities in a URL": lambda text: quote(marks("&#{};")(text)),
    "wrapped": lambda text: "\n  ".join(textwrap.wrap(text, 5, break_on_hyphens=False)),
    "wrapped in JSON": lambda text: json.dumps("\r\n".join(re.findall(".{1,5}", text))),
    "wrapped in HTML": lambda text: "<wbr>".join(re.findall(".{1,5}", text)),
    "base64": lambda text: base64.b64encode(f"Bearer {text}".encode()).decode(),
}
CUTS = {"start": lambda text: f"{text[:13]}...", "end": lambda text: f"...{text[-12:]}"}


def run_with_secrets(cli, monkeypatch, respond, *flags):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    with ModelServer(respond) as server:
        url = server.base_url.replace("//", f"//me:{quote(PASSWORD, safe='')}@") + f"?key={QUERY}"
        header = ["--header", f"X-Token=Bearer {TOKEN}"]
        return cli(*eval_args(url, *header, "--retries", 0, *flags, n=1))


@pytest.mark.parametrize("spelling", SPELLINGS | CUTS)
def test_an_error_keeps_its_words_but_no_secret(cli, monkeypatch, spelling):
    echo = " and ".join(map((SPELLINGS | CUTS)[spelling], (KEY, TOKEN, PASSWORD, QUERY)))
    result = run_with_secrets(cli, monkeypatch, lambda _: Raw(502, f"Saw {echo} here".encode()))
    stored = lines_of()[0]["error"]["message"]
    assert stored in result.stderr
    assert re.fullmatch(r"HTTP 502: Saw (\S{0,14} ?\[key\]\S{0,14} (and |here)){4}", stored)


@pytest.mark.usefixtures("no_guess_floor")
@pytest.mark.parametrize("flags", [[], ["--stream"], ["--api", "responses"]])
def test_no_part_of_a_reply_keeps_a_secret(cli, monkeypatch, flags):
    echo = " and ".join(spell(it) for spell in SPELLINGS.values() for it in (KEY, TOKEN))
    reply = Reply(echo, echo, reasoning=echo, calls=(json.dumps({KEY: echo}),))
    extra = ["--extra-body", json.dumps({"keys": [KEY, TOKEN]})]
    result = run_with_secrets(cli, monkeypatch, lambda _: reply, "--tools", *extra, *flags)
    written = result.stdout + result.stderr + Path("run.jsonl").read_text()
    assert lines_of()[0]["reasoning"].count("[key]") == 2 * len(SPELLINGS)
    assert not re.search("Xv9Kp|Jh8Gt|Lc0Hs|Qa9Vz|Ek3Rb|Cg7Sl", written, re.IGNORECASE)


def test_a_half_masked_key_and_a_basic_login_are_hidden(cli, monkeypatch):
    def respond(request):
        return failure(401, f"{KEY[:7]}****{KEY[-4:]} {request.headers['authorization']}")

    message = refusal(run_with_secrets(cli, monkeypatch, respond))
    assert re.search(r"HTTP 401: \[key\] Basic \S{0,4}\[key\]\S{0,4}\)", message)


@pytest.mark.parametrize(
    ("key", "header"),
    [("not-needed", "answer"), ("sk-no-key-required", "maze benchmark"), ("sk-1234567890", "1")],
)
def test_a_placeholder_or_a_plain_header_never_spoils_a_reply(monkeypatch, key, header):
    monkeypatch.setenv("MY_KEY", key)
    reply = f"No key required, or not needed. 1 2 3 4 5 6 7 8 9 0. {ITEMS[0].answer}"
    headers = {"authorization": "Basic a=b", "X-Title": header}
    with ModelServer(lambda _: reply) as server:
        where = {"base_url": server.base_url, "api_key_env": "MY_KEY"}
        assert evaluate("m", TASK, n=1, headers=headers, **where).results[0].reply == reply
    assert server.requests[0].headers["authorization"] == "Basic a=b"


def test_the_key_comes_from_the_named_variable(cli, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "another-provider")
    monkeypatch.setenv("MY_KEY", f"{KEY}\n")
    with ModelServer(right) as server:
        cli(*eval_args(server, "--api-key-env", "MY_KEY", n=1))
    assert server.requests[0].headers["authorization"] == f"Bearer {KEY}"


def test_a_key_in_a_functions_exception_is_hidden(monkeypatch):
    monkeypatch.setenv("OTHER_API_KEY", KEY)
    (result,) = evaluate(lambda _: {}[KEY], TASK, n=1).results
    assert result.response.error.message == "KeyError: '[key]'"


@pytest.mark.parametrize(
    "flags",
    [
        ["--header", "Authorization=Bearer", TOKEN],
        ["--header", "Authorization:", "Bearer", TOKEN],
        ["--header", "X-Token", TOKEN],
        ["--header", "X-Token", "=", f"--{TOKEN}"],
        ["--header", "X-Token=Bearer", f"-{TOKEN}"],
        ["--header", f"Authorization: Bearer {TOKEN}"],
        ["--header", f"X-Token={TOKEN}\nmore"],
        [f"--heder=X-Token={TOKEN}"],
        ["--api-key", TOKEN],
        ["--api-key-env", TOKEN],
        ["--base-url", f"http://me:{TOKEN}@127.0.0.1:1/v1"],
        ["--base-url", f"http://127.0.0.1:1/{TOKEN}@127.0.0.1:1/v1"],
    ],
)
def test_a_mistyped_secret_is_refused_unseen(cli, flags):
    result = cli(*eval_args(unused_base_url(), *flags))
    assert "cannot connect" not in refusal(result)
    assert "Lc0Hs" not in result.stderr


@pytest.mark.parametrize("key", ["sk-first\nsecond", "sk-firsté"])
def test_a_key_that_cannot_be_sent_is_refused_unseen(cli, monkeypatch, key):
    monkeypatch.setenv("OPENAI_API_KEY", key)
    result = cli(*eval_args(unused_base_url()))
    assert "the key in OPENAI_API_KEY" in refusal(result)
    assert "sk-first" not in result.stderr


def test_a_redirect_does_not_carry_a_header_away(cli):
    with ModelServer(right) as other:
        moved = Raw(307, b"", {"Location": f"{other.base_url}/chat/completions"})
        with ModelServer(lambda _: moved) as server:
            assert "HTTP 307" in refusal(cli(*eval_args(server, "--header", f"X-Token={TOKEN}")))
            assert other.requests == []
            assert cli(*eval_args(server)).returncode == 0
