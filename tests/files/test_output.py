import io
import json
import os

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rateagain.data.vocabulary import id_text
from rateagain.errors import InputError
from rateagain.files.atomic import replacing
from rateagain.files.output import check_output, stream_frames, write_frames
from rateagain.files.ratings import read_ratings

SUFFIXES = [".csv", ".tsv", ".parquet", ".json", ".jsonl"]
FRAME = pl.DataFrame({"item": ["=1+1", "-7", "@x", "'=x", "it's"], "score": -1.5})

ids = st.text("ab07 ,;|:\t\n\"'=+-@#{[é東", min_size=1, max_size=6).map(id_text).filter(bool)
answers = st.dictionaries(
    st.tuples(ids, ids, st.integers(1, 3)),
    st.tuples(st.floats(-1e6, 1e6), st.integers(0, 2 * 10**9)),
    min_size=1,
    max_size=8,
)


@pytest.mark.parametrize("suffix", SUFFIXES)
@given(answers=answers)
def test_output_imports_unchanged(tmp_path_factory, suffix, answers):
    rows = [(user, item, r, trial, t) for (user, item, trial), (r, t) in answers.items()]
    frame = pl.DataFrame(rows, ["user", "item", "rating", "trial", "time"], orient="row")
    frame = frame.with_columns(pl.from_epoch("time").dt.replace_time_zone("UTC"))
    path = tmp_path_factory.getbasetemp() / f"out[1]{suffix}"
    write_frames([frame[:0], frame[:3], frame[3:]], path)
    assert read_ratings(path).to_frame().rows() == frame.rows()


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize("id", ["x\r\ny", "x\ry", "x\ufeffy"])
def test_returns_and_marks_inside_an_id_survive(tmp_path, suffix, id):
    frame = pl.DataFrame({"user": [id, "ann"], "item": ["a", id], "rating": 4})
    write_frames([frame], tmp_path / f"out{suffix}")
    assert read_ratings(tmp_path / f"out{suffix}").to_frame()[:, :3].rows() == frame.rows()


@given(st.text("ab1 ,;|:\t\n\r\"'.#{}[]", max_size=40), st.booleans())
def test_any_text_is_read_or_refused(tmp_path_factory, text, wide):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_text(text)
    try:
        assert len(read_ratings(path, wide=wide))
    except InputError:
        return


def streamed(frames, format):
    stream = io.BytesIO()
    stream_frames(frames, stream, format)
    return stream.getvalue().decode()


def test_formulas_are_escaped_in_csv_only():
    cells = [line.split(",")[0] for line in streamed([FRAME], "csv").split()]
    assert cells == ["item", "'=1+1", "-7", "'@x", "''=x", "it's"]
    assert json.loads(streamed([FRAME, FRAME[:0], FRAME], "json")) == FRAME.to_dicts() * 2


def test_no_rows(tmp_path):
    assert streamed([FRAME[:0]], "csv") == "item,score\n"
    assert json.loads(streamed([], "json")) == []
    write_frames([], tmp_path / "none.parquet")
    assert pl.read_parquet(tmp_path / "none.parquet").is_empty()


@pytest.mark.parametrize("format", ["csv", "json"])
def test_a_closed_pipe(format):
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing, "wb", buffering=0) as stream, pytest.raises(BrokenPipeError):
        stream_frames([FRAME], stream, format)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_an_interruption_leaves_the_old_file(saved, tmp_path, suffix):
    def frames():
        yield FRAME
        raise KeyboardInterrupt

    path = saved("old", f"out{suffix}")
    with pytest.raises(KeyboardInterrupt):
        write_frames(frames(), path)
    assert path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(
    ("name", "message"), [("a.xls", r"\.csv"), ("no/a.csv", "does not exist"), ("d.csv", "folder")]
)
def test_check_output(tmp_path, name, message):
    (tmp_path / "d.csv").mkdir()
    with pytest.raises(InputError, match=message):
        check_output(tmp_path / name)


def test_replacing_keeps_permissions_and_links(saved, tmp_path):
    old, new, link = saved("old"), tmp_path / "new", tmp_path / "link"
    normal = old.stat().st_mode
    old.chmod(0o600)
    link.symlink_to(old)
    for path in (new, link):
        with replacing(path) as temporary:
            temporary.write_text("new")
    assert (new.stat().st_mode, old.stat().st_mode & 0o777) == (normal, 0o600)
    assert link.is_symlink()
    assert old.read_text() == "new"
