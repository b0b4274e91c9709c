import html
import re
from contextlib import ExitStack, contextmanager

import httpx
import polars as pl
import pytest
from anyio.from_thread import start_blocking_portal
from browsing import browser, visit  # noqa: F401
from commands import run
from PIL import Image
from serving import InProcess, serving

from rateagain.files.catalogs.read import read_catalog
from rateagain.service.refitting import Refitting
from rateagain.service.service import Service
from rateagain.store.database import Store
from rateagain.store.importing import import_into
from rateagain.store.keys import Keys
from rateagain.store.log import events
from rateagain.web.portal.app import create_portal
from rateagain.web.portal.site import Site

COLOURS = ("Red", "Blue")
SHAPES = ("Round", "Square", "Narrow", "Pointed")
MARKUP = "<script>document.title='ran'</script><b id=\"injected\">\"'&"


def work_id(number):
    return f"https://museum.example/works?no={number}#it"


def write_collection(folder):
    """Forty works, red and blue in turn, and forty people who each love one of the colours."""
    (folder / "images").mkdir()
    works = []
    for number in range(40):
        colour, picture = COLOURS[number % 2], f"{number}.png"
        Image.new("RGB", (40 + 5 * number, 120), colour).save(folder / "images" / picture)
        row = {"id": work_id(number), "title": f"{colour} study {number}", "image": picture}
        works.append(row | {"colour": colour, "artForm": SHAPES[number // 2 % 4]})
    link = "javascript:document.title='ran'"
    hostile = {"title": MARKUP, "colour": MARKUP, "description": MARKUP, "url": link, "image": link}
    works += [
        {"id": MARKUP, "artForm": "Round"} | hostile,
        {"id": "lost", "title": "Lost", "image": "https://museum.example/lost.jpg"},
        {
            "id": "crowded",
            "title": "Very long " * 40,
            "tags": "|".join(f"Tag {n}" for n in range(40)),
        },
    ]
    pl.DataFrame(works).write_csv(folder / "works.csv")
    ratings = [
        (
            f"person {person}",
            work_id(number),
            5 if person % 2 == number % 2 else 1 + person % 4 // 2,
        )
        for person in range(40)
        for number in range(40)
        if (person * 7 + number * 3) % 5 < 3
    ]
    pl.DataFrame(ratings, ["user", "item", "rating"], orient="row").write_csv(
        folder / "ratings.csv"
    )


@pytest.fixture(scope="session")
def museum(tmp_path_factory):
    """A server with the portal, whose second looks come after four ratings and at once."""
    folder = tmp_path_factory.mktemp("museum")
    write_collection(folder)
    db, files = (
        str(folder / "site.db"),
        [str(folder / n) for n in ("ratings.csv", "works.csv", "images")],
    )
    run(["import", "--db", db, files[0], "--catalog", files[1], "--images", files[2]])
    options = "--portal", "--gap-days", 0, "--rerate-share", 0.2, "--refit-share", 0
    # Yellow is the hardest accent to keep readable.
    settings = {"RATEAGAIN_SITE_NAME": "Hall of Tests", "RATEAGAIN_ACCENT": "#ff0"}
    with serving(db, *options, "--work", "painting", **settings) as server, Store.open(db) as store:
        server.store, server.markup, server.work_id = store, MARKUP, work_id
        server.since = lambda position: events(store).filter(pl.col("position") > position)
        yield server


@pytest.fixture
def logged(museum):
    """`logged("event", "rating")` gives those columns of what this test added to the log."""
    start = museum.store.head().log
    return lambda *columns: museum.since(start).select(columns).rows()


class Guest:
    """A visitor without a script, who fills in the forms of the last page."""

    def __init__(self, client):
        self.client = client
        self.get("/")

    def get(self, path, **query):
        response = self.client.get(path, params=query or None)
        self.page = response.text
        return response

    def post(self, path, headers=None, **fields):
        csrf = re.search(r'name="csrf" value="(.*?)"', self.page)[1]
        return self.client.post(path, data={"csrf": csrf} | fields, headers=headers)

    @property
    def question(self):
        """The fields of the large rating control."""
        form = re.search(r'<form class="rating large.*?</form>', self.page, re.DOTALL)[0]
        fields = re.findall(r'type="hidden" name="(.*?)" value="(.*?)"', form)
        return {name: html.unescape(value) for name, value in fields}

    def answer(self, *answers):
        for answer in answers:
            assert self.post("/rate", **self.question, answer=answer).status_code == 303
            self.get("/")

    def rate(self, item, answer, **fields):
        return self.post("/rate", item=item, answer=answer, **fields)


@pytest.fixture
def new_guest(museum):
    def arrive(**options):
        client = httpx.Client(
            base_url=museum.url, trust_env=False, verify=False, timeout=60, **options
        )
        return Guest(clients.enter_context(client))

    with ExitStack() as clients:
        yield arrive


@pytest.fixture
def guest(new_guest):
    return new_guest()


@pytest.fixture
def small_site(tmp_path):
    """`with small_site(works, scale) as guest:` runs a portal of its own in this process."""

    @contextmanager
    def running(works=None, scale=None, is_started=True, **manners):
        with ExitStack() as stack:
            store = stack.enter_context(Store.open(str(tmp_path / "small.db"), create=True))
            if works:
                import_into(store, None, read_catalog(pl.DataFrame(works)), scale=scale)
            service = Service(store, refitting=Refitting(share=0), manners=manners)
            if is_started:
                assert stack.enter_context(service).wait_until_ready(120)
            loop = stack.enter_context(start_blocking_portal())
            transport = InProcess(
                loop, create_portal(service, Keys(store, None), Site(images=tmp_path))
            )
            guest = Guest(httpx.Client(transport=transport, base_url="http://portal.test"))
            guest.service = service
            yield guest

    return running
