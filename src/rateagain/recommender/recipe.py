"""How to fit, checked before any ratings are read."""

from dataclasses import dataclass, replace
from typing import Any, Self

from rateagain.arguments import whole_number
from rateagain.errors import InputError, not_one_of
from rateagain.models.model import Model
from rateagain.models.registry import MODELS, model_named
from rateagain.models.settings import settings_by_model
from rateagain.noise.denoise import check_rule
from rateagain.recommender.collection import Collection
from rateagain.recommender.engine import Diet


@dataclass(frozen=True)
class Recipe:
    kind: type[Model]
    settings: Any
    mix: str
    diet: Diet
    seed: int

    @classmethod
    def of(
        cls,
        model: str = "bayes",
        mix: str | None = None,
        repeats: str | None = None,
        gamma: float | None = None,
        seed: int = 0,
        **settings: object,
    ) -> Self:
        """From the keywords of `fit`."""
        kind, typed = model_named(model), settings_by_model([model], settings)[model]
        seed, mix = whole_number("seed", seed, least=0), checked_mix(model, mix)
        if getattr(typed, "mediated", False) or mix == "mediated":
            mix, typed = "mediated", replace(typed, mediated=True)
        if repeats is not None:
            check_rule(repeats, gamma)
        if gamma is not None and repeats != "mildest":
            raise InputError(
                "gamma belongs to the rule mildest. Add --repeats mildest, or remove it."
            )
        return cls(
            kind, typed, mix, Diet(None, repeats, None if gamma is None else float(gamma)), seed
        )

    def diets(self, collection: Collection) -> list[Diet]:
        """One for each model to fit."""
        if self.mix == "same" and collection.is_topic.any():
            return [self.diet._replace(kind="item"), self.diet._replace(kind="topic")]
        return [self.diet]


def checked_mix(model: str, mix: str | None) -> str:
    mixes = model_named(model).mixes
    if mix is not None and mix not in mixes:
        if others := [name for name in MODELS if mix in model_named(name).mixes]:
            raise InputError(f"The mix {mix} is only for {' and '.join(others)}, not for {model}.")
        raise not_one_of("mix", mix, mixes)
    return mix or mixes[0]
