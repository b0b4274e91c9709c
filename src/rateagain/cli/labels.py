"""Lists show labels, so what is typed on the command line may be a label in place of an id."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from rateagain.errors import InputError
from rateagain.progress import log

if TYPE_CHECKING:
    from rateagain.recommender.recommender import Recommender


def id_of(typed: str, recommender: "Recommender") -> str:
    """A known id stands. So does text that is no label either, for the model to say so."""
    from rateagain.data.vocabulary import id_text
    from rateagain.recommender.inputs import examples, find

    ids, labels = recommender.collection.ids, recommender.collection.labels
    if find(ids, typed).numbers[0] < len(ids):
        return typed
    text = id_text(typed)
    for is_match in labels == text, labels.str.to_lowercase() == text.lower():
        found = ids.ids.filter(is_match)
        if len(found) > 1:
            raise InputError(f"{len(found):,} are called {text!r}. Give an id: {examples(found)}.")
        if len(found):
            log.info("Took %r for the id %r.", text, found[0])
            return str(found[0])
    return typed


def ids_of(typed: list[str] | None, recommender: "Recommender") -> list[str] | None:
    return [id_of(each, recommender) for each in typed] if typed else None


def by_id(history: Any, recommender: "Recommender") -> Any:
    """The history of `--rated`, by id. One from a file holds ids already."""
    if not isinstance(history, dict):
        return history
    return one_rating_each((id_of(typed, recommender), rating) for typed, rating in history.items())


def one_rating_each(given: Iterable[tuple[str, str]]) -> dict[str, str]:
    rated: dict[str, str] = {}
    for item, rating in given:
        if rated.setdefault(item, rating) != rating:
            raise InputError(f"--rated gives {item!r} two ratings. Keep one, or use --history.")
    return rated
