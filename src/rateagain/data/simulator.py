"""Simulated ratings of any size, and the study of Amatriain et al. (2009) over again."""

import math
from collections.abc import Iterator
from dataclasses import replace
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from rateagain.data.arrays import Floats, Ints, Mask
from rateagain.data.blocks import Growing
from rateagain.data.raters import USUAL_SKEW, Skew, World, answers_at
from rateagain.data.ratings import Ratings
from rateagain.data.scale import Scale
from rateagain.data.sorting import places_in_runs
from rateagain.data.vocabulary import Vocabulary
from rateagain.errors import InputError, not_one_of
from rateagain.memory import require_memory

NOTE = "These ratings are simulated: no person gave them."
PRESETS = ("paper",)

_SPREAD, _MEAN = 0.28, 0.6
"""Of tastes, as shares of the scale."""
_MOST = 2**31 - 1
_COLUMNS: dict[str, type[np.generic]] = {
    "user": np.int32,
    "item": np.int32,
    "value": np.float64,
    "trial": np.int32,
}
_BYTES_A_RATING, _BYTES_AN_ID = 20, 60

# Table 1 of Amatriain et al. (2009). With the 1,682 pairs that it says were rated in all three
# trials, its counts fix how many were rated in each combination of them.
_PAPER_USERS, _PAPER_ITEMS, _PAPER_MEAN, _PAPER_SLIPS = 118, 100, 0.43, 0.005
_PAPER_PAIRS = {"123": 1682, "12": 156, "13": 92, "23": 48, "1": 255, "2": 75, "3": 87}
_PAPER_RMSE = {(0, 1): 0.573, (0, 2): 0.637, (1, 2): 0.557}


def simulate(
    users: int | None = None,
    items: int | None = None,
    trials: int | None = None,
    density: float | None = None,
    scale: Scale | str | tuple[float, ...] | None = None,
    seed: int = 0,
    *,
    repeated: float | None = None,
    noise: float | None = None,
    slips: float | None = None,
    unknown: float | None = None,
    preset: str | None = None,
) -> Ratings:
    """Simulated ratings, labelled so in their `notes` and their ids.

    Args:
        users, items, trials: Default: 500, 200 and 2.
        density: The share of all (user, item) that is asked in the first trial. Default: 0.1.
        scale: Default: `"1:5"`. Between whole numbers the step is 1 unless you give another.
        repeated: The share of those pairs that is asked in every later trial too. Default: 1.
        noise: The typical standard deviation of an answer, as a share of the scale. Default: 0.1.
        slips: The share of answers that land anywhere on the scale. Default: 0.01.
        unknown: The share of answers that are "unknown". Default: 0.
        preset: `paper`, in place of all but `seed`: the study of Amatriain et al. (2009).
    """
    given = users, items, trials, density, scale, repeated, noise, slips, unknown
    blocks = simulated_blocks(*given, seed=seed, preset=preset, is_kept=True)
    columns = {name: Growing(kind) for name, kind in _COLUMNS.items()}
    for block in blocks:
        for name, column in columns.items():
            column.add(getattr(block, name))
    whole: dict[str, Any] = {name: column.finish() for name, column in columns.items()}
    return replace(block, **whole)


def simulated_blocks(
    *given: Any,
    seed: int | None = 0,
    preset: str | None = None,
    skew: Skew = USUAL_SKEW,
    is_kept: bool = False,
    **named: Any,
) -> Iterator[Ratings]:
    """`simulate`, some users at a time. `is_kept` says that memory must hold all the blocks.

    `given` and `named` are the fields of a `_Plan`, where None stands for the default.
    """
    random = np.random.default_rng(
        _whole("seed", 0 if seed is None else seed, least=0, most=math.inf)
    )
    named |= zip(_Plan._fields, given, strict=False)
    wishes = {name: value for name, value in named.items() if value is not None}
    if preset is not None:
        if preset not in PRESETS:
            raise not_one_of("preset", preset, PRESETS)
        if wishes:
            raise InputError(f"The preset {preset!r} fixes all but the seed. Remove the rest.")
        return iter([_paper(random)])
    plan = _Plan(**{name: _checked(name, value) for name, value in wishes.items()})
    pairs = round(plan.users * plan.items * plan.density)
    size = pairs + round(pairs * plan.repeated) * (plan.trials - 1)
    if not 1 <= size <= _MOST:
        raise InputError(
            f"That would be {size:,} ratings, and there can be 1 to {_MOST:,}. "
            "Change the density, or the number of users, items or trials."
        )
    require_memory(
        _BYTES_AN_ID * (plan.users + plan.items) + _BYTES_A_RATING * size * is_kept,
        f"Simulating {size:,} ratings by {plan.users:,} users of {plan.items:,} items",
        "Ask for fewer" + ", or write them to a file with `rateagain simulate`" * is_kept + ".",
    )
    return _planned(plan, World(plan.users, plan.items, pairs, random, skew), random)


class _Plan(NamedTuple):
    users: int = 500
    items: int = 200
    trials: int = 2
    density: float = 0.1
    scale: Scale = Scale(1, 5, 1)
    repeated: float = 1.0
    noise: float = 0.1
    slips: float = 0.01
    unknown: float = 0.0


def _checked(name: str, value: Any) -> Any:
    if name == "scale":
        return _stepped(Scale.of(value))
    return _whole(name, value) if name in ("users", "items", "trials") else _share(name, value)


def _whole(name: str, value: object, least: int = 1, most: float = _MOST) -> int:
    if not (isinstance(value, Integral) and least <= int(value) <= most):
        limit = f"from {least} to {most:,}" if most < math.inf else f"of at least {least}"
        raise InputError(f"{name} is {value!r}. Give a whole number {limit}.")
    return int(value)


def _share(name: str, value: object) -> float:
    if not (isinstance(value, Real) and 0 <= float(value) <= 1):
        raise InputError(f"{name} is {value!r}. Give a share from 0 to 1, such as 0.1.")
    return float(value)


def _stepped(scale: Scale) -> Scale:
    is_stars = scale.step is None and scale.low % 1 == scale.high % 1 == 0
    return Scale(scale.low, scale.high, 1) if is_stars else scale


def _planned(plan: _Plan, world: World, random: np.random.Generator) -> Iterator[Ratings]:
    ids = _ids("user", plan.users), _ids("item", plan.items)
    done = repeats = 0
    has_rating = False
    for who, what, taste in world.blocks():
        done += len(who)
        again = round(done * plan.repeated) - repeats
        repeats += again
        asked = np.where(random.permutation(len(who)) < again, plan.trials, 1)
        user, item = np.repeat(who, asked), np.repeat(what, asked)
        error = random.normal(0, plan.noise * world.unsteadiness[user])
        position = _MEAN + _SPREAD * np.repeat(taste, asked) + error
        value = answers_at(position, plan.slips, plan.scale, random)
        value[random.random(len(error)) < plan.unknown] = np.nan
        has_rating = has_rating or not np.isnan(value).all()
        if not has_rating and done == world.counts.sum():
            raise InputError('That leaves no ratings: every answer is "unknown". Lower that share.')
        trial = places_in_runs(asked).astype(np.int32) + 1
        yield _labelled(*ids, user, item, value, trial, plan.scale)


def _paper(random: np.random.Generator) -> Ratings:
    """Everyone answers for every film in three trials, mostly with "unknown"."""
    scale, shape = Scale(1, 5, 1), (_PAPER_USERS, _PAPER_ITEMS, 3)
    world = World(_PAPER_USERS, _PAPER_ITEMS, sum(_PAPER_PAIRS.values()), random)
    ((user, item, taste),) = world.blocks()
    patterns = np.array([[trial in trials for trial in "123"] for trials in _PAPER_PAIRS])
    is_rated: Mask = random.permutation(np.repeat(patterns, list(_PAPER_PAIRS.values()), axis=0))
    error = random.normal(size=is_rated.shape) * world.unsteadiness[user, None]
    slips_seed = random.integers(_MOST)

    # With so few ratings, chance moves an RMSE by 0.03. So each trial's noise is adjusted until
    # these very draws give the table.
    noise = np.full(3, 0.07)
    for _ in range(40):
        position = _PAPER_MEAN + _SPREAD * taste[:, None] + noise * error
        rated = answers_at(position, _PAPER_SLIPS, scale, np.random.default_rng(slips_seed))
        rated[~is_rated] = np.nan
        for (first, second), rmse in _PAPER_RMSE.items():
            shortfall = rmse**2 - np.nanmean((rated[:, first] - rated[:, second]) ** 2)
            noise += 0.05 * shortfall * np.where(np.isin(range(3), (first, second)), 1, -0.5)
        noise = noise.clip(0)
    value = np.full(shape, np.nan)
    value[user, item] = rated
    user, item, trial = np.indices(shape, np.int32).reshape(3, -1)
    ids = _ids("user", _PAPER_USERS), _ids("item", _PAPER_ITEMS)
    return _labelled(*ids, user, item, value.ravel(), trial + 1, scale)


def _labelled(
    users: Vocabulary,
    items: Vocabulary,
    user: Ints,
    item: Ints,
    value: Floats,
    trial: Ints,
    scale: Scale,
) -> Ratings:
    is_topic = np.zeros(len(items), np.bool_)
    return Ratings(users, items, user, item, value, trial, None, scale, is_topic, (NOTE,))


def _ids(noun: str, count: int) -> Vocabulary:
    # Padded, so that they sort as the reader would number them.
    numbers = pl.int_range(1, count + 1, eager=True).cast(pl.String).str.zfill(len(str(count)))
    return Vocabulary((f"simulated-{noun}-" + numbers).rename("id"))
