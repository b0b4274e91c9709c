"""What a study asks, and when. It is frozen when the study is made."""

import json
from dataclasses import asdict, dataclass, field
from typing import Literal, NamedTuple, Self, TypeAlias

Order: TypeAlias = Literal["random", "popular", "obscure"]
"""The study's one shuffle; the most popular first; the least popular first."""


class Round(NamedTuple):
    order: Order
    gap: float = 0
    """The least seconds since the participant finished the round before."""


@dataclass(frozen=True)
class Design:
    kind: str
    """What the panel holds: item or topic."""
    by_popularity: tuple[str, ...]
    """The panel's ids, the most popular first."""
    shuffled: tuple[str, ...]
    rounds: tuple[Round, ...]
    allows_free_use: bool
    welcome: str = ""
    """The curator's own words to the participants."""
    examples: dict[str, list[str]] = field(default_factory=dict)
    """The works that each topic is shown with, so that it looks the same in every round."""

    def sequence(self, round: int) -> tuple[str, ...]:
        """The panel in the order of a round. They count from 1."""
        order = self.rounds[round - 1].order
        if order == "random":
            return self.shuffled
        return self.by_popularity if order == "popular" else self.by_popularity[::-1]

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def from_json(cls, text: str) -> Self:
        fields = json.loads(text)
        panels = {name: tuple(fields[name]) for name in ("by_popularity", "shuffled")}
        return cls(**fields | panels | {"rounds": tuple(map(Round._make, fields["rounds"]))})
