"""The routes that ask the model."""

from typing import Annotated, Any

import numpy as np
from fastapi import APIRouter, Body, Query
from fastapi.concurrency import run_in_threadpool

from rateagain.data.scale import Scale
from rateagain.errors import FieldError
from rateagain.service.service import Service
from rateagain.web.api.advice_shapes import (
    Asking,
    Choice,
    Comparing,
    Explaining,
    History,
    Neighbour,
    Predicting,
    Prediction,
    Question,
    Reason,
    Recommendation,
    SomeonesChoice,
    UsersChoice,
    Wanted,
)
from rateagain.web.api.problems import blaming, documented
from rateagain.web.api.results import Results

_PLAIN = frozenset({"user", "n", "kind"})
_HISTORY = {"SK-C-5": 5, "SK-A-2344": 2}


def add_routes(api: APIRouter, service: Service) -> None:
    def chosen(choice: Choice, user: str | None, history: History | None = None) -> Any:
        how = {
            name: getattr(choice, name) for name in choice.model_fields_set - {"user", "history"}
        }
        how |= {name: how.get(name) or None for name in ("topic", "property")}
        with blaming("property", "topic"):
            return {"results": service.recommend(user, history=history, **how)}

    @api.get("/recommendations", response_model=Results[Recommendation])
    async def recommend(query: Annotated[UsersChoice, Query()]) -> Any:
        """What the user has not rated, best first. It reflects every rating stored so far."""
        if query.model_fields_set <= _PLAIN:
            return {"results": await service.recommendations(query.user, query.n, query.kind)}
        return await run_in_threadpool(chosen, query, query.user)

    @api.post("/recommendations", response_model=Results[Recommendation], responses=documented(413))
    def recommend_from_history(
        body: Annotated[SomeonesChoice, Body(examples=[{"history": _HISTORY, "n": 5}])],
    ) -> Any:
        """The same for a `history`, which is not stored. With none, for a newcomer."""
        if body.user is not None:
            return chosen(body, body.user)
        return chosen(body, None, _within(service.scale, body.history or {}))

    @api.post("/predictions", response_model=Results[Prediction], responses=documented(413))
    def predict(
        body: Annotated[Predicting, Body(examples=[[{"user": "ana", "item": "SK-C-5"}]])],
    ) -> Any:
        """Predicted ratings, in the order asked for."""
        wanted = Wanted.model_construct(pairs=body) if isinstance(body, list) else body
        if wanted.history is not None:
            history = _within(service.scale, wanted.history)
            return {"results": service.predict_for(history, wanted.items) if wanted.items else []}
        pairs = [(pair.user, pair.item) for pair in wanted.pairs]
        if wanted.user is not None:
            pairs = [(wanted.user, item) for item in wanted.items]
        return {"results": service.predict(pairs) if pairs else []}

    @api.get("/questions", response_model=Results[Question])
    def ask(query: Annotated[Asking, Query()]) -> Any:
        """What to ask next: the answers that would improve the user's recommendations most."""
        with blaming("only", "strategy"):
            return {"results": service.questions(**query.model_dump(exclude_unset=True))}

    @api.get("/explanations", response_model=Results[Reason])
    def explain(query: Annotated[Explaining, Query()]) -> Any:
        """The user's own ratings that most raised the item's score."""
        return {"results": service.explain(query.user, query.item, query.n)}

    @api.get("/similar", response_model=Results[Neighbour])
    def find_similar(query: Annotated[Comparing, Query()]) -> Any:
        """For an unknown item, the most popular ones."""
        return {"results": service.similar(query.item, query.n, user=query.user, kind=query.kind)}


def _within(scale: Scale, history: History) -> History:
    ratings = np.array(list(history.values()), np.float64)
    for place in np.flatnonzero((ratings < scale.low) | (ratings > scale.high))[:1]:
        message = f"The rating {ratings[place]:g} is off the scale {scale}."
        raise FieldError(message, "history", list(history)[place])
    return history
