"""What a rating, a new item or an erasure changes before any refit."""

import asyncio
from collections import Counter

import numpy as np
import polars as pl
import pytest
from gallery import link_table

import rateagain as ra
from rateagain.errors import InputError, UnavailableError
from rateagain.service.fitted import Fitted
from rateagain.service.refitting import Refitting
from rateagain.service.service import Service
from rateagain.store.answers import Answer
from rateagain.store.database import Store, head_of
from rateagain.store.erasing import erase_user
from rateagain.store.importing import import_into
from rateagain.store.recording import record
from rateagain.store.saved_models import saved_model


def items(rows):
    return [row["item"] for row in rows]


def rate(service, *rows, **how):
    return service.record([Answer(*row, **how) for row in rows]).result()


def top(service, user, n=10, kind="item"):
    return items(asyncio.run(service.recommendations(user, n, kind)))


def saved(service):
    return Fitted.opened(*saved_model(service.store)[1:]).recommender


def test_an_empty_store_works_from_its_first_rating(start):
    service = start()
    assert top(service, "ann") == top(service, "ann", kind="topic") == []
    assert service.questions("ann") == service.questions("ann", only="topic") == []
    assert service.similar("x") == service.explain("ann", "x") == []
    assert service.predict([("ann", "x")])[0]["basis"] == "new-both"
    rate(service, ("ann", "x", 5), ("ann", "y", 4), ("bob", "x", 5))
    assert top(service, "bob") == items(service.questions("bob")) == ["y"]
    assert service.directory.get("y").label == "y"


def test_answers_are_those_of_the_library_and_follow_every_rating(filled, start):
    service = start()
    library, user = saved(service), "person-3"
    assert asyncio.run(service.recommendations(user)) == library.recommend(user).to_dicts()

    first, second, *_ = top(service, user)
    (asked,) = items(service.questions(user, exclude=[first, second]))
    history = dict(filled.filter(pl.col("user") == user).select("item", "rating").rows())
    dropped = next(iter(history))
    rate(service, (user, first, 1), (user, first, 5), (user, second, 2), (user, asked, None))
    service.record([Answer(user, dropped, removal=True)]).result()
    history = {item: rating for item, rating in history.items() if item != dropped}
    history |= {first: 5, second: 2}

    expected = library.recommend(history=history).with_columns(user=pl.lit(user)).to_dicts()
    assert asyncio.run(service.recommendations(user)) == service.recommend(user) == expected
    assert not {first, second, asked} & set(items(service.questions(user, 100)))
    assert service.explain(user, "w1") == library.explain("w1", history=history).to_dicts()
    assert service.similar("w1", user=user) == library.similar("w1", history=history).to_dicts()
    pairs = [(user, "w1"), ("person-4", "w1"), ("nobody", "w2"), (user, "w1")]
    predicted = [row["prediction"] for row in service.predict(pairs)]
    own = library.predict(["w1"], history=history)["prediction"][0]
    assert predicted == pytest.approx([own, *library.predict(pairs[1:3])["prediction"], own])


def test_a_group_gives_everyone_their_own_list(filled, start):
    service = start()
    rate(service, ("new", "p1", 5), ("person-2", "w70", 5))
    users = ["new", "person-1", "person-2", "nobody", "new"]
    jobs = [(user, n, kind) for user in users for n in (3, 7) for kind in ("item", "topic")]

    async def together():
        asked = (service.recommendations(*job) for job in [*jobs, ("new", 3, "film")])
        return await asyncio.gather(*asked, return_exceptions=True)

    *lists, wrong = asyncio.run(together())
    for (user, n, kind), rows in zip(jobs, lists, strict=True):
        assert items(rows) == items(service.recommend(user, n, kind=kind))
    assert isinstance(wrong, InputError)


def test_a_new_item_is_recommended_at_once_and_a_withdrawn_one_never(filled, start):
    service = start()
    rate(service, ("fan", "p4", 5), ("fan", "p5", 1))
    new = link_table([("good", "painter", "p4"), ("bad", "painter", "p5")])
    service.put_catalog(ra.read_catalog(new))
    assert "good" in top(service, "fan", 12)
    assert "bad" not in top(service, "fan", 40)
    assert service.withdraw_items(["good"]) == 1
    assert "good" not in top(service, "fan", 200) + items(service.questions("fan", 200))
    assert service.directory.get("good") is None
    assert len(service.status().refits) == 1


def test_a_second_look_waits_for_its_gap(start):
    service = start(gap_days=1, rerate_share=1)
    rate(service, ("ann", "old", 5), time=1e9)
    rate(service, ("ann", "new", 5))
    (question,) = service.questions("ann", 5)
    assert (question["user"], question["item"], question["question"]) == ("ann", "old", "rerate")


@pytest.mark.parametrize("recipe", [{"effort": "fast"}, {"model": "user-knn", "mix": "both"}])
def test_erasing_reaches_the_saved_model_and_every_server(filled, start, recipe):
    one, other = start(recipe), start(recipe)
    assert other.recommend("person-7")[0]["basis"] == "personal"
    assert other.questions("person-7")
    assert one.erase_user("person-7") == len(filled.filter(pl.col("user") == "person-7"))
    assert b'"person-7"' not in saved_model(one.store).content
    assert b'"person-8"' in saved_model(one.store).content
    for service in one, other:
        assert service.recommend("person-7")[0]["basis"] == "new-user"
        assert service.recommend("person-8")[0]["basis"] == "personal"
    assert other.questions("person-8", only=["topic", "rerate"])[0]["kind"] == "topic"
    rate(other, ("person-7", "w1", 5))
    assert len(top(one, "person-7", 200)) == 79


def test_an_erasure_during_a_backup_holds_up_nobody_and_finishes_itself(tmp_path, eventually):
    path = tmp_path / "site.db"

    def is_in_the_files():
        return any(b"forget-me" in file.read_bytes() for file in tmp_path.iterdir())

    with (
        Store.open(path, create=True, patience=1) as store,
        Service(store, refitting=Refitting(share=0)) as service,
    ):
        assert service.wait_until_ready(120)
        rate(service, ("forget-me", "w1", 5), ("ann", "w2", 4))
        with store.reading() as backup:
            head_of(backup)
            with pytest.raises(UnavailableError, match="The user is erased, but a long read"):
                service.erase_user("forget-me")
            rate(service, ("ann", "w3", 4))
            service.withdraw_items(["w1"])
            assert set(top(service, "forget-me")) == {"w2", "w3"}
        eventually(lambda: not is_in_the_files())
        assert service.erase_user("forget-me") == 0


def test_copies_that_a_crash_left_in_the_file_go_at_the_next_start(tmp_path, eventually):
    path = tmp_path / "site.db"
    with Store.open(path, create=True) as store:
        record(store, [[Answer("forget-me", f"w{n}", 3) for n in range(300)]])
        with store.writing() as connection:  # Plants what splitting a page leaves now and then.
            connection.exec_driver_sql("PRAGMA secure_delete = OFF")
            connection.exec_driver_sql("DELETE FROM log WHERE position < 100")
        erase_user(store, "forget-me")
    assert b"forget-me" in path.read_bytes()
    with Store.open(path) as store, Service(store):
        eventually(lambda: store.setting("scrubbed"))
    assert b"forget-me" not in path.read_bytes()


def test_a_topic_with_no_items_is_not_offered(start):
    service = start()
    links = link_table([("w", "style", "cubism"), ("baroque", "broader", "old")])
    service.put_catalog(ra.read_catalog(links))
    assert top(service, "ann", kind="topic") == ["cubism"]
    assert set(items(service.questions("ann", 9))) == {"w", "cubism"}


def test_histories_equal_the_log_whatever_happens_after_the_fit(filled, start):
    service, random = start(), np.random.default_rng(0)
    users = ["person-1", "person-2", "new"]
    for _ in range(25):
        user, item = str(random.choice(users)), f"w{random.integers(6)}"
        rating, kind = int(random.integers(1, 6)), random.integers(4)
        how = [{"rating": rating}, {"rating": rating, "rerating": True}, {}, {"removal": True}]
        service.record([Answer(user, item, **how[kind])]).result()
        known = service._current().ratings(users).to_frame().drop("time", "kind").rows()
        stored = [row[:4] for user in users for row in service.ratings(user)]
        assert Counter(known) == Counter(stored)


def test_an_unfitted_model_follows_a_new_scale(start):
    service = start()
    import_into(service.store, None, None, scale=ra.Scale(0, 100))
    assert service.predict([("ann", "x")])[0]["prediction"] == 50
