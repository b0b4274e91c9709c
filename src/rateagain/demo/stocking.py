"""Putting the demo into a store."""

import time
from random import Random

from rateagain.demo.gallery import demo_catalog, works
from rateagain.demo.visitors import SCALE, simulated_answers
from rateagain.errors import InputError
from rateagain.service.directory import Directory
from rateagain.service.studies_plans import Plan, design_of
from rateagain.store import studies, tallies
from rateagain.store.catalogs import put_catalog
from rateagain.store.database import Store
from rateagain.store.recording import record
from rateagain.store.study_design import Round

GAP_SECONDS = 30
"""Before a second look, and between the study's rounds."""
NOTICE = "A demonstration: a program drew these pictures, and the earlier visitors are simulated."

_MARK = "demo"
_LINKS = 8
"""Enough for `study rerating`, with some to spare."""
_STUDY = Plan(
    "Ten pictures, twice",
    choice="random",
    size=10,
    rounds=(Round("random"), Round("popular", GAP_SECONDS)),
    welcome="An example study. It asks about ten pictures, and half a minute later asks again.",
)


def stock(store: Store) -> None:
    """Add whatever of the demo is missing. Simulated ratings never join real ones."""
    head = store.head()
    if not store.setting(_MARK):
        if head.log or head.catalog or head.scale != SCALE:
            raise InputError(
                f"{store} holds other data, and the demo would add simulated ratings to it. "
                "Name a new file, or leave out --db."
            )
        store.set_setting(_MARK, True)
    catalog, now = demo_catalog(), time.time()
    if not head.catalog:
        put_catalog(store, catalog)
    if not head.log:
        (outcome,) = record(store, [simulated_answers(works(), now)])
        if isinstance(outcome, InputError):
            raise outcome
        design = design_of(_STUDY, Directory(catalog), tallies.raters_by_concept(store), Random(0))
        studies.invite(store, studies.add_study(store, _STUDY.name, design, now), _LINKS)
