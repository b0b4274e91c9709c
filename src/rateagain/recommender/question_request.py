"""What a caller may ask of `ask`, checked before any model is fitted."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from rateagain.arguments import whole_number
from rateagain.asking.baselines import BASELINES
from rateagain.asking.manners import Manners
from rateagain.asking.rerating import HINDSIGHT, NEEDS_HINDSIGHT, STRATEGIES
from rateagain.errors import InputError, not_one_of

_KINDS = ("item", "topic", "rerate")
_USUAL_QUESTIONS = 10
_MOST_PER_USER = 20


@dataclass(frozen=True)
class QuestionRequest:
    n: int | None = None
    budget: str | float | None = None
    per_user: int | None = None
    only: str | Iterable[str] | None = None
    strategy: str = "value"
    seed: int = 0
    gap_days: float | None = None
    rerate_share: float | None = None
    most_trials: int | None = None
    random_share: float | None = None

    def __post_init__(self) -> None:
        if self.strategy == HINDSIGHT:
            raise InputError(NEEDS_HINDSIGHT)
        names = dict.fromkeys(("value", *BASELINES, *STRATEGIES))
        if self.strategy not in names:
            raise not_one_of("strategy", self.strategy, (n for n in names if n != HINDSIGHT))
        if self.n is not None and self.budget is not None:
            raise InputError("Give n, which is for each user, or a budget for all, but not both.")
        for name, least in ("n", 1), ("per_user", 0), ("seed", 0):
            if getattr(self, name) is not None:
                whole_number(name, getattr(self, name), least)
        if self.n is not None and 0 < (self.per_user or 0) < self.n:
            raise InputError(
                f"-n {self.n} is for each user, and --per-user allows fewer. Remove one."
            )
        self.total(pairs=0, users=0)
        self.manners(has_times=False)

    @cached_property
    def kinds(self) -> frozenset[str]:
        """The kinds of question to ask."""
        can = set(_KINDS)
        if self.strategy != "value":
            can = {"item", "topic"} if self.strategy in BASELINES else {"rerate"}
        if self.only is None:
            return frozenset(can)
        wanted = frozenset([self.only] if isinstance(self.only, str) else self.only)
        for kind in wanted.difference(_KINDS):
            raise not_one_of("kind of question", kind, _KINDS)
        if not wanted <= can and not (self.strategy == "random" and wanted == {"rerate"}):
            raise InputError(
                f"The strategy {self.strategy} asks only {' or '.join(sorted(can))} questions. "
                "Change --only, or choose the strategy value."
            )
        return wanted

    @property
    def needs_model(self) -> bool:
        return self.strategy in ("value", "surprise")

    @property
    def most_each(self) -> int | None:
        if self.budget is None:
            return self.n or self.per_user or _USUAL_QUESTIONS
        return _MOST_PER_USER if self.per_user is None else self.per_user or None

    def manners(self, has_times: bool) -> Manners:
        """Whoever asks for re-ratings alone has lifted the cap on their share."""
        return Manners.of(
            has_times,
            gap_days=self.gap_days,
            rerate_share=1 if self.kinds == {"rerate"} else self.rerate_share,
            most_trials=self.most_trials,
            random_share=self.random_share,
        )

    def total(self, pairs: int, users: int) -> int:
        """How many questions to ask in all, of people who have rated `pairs`."""
        if self.budget is None:
            return users * (self.most_each or 0)
        text = str(self.budget).strip()
        try:
            number = float(text.removesuffix("%"))
        except ValueError:
            number = math.nan
        if text.isdecimal() and number >= 1:
            return int(text)
        share = number / 100 if text.endswith("%") else number
        if not 0 < share <= 1:
            raise InputError(
                f"Cannot use the budget {self.budget!r}. Give a number of questions, such as 5000, "
                "or a share of the ratings up to 100%, such as 20%."
            )
        return max(round(share * pairs), min(pairs, 1))
