"""The command that shows the portal with no files."""

import secrets
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from rateagain.cli.serve import ending_on_sigterm
from rateagain.cli.serve_options import Listening
from rateagain.cli.terminal import say


@ending_on_sigterm()  # So that the folder is removed.
def demo(
    port: Annotated[
        int, typer.Option("--port", metavar="PORT", min=0, max=65535, help="0 picks a free one.")
    ] = Listening.port,
    host: Annotated[
        str, typer.Option("--host", metavar="HOST", help="0.0.0.0 admits other machines.")
    ] = Listening.host,
    db: Annotated[
        str | None, typer.Option("--db", metavar="DB", help="Keep the ratings in this database.")
    ] = None,
) -> None:
    """Try the portal, on abstract pictures that it draws and visitors that it simulates."""
    listening = Listening(host, port)
    from rateagain.demo.gallery import draw_pictures
    from rateagain.demo.stocking import GAP_SECONDS, NOTICE, stock
    from rateagain.service.service import Service
    from rateagain.store.database import Store
    from rateagain.store.keys import Keys
    from rateagain.web.app import App
    from rateagain.web.logs import json_logs
    from rateagain.web.portal.app import create_portal
    from rateagain.web.portal.site import Site
    from rateagain.web.server import listen, run_on

    manners = {"gap_days": GAP_SECONDS / 86_400, "rerate_share": 0.125}
    with (
        listen(listening.host, listening.port) as listener,
        json_logs("warning"),
        TemporaryDirectory(prefix="rateagain-demo-") as folder,
        Store.open(db or str(Path(folder, "demo.db")), create=True) as store,
    ):
        stock(store)
        say("Drawing the pictures and fitting a model. The very first start also compiles it.")
        site = Site("The Abstract Rooms", images=Path(folder, "pictures"), notice=NOTICE)
        key = secrets.token_urlsafe(16)
        keys = Keys(store, key)
        with Service(store, manners=manners) as service:
            draw_pictures(Path(folder, "pictures"))
            portal = create_portal(service, keys, site)
            service.wait_until_ready()

            def announce(address: str) -> None:
                ending = f"Ratings are kept in {store}." if db else "Nothing is kept."
                print(f"Open {address} and rate a few pictures. Earlier visitors are simulated.")
                print(f"Curator's view: {address}/curator\nKey: {key}")
                print(f"Ctrl-C stops the demo. {ending}", flush=True)

            run_on(listener, App(service, keys, portal), announce, listening.proxies())


COMMANDS: tuple[Callable[..., None], ...] = (demo,)
