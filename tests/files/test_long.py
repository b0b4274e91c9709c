import gzip

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import rateagain as ra
from rateagain.data import blocks
from rateagain.errors import InputError
from rateagain.files import long_text

ROWS = "".join(f"u{n % 23},i{n % 7},{n % 5 + 1 if n % 50 else ''}\n" for n in range(1, 400))
SHEET = "user,item,question,trial,rating\n" + "".join(f"u{n},i1,rerate,9,2\n" for n in range(90))


def in_blocks(monkeypatch):
    monkeypatch.setattr(long_text, "LONG", 500)
    monkeypatch.setattr(long_text, "BLOCK", 300)


@pytest.mark.parametrize(
    "text",
    [
        ROWS,
        "An export\n\nuser,item,rating\n\n" + ROWS,
        ("who,what,how\n" + ROWS).replace(",", ";").replace("\n", "\r\n"),
        "user,item,rating,review\n" + ROWS.replace("\n", ',"So\nso, ""really"""\n'),
        "user,item,rating\n" + ROWS + SHEET,
        gzip.compress(f"item,user,rating\n{ROWS}".encode()),
    ],
    ids=["bare", "titled", "unusual", "quoted", "sheet", "gzip"],
)
def test_long_text_reads_as_short_text_does(saved, monkeypatch, text):
    short = ra.read_ratings(saved(text))
    in_blocks(monkeypatch)
    assert long_text.is_long_text(saved(text))
    long = ra.read_ratings(saved(text))
    assert_frame_equal(long.to_frame(), short.to_frame())
    assert sorted(long.notes) == sorted(short.notes)


def test_a_fault_in_a_later_block_has_its_own_line(saved, monkeypatch):
    in_blocks(monkeypatch)
    with pytest.raises(InputError, match="line 402: 'good'"):
        ra.read_ratings(saved(f"Title\nuser,item,rating\n{ROWS}u,i,good\n"))


@pytest.mark.parametrize("repeated", [0, 0.2, 1])
def test_a_long_log_is_measured_denoised_and_saved_as_a_short_one(monkeypatch, tmp_path, repeated):
    log = ra.simulate(60, 40, 3, repeated=repeated, unknown=0.1).to_frame()
    log = log.sample(fraction=1, shuffle=True, seed=0)

    def results():
        ratings = ra.read_ratings(log, unknown="")
        noise = ra.measure_noise(ratings)
        ra.fit(ratings, model="item-mean").save(tmp_path / "a.model")
        figures = [noise.pairs, noise.repeated, noise.barrier, noise.deviation, noise.reliability]
        return (
            *(noise.trials, noise.by_rating, noise.by_user, noise.by_item),
            pl.DataFrame([np.array(figures, float)]),
            *(ra.denoise(ratings, rule) for rule in ("mildest", "mean")),
            ra.load(tmp_path / "a.model").ratings.to_frame(),
        )

    short = results()
    monkeypatch.setattr(blocks, "ROWS_A_BLOCK", 50)
    for long, expected in zip(results(), short, strict=True):
        assert_frame_equal(long, expected)


def test_what_cannot_fit_is_refused_with_the_estimate(saved, tmp_path, monkeypatch):
    text = saved("user,item,rating\n" + ROWS * 10)
    pl.read_csv(text).write_parquet(tmp_path / "a.parquet")
    monkeypatch.setenv("RATEAGAIN_MEMORY", "100k")
    for path in (text, tmp_path / "a.parquet"):
        with pytest.raises(InputError, match=r"3,99\d ratings needs about 0.112 MB.* 0.1 MB"):
            ra.read_ratings(path)
    monkeypatch.setenv("RATEAGAIN_MEMORY", "1 GiB")
    assert len(ra.read_ratings(text))
    with pytest.raises(InputError, match=r"needs about 4\.0 GB"):
        ra.simulate(100_000, 10_000)
    monkeypatch.setenv("RATEAGAIN_MEMORY", "plenty")
    with pytest.raises(InputError, match="such as 4G"):
        ra.read_ratings(text)


def test_a_containers_limit_counts(tmp_path, monkeypatch):
    from rateagain import memory

    (tmp_path / "job" / "step").mkdir(parents=True)
    (tmp_path / "own").write_text("0::/job/step\n")
    (tmp_path / "job" / "step" / "memory.max").write_text("max\n")
    (tmp_path / "job" / "memory.max").write_text("200000000\n")
    monkeypatch.setattr(memory, "_OWN_GROUPS", tmp_path / "own")
    monkeypatch.setattr(memory, "_GROUPS", tmp_path)
    with pytest.raises(InputError, match="this container may use 200 MB"):
        memory.require_memory(3e8, "It", "Do less.")
