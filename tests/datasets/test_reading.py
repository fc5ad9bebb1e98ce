import csv
import gzip
import json

import pytest

from maze_test import InputError
from maze_test.datasets import chat_row, default_row, item_of_row, read_items, write_dataset
from tests.datasets.toy import toy

ITEMS = list(toy().items(3))
ROWS = [default_row(item) for item in ITEMS]
LINES = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in ROWS)


@pytest.mark.parametrize(
    "data",
    [
        LINES.encode("utf-8-sig"),
        LINES.replace("\n", "\r\n\r\n").encode("utf-16"),
        ("\n" + LINES.rstrip()).encode(),
        b"".join(line.encode("utf-8-sig") for line in LINES.splitlines(keepends=True)),
        LINES.replace('"id"', '"ID"').replace("format_version", "Format Version").encode(),
        LINES.replace(": 1,", ": 1.0,").replace(": 1}", ": 1.0}").encode(),
        json.dumps(ROWS).encode(),
        json.dumps([item.to_dict() for item in ITEMS], indent=2).encode(),
    ],
    ids=["bom", "utf-16", "blank", "joined", "case", "floats", "array", "indented"],
)
def test_json_as_it_gets_saved(tmp_path, data):
    (tmp_path / "items").write_bytes(data)
    assert list(read_items(tmp_path / "items")) == ITEMS


def write_table(path, rows, delimiter=","):
    with open(path, "w", encoding="utf-8-sig", newline="") as file:
        table = csv.writer(file, delimiter=delimiter)
        table.writerows([["My items", ""], [], ["", *map(str.title, rows[0])]])
        table.writerows([number, *row.values()] for number, row in enumerate(rows))


@pytest.mark.parametrize("delimiter", ",;\t")
def test_items_that_went_through_a_spreadsheet(tmp_path, delimiter):
    write_table(tmp_path / "a.csv", ROWS, delimiter)
    assert list(read_items(tmp_path / "a.csv")) == ITEMS


@pytest.mark.parametrize("seed", ["2.63788E+13", "2,63788E+13"])
def test_a_seed_that_a_spreadsheet_rounded_is_refused(tmp_path, seed):
    write_table(tmp_path / "a.csv", [ROWS[0] | {"seed": seed}])
    with pytest.raises(InputError, match=r"line 4: .* rounded"):
        list(read_items(tmp_path / "a.csv"))


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.jsonl", LINES.encode()[:-9], "line 3 is not JSON"),
        ("a.jsonl", LINES.encode() + b"[1]", "line 4 is not a JSON object"),
        ("a.jsonl", b'{"id": "a"}', "line 1: not a whole item"),
        ("a.jsonl", b'{"a":' * 100_000, "line 1 is not JSON"),
        ("a.jsonl", json.dumps(ROWS[0] | {"format_version": 2}).encode(), "upgrade maze-test"),
        ("a.jsonl", b'{"id": "caf\x81"}', "save it as UTF-8"),
        ("a.jsonl.gz", gzip.compress(b"{}"), "unpack"),
        ("a.xlsx", b"PK\x03\x04", "save it as CSV"),
        ("a.parquet", b"PAR1 and no more", "as Parquet"),
        ("a.txt", b"hello", "no header with the columns id and prompt"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_named_with_its_cause(tmp_path, name, data, cause):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(InputError, match=cause) as failure:
        list(read_items(tmp_path / name))
    assert name in str(failure.value)


@pytest.mark.parametrize("name", ["none.jsonl", "none.parquet", "."])
def test_nothing_to_read(tmp_path, name):
    with pytest.raises(InputError, match=r"No such file|holds no"):
        list(read_items(tmp_path / name))


@pytest.mark.parametrize("settings", [{"answers": False}, {"layout": "openai-batch"}])
def test_rows_without_answers_say_what_to_do(tmp_path, settings):
    write_dataset(toy(), tmp_path / "a.jsonl", 1, workers=1, **settings)
    with pytest.raises(InputError, match="write the same set again"):
        list(read_items(tmp_path / "a.jsonl"))


def test_rows_as_trainers_hand_them_over(tmp_path):
    item = ITEMS[0]
    row = chat_row(item)
    row["prompt"].insert(0, {"role": "system", "content": "Think."})
    assert item_of_row(row) == item
    row["prompt"][1]["content"] = [{"type": "image"}, {"type": "text", "text": item.prompt}]
    assert item_of_row(row) == item
    write_dataset(toy(), tmp_path / "a.jsonl", 1, split="test", layout="verl")
    row = json.loads((tmp_path / "a.jsonl").read_bytes())
    assert item_of_row(row["extra_info"] | {"num_turns": 2}) == item
