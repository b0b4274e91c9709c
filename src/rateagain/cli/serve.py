"""The commands that run the service."""

import gc
import hashlib
import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Any

from rateagain.cli.serve_options import Listening, Reasking, Refits, setting
from rateagain.cli.site import SiteOptions
from rateagain.cli.sources import OneModel
from rateagain.cli.store import Collecting
from rateagain.cli.stored import Database
from rateagain.progress import log

if TYPE_CHECKING:
    from rateagain.data.catalog import Catalog
    from rateagain.store.database import Store

_STARTING_CATALOG = "starting_catalog"
"""The setting that holds a digest of the last `--catalog`."""
_KEY_VARIABLE = "RATEAGAIN_API_KEY"
_SHORT_KEY = 16


@contextmanager
def ending_on_sigterm() -> Iterator[None]:
    """For the time before the server takes the signal over, and after."""
    usual = signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, usual)


@contextmanager
def _importing_quickly() -> Iterator[None]:
    """Modules hold no garbage. Searching them would slow the start, and later pause requests."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.set_threshold(100_000)  # A command's higher one would let a server's garbage pile up.
        gc.enable()


@ending_on_sigterm()
def serve(
    db: Database,
    listening: Listening,
    fitting: OneModel,
    refits: Refits,
    reasking: Reasking,
    site: SiteOptions,
    portal: Annotated[
        bool, setting("--portal", None, "Also serve the site for visitors, at /.", "Options")
    ] = False,
    scale: Annotated[
        str | None,
        setting("--scale", "LOW:HIGH[:STEP]", "Set or widen the database's scale.", "Options"),
    ] = None,
) -> None:
    """Serve recommendations over HTTP from a database, which is made if there is none."""
    with _importing_quickly():
        from rateagain.asking.manners import Manners
        from rateagain.service.refitting import Refitting
        from rateagain.service.service import Service
        from rateagain.store.keys import Keys
        from rateagain.web.app import App
        from rateagain.web.logs import json_logs
        from rateagain.web.server import listen, run_on

        if portal:
            from rateagain.web.portal.app import create_portal

    recipe, manners = _recipe(fitting), asdict(reasking)
    refitting = Refitting(refits.refit_share, refits.refit_pause)
    Manners(**manners)
    # The port comes first: a start that fails for it has changed nothing, and spent no key.
    with (
        listen(listening.host, listening.port) as listener,
        json_logs(listening.log_level),
        _prepared_store(db, fitting.catalogs, scale) as store,
        Service(store, recipe, refitting, manners) as service,
    ):
        keys, pages = Keys(store, _given_key()), None
        if portal:
            pages = create_portal(service, keys, site.site(store))
        elif site != SiteOptions():
            log.warning("The portal's settings have no effect without --portal.")

        def announce(address: str) -> None:
            print(f"Database: {store}\nScale: {service.scale}")
            if (made := keys.make_first()) is not None:
                print(f"API key: {made}")
                print("Keep it: it is shown only this once. `rateagain key` replaces it.")
            if portal:
                print("The curator's view is at /curator, and opens with the API key.")
            print(f"Serving {address} (the API is described at /docs)", flush=True)

        run_on(listener, App(service, keys, pages), announce, listening.proxies())


def _recipe(fitting: OneModel) -> dict[str, Any]:
    """The keywords of every refit, checked now: a refit would fail out of sight."""
    from rateagain.recommender.recipe import Recipe

    model = fitting.models[0] if fitting.models else "bayes"
    recipe: dict[str, Any] = fitting.keywords([model]) | {"model": model}
    del recipe["catalog"]
    Recipe.of(**recipe)
    return recipe


@contextmanager
def _prepared_store(db: str, catalogs: list[str] | None, scale: str | None) -> Iterator["Store"]:
    from rateagain.data.scale import Scale
    from rateagain.store.database import Store
    from rateagain.store.importing import import_into

    declared, catalog = None if scale is None else Scale.of(scale), Collecting(catalogs).read()
    with Store.open(db, create=True) as store:
        # A restart with the same files must not undo what the API has changed or withdrawn.
        digest = None if catalog is None else _digest(catalog)
        new = None if digest == store.setting(_STARTING_CATALOG) else catalog
        if new or declared:
            log.info("%s", " ".join(import_into(store, None, new, scale=declared).lines()))
        if new:
            store.set_setting(_STARTING_CATALOG, digest)
        yield store


def _digest(catalog: "Catalog") -> str:
    text = "".join(
        frame.sort(frame.columns).write_csv() for frame in (catalog.concepts, catalog.links)
    )
    return hashlib.sha256(text.encode()).hexdigest()


def _given_key() -> str | None:
    given = os.environ.get(_KEY_VARIABLE, "").strip()
    if 0 < len(given) < _SHORT_KEY:
        log.warning(
            "%s is short enough to guess. Use %d or more random characters.",
            _KEY_VARIABLE,
            _SHORT_KEY,
        )
    return given or None


def key(db: Database) -> None:
    """Print a new API key. Running servers stop accepting the old one."""
    from rateagain.store.database import Store
    from rateagain.store.keys import Keys

    with Store.open(db) as store:
        print(Keys(store).replace(), flush=True)
    log.info(
        "Keep this key: it is shown only this once. A key that a server has from %s also stays "
        "valid there.",
        _KEY_VARIABLE,
    )


COMMANDS: tuple[Callable[..., None], ...] = (serve, key)
