import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from maze_test import InputError
from maze_test.datasets import read_replies

TEXTS = {"a": 'One, two; "three"\n\nid,reply\n好\t|', "b": "", "c": "x" * 300_000}


def read(tmp_path, data, name="replies.csv"):
    (tmp_path / name).write_bytes(data if isinstance(data, bytes) else data.encode())
    return [(row.id, [it.text for it in row.samples()]) for row in read_replies(tmp_path / name)]


def table(rows, delimiter=","):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    return text.getvalue()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize(
    "top",
    [
        [["id", "reply"]],
        [["Replies, by id; run 2", ""], [], [" ID ", "Reply", ""]],
        [["[draft] replies"], ["Custom ID", "RESPONSE"]],
    ],
)
def test_tables_as_spreadsheets_save_them(tmp_path, encoding, delimiter, top):
    data = table([*top, *TEXTS.items(), ["", ""], top[-1]], delimiter).encode(encoding)
    assert read(tmp_path, data) == [(key, [text]) for key, text in TEXTS.items()]


@given(st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\r\0"))))
def test_any_text_comes_back_from_a_table(tmp_path_factory, texts):
    data = table([("reply", "id"), *((text, "a") for text in texts)], ";")
    found = read(tmp_path_factory.getbasetemp(), data)
    assert [replies[0].lstrip(" \ufeff") for _, replies in found] == [
        text.lstrip(" \ufeff") for text in texts
    ]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ('id,reply\na,"open\nb,fine\n', "line 2 is not valid CSV"),
        ("id,reply\na,fine\nb,up, then left\n", "line 3 has more cells"),
        ("id,reply\n,orphan\n", "line 2 has no id"),
        ("id,reply,Reply\n", "two columns named reply"),
        ("id,answer\na,1\n", "no header with the columns id and reply"),
        ('{"id": "a", "answer": "1"}', "has no reply: its keys are id, answer"),
        ('{"id": "a", "reply": ["R", "R", "D"]}', "several samples or one answer"),
        ('{"id": "a", "reply": {"gen": {"out": "<answer>U</answer>"}}}', "unknown shape"),
        ('{"id": "a", "reply": ["a b", "c d"], "finish_reason": ["stop"]}', "1 finish reasons"),
        ("id,reply\na,\"[{'role': 'assistant', 'content': 'cut sh\"\n", "cannot be read back"),
    ],
)
def test_what_is_ambiguous_is_refused(tmp_path, data, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, data)


@pytest.mark.parametrize(
    "text", ['["R", "D"]', '{"health": 3}', "[a] <answer>U</answer> [b]", "f(x=1)"]
)
def test_a_reply_in_brackets_stays_text(tmp_path, text):
    assert read(tmp_path, table([("id", "reply"), ("a", text)])) == [("a", [text])]


@pytest.mark.parametrize(
    ("text", "encoding"), [("caf\u00e9, it\u2019s 3\u00d73", "cp1252"), ("先向右走", "gbk")]
)
def test_the_encodings_of_excel_are_told(tmp_path, text, encoding):
    data = table([("id", "reply"), ("a", "x" * 3_000_000), ("b", text)]).encode(encoding)
    assert read(tmp_path, data)[1] == ("b", [text])


@pytest.mark.parametrize("start", ["", "😀" * 5])
def test_a_reply_that_a_spreadsheet_cut_is_an_error(tmp_path, caplog, start):
    whole = (start + "Go on. " * 5000).encode("utf-16-le")
    rows = [
        (length, whole[: 2 * length].decode("utf-16-le")) for length in (32_766, 32_767, 32_768)
    ]
    (tmp_path / "a.csv").write_bytes(table([("id", "reply"), *rows]).encode())
    errors = [entry.samples()[0].error for entry in read_replies(tmp_path / "a.csv")]
    assert errors == [None, (None, "a spreadsheet cut the reply at 32,767 characters"), None]
    assert "cut 1 of the replies" in caplog.text


def test_another_encoding_must_be_named(tmp_path):
    with pytest.raises(InputError, match="--encoding"):
        read(tmp_path, "id,reply\na,иду направо".encode("cp1251"))
    (entry,) = read_replies(tmp_path / "replies.csv", "cp1251")
    assert entry.samples()[0].text == "иду направо"
