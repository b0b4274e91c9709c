"""`schema-2/` holds dumps of real databases of that version. They must never be edited."""

from pathlib import Path

from databases import load_dump

from rateagain.service.studies_progress import Schedule
from rateagain.store import studies
from rateagain.store.database import Store
from rateagain.store.study_design import Design, Round


def test_its_studies_open_and_go_on(db):
    load_dump(db, Path(__file__).with_name("schema-2"))
    with Store.open(db) as store:
        closed, twice = studies.all_studies(store)
        assert (closed.name, closed.closed) == ("Thèmes", 1701000002)
        assert closed.design.examples == {"flowers": ["1"]}
        rounds = Round("random"), Round("popular", 86_400)
        assert twice.design == Design("item", ("2", "1"), ("1", "2"), rounds, True, "Welcome, all.")
        results = studies.study_ratings(store, "Twice").to_frame()
        assert results.select("item", "rating", "trial").rows() == [
            ("1", 4, 1),
            ("2", None, 1),
            ("2", 2.5, 2),
        ]
        _, participant = studies.enrolment(store, "token", "link-1")
        sittings = studies.sittings(store, twice)[participant.user]
        progress = Schedule(twice, {"1", "2"}).progress(sittings, now=1702000000)
        assert (progress.round, progress.item, progress.left) == (2, "1", 1)
        assert [each.number for each in studies.invite(store, twice, 1)] == [3]
