import os
import re
import signal
import subprocess
import sys
import time
from collections import Counter
from random import Random
from xml.etree import ElementTree

import httpx
import numpy as np
import pytest

import rateagain as ra
from rateagain.demo.gallery import demo_catalog, works
from rateagain.demo.stocking import stock
from rateagain.errors import InputError
from rateagain.evaluation.rerating.trials import LEAST_USERS
from rateagain.service.directory import Directory
from rateagain.service.studies_plans import PRESETS, design_of
from rateagain.store import log, studies
from rateagain.store.answers import Answer
from rateagain.store.database import Store
from rateagain.store.recording import record

TOPICS = {work.id: {f"{name}:{topic}" for name, topic, _ in work.topics} for work in works()}


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    with Store.open(str(tmp_path_factory.mktemp("demo") / "demo.db"), create=True) as store:
        stock(store)
        yield store


@pytest.fixture(scope="module")
def recommender(store):
    snapshot = log.snapshot(store)
    return ra.fit(snapshot.ratings, catalog=snapshot.catalog)


def test_the_pictures_are_distinct_light_plain_and_repeatable():
    pictures = [work.svg() for work in works()]
    assert len(set(pictures)) == len({work.title for work in works()}) == len(pictures) == 288
    assert max(map(len, pictures)) < 150_000
    tags = {node.tag.partition("}")[2] for svg in pictures for node in ElementTree.XML(svg).iter()}
    assert tags == {"svg", "rect", "path", "circle", "g", "filter", "feGaussianBlur"}
    assert [work.svg() for work in works()[::50]] == pictures[::50]


def test_a_pictures_colours_are_those_of_its_palette():
    for work in works():
        if work.palette.name in ("Fire", "Ocean", "Black and white"):
            colours = re.findall(r"#([0-9a-f]{6})", work.svg())
            red, _, blue = np.median([list(bytes.fromhex(each)) for each in set(colours)], axis=0)
            warmth = np.sign(red - blue) * (abs(red - blue) > 12)
            assert warmth == {"Fire": 1, "Ocean": -1}.get(work.palette.name, 0), work.id


def test_every_work_has_four_topics_and_each_of_those_a_broader_one():
    catalog = demo_catalog()
    own = catalog.links.filter(catalog.links["property"] != "broader")
    assert Counter(own["property"]) == dict.fromkeys(
        ["style", "palette", "form", "composition"], 288
    )
    assert set(own["topic"]) <= set(catalog.links.filter(property="broader")["item"])
    assert catalog.items["description"].null_count() == 0


def test_it_has_the_topics_for_the_second_papers_study_and_they_have_relatives():
    directory = Directory(demo_catalog())
    panel = design_of(PRESETS["topics-first"], directory, {}, Random(0)).shuffled
    assert len(panel) == 45
    assert {each.label for each in directory.related("palette:Dusk")} == {"Ocean", "Forest"}


def test_the_earlier_visitors_are_labelled_and_did_a_bit_of_everything(store):
    events = log.events(store)
    assert events["user"].str.contains(r"^simulated-\d+$").all()
    assert set(events["event"]) == {"rating", "rerating", "unknown"}
    assert set(events.filter(event="rerating")["at_random"]) == {True, False}
    assert events["item"].str.starts_with("style:").any()
    assert events["time"].is_sorted()
    assert time.time() - 50 * 86_400 < events["time"][0] < events["time"][-1] < time.time()


@pytest.mark.parametrize("name", ["style", "palette"])
def test_fifteen_answers_to_its_own_questions_reveal_a_planted_taste(recommender, name):
    found = []
    for liked in sorted({t for topics in TOPICS.values() for t in topics if t.startswith(name)}):
        history = {}
        for turn in range(15):
            asked = recommender.ask(history=history, n=1, only="item", exclude=list(history))
            work = asked["item"][0]
            history[work] = 5 if liked in TOPICS[work] else 2 + turn % 2
        top = recommender.recommend(history=history, n=5)["item"]
        found.append(sum(liked in TOPICS[work] for work in top))
    # Chance would give 0.6 of the five. Fits with other seeds give 3.3 to 3.9 for the palettes.
    assert np.mean(found) >= {"style": 3.5, "palette": 3}[name]


def test_stocking_again_adds_nothing(store):
    before = store.head()
    stock(store)
    assert store.head() == before
    assert len(studies.all_studies(store)) == 1


def test_its_study_has_links_enough_for_a_report(store):
    (study,) = studies.all_studies(store)
    assert len(studies.participants_of(store, study)) >= LEAST_USERS


def test_refuses_a_database_with_real_ratings(tmp_path):
    with Store.open(str(tmp_path / "real.db"), create=True) as store:
        record(store, [[Answer("ada", "film", 4)]])
        before = store.head()
        with pytest.raises(InputError, match="holds other data"):
            stock(store)
        assert store.head() == before


def test_the_command_serves_the_portal_and_leaves_nothing_behind(tmp_path):
    command = [sys.executable, "-m", "rateagain", "demo", "--port", "0"]
    # A database that is meant for `serve` must not receive the demo.
    variables = os.environ | {"TMPDIR": str(tmp_path), "RATEAGAIN_DB": str(tmp_path / "real.db")}
    with subprocess.Popen(
        command, cwd=tmp_path, env=variables, stdout=subprocess.PIPE, text=True
    ) as process:
        try:
            said = "".join(process.stdout.readline() for _ in range(3))
            address, key = re.search(r"(http://\S+)/curator\nKey: (\S+)", said).groups()
            with httpx.Client(base_url=address, trust_env=False, timeout=60) as client:
                home = client.get("/").text
                assert "visitors are simulated" in home
                picture = re.search(r'<img[^>]* src="(/pictures/[^"]+)"', home)[1]
                assert "sandbox" in client.get(picture).headers["Content-Security-Policy"]
                refits = client.get("/api/v1/refits", headers={"Authorization": f"Bearer {key}"})
                assert refits.status_code == 200
        finally:
            process.send_signal(signal.SIGINT)
    assert (process.returncode, list(tmp_path.iterdir())) == (0, [])
