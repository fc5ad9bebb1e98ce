"""Hugging Face `datasets`, pandas and DuckDB open what we write, and nothing is lost on the way."""

import io

import duckdb
import pandas as pd
import pyarrow.parquet as pq
import pytest
from PIL import Image

from maze_test import Item, load_task
from maze_test.datasets import item_of_row, read_items, write_dataset
from maze_test.task.registry import list_tasks

pytestmark = pytest.mark.slow
TASKS = [task for task in map(load_task, list_tasks()) if not task.multi_turn] + [
    load_task("maze", lang="zh")
]
N = 2 * len(TASKS)
FORMATS = ("jsonl", "parquet")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    root = tmp_path_factory.mktemp("sets")
    for kind in FORMATS:
        write_dataset(TASKS, root / f"a.{kind}", N, workers=1)
        write_dataset(TASKS, root / kind, N, shard_size=3, shard_format=kind, workers=1)
    return root


@pytest.fixture(scope="module")
def items(folder):
    found = list(read_items(folder / "a.jsonl"))
    assert found == [task.item(item.seed) for task, item in zip(TASKS * 2, found, strict=True)]
    return found


@pytest.fixture(scope="module")
def load_dataset(tmp_path_factory):
    cache = tmp_path_factory.mktemp("hub")
    with pytest.MonkeyPatch.context() as patch:
        for name in ("HF_HUB_OFFLINE", "HF_DATASETS_OFFLINE", "HF_HUB_DISABLE_TELEMETRY"):
            patch.setenv(name, "1")
        patch.setenv("HF_UPDATE_DOWNLOAD_COUNTS", "0")
        patch.setenv("HF_HOME", str(cache))
        import datasets

        assert datasets.config.HF_HUB_OFFLINE, "it was imported earlier, and would go online"
        yield datasets.load_dataset


@pytest.mark.parametrize("kind", FORMATS)
def test_hugging_face(folder, items, load_dataset, kind):
    loader = "json" if kind == "jsonl" else kind
    from_file = load_dataset(loader, data_files=str(folder / f"a.{kind}"))["train"]
    from_card = load_dataset(str(folder / kind))
    assert list(from_card) == ["test"]
    assert list(map(Item.from_dict, from_file)) == items
    assert list(map(Item.from_dict, from_card["test"])) == items


@pytest.mark.parametrize("kind", FORMATS)
@pytest.mark.parametrize("layout", ["chat", "verl"])
def test_hugging_face_keeps_the_trainers_layouts(tmp_path, load_dataset, layout, kind):
    write_dataset(TASKS, tmp_path, N, split="all", layout=layout, shard_format=kind, workers=1)
    rows = load_dataset(str(tmp_path))["train"]
    assert rows[0]["prompt"][0]["role"] == "user"
    assert list(map(item_of_row, rows)) == list(read_items(tmp_path))


def test_hugging_face_does_not_serve_a_replaced_folder_from_its_cache(tmp_path, load_dataset):
    for seed in (1, 2):
        write_dataset(TASKS[0], tmp_path, 2, seed=seed, overwrite=True, workers=1)
        rows = load_dataset(str(tmp_path))["test"]
        assert list(map(Item.from_dict, rows)) == list(TASKS[0].items(2, seed=seed))


@pytest.mark.parametrize("layout", ["default", "chat", "sft", "verl"])
def test_hugging_face_decodes_the_images(tmp_path, load_dataset, layout):
    tasks = [load_task("maze-track", map_format=form) for form in ("grid", "image")]
    write_dataset(tasks, tmp_path, 4, layout=layout, split="train", paired=True, shard_size=3)
    rows, items = load_dataset(str(tmp_path))["train"], list(read_items(tmp_path))
    assert [len(item.images) for item in items] == [0, 1, 0, 1]
    for row, item in zip(rows, items, strict=True):
        assert item_of_row(row) == item
        drawn = [Image.open(io.BytesIO(png)).tobytes() for png in item.images]
        assert [image.tobytes() for image in row["images"]] == drawn


def test_pandas(folder, items, tmp_path):
    frames = [pd.read_json(folder / "a.jsonl", lines=True), pd.read_parquet(folder / "a.parquet")]
    frames.append(pd.read_parquet(folder / "parquet", ignore_prefixes=[".", "README"]))
    for frame in frames:
        assert [Item.from_dict(row) for _, row in frame.iterrows()] == items
        frame.to_csv(tmp_path / "again.csv")
        frame.astype({"seed": float}).to_parquet(tmp_path / "again.parquet")
        assert list(read_items(tmp_path / "again.csv")) == items
        assert list(read_items(tmp_path / "again.parquet")) == items


@pytest.mark.parametrize("pattern", ["a.jsonl", "a.parquet", "jsonl/*.jsonl", "parquet/*.parquet"])
def test_duckdb(folder, items, pattern):
    offline = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}
    with duckdb.connect(config=offline) as database:
        rows = database.sql(f"SELECT * FROM '{folder / pattern}'")
        found = [dict(zip(rows.columns, row, strict=True)) for row in rows.fetchall()]
        seeds = database.sql("SELECT seed FROM rows WHERE (options->>'moves') = '200'").fetchall()
    assert list(map(Item.from_dict, found)) == items
    assert seeds == [(item.seed,) for item in items if item.options.get("moves") == 200]


@pytest.mark.parametrize("n", [0, 1])
@pytest.mark.parametrize("task", list_tasks())
def test_every_task_has_the_one_schema(tmp_path, task, n):
    write_dataset(load_task(task), tmp_path / "a.parquet", n)
    schema = pq.read_schema(tmp_path / "a.parquet")
    assert ", ".join(f"{column.name} {column.type}" for column in schema) == (
        "id string, task string, revision int64, seed int64, options string, prompt string, "
        "answer string, metadata string, format_version int64"
    )
