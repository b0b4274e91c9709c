"""What a command leaves unloaded, since loading is most of a short command's time."""

import subprocess
import sys
from pathlib import Path

PAINTINGS = Path(__file__).parents[2] / "examples" / "paintings.csv"


def test_cached_kernels_load_without_the_compiler_or_scipy():
    command = [sys.executable, "-X", "importtime", "-m", "rateagain", "recommend", PAINTINGS]
    for _ in range(2):  # The first may have to compile.
        done = subprocess.run(command, check=True, capture_output=True, text=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "numba" in loaded
    assert not loaded & {"numba.np.arraymath", "scipy.linalg", "scipy.sparse", "matplotlib"}
