import csv
import html
import io
import re
from contextlib import ExitStack

import polars as pl
import pytest
from browsing import browser, visit  # noqa: F401
from starlette.testclient import TestClient

from rateagain.files.catalogs.read import read_catalog
from rateagain.service.refitting import Refitting
from rateagain.service.service import Service
from rateagain.service.studies import Studies
from rateagain.store.answers import Answer
from rateagain.store.catalogs import put_catalog
from rateagain.store.database import Store
from rateagain.store.keys import Keys
from rateagain.web.portal.app import create_portal
from rateagain.web.portal.site import Site

NOON = 1_780_315_200.0  # 1 June 2026


class Clock:
    def __init__(self):
        self.now = NOON

    def __call__(self):
        return self.now


@pytest.fixture(scope="session")
def films():
    """`f0` to `f119`, by 50 directors in 4 genres. Two share a title."""
    rows = [
        {
            "id": f"f{n}",
            "title": "The Twin" if n >= 118 else f"Film {n}",
            "director": f"Director {n % 50}",
            "genre": ("Comedy", "Drama", "Western", "Musical")[n % 4],
        }
        for n in range(120)
    ]
    return read_catalog(pl.DataFrame(rows))


class Person:
    """A browser with no script, which sends the hidden fields of the forms on its last page."""

    def __init__(self, client):
        self.client = client

    def get(self, path, **options):
        return self._saw(self.client.get(path, **options))

    def form(self, action):
        found = re.search(rf'<form[^>]*action="{action}".*?</form>', self.page, re.DOTALL)
        fields = re.findall(r'type="hidden" name="(.*?)" value="(.*?)"', found[0])
        return {name: html.unescape(value) for name, value in fields}

    def submit(self, action, **fields):
        return self._saw(self.client.post(action, data=self.form(action) | fields))

    def open(self, link):
        self.get(link.partition("#")[0])
        return self.submit("/study/welcome", link=link)

    def join(self, link):
        self.open(link)
        self.submit("/study/join")
        return self

    def answer(self, *answers):
        for answer in answers:
            assert self.submit("/study/answer", answer=answer).status_code == 200

    @property
    def asked(self):
        found = re.search(r'data-item="(.*?)"', self.page)
        return found and html.unescape(found[1])

    @property
    def text(self):
        return " ".join(html.unescape(re.sub(r"<[^>]*>", "", self.page)).split())

    def rows(self, path):
        return list(csv.DictReader(io.StringIO(self.client.get(path).text)))

    def _saw(self, response):
        self.page, self.path = response.text, response.url.path
        return response


class Club:
    """A portal in this process, with a clock of its own. No refit starts by itself."""

    def __init__(self, stack, db, catalog):
        self._stack, self.db, self.clock = stack, db, Clock()
        self.store = stack.enter_context(Store.open(db, create=True))
        if catalog is not None:
            put_catalog(self.store, catalog)
        self.service = stack.enter_context(Service(self.store, refitting=Refitting(share=0)))
        assert self.service.wait_until_ready(120)
        self.studies, self.keys = Studies(self.service, self.clock), Keys(self.store)
        self.key = self.keys.make_first()
        site = Site("Film club", "film", "films")
        self.app = create_portal(self.service, self.keys, site, self.clock)

    def person(self, **options):
        return Person(self._stack.enter_context(TestClient(self.app, **options)))

    def curator(self):
        return self.person(headers={"Authorization": f"Bearer {self.key}"})

    def record(self, answers):
        self.service.record([Answer(*each) for each in answers]).result()

    def invited(self, plan, count=1):
        """A new study, and its personal links."""
        study = self.studies.create(plan, seed=0)
        people = self.studies.invite(study, count)
        return study, [f"/study/invitation#{each.token}" for each in people]


@pytest.fixture
def open_club(tmp_path, films):
    with ExitStack() as stack:
        yield lambda db=str(tmp_path / "club.db"), catalog=films: Club(stack, db, catalog)


@pytest.fixture
def club(open_club):
    return open_club()


@pytest.fixture
def each_club(db, open_club):
    """On both databases."""
    return open_club(db)
