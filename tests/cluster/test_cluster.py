"""Against one machine, on worker processes that talk over loopback."""

import logging
import os
import signal

import numpy as np
import polars as pl
import pytest
from commands import run
from gallery import gallery
from planted import planted, rmse
from polars.testing import assert_frame_equal

import rateagain as ra
from rateagain.cluster.connecting import connected
from rateagain.cluster.corpus import ClusterCorpus
from rateagain.cluster.reading import read_shards
from rateagain.models.training import Training
from rateagain.progress import watching
from rateagain.recommender.cluster_fitting import matrices
from rateagain.recommender.engine import Diet

DATA = planted(users=600, items=120, density=0.3)


@pytest.fixture(scope="module")
def client():
    with connected("local") as client:
        yield client


def in_files(frame, folder, files=3):
    """Shuffled, so that a user's ratings and a pair's trials lie in different files."""
    frame = frame.sample(fraction=1, shuffle=True, seed=0)
    for number, part in enumerate(frame.iter_slices(-(-len(frame) // files))):
        part.write_parquet(folder / f"part-{number}.parquet")
    return folder


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return in_files(DATA.train, tmp_path_factory.mktemp("ratings"))


@pytest.fixture(scope="module")
def repeated(tmp_path_factory):
    frame = ra.simulate(users=80, items=30, seed=1).to_frame().select("user", "item", "rating")
    return in_files(frame, tmp_path_factory.mktemp("repeated"))


@pytest.fixture(scope="module")
def sharded(client, folder):
    return ra.fit(folder, client=client, effort="fast")


@pytest.mark.parametrize("rule", ["mildest", "latest"])
def test_denoising_gives_exactly_what_one_machine_does(client, repeated, rule, caplog):
    with caplog.at_level(logging.INFO, "rateagain"):
        there = ra.denoise(repeated, rule, client=client)
        summary = caplog.messages[-1]
        assert_frame_equal(there, ra.denoise(repeated, rule))
    assert "rated again" in summary
    assert summary == caplog.messages[-1]


def test_no_process_holds_all_the_ratings_and_the_parts_add_up(client, folder):
    shards = read_shards(client, folder)
    shards = shards.renumbered(shards.outline)
    whole = Training.of(ra.read_ratings(folder))
    corpus = ClusterCorpus(matrices(shards, Diet()), whole.scale, whole.concepts)
    sizes = shards.parts.each(len)
    assert sum(sizes) == len(DATA.train) > 1.6 * max(sizes)
    assert len(shards.outline) == 0
    holders = client.who_has(shards.parts.tasks)
    assert sorted(map(tuple, holders.values())) == sorted((home,) for home in shards.parts.homes)

    assert (corpus.mean, corpus.deviation) == pytest.approx((whole.mean, whole.deviation))
    np.testing.assert_array_equal(corpus.item_counts, whole.item_counts)
    np.testing.assert_allclose(corpus.spectrum.strengths, whole.spectrum.strengths, rtol=1e-3)
    np.testing.assert_allclose(corpus.spectrum.trust, whole.spectrum.trust, atol=1e-2)
    np.testing.assert_allclose(corpus.companions.tie[:, :8], whole.companions.tie[:, :8], atol=1e-3)


def test_the_fit_agrees_with_one_machines_as_two_seeds_do(sharded, folder):
    there, here, again = (
        each.predict(DATA.test)
        for each in (sharded, *(ra.fit(folder, effort="fast", seed=seed) for seed in (0, 1)))
    )
    assert_frame_equal(*(each.select("user", "item", "basis") for each in (there, here)))
    assert rmse(there, here["prediction"]) < 1.5 * rmse(again, here["prediction"])
    assert rmse(there, DATA.test["truth"]) == pytest.approx(rmse(here, DATA.test["truth"]), 0.02)
    widths = [(each["high"] - each["low"]).mean() for each in (there, here)]
    assert widths[0] == pytest.approx(widths[1], rel=0.03)


def test_the_saved_model_is_an_ordinary_one_that_answers_alike(sharded, client, folder, tmp_path):
    sharded.save(tmp_path / "m.model")
    assert [path.name for path in tmp_path.iterdir()] == ["m.model"]
    loaded = ra.load(tmp_path / "m.model")
    assert repr(loaded) == repr(sharded)
    frames = (
        each.to_frame().sort("user", "item") for each in (loaded.ratings, ra.read_ratings(folder))
    )
    assert_frame_equal(*frames)
    for ask in (
        lambda each: each.recommend(n=3),
        lambda each: each.recommend(["599", "nobody", 3, "3"], why=True, exclude=["5"]),
        lambda each: each.recommend(history={"1": 5}),
        lambda each: each.predict([("599", "1"), ("nobody", "2"), ("0", "nothing")]),
        lambda each: each.explain("599", "7"),
    ):
        assert_frame_equal(ask(sharded), ask(loaded))
    assert_frame_equal(loaded.recommend(n=3, client=client), loaded.recommend(n=3))
    assert len(sharded.ask("599", n=2)) == len(sharded.similar("1", n=2)) == 2


def test_catalogues_mixes_and_rules_work_too(client, tmp_path):
    data = gallery()
    folder = in_files(data.train, tmp_path)
    how = {"catalog": data.links, "mix": "same", "repeats": "mean", "effort": "fast"}
    there, here = (ra.fit(folder, client=each, **how) for each in (client, None))
    errors = [rmse(each.predict(data.test), data.test["rating"]) for each in (there, here)]
    assert errors[0] == pytest.approx(errors[1], rel=0.03)
    assert there.recommend("3", kind="topic")["item"].str.contains("^[ps]").all()


def test_a_worker_killed_in_the_middle_changes_nothing(client, folder, sharded):
    killed = []

    def killing(steps, label):
        for step in steps:
            if label == "Fitting" and step == 10:
                killed.append(next(iter(client.run(os.getpid).values())))
                os.kill(killed[0], signal.SIGKILL)
            yield step

    with watching(killing):
        survivor = ra.fit(folder, client=client, effort="fast")
    assert len(killed) == 1
    assert_frame_equal(survivor.recommend(), sharded.recommend())
    client.wait_for_workers(2)


def test_studies_give_the_same_report(client, repeated):
    data = gallery(users=40, works=30)
    for study in (
        lambda **how: ra.study_rerating(repeated, "item-mean", splits=2, **how),
        lambda **how: ra.study_topics(data.train, data.links, splits=2, **how),
        lambda **how: ra.study_interview(DATA.train, users=6, questions=3, **how),
    ):
        assert study(client=client).to_text() == study().to_text()


def test_bad_input_names_its_place(client, folder, tmp_path):
    bad = DATA.train.head(50).with_columns(rating=pl.Series(["4"] * 40 + ["good"] * 10))
    bad.write_parquet(tmp_path / "bad.parquet")
    with pytest.raises(ra.InputError, match=r"bad.parquet, row 41: 'good'"):
        ra.fit(tmp_path, client=client)
    with pytest.raises(ra.InputError, match="Parquet"):
        ra.fit(DATA.train, client=client)
    with pytest.raises(ra.InputError, match="only bayes"):
        ra.fit(folder, model="svd", client=client)
    with pytest.raises(ra.InputError, match="Client"):
        ra.denoise(folder, client="local")


def test_commands(client, folder, repeated, tmp_path):
    there, model = f"--cluster {client.scheduler.address}", tmp_path / "m.model"
    assert run(f"denoise {repeated} {there}").stdout == run(f"denoise {repeated}").stdout
    run(f"fit {folder} -o {model} --set effort=fast {there}")
    lists = run(f"recommend {model}").stdout
    assert lists.count("\n") == 6001
    assert run(f"recommend {folder} --set effort=fast {there}").stdout == lists
    assert run(f"recommend {model} {there}").stdout == lists
