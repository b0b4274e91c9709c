"""The live recommender: the one object behind the API and the portal."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import Future
from contextlib import ExitStack
from functools import partial
from threading import Event
from typing import Any, Self, TypeAlias

from rateagain.arguments import whole_number
from rateagain.asking.manners import Manners
from rateagain.data.catalog import Catalog
from rateagain.data.scale import Scale
from rateagain.data.vocabulary import id_text
from rateagain.errors import InputError, UnavailableError
from rateagain.kernels.threads import one_blas_thread
from rateagain.progress import without_warnings
from rateagain.recommender.question_request import QuestionRequest
from rateagain.recommender.recommender import Recommender
from rateagain.service.directory import Directory
from rateagain.service.eraser import Eraser
from rateagain.service.follower import Follower
from rateagain.service.grouping import Grouper
from rateagain.service.keeper import Keeper
from rateagain.service.refitter import Refitter
from rateagain.service.refitting import Refitting
from rateagain.service.routine import Routine
from rateagain.service.status import Status
from rateagain.store import catalogs, log, refits
from rateagain.store.answers import Answer, Recorded
from rateagain.store.database import Store
from rateagain.store.recording import record

Rows: TypeAlias = list[dict[str, Any]]


class Service:
    """Threads may share it. `with` starts and stops its own."""

    def __init__(
        self,
        store: Store,
        recipe: Mapping[str, Any] | None = None,
        refitting: Refitting | None = None,
        manners: Mapping[str, Any] | None = None,
    ) -> None:
        """`recipe` holds keywords of `fit`, and `manners` the limits on re-ratings of `ask`."""
        self.store, self._manners = store, dict(manners or {})
        self.manners = Manners.of(True, **self._manners)
        self._keeper = Keeper(store)
        self._eraser = Eraser(store, self._keeper)
        self._refitter = Refitter(store, self._keeper, dict(recipe or {}), refitting or Refitting())
        self._writes = Grouper[Sequence[Answer], list[Recorded]](
            "write", partial(record, store), len
        )
        self._lists = Grouper[tuple[str, int, str], Rows]("list", self._list, lambda job: job[1])
        self._upkeep = Routine("follow the store", self._keep_up, seconds=0.25)
        self._refits = Routine("refit", self._refitter.refit_if_due, seconds=1)
        self._ready, self._running = Event(), ExitStack()

    def __enter__(self) -> Self:
        # An idle BLAS thread spins for many milliseconds, on a core that requests need.
        self._running.enter_context(one_blas_thread)
        for worker in self._upkeep, self._refits, self._lists, self._writes:
            worker.start()
            self._running.callback(worker.stop)
        self._running.callback(self._refitter.stop)
        return self

    def __exit__(self, *_: object) -> None:
        self._running.close()

    @property
    def is_ready(self) -> bool:
        return self._ready.is_set()

    def wait_until_ready(self, timeout: float | None = None) -> bool:
        return self._ready.wait(timeout)

    @property
    def scale(self) -> Scale:
        return self.store.head().scale

    @property
    def directory(self) -> Directory:
        return self._current().view.directory

    def record(self, answers: Sequence[Answer]) -> Future[list[Recorded]]:
        """All or none. The future resolves once they are durable."""
        return self._writes.submit(answers)

    async def recorded(self, answers: Sequence[Answer]) -> list[Recorded]:
        """`record` for an event loop."""
        return await self._writes.awaited(answers)

    def ratings(self, user: str) -> list[log.Standing]:
        return log.standing(self.store, [id_text(user)])

    async def recommendations(self, user: str, n: int = 10, kind: str = "item") -> Rows:
        """`recommend` without filters, for the many who ask at the same moment."""
        return await self._lists.awaited((id_text(user), whole_number("n", n, least=1), kind))

    @without_warnings()
    def recommend(
        self,
        user: str | None = None,
        n: int = 10,
        *,
        history: Mapping[str, Any] | None = None,
        **choice: Any,
    ) -> Rows:
        """As `Recommender.recommend`, for one person."""
        if user is None and history is None:
            raise InputError("Give a user or a history.")
        return _listed(self._knowing(user), user, n, history=history, **choice)

    @without_warnings()
    def predict(self, pairs: Sequence[tuple[str, str]]) -> Rows:
        asked = [(id_text(user), id_text(item)) for user, item in pairs]
        found: dict[tuple[str, str], dict[str, Any]] = {}
        for recommender, users in self._current().recommenders(user for user, _ in asked):
            theirs = set(users)
            some = [pair for pair in asked if pair[0] in theirs]
            found.update(zip(some, recommender.predict(some).to_dicts(), strict=True))
        return [found[pair] for pair in asked]

    @without_warnings()
    def predict_for(self, history: Mapping[str, Any], items: Sequence[str]) -> Rows:
        return self._knowing(None).predict(list(items), history=history).to_dicts()

    @without_warnings()
    def questions(self, user: str, n: int = 1, **how: Any) -> Rows:
        follower, user = self._current(), id_text(user)
        view, kinds = follower.view, QuestionRequest(only=how.get("only")).kinds
        if kinds == {"topic"} and not _has_topics(view.recommender):
            return []
        if "strategy" not in how and (strategy := view.strategy(kinds)) != "value":
            how |= {"strategy": strategy, "only": kinds & QuestionRequest(strategy=strategy).kinds}
        how = self._manners | how
        sheet = view.recommender.ask(history=follower.ratings([user]), n=n, **how)
        return [row | {"user": user} for row in sheet.drop("rating").to_dicts()]

    @without_warnings()
    def explain(self, user: str, item: str, n: int = 3) -> Rows:
        return self._knowing(user).explain(user, item, n=n).to_dicts()

    @without_warnings()
    def similar(self, item: str, n: int = 10, *, user: str | None = None, kind: Any = None) -> Rows:
        recommender = self._knowing(user)
        if kind == "topic" and not _has_topics(recommender):
            return []
        return recommender.similar(item, n, user=user, kind=kind).to_dicts()

    def put_catalog(self, catalog: Catalog) -> None:
        catalogs.put_catalog(self.store, catalog)
        self._keeper.refresh()

    def withdraw_items(self, ids: Iterable[str]) -> int:
        count = catalogs.withdraw_items(self.store, list(ids))
        self._keeper.refresh()
        return count

    def erase_user(self, user: str) -> int:
        """Their rows, and their history in the model, saved and serving."""
        return self._eraser.erase(id_text(user))

    def request_refit(self) -> None:
        refits.request_refit(self.store, "it was requested")
        self._refits.wake()

    def status(self) -> Status:
        recent, fitted = refits.recent_refits(self.store), self._keeper.fitted
        return Status(
            model=fitted.recommender.model_name,
            fitted_at=fitted.origin.time,
            fitted_ratings=fitted.origin.ratings,
            changes_since_fit=fitted.changes_until(self.store.head()),
            is_refitting=any(refit.finished is None for refit in recent),
            error=self._refitter.error(),
            refits=recent,
        )

    def _current(self) -> Follower:
        if not self.is_ready:
            raise UnavailableError("The model is not ready yet. Try again shortly.")
        return self._keeper.current()

    def _knowing(self, user: str | None) -> Recommender:
        follower = self._current()
        if user is None:
            return follower.view.recommender
        return follower.recommenders([id_text(user)])[0][0]

    def _keep_up(self) -> None:
        can_serve = not self._refitter.owes_first_model
        view = self._keeper.refresh().view
        if self.is_ready:  # A round later, or it would hold up the server's start.
            view.warm_the_rest()
        elif can_serve:
            self._ready.set()
        self._eraser.finish()

    @without_warnings()
    def _list(self, jobs: list[tuple[str, int, str]]) -> list[Rows | InputError]:
        follower = self._current()
        askers, found = defaultdict(list), {}
        for user, n, kind in jobs:
            askers[n, kind].append(user)
        for (n, kind), users in askers.items():
            lists: dict[str, Rows | InputError]
            try:
                rows = defaultdict(list)
                for recommender, some in follower.recommenders(users):
                    for row in _listed(recommender, some, n, kind=kind):
                        rows[row["user"]].append(row)
                lists = {user: rows[user] for user in users}
            except InputError as error:
                lists = dict.fromkeys(users, error)
            found[n, kind] = lists
        return [found[n, kind][user] for user, n, kind in jobs]


def _has_topics(recommender: Recommender) -> bool:
    return bool(recommender.collection.is_topic.any())


def _listed(recommender: Recommender, user: str | list[str] | None, n: int, **choice: Any) -> Rows:
    if choice.get("kind") == "topic" and not _has_topics(recommender):
        return []
    return recommender.recommend(user, n, **choice).to_dicts()
