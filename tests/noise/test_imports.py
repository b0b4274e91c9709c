import subprocess
import sys

import polars as pl

import rateagain as ra
from rateagain.noise import mildest
from rateagain.noise.denoise import denoise_ratings

SCRIPT = """
import sys
from rateagain.files.ratings import read_ratings
from rateagain.noise.denoise import denoise_ratings
from rateagain.noise.measures import measure

ratings = read_ratings(sys.argv[1])
measure(ratings)
denoise_ratings(ratings).frame().write_parquet(sys.argv[2])
print(*sorted({"numba", "scipy", "charset_normalizer"} & sys.modules.keys()))
"""


def test_a_small_file_needs_no_heavy_import_and_gives_the_compiled_result(tmp_path, monkeypatch):
    source, result = tmp_path / "ratings.csv", tmp_path / "denoised.parquet"
    ra.simulate(60, 40, 5, 0.3, noise=0.3).to_frame().write_csv(source)
    command = [sys.executable, "-c", SCRIPT, source, result]
    assert not subprocess.run(command, check=True, capture_output=True).stdout.strip()
    monkeypatch.setattr(mildest, "_WORTH_NUMBA", 0)
    compiled = denoise_ratings(ra.read_ratings(source))
    assert compiled.dropped
    assert compiled.frame().equals(pl.read_parquet(result))
