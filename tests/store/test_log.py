import random
from pathlib import Path

import pytest
from sqlalchemy import text

from rateagain.data.scale import Scale
from rateagain.errors import ConflictError, FieldError
from rateagain.store import sqlite
from rateagain.store.answers import MOST_ID_LENGTH, Answer, Recorded
from rateagain.store.database import Store
from rateagain.store.erasing import erase_user
from rateagain.store.log import changes, events, snapshot, standing, users_until
from rateagain.store.recording import record


def give(store, *answers):
    [result] = record(store, [answers])
    return result


def trials_of(store, user="u"):
    return sorted((each.item, each.trial, each.rating) for each in standing(store, [user]))


class Reference:
    """For answers that arrive in order: each pair is a list of those that stand."""

    def __init__(self):
        self.pairs, self.resets, self.ids, self.rows = {}, {}, {}, 0

    def record(self, group):
        if any(each.rating == 9 for each in group):
            return FieldError
        contents = {key: content for key, (content, *_) in self.ids.items()}
        for each in group:
            content = each.item, each.rating, each.rerating
            if each.id and contents.setdefault((each.user, each.id), content) != content:
                return ConflictError
        taken = [self._take(each) for each in group]
        return [result._replace(stands=self._stands(result, own)) for result, own in taken]

    def _stands(self, result, answer):
        pair = answer.user, answer.item
        if result.event == "removal":
            return self.resets[pair] is answer
        return result.event is None or any(each is answer for each in self.pairs[pair])

    def _take(self, answer):
        if (key := (answer.user, answer.id)) in self.ids:
            _, result, first = self.ids[key]
            return result._replace(is_retry=True), first
        trials = self.pairs.setdefault((answer.user, answer.item), [])
        is_rated = any(each.rating is not None for each in trials)
        if answer.removal:
            result = Recorded("removal", 1, False) if trials else Recorded(None, 0, False)
            trials.clear()
        elif answer.rating is None or (answer.rerating and is_rated):
            if trials and trials[-1].rating is None:
                trials.pop()
            trials.append(answer)
            result = Recorded("rerating" if answer.rating else "unknown", len(trials), False)
        else:
            trials[:] = [answer]
            result = Recorded("correction" if is_rated else "rating", 1, False)
        if answer.id:
            self.ids[key] = (answer.item, answer.rating, answer.rerating), result, answer
        self.rows += result.event is not None
        if result.event in ("removal", "correction"):
            self.resets[answer.user, answer.item] = answer
        return result, answer

    def standing(self):
        return {
            (*pair, trial): answer.rating
            for pair, trials in self.pairs.items()
            for trial, answer in enumerate(trials, 1)
        }


def random_answer(chance):
    user, item = chance.choice("abé"), chance.choice(["1", "01", "x"])
    if chance.random() < 0.1:
        return Answer(user, item, removal=True)
    rating = chance.choices([None, 1, 3, 5, 9], [15, 25, 25, 25, 1])[0]
    # The flag goes with the rating, so that equal ids differ in more than the flag alone.
    rerating = rating in (3, 5)
    retry_id = chance.choice([None, None, None, str(chance.randrange(40))])
    return Answer(user, item, rating, rerating, id=retry_id)


def test_the_log_agrees_with_a_slow_reference(store):
    chance, reference, outcomes = random.Random(0), Reference(), set()
    for _ in range(120):
        sizes = chance.choices([0, 1, 1, 2, 4], k=chance.randrange(6))
        groups = [[random_answer(chance) for _ in range(size)] for size in sizes]
        for group, result in zip(groups, record(store, groups), strict=True):
            expected = reference.record(group)
            assert (result if isinstance(result, list) else type(result)) == expected
            outcomes |= (
                {(r.event, r.is_retry) for r in result} if result == expected else {expected}
            )
        found = {(s.user, s.item, s.trial): s.rating for s in standing(store, list("abé"))}
        assert found == reference.standing()
    whole = snapshot(store).ratings.to_frame().select("user", "item", "trial", "rating").rows()
    assert {row[:3]: row[3] for row in whole} == reference.standing()
    assert store.head().log == len(events(store)) == reference.rows
    assert {FieldError, ConflictError, ("rerating", True), (None, False)} <= outcomes


def test_a_retry_with_another_flag_conflicts(store):
    give(store, Answer("u", "i", 3), Answer("u", "i", 4, id="k"))
    assert give(store, Answer("u", "i", 4, id="k")) == [("correction", 1, True, True)]
    assert give(store, Answer("u", "i", 4, rerating=True, id="k")).place == (0, "id")


def test_a_delayed_answer_undoes_no_newer_one(store):
    give(store, Answer("u", "i", 5, time=2000), Answer("u", "j", 5, time=2000))
    late = give(store, Answer("u", "i", 1, time=1000), Answer("u", "i", removal=True, time=1500))
    assert [each.stands for each in late] == [False, False]
    give(store, Answer("u", "j", removal=True, time=3000), Answer("u", "j", 2, time=2500))
    assert trials_of(store) == [("i", 1, 5)]
    assert len(events(store)) == 6


def test_a_delayed_rerating_takes_its_place_in_time(store):
    for rating, time in (3, 3000), (4, 4000), (1, 1000), (2, 2000):
        give(store, Answer("u", "i", rating, rerating=True, time=time))
    assert trials_of(store) == [("i", trial, trial) for trial in (1, 2, 3, 4)]


def test_a_time_in_whole_seconds_is_not_older_than_the_rest_of_that_second(store):
    give(store, *(Answer("u", item, 5, time=1000.2) for item in "ijk"))
    give(store, Answer("u", "i", removal=True, time=1000.4), Answer("u", "i", 1, time=1000))
    give(store, Answer("u", "j", 2, rerating=True, time=1000), Answer("u", "k", 3, time=999))
    assert sorted(trials_of(store)) == [("i", 1, 1), ("j", 1, 5), ("j", 2, 2), ("k", 1, 5)]


def test_a_wrong_clock_does_not_freeze_a_pair(store):
    give(store, Answer("u", "i", 5, time=9e9), Answer("u", "i", 1, time=1e9))
    assert trials_of(store) == [("i", 1, 1)]


@pytest.mark.parametrize(
    ("answer", "field"),
    [
        (Answer("a\0", "i", 3), "user"),
        (Answer("u", "\ud800", 3), "item"),
        (Answer(" ", "i", 3), "user"),
        (Answer("u", "i" * (MOST_ID_LENGTH + 1), 3), "item"),
        (Answer("u", "i", 3, id="\0"), "id"),
        (Answer("u", "i", 3.5), "rating"),
        (Answer("u", "i", float("nan")), "rating"),
        (Answer("u", "i", float("inf")), "rating"),
        (Answer("u", "i", 3, time=float("nan")), "time"),
        (Answer("u", "i", 3, time=1.7e15), "time"),
    ],
    ids=range(10),
)
def test_a_bad_answer_spoils_its_own_group_only(tmp_path, answer, field):
    with Store.open(tmp_path / "site.db", create=True) as store:
        bad, good = record(store, [[Answer("u", "j", 1), answer], [Answer("u", "k", 2)]])
        assert (bad.place, good) == ((1, field), [("rating", 1, False, True)])
        assert trials_of(store) == [("k", 1, 2)]


def test_ids_are_spelt_as_the_library_does_and_may_be_anything_else(store):
    chance = random.Random(0)
    longest = "".join(chr(chance.randrange(0x20000, 0x2A000)) for _ in range(MOST_ID_LENGTH))
    odd = [longest, "NULL", "\\N", 'a"b\\', "{1,2}", "%s :x", "a\tb\nc", "7", "007"]
    give(store, Answer(" e\u0301 ", 7.0, 4), *(Answer(each, each, 3, id=each) for each in odd))
    assert trials_of(store, "é") == [("7", 1, 4)]
    assert [each.item for each in standing(store, [*odd, "\0", "\ud800"])] == odd
    assert {each.event for each in give(store, *(Answer(e, e, 2) for e in odd))} == {"correction"}
    with store.reading() as connection:
        in_order = connection.scalars(text("SELECT DISTINCT item FROM log ORDER BY item")).all()
    assert in_order == sorted(odd)
    assert events(store, user="\0").is_empty()
    assert erase_user(store, "\ud800") == 0


def test_a_batch_may_hold_ten_thousand_answers(store):
    for event in "rating", "correction":
        batch = [Answer(str(n % 100), str(n // 100), 3, id=f"{event}{n}") for n in range(10_000)]
        assert set(give(store, *batch)) == {(event, 1, False, True)}
    assert len(snapshot(store).ratings) == 10_000


def test_changes_and_events(store):
    assert (len(snapshot(store).ratings), store.head().scale) == (0, Scale(1, 5, 1))
    give(store, Answer("a", "1", 3), Answer("b", "2", 3))
    give(store, Answer("b", "3", at_random=True, time=5.25), Answer("c", "1", 3))
    assert changes(store, 1, 3) == (["b"], ["2", "3"])
    assert events(store, user="b").row(1) == (
        3,
        "b",
        "3",
        "unknown",
        None,
        1,
        5.25,
        True,
        None,
        None,
    )
    assert snapshot(store).ratings.at_random.tolist() == [-1, -1, 1, -1]


def test_an_erasure_reaches_every_table_and_frees_no_position(store):
    give(store, Answer("a", "1", 3), Answer("b", "1", 3), Answer("b", "1", 4))
    with store.writing() as connection:
        connection.execute(text('CREATE TABLE later ("user" text)'))
        connection.execute(text("INSERT INTO later VALUES ('a'), ('b')"))
    assert (erase_user(store, "b"), erase_user(store, "b")) == (2, 0)
    give(store, Answer("b", "1", 3))
    assert (events(store)["position"].to_list(), store.head().erasures) == ([1, 4], 1)
    with store.reading() as connection:
        assert connection.scalars(text("SELECT * FROM later")).all() == ["a"]
        assert users_until(connection, 3) == {"a"}


@pytest.mark.parametrize("user", ["visitor:forget-me", "zoë"])
@pytest.mark.parametrize("is_large", [False, True])
def test_an_erasure_leaves_no_trace_in_the_files(tmp_path, monkeypatch, is_large, user):
    if is_large:
        monkeypatch.setattr(sqlite, "_QUICKLY_REBUILT_BYTES", 0)
    path = tmp_path / "site.db"
    with Store.open(path, create=True) as store:
        give(store, *(Answer(each, str(n), 3) for n in range(300) for each in (user, "other")))
        with store.writing() as connection:  # Plants what splitting a page leaves now and then.
            connection.execute(text("PRAGMA secure_delete = OFF"))
            connection.execute(text("DELETE FROM log WHERE position < 100"))
            connection.execute(text("PRAGMA secure_delete = ON"))
        assert erase_user(store, user) == 250
        assert store.scrub([user])
        files = [Path(f"{path}{suffix}") for suffix in ("", "-wal")]
        assert not any(user.encode() in file.read_bytes() for file in files)
        assert all(file.stat().st_mode & 0o077 == 0 for file in files)
        assert len(standing(store, ["other"])) == 251


def test_an_answer_that_its_own_request_replaces_does_not_stand(store):
    receipts = give(store, Answer("u", "i", 1), Answer("u", "i", 5))
    assert [each.stands for each in receipts] == [False, True]
