"""python -m benchmarks [PART]...: prints the tables of docs/benchmarks.md."""

import argparse
import logging
import os
import sys

# These pin OpenBLAS to slower kernels, which would handicap the peers.
for variable in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
    os.environ.pop(variable, None)


def main():
    from benchmarks import (
        breadth,
        cluster,
        engine,
        growth,
        interviews,
        portal,
        repeats,
        scale,
        service,
        topics,
    )
    from benchmarks.arena import install_peers

    parts = {
        "headline": engine.headline,
        "other-data": engine.other_data,
        "paper-models": repeats.paper_models,
        "repeats": repeats.repeats,
        "noise-speed": repeats.noise_speed,
        "topics": topics.topics,
        "interviews": interviews.interviews,
        "scale": scale.scale,
        "growth": growth.growth,
        "breadth": breadth.breadth,
        "service": service.service,
        "portal": portal.portal,
        "cluster": cluster.cluster,
    }
    parser = argparse.ArgumentParser(prog="python -m benchmarks")
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(parts)}; all if left out")
    parser.add_argument("--peer-python", default=sys.executable, help="3.12.5 or later")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(parts):
        parser.error(f"no such part: {', '.join(unknown)}")
    is_simulated = set(arguments.parts or parts) <= {"scale", "growth", "breadth"}
    if not is_simulated and not os.path.isdir(os.environ.get("RATEAGAIN_DATA", "")):  # noqa: PTH112
        parser.error("set RATEAGAIN_DATA to the data folder that docs/benchmarks.md describes")
    if set(arguments.parts or parts) - {"scale", "growth", "service", "portal", "cluster"}:
        install_peers(arguments.peer_python)
    logging.disable(logging.WARNING)
    for name in arguments.parts or parts:
        parts[name]()


if __name__ == "__main__":
    main()
