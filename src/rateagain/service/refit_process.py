"""The refit's own process: a job comes on standard input, and results go to standard output.

It only reads the database, so its low priority can never hold up a writer.
"""

import json
import os
import signal
import sys
import time
from threading import Thread
from typing import Any

_NICENESS = 10
_LEAST_TO_MEASURE = 200


def _send(note: dict[str, Any], content: bytes = b"") -> None:
    sys.stdout.buffer.write(json.dumps(note | {"bytes": len(content)}).encode() + b"\n")
    sys.stdout.buffer.write(content)
    sys.stdout.buffer.flush()


def _give_way() -> None:
    if sys.platform != "win32":
        os.nice(_NICENESS)


def _refit(db: str, recipe: dict[str, Any], measured: int, is_awaited: bool) -> None:
    """`measured` is how many ratings there were when the error was last measured.

    Requests come first, unless the model `is_awaited` by all of them.
    """
    if not is_awaited:
        _give_way()
    from rateagain.evaluation.evaluate import held_out_error
    from rateagain.recommender.fitting import fit
    from rateagain.service.fitted import Fitted, Origin
    from rateagain.store.database import Store
    from rateagain.store.log import snapshot

    with Store.open(db) as store:
        head, ratings, catalog, _ = snapshot(store)
    count = int(ratings.rated.sum())
    origin = Origin(head.log, head.catalog, head.erasures, count, time.time(), recipe)
    if count:
        fitted = Fitted(fit(ratings, catalog, **recipe), origin)
    else:
        fitted = Fitted(Fitted.blank(head.scale).recommender, origin._replace(catalog=-1))
    _send(*fitted.packed())
    del fitted
    if is_awaited:
        _give_way()
        os.environ["RATEAGAIN_THREADS"] = "1"  # The threads that exist keep their priority.
    # That takes a second fit, so it is repeated only once the figure may have moved.
    is_due = count >= _LEAST_TO_MEASURE and abs(count - measured) > measured / 10
    _send({"rmse": held_out_error(ratings, catalog, **recipe)} if is_due else {})


def _end_with_the_server() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the server too.
    job = json.loads(sys.stdin.buffer.readline())
    Thread(target=_end_with_the_server, daemon=True).start()
    try:
        _refit(**job)
    except Exception as error:
        _send({"failure": str(error) or type(error).__name__})


if __name__ == "__main__":
    main()
