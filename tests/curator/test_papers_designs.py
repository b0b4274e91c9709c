"""Both papers' studies, from the curator's form to the report."""

import html
import json
import math
import random
import re
from collections import defaultdict

import pytest
from commands import run

from rateagain.store.studies import all_studies, participants_of, study_ratings
from rateagain.web.portal.limits import WriteLimits

HOUR, DAY = 3600, 86_400


def as_filled_in(page):
    """What a browser would send of the plan's form, untouched."""
    fields = defaultdict(list)
    for tag in re.findall(r"<input [^>]*>", page[page.index('class="page narrow') :]):
        if " checked" in tag or not re.search('type="(radio|checkbox)"', tag):
            value = re.search(r'value="(.*?)"', tag)
            fields[re.search(r'name="(.*?)"', tag)[1]].append(value[1] if value else "on")
    for name, options in re.findall(r'<select name="(.*?)">(.*?)</select>', page, re.DOTALL):
        fields[name] += map(html.unescape, re.findall(r'value="([^"]*)" selected', options))
    return fields


def from_preset(club, preset, participants):
    curator = club.curator()
    curator.get(f"/curator/studies/new?preset={preset}")
    curator.submit("/curator/studies/new", **as_filled_in(curator.page))
    assert curator.path == "/curator/studies/1"
    curator.submit("/curator/studies/1/links", count=participants)
    return curator, [row["link"] for row in curator.rows("/curator/studies/1/links.csv")]


def report_of(*source):
    return json.loads(run(["study", "rerating", *source, "--format", "json"]).stdout)


def test_a_hundred_films_in_three_rounds(club, tmp_path, monkeypatch):
    monkeypatch.setattr(WriteLimits, "allow", lambda *_: True)  # Nobody rates so fast.
    club.record((f"fan {fan}", f"f{n}", 3) for n in range(120) for fan in range(n // 3))
    curator, links = from_preset(club, "rate-it-again", 6)
    chance, given = random.Random(0), {}

    def opinion(who, item, round):
        usual = 1 + (who + int(item[1:])) % 5
        rating = min(max(usual + chance.choice([-1, 0, 0, 0, 1]), 1), 5)
        return given.setdefault((who, item, round), None if chance.random() < 0.1 else rating)

    person, orders = club.person().join(links[0]), []
    for round, gap in (1, 24 * HOUR), (2, 15 * DAY), (3, None):
        orders.append([])
        while person.asked:
            assert 'aria-pressed="true"' not in person.page
            orders[-1].append(person.asked)
            club.clock.now += 4
            person.answer(opinion(0, person.asked, round) or "unknown")
        if gap:
            club.clock.now += gap - 1
            person.get("/study")
            assert f"Round {round + 1} opens in 1 minute" in person.text
            club.clock.now += 1
            person.get("/study")
    assert "Thank you for taking part" in person.text
    assert person.get("/taste").url.path == "/study"
    assert len(set(orders[0])) == 100
    assert orders[0] == orders[2] != orders[1]
    raters = [int(item[1:]) // 3 for item in orders[1]]
    assert raters == sorted(raters, reverse=True)

    (study,) = all_studies(club.store)
    users = [each.user for each in participants_of(club.store, study)]
    for who, user in list(enumerate(users))[1:5]:
        for round, order in enumerate([orders[0], orders[1][:30]], 1):
            club.clock.now += 15 * DAY
            for item in order:
                seat = club.studies.seat_of(user)
                assert seat.progress.item == item
                assert club.studies.answer(seat, seat.question, opinion(who, item, round))
    curator.get("/curator/studies/1")
    assert "5 of 6 done" in curator.text
    assert "1 of 6 done, 4 under way" in curator.text

    rows = study_ratings(club.store, "Rate it again").to_frame().to_dicts()
    assert {(users.index(r["user"]), r["item"], r["trial"]): r["rating"] for r in rows} == given
    assert all(row["at_random"] is (True if row["trial"] > 1 else None) for row in rows)

    changes = [
        rating - given[who, item, 2]
        for (who, item, round), rating in given.items()
        if round == 1 and rating and given.get((who, item, 2))
    ]
    file = tmp_path / "results.csv"
    file.write_bytes(curator.client.get("/curator/studies/1/results.csv").content)
    quickly = "--splits", "2", "--model", "item-mean"
    stored = report_of("--db", club.db, "--study", "Rate it again", *quickly)
    first = stored["tables"]["table1"]["rows"][0]
    assert first["both"] == len(changes)
    assert first["rmse_both"] == pytest.approx(
        math.sqrt(sum(c * c for c in changes) / len(changes))
    )
    assert report_of(str(file), "--unknown", "", *quickly)["tables"] == stored["tables"]
    assert report_of("--db", club.db, *quickly)["tables"]["table1"]["rows"][0]["both"] > 150


def test_forty_five_topics_and_then_free_use(club):
    _, (link,) = from_preset(club, "topics-first", 1)
    person, asked = club.person().join(link), []
    while person.asked:
        asked.append(person.asked)
        assert 2 <= person.page.count('class="frame') <= 4
        assert f"{len(asked)} of 45" in person.text
        person.answer(5)
    assert len(set(asked)) == 45
    assert "genre:Comedy" in asked
    assert "Explore the collection" in person.text

    person.get("/taste")
    assert (person.path, "Director" in person.text) == ("/taste", True)
    person.submit("/rate", item="genre:Comedy", answer=1)
    person.submit("/rate", item="genre:Drama", answer="remove")
    person.submit("/rate", item="f1", answer=2)
    results = study_ratings(club.store, "Topics first")
    assert results.is_topic.all()
    assert results.value.tolist() == [5] * 45
    standing = {each.item: each.rating for each in club.service.ratings(results.users.ids[0])}
    assert (standing["genre:Comedy"], standing.get("genre:Drama"), standing["f1"]) == (1, None, 2)
