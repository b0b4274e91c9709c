"""Interviewing every user of a panel in every way, and the figures that come of it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from rateagain.cluster.tasks import Client
from rateagain.data.arrays import Floats
from rateagain.data.catalog import Catalog
from rateagain.evaluation.interview.arms import Arm
from rateagain.evaluation.interview.marking import Marker, Marks
from rateagain.evaluation.interview.panel import Panel, Respondent, Target
from rateagain.evaluation.interview.replay import Interviewer, Turn, history_of, volunteered
from rateagain.evaluation.repeating import repeated
from rateagain.evaluation.report.blocks import Estimate
from rateagain.evaluation.resampling import RowResampling, gain_from, ratio
from rateagain.progress import watching, without_warnings
from rateagain.recommender.fitting import fit
from rateagain.recommender.recommender import Recommender


class Plan(NamedTuple):
    arms: list[Arm]
    stops: list[int]
    """The numbers of questions at which the model is tested, from 0 up."""
    given: int = 0
    """Ratings that each user has before the first question, the same for every arm."""


class _Setting(NamedTuple):
    recommender: Recommender
    plans: Sequence[Plan]
    depth: int
    target: Target
    seed: int


class _Interviewed(NamedTuple):
    """One person, under one plan."""

    counts: Marks
    turns: dict[Arm, list[Turn]]
    totals: dict[tuple[Arm, int], Marks]


class Results:
    """A `measure` is `item` or `topic`, for their RMSE, or `ndcg`. `stop` defaults to the last."""

    def __init__(self, plan: Plan, seed: int) -> None:
        self.plan, self._seed = plan, seed
        self.asked: dict[Arm, Counter[str]] = {arm: Counter() for arm in plan.arms}
        self.answered: dict[Arm, Counter[str]] = {arm: Counter() for arm in plan.arms}
        self._counts: list[Marks] = []
        self._totals: dict[tuple[Arm, int], list[Marks]] = {
            (arm, stop): [] for arm in plan.arms for stop in plan.stops
        }

    @property
    def questions(self) -> int:
        return self.plan.stops[-1]

    def add(self, interviewed: _Interviewed) -> None:
        self._counts.append(interviewed.counts)
        for arm, turns in interviewed.turns.items():
            self.asked[arm].update(turn.kind for turn in turns)
            self.answered[arm].update(turn.kind for turn in turns if turn.rating is not None)
        for key, marks in interviewed.totals.items():
            self._totals[key].append(marks)

    def has(self, measure: str) -> bool:
        return bool(_column(self._counts, measure).any())

    def share(self, arm: Arm, kind: str) -> float:
        """Of all the questions that `arm` could have asked."""
        return self.asked[arm][kind] / (self.questions * len(self._counts))

    def level(self, arm: Arm, measure: str = "item", stop: int | None = None) -> Estimate:
        return self._users.estimate(self._draws(arm, measure, stop))

    def progress(self, arm: Arm, measure: str = "item", stop: int | None = None) -> Estimate:
        """The share by which `measure` is better than before the first question."""
        return self._gain(self._draws(arm, measure, stop), self._draws(arm, measure, 0), measure)

    def path(self, arm: Arm, measure: str, stop: int) -> Estimate:
        """`level`, with the interval of its change since the start, which is far narrower."""
        now, start = self._draws(arm, measure, stop), self._draws(arm, measure, 0)
        return self._users.estimate(now - start + start[0])

    def lead(self, arm: Arm, over: Arm, measure: str = "item") -> Estimate:
        """The share by which `arm` ends better than `over`."""
        return self._gain(self._draws(arm, measure), self._draws(over, measure), measure)

    def _gain(self, draws: Floats, base: Floats, measure: str) -> Estimate:
        kept = ratio(draws, base)
        return self._users.estimate(gain_from(2 - kept if measure == "ndcg" else kept))

    def _draws(self, arm: Arm, measure: str, stop: int | None = None) -> Floats:
        totals = self._totals[arm, self.questions if stop is None else stop]
        everyone = np.ones(len(totals), np.bool_)
        pooled = ratio(
            *(self._users.mean(_column(each, measure), everyone) for each in (totals, self._counts))
        )
        return pooled if measure == "ndcg" else np.sqrt(pooled)

    @cached_property
    def _users(self) -> RowResampling:
        return RowResampling(np.arange(len(self._counts)), self._seed)


def run(
    panel: Panel,
    plans: Sequence[Plan],
    catalog: Catalog | None = None,
    seed: int = 0,
    settings: Mapping[str, Any] | None = None,
    client: Client = None,
) -> list[Results]:
    """One result for each plan. They share the fits."""
    results, folds = [Results(plan, seed) for plan in plans], panel.folds
    for place, fold in enumerate(folds, 1):
        with without_warnings(), watching(None):
            recommender = fit(panel.others(fold), catalog, seed=seed, **(settings or {}))
        label = "Interviewing" + f", fold {place} of {len(folds)}" * (len(folds) > 1)
        setting = _Setting(recommender, plans, panel.depth, panel.target, seed)
        for found in repeated(_interviews, setting, list(panel.respondents(fold)), label, client):
            for each, interviewed in zip(results, found, strict=True):
                each.add(interviewed)
    return results


def _interviews(setting: _Setting, person: Respondent) -> list[_Interviewed]:
    """One for each plan."""
    recommender, seed, found = setting.recommender, setting.seed + person.number, []
    marker = Marker(recommender, person, setting.target)
    for plan in setting.plans:
        given = volunteered(person.answers, plan.given, seed)
        interviewer = Interviewer(recommender, plan.stops[-1], setting.depth)
        own = _Interviewed(marker.counts, {}, {})
        marked: dict[object, Marks] = {}  # Arms often reach the same history.
        for arm in plan.arms:
            turns = own.turns[arm] = interviewer.interview(arm, person.answers, given, seed)
            for stop in plan.stops:
                rated = frozenset(turn for turn in turns[:stop] if turn.rating is not None)
                if rated not in marked:
                    history = history_of(given + turns[:stop], recommender.ratings)
                    marked[rated] = marker.totals(history)
                own.totals[arm, stop] = marked[rated]
        found.append(own)
    return found


def _column(marks: list[Marks], measure: str) -> Floats:
    return np.array([getattr(each, measure) for each in marks], np.float64)
