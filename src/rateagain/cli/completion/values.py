"""The values that the shell offers on Tab.

The code that owns these names imports Numba, which a key press cannot wait for. So they are listed
again here, and tests/cli/test_completion.py fails if the two ever differ.
"""

import re
from collections.abc import Sequence

_KNN = "min_k=1 min_overlap=2 shrinkage=25 baselines=true,false damping=0.1"
_USER_KNN = f"k=40 {_KNN} mediated=false,true"
SETTINGS = {
    "bayes": "effort=normal,fast,best",
    "user-mean": "",
    "item-mean": "",
    "user-knn": _USER_KNN,
    "item-knn": f"k=20 {_KNN} keep=0",
    "svd": "factors=64 epochs=30 learning_rate=0.05 regularization=0.055 prior=5",
    "content": "anchor=0.5",
    "hybrid": f"{_USER_KNN} anchor=0.5 switch=3",
}
"""Each model's keys, with the default and then any other choices."""
_RULES = ("mildest", "mean", "latest", "first")
_STRATEGIES = ("value", "popular", "entropy0", "random", "surprise", "extreme", "mild")
VALUES: dict[str, Sequence[str]] = {
    "--model": list(SETTINGS),
    "--mix": ("same", "both", "mediated"),
    "--repeats": _RULES,
    "--rule": _RULES,
    "ask --only": ("item", "topic", "rerate"),
    "ask --strategy": (*_STRATEGIES, "noisy-users"),
    "interview --strategy": (*_STRATEGIES, "random-rerate"),
}
"""By option, or by command and option. An option that is a `Literal` needs no entry."""


def assignments(earlier: Sequence[str], typed: str) -> list[str]:
    """For --set: the keys of the models named so far, or of all. After a key, its values."""
    models = SETTINGS.keys() & re.findall(r"--model[ =](\S+)", " ".join(earlier))
    listing = " ".join(SETTINGS[model] for model in sorted(models or SETTINGS))
    found = [
        key + value * ("=" in typed)
        for key, values in re.findall(r"(\w+=)(\S+)", listing)
        for value in values.split(",")
    ]
    return list(dict.fromkeys(found))
