"""The demo's earlier visitors, who are simulated.

taste = generosity + the work's appeal + the visitor's liking for its topics + a quirk
"""

import numpy as np

from rateagain.data.arrays import Floats
from rateagain.data.raters import answers_at
from rateagain.data.scale import Scale
from rateagain.demo.gallery import Work
from rateagain.store.answers import Answer

SCALE = Scale(1, 5, 1)
VISITORS = 240

_DAY = 86_400
_DAYS = 42
# Standard deviations, as shares of the scale.
_LIKING = {"style": 0.15, "palette": 0.14, "form": 0.06, "composition": 0.05}
_GENEROSITY, _APPEAL, _QUIRK, _NOISE = 0.06, 0.045, 0.05, 0.09
_MEAN, _OF_FAMILY, _SHARED = 0.56, 0.55, 0.3
"""The last two are the parts of a liking that come from the broader topic, and from fashion."""
_SLIPS, _UNKNOWN, _RETURNING = 0.01, 0.04, 0.5


def simulated_answers(works: list[Work], now: float) -> list[Answer]:
    """Six weeks of visits that end before `now`, in order of time."""
    random = np.random.default_rng(0)
    ids, tastes = _tastes(works, random)
    answers = []
    for number, taste in enumerate(tastes, 1):
        answers += _visits(f"simulated-{number}", ids, len(works), taste, now, random)
    return sorted(answers, key=lambda answer: answer.time or 0)


def _tastes(works: list[Work], random: np.random.Generator) -> tuple[list[str], Floats]:
    """The ids of the works and then the topics, and each visitor's place for each on the scale."""
    likings: dict[str, Floats] = {}

    def liking(topic: str, family: Floats | None = None) -> Floats:
        if topic not in likings:
            own = random.normal(_SHARED * random.normal(), 1, VISITORS)
            rest = (1 - _OF_FAMILY**2) ** 0.5
            likings[topic] = own if family is None else _OF_FAMILY * family + rest * own
        return likings[topic]

    of_works = [
        random.normal(random.normal(0, _APPEAL), _QUIRK, VISITORS)
        + sum(
            _LIKING[name] * liking(f"{name}:{topic}", liking(f"{name}:{family}"))
            for name, topic, family in work.topics
        )
        for work in works
    ]
    # People speak more strongly of a topic than their ratings of its works would suggest.
    of_topics = [(0.1 + _LIKING[id.partition(":")[0]]) * each for id, each in likings.items()]
    generosity = random.normal(_MEAN, _GENEROSITY, (VISITORS, 1))
    return [work.id for work in works] + list(likings), generosity + np.array(
        of_works + of_topics
    ).T


def _visits(
    user: str, ids: list[str], works: int, taste: Floats, now: float, random: np.random.Generator
) -> list[Answer]:
    noise = _NOISE * random.lognormal(0, 0.35)

    def sitting(asked: list[int], start: float) -> list[tuple[int, float, float]]:
        places = random.normal(taste[asked], noise)
        times = start + np.cumsum(random.uniform(3, 15, len(asked)))
        ratings = answers_at(places, _SLIPS, SCALE, random)
        return list(zip(asked, ratings.tolist(), times.tolist(), strict=True))

    seen = random.permutation(works)[: 8 + int(random.lognormal(3.1, 0.55))].tolist()
    named = (works + random.permutation(len(ids) - works)[: random.poisson(4)]).tolist()
    arrival = now - _DAY * (0.05 + _DAYS * random.random() ** 1.3)
    first = sitting(random.permutation(seen + named).tolist(), arrival)
    rated = [each for each in first if random.random() >= _UNKNOWN]
    answers = [
        Answer(user, ids[at], rating if (at, rating, time) in rated else None, time=time)
        for at, rating, time in first
    ]
    return_time = arrival + _DAY * random.uniform(1, 9)
    if random.random() < _RETURNING and return_time < now - _DAY / 20:
        shuffled = [rated[place] for place in random.permutation(len(rated))]
        drawn = [at for at, _, _ in shuffled[:4]]
        mild = [at for at, rating, _ in shuffled[4:] if rating == 3][:2]
        answers += [
            Answer(user, ids[at], rating, rerating=True, time=time, at_random=at in drawn)
            for at, rating, time in sitting(drawn + mild, return_time)
        ]
    return answers
