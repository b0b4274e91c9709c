import io
import json

import polars as pl
import pytest
from commands import run

from rateagain.store.catalogs import withdraw_items
from rateagain.store.database import Store

RATINGS, CATALOG = "examples/paintings.csv", "examples/painters.csv"
QUICK = ["--model", "item-mean"]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    db = str(tmp_path_factory.mktemp("site") / "site.db")
    run(["import", "--db", db, RATINGS, "--catalog", CATALOG])
    return db


def items_of(result):
    return set(pl.read_csv(io.BytesIO(result.stdout_bytes))["item"])


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (["recommend"], [*QUICK, "--rated", "Water Lilies=5"]),
        (["predict"], [RATINGS, *QUICK]),
        (["similar"], ["Water Lilies", "--model", "content"]),
        (["explain"], ["Water Lilies", "--model", "content", "--rated", "The Night Watch=2"]),
        (["evaluate"], QUICK),
        (["ask"], ["--strategy", "popular", "-n", "1", *QUICK]),
    ],
    ids=lambda words: words[0],
)
def test_a_database_gives_what_its_files_do(site, before, after):
    found = run([*before, "--db", site, *after]).stdout
    expected = run([*before, RATINGS, *after, "--catalog", CATALOG]).stdout
    found, expected = (pl.read_csv(each.encode()) for each in (found, expected))
    untimed = ~pl.selectors.contains("seconds")
    assert found.select(untimed).equals(expected.select(untimed))


@pytest.mark.parametrize(("command", "file"), [("denoise", RATINGS), ("catalog", CATALOG)])
def test_so_do_the_commands_without_a_model(site, command, file, monkeypatch):
    monkeypatch.setenv("RATEAGAIN_DB", "absent.db")
    expected = run([command, file, "--format", "csv"]).stdout
    monkeypatch.setenv("RATEAGAIN_DB", site)
    assert run([command, "--format", "csv"]).stdout == expected


def test_noise_and_a_study_read_the_trials(db, tmp_path):
    file = str(tmp_path / "repeats.csv")
    run(["simulate", "--users", "30", "--items", "20", "-o", file])
    run(["import", "--db", db, file])
    as_json = ["--format", "json"]
    assert run(["noise", "--db", db, *as_json]).stdout == run(["noise", file, *as_json]).stdout
    report = run(["study", "rerating", "--db", db, "--splits", "1", *QUICK, *as_json])
    assert json.loads(report.stdout)
    assert "tester:" not in report.output


def test_withdrawn_items_stay_out_of_lists_and_saved_models(tmp_path):
    db, model = str(tmp_path / "site.db"), str(tmp_path / "site.model")
    run(["import", "--db", db, RATINGS])
    visitor = ["--rated", "The Night Watch=2", "-n", "100"]
    every = items_of(run(["recommend", "--db", db, *QUICK, *visitor]))
    with Store.open(db) as store:
        assert withdraw_items(store, ["Water Lilies"]) == 1
    run(["fit", "--db", db, *QUICK, "-o", model])
    for command in ["recommend", model], ["ask", "--db", db, "--strategy", "popular", *QUICK]:
        assert items_of(run([*command, *visitor])) == every - {"Water Lilies"}


@pytest.mark.parametrize(
    ("line", "refusal"),
    [
        (f"noise {RATINGS} --db SITE", "not both"),
        ("noise", "give --db"),
        ("noise --db SITE --wide", "would be ignored"),
        ("noise --db SITE.absent", "There is no database"),
        ("study topics --db SITE --group x", "--group"),
        (f"study rerating {RATINGS} --study x", "Give --db"),
        ("study rerating --db SITE --study absent", "absent"),
    ],
)
def test_slips_are_named(site, line, refusal):
    assert refusal in run(line.replace("SITE", site), 2).stderr
