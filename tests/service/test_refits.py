import time
from threading import Event
from types import SimpleNamespace

import pytest

from rateagain.service.keeper import Keeper
from rateagain.service.refitting import Refitting
from rateagain.store.answers import Answer
from rateagain.store.database import Store
from rateagain.store.erasing import erase_user
from rateagain.store.refits import Refit
from rateagain.store.saved_models import save_model, saved_model


def states(service):
    return [refit.state for refit in service.status().refits]


@pytest.fixture
def held_swap(monkeypatch):
    """Once armed, a refit waits between its fit and its swap."""
    gate = SimpleNamespace(is_armed=False, has_fitted=Event(), may_swap=Event())
    publish = Keeper.publish

    def held(keeper, fitted):
        if gate.is_armed:
            gate.has_fitted.set()
            assert gate.may_swap.wait(120)
        publish(keeper, fitted)

    monkeypatch.setattr(Keeper, "publish", held)
    return gate


def test_a_swap_misses_nothing_that_happened_during_the_refit(filled, start, held_swap, eventually):
    one, other = start(), start()
    held_swap.is_armed = True
    one.request_refit()
    assert held_swap.has_fitted.wait(120)
    best = other.recommend("person-1")[0]["item"]
    other.record([Answer("person-1", best, 1), Answer("person-1", "unlisted", 5)]).result()
    other.erase_user("person-2")
    assert states(other) == ["running", "done"]
    held_swap.may_swap.set()
    eventually(lambda: states(one) == ["done", "done"])
    eventually(lambda: one.status().fitted_at == other.status().fitted_at)
    assert b'"person-2"' not in saved_model(one.store).content
    for service in one, other:
        assert not {best, "unlisted"} & {row["item"] for row in service.recommend("person-1", 99)}
        assert service.recommend("person-2")[0]["basis"] == "new-user"
        assert service.directory.get("unlisted")


def test_enough_changes_bring_a_refit_and_a_restart_does_not(filled, start, eventually):
    service = start(share=0.02)
    assert 0.3 < eventually(lambda: service.status().error) < 1
    service.record([Answer("busy", f"w{work}", 4) for work in range(40)]).result()
    eventually(lambda: states(service) == ["done", "done"])
    before, listed = service.status(), service.recommend("busy")
    assert (before.fitted_ratings, before.changes_since_fit) == (len(filled) + 40, 0)
    start.stop_all()
    service = start(share=0.02)
    assert (service.status(), service.recommend("busy")) == (before, listed)


def test_a_failed_refit_is_reported_and_the_old_model_goes_on(filled, start, eventually):
    listed = start().recommend("person-1")
    start.stop_all()
    service = start({"model": "svd", "learning_rate": 50})
    eventually(lambda: states(service) == ["failed", "done"])
    assert "diverged" in service.status().refits[0].report
    assert service.recommend("person-1") == listed


def test_a_damaged_model_is_fitted_again(filled, start):
    service = start()
    _, about, content = saved_model(service.store)
    store = service.store
    with store.writing() as connection:
        save_model(connection, about, content[:-9])
    start.stop_all()
    assert start().recommend("person-1")[0]["basis"] == "personal"


def test_an_erasure_that_a_crash_cut_short_is_finished_at_the_start(filled, start, db):
    start()
    start.stop_all()
    with Store.open(db) as store:
        erase_user(store, "person-2")
    assert b'"person-2"' not in saved_model(start().store).content


def _due(rule, changes, ratings=1000, age=0, added=0, recent=(), started=0):
    def model(ids):
        return SimpleNamespace(scale="1:5", collection=SimpleNamespace(ids=range(ids)))

    origin = SimpleNamespace(ratings=ratings, time=time.time() - age, catalog=1)
    fitted = SimpleNamespace(origin=origin, recommender=model(100), changes_until=lambda _: changes)
    view = SimpleNamespace(fitted=fitted, recommender=model(100 + added))
    return rule.reason(view, SimpleNamespace(scale="1:5", catalog=1), recent, started)


def test_when_a_refit_is_due():
    rule, now = Refitting(), time.time()
    assert _due(rule, 20) == "20 ratings changed"
    assert _due(rule, 1, ratings=0)
    assert _due(rule, 1, age=4000)
    assert _due(rule, 0, added=10)
    assert not _due(rule, 19)
    assert not _due(rule, 0, age=4000)
    assert not _due(rule, 500, started=now)
    assert not _due(Refitting(share=0), 500)
    ended = [Refit(1, state, "", 0, 0, now - 30, "") for state in ("done", "failed")]
    assert _due(rule, 500, recent=ended[:1] * 3)
    assert not _due(rule, 500, recent=ended[1:] * 3)
