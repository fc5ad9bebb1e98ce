"""Bytes become the text that was saved, or a refusal."""

import os
import threading

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from maze_test import InputError, load_task
from maze_test._util.files import open_text, read_text

PADDING = "a,go left and then right\n" * 50_000
WESTERN = ["It’s <answer>UU</answer>", "café, 3×3\n", "“go” – left… <answer>L</answer>\n", "café\n"]
CHINESE = ["答案：上上左", "b,先向右走\n"] + [
    load_task(name, language="zh").item(1).prompt for name in ("maze-track", "pacman-path")
]


def read(folder, data, **keywords):
    (folder / "a").write_bytes(data)
    return read_text(folder / "a", **keywords)


@pytest.mark.parametrize("before", ["", PADDING], ids=["short", "late"])
@pytest.mark.parametrize(
    ("texts", "encoding"),
    [(WESTERN, "cp1252"), (CHINESE, "gbk"), (WESTERN, "utf-16-le")]
    + [(WESTERN + CHINESE, name) for name in ("utf-8", "utf-8-sig", "utf-16", "utf-32")],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_encodings_that_people_save_are_read(tmp_path, before, texts, encoding):
    for text in texts:
        assert read(tmp_path, (before + text).encode(encoding))[len(before) :] == text


@pytest.mark.parametrize("text", ["上", "答案：上上左", "向右走，然後向下", CHINESE[-2] + "鑰匙"])
def test_a_little_chinese_among_much_english_is_still_gbk(tmp_path, text):
    rows = "".join(f"{n},{'I go left.' * 9 if n % 7 else text}\n" for n in range(50))
    assert read(tmp_path, rows.encode("gbk")) == rows


@settings(derandomize=True)
@given(st.text(st.characters(codec="utf-8", exclude_characters="\r\0\ufeff")))
def test_utf_8_is_never_taken_for_anything_else(tmp_path_factory, text):
    assert read(tmp_path_factory.getbasetemp(), text.encode(), encoding="gbk") == text
    assert read(tmp_path_factory.getbasetemp(), text.encode()) == text


@pytest.mark.parametrize("text", WESTERN + CHINESE)
def test_utf_8_with_a_stray_byte_is_refused(tmp_path, text):
    with pytest.raises(InputError, match="not UTF-8 text"):
        read(tmp_path, text.encode() + b"\xe9 more")


def test_another_encoding_is_read_only_by_its_name(tmp_path):
    with pytest.raises(InputError, match=r"cannot be told.*--encoding"):
        read(tmp_path, "id,reply\na,иду направо".encode("cp1251"))
    assert read(tmp_path, "иду направо".encode("cp1251"), encoding="cp1251") == "иду направо"


def test_nothing_is_guessed_for_a_file_that_a_program_wrote(tmp_path):
    (tmp_path / "a").write_bytes("café au lait".encode("cp1252"))
    with pytest.raises(InputError, match="save it as UTF-8"), open_text(tmp_path / "a") as file:
        file.read()


@pytest.mark.skipif(os.name != "posix", reason="needs a named pipe")
@pytest.mark.parametrize(("saved", "named"), [("utf-8", None), ("utf-16", None), ("gbk", "gbk")])
def test_a_pipe_is_read_once(tmp_path, saved, named):
    os.mkfifo(tmp_path / "a")
    text = PADDING + "向右"
    threading.Thread(target=(tmp_path / "a").write_bytes, args=[text.encode(saved)]).start()
    assert read_text(tmp_path / "a", encoding=named) == text
