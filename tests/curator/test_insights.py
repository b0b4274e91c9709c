import gzip
import math
import threading
from datetime import UTC, datetime

import pytest
from serving import eventually

from rateagain.service.insights import Insights
from rateagain.service.insights_activity import SPANS, Period
from rateagain.service.refitter import Refitter
from rateagain.store import refits, tallies
from rateagain.store.answers import Answer
from rateagain.store.recording import record
from rateagain.web.portal.curator import overview
from rateagain.web.portal.curator.charts import chart_of

HOUR, DAY = 3600, 86_400


@pytest.fixture(autouse=True)
def _wait_for_the_count(monkeypatch):
    monkeypatch.setattr(overview, "PATIENCE_SECONDS", 120)


def figures_of(club):
    return Insights(club.store, club.clock).figures()


def overview_of(club, query=""):
    curator = club.curator()
    assert curator.get(f"/curator{query}").status_code == 200
    return curator.text


def rated(item, ratings):
    return [(f"u{n}", item, rating) for n, rating in enumerate(ratings)]


def repeated(name, count, first, second, at_random):
    return [
        Answer(
            f"{name}{n % 7}",
            f"f{n}",
            rating,
            rerating=again,
            at_random=at_random if again else None,
        )
        for n in range(count)
        for rating, again in [(first, False), (second, True)]
    ]


def test_answers_are_counted_by_time_and_kind(each_club):
    now = each_club.clock.now
    answers = [
        Answer("a", "f1", 3, time=now - 3 * DAY),
        Answer("a", "f1", 4, rerating=True, time=now - 13 * HOUR),
        Answer("a", "f1", 5, time=now - 1),
        Answer("a", "f2", None, time=now),
        Answer("simulated-b", "genre:Drama", 2, time=now),
        Answer("simulated-b", "genre:Drama", removal=True, time=now),
        Answer("c", "f3", 2, time=now + 900 * DAY),
    ]
    record(each_club.store, [answers])
    figures = figures_of(each_club)
    activity = figures.activity

    def busy(span, is_topic):
        periods = activity.periods(SPANS[span], is_topic, now)
        return {(f"{p.start:%m-%d %H}", e): n for p in periods for e, n in p.counts.items() if n}

    assert busy("hours", False) == {
        ("05-31 23", "rerating"): 1,
        ("06-01 11", "correction"): 1,
        ("06-01 12", "unknown"): 1,
    }
    assert busy("days", False)["05-29 00", "rating"] == 1
    assert busy("years", True) == {("01-01 00", "rating"): 1, ("01-01 00", "removal"): 1}
    assert (figures.people, activity.undated, activity.fitting_span(now)) == (3, 1, "days")
    for span in SPANS:
        assert "2 of the 7 answers came from simulated" in overview_of(each_club, f"?span={span}")


def test_the_loved_and_the_divisive(each_club):
    each_club.record(
        rated("f1", [5])
        + rated("f2", [5, 5, 5])
        + rated("f3", [5, 4] * 15)
        + rated("f4", [5, 1] * 10)
        + rated("f5", [4, 2, 3] * 10)
        + rated("f6", [5] * 40)
        + rated("f7", [1] + [4] * 9)
        + rated("genre:Drama", [4, 4, 5])
        + [("u0", "f3", 5, True), ("u1", "f2", None), ("u77", "f2", None)]
    )
    each_club.service.withdraw_items(["f6"])
    opinions = figures_of(each_club).opinions
    assert [each.item for each in opinions.items.loved] == ["f3", "f2", "f7"]
    assert opinions.items.loved[0] == ("f3", 30, 4.5, 30, 0)
    assert opinions.items.divisive == [("f4", 20, 3, 10, 10), ("f5", 30, 3, 10, 10)]
    assert ([each.item for each in opinions.topics.loved], opinions.topics.divisive) == (
        ["genre:Drama"],
        [],
    )
    assert "4.5 from 30 people" in overview_of(each_club)
    assert "imulated" not in overview_of(each_club)


def test_the_barrier_waits_for_enough_repeats_and_leaves_out_the_targeted(each_club):
    record(each_club.store, [repeated("a", 29, 3, 4, True)])
    assert figures_of(each_club).steadiness.barrier is None
    assert "there are 29 so far" in overview_of(each_club)
    record(each_club.store, [repeated("b", 10, 1, 5, False)])
    assert "likely too high: 10 of them" in overview_of(each_club)
    record(each_club.store, [repeated("c", 11, 2, 2, True)])
    noise = figures_of(each_club).steadiness
    assert (noise.repeats, noise.left_out, noise.changed) == (40, 10, 29 / 40)
    assert noise.low < noise.barrier == pytest.approx(math.sqrt(29 * 0.5 / 40))
    with each_club.store.reading() as connection:
        latest = tallies.repeats(connection, each_club.service.scale, most=11)
    assert latest.value.tolist() == [2] * 22


@pytest.mark.parametrize(
    ("error", "verdict"),
    [(1.1, "50% of the way"), (0.7, "seems to reach the barrier"), (1.6, "no better than")],
)
def test_the_models_error_is_put_in_words(club, monkeypatch, error, verdict):
    # The pairs' means lie 1.5 from the middle, and the barrier is 0.707.
    record(club.store, [repeated("a", 20, 1, 2, True), repeated("b", 20, 5, 4, True)])
    monkeypatch.setattr(Refitter, "error", lambda _: error)
    assert verdict in overview_of(club)


def test_a_count_is_kept_until_the_log_changes_and_a_slow_one_rests(club, monkeypatch):
    insights = Insights(club.store, club.clock)
    assert insights.figures() is insights.figures()
    club.record(rated("f1", [3, 3]))
    assert insights.figures().people == 2

    def slowly(connection):
        club.clock.now += 3
        return people(connection)

    people = tallies.people
    monkeypatch.setattr(tallies, "people", slowly)
    club.service.erase_user("u0")
    assert insights.figures().people == 1
    club.service.erase_user("u1")
    assert insights.figures().people == 1
    club.clock.now += 30
    assert insights.figures().people == 0


def test_the_page_does_not_wait_for_a_long_count(club, monkeypatch):
    club.record(rated("f1", [3]))
    may_finish, curator = threading.Event(), club.curator()
    monkeypatch.setattr(overview, "PATIENCE_SECONDS", 0.01)
    monkeypatch.setattr(tallies, "people", lambda _: may_finish.wait(120) and 777)
    response = curator.get("/curator")
    may_finish.set()
    assert "Counting the ratings" in curator.text
    assert "Refresh" in response.headers
    eventually(lambda: "Refresh" not in curator.get("/curator").headers)
    assert "777" in curator.text


def test_an_empty_store(open_club):
    club = open_club(catalog=None)
    assert "Nobody has rated anything yet" in overview_of(club)
    curator = club.curator()
    for path in "studies", "studies/new", "ratings.csv", "store.jsonl.gz":
        assert curator.get(f"/curator/{path}").status_code == 200


def test_a_failed_refit_is_shown(club):
    with club.store.try_lock("refit"):  # Or the service would take it over.
        refits.begin_refit(club.store, "it was requested")
        assert "A refit is under way" in overview_of(club)
        refits.end_refit(club.store, "failed", "Memory ran out.")
    assert "The last refit failed" in overview_of(club)
    assert "Memory ran out." in overview_of(club)


def test_exports_hold_everything_and_run_no_formula(each_club):
    each_club.record([("=1+1", "f1", 2), ("=1+1", "f1", 4)])
    curator = each_club.curator()
    (row,) = curator.rows("/curator/ratings.csv")
    assert (row["user"], float(row["rating"])) == ("'=1+1", 4)
    whole = gzip.decompress(curator.client.get("/curator/store.jsonl.gz").content).decode()
    assert whole.count('"=1+1"') == 2
    assert each_club.store.secret() not in whole


def test_bars_are_stacked_under_a_round_number():
    days = [datetime(2026, 6, day, tzinfo=UTC) for day in (1, 2)]
    counts = [{"rating": 30, "unknown": 15}, {"rating": 0, "unknown": 0}]
    chart = chart_of(list(map(Period, days, counts)), "day")
    assert [value for value, _ in chart.lines] == [0, 20, 40, 60]
    assert chart.bars[0].blocks == [("rating", 50, 50), ("unknown", 25, 25)]
    assert (chart.busiest.name, chart.total, chart.bars[1].blocks) == ("1 Jun", 45, [])
