"""The list of commands, and how the program ends."""

import atexit
import gc
import os
import signal
import sys
from collections.abc import Callable
from typing import Annotated, Any, NoReturn

import typer

from rateagain import __version__
from rateagain.cli import (
    ask,
    catalog,
    completion,
    demo,
    engine,
    interview_study,
    repeats,
    serve,
    store,
    studies,
    topics_study,
)
from rateagain.cli.help import Command, Group
from rateagain.cli.options import with_option_groups
from rateagain.cli.terminal import reporting, say
from rateagain.errors import InputError, UnavailableError

_BAD_INPUT = 2
_INTERRUPTED = 128 + signal.SIGINT
_PIPE_CLOSED = 141

app = typer.Typer(
    cls=Group,
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _show_version(is_asked: bool) -> None:
    if is_asked:
        print(f"rateagain {__version__}")
        raise typer.Exit


@app.callback()
def _rateagain(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Recommendations from star ratings. Start with: rateagain recommend ratings.csv"""


def _ending_cleanly(run: Any) -> None:
    # An interrupt that lands in a callback from compiled code cannot be raised.
    report = sys.unraisablehook
    sys.unraisablehook = lambda lost: (
        _stop_now(_INTERRUPTED) if lost.exc_type is KeyboardInterrupt else report(lost)
    )
    try:
        with reporting():
            run()
    except InputError as error:
        say(f"Error: {error}")
        raise typer.Exit(_BAD_INPUT) from None
    except KeyboardInterrupt:
        _stop_now(_INTERRUPTED)
    except BrokenPipeError:
        _stop_now(_PIPE_CLOSED)
    except (MemoryError, OSError, UnavailableError) as error:
        say(f"Error: {str(error).removesuffix('.') or 'out of memory'}.")
        raise typer.Exit(1) from None
    finally:
        sys.unraisablehook = report


def _stop_now(status: int) -> NoReturn:
    """A normal exit would wait for busy threads, and flush into the closed pipe."""
    os._exit(status)


_command: Callable[..., None]
for _module in engine, ask, catalog, repeats, store, serve, demo, completion:
    for _command in _module.COMMANDS:
        _name = _command.__name__.removesuffix("_")  # `import` is a keyword.
        app.command(_name, cls=Command)(with_option_groups(_command, around=_ending_cleanly))

_studies = typer.Typer(cls=Group, no_args_is_help=True, help="Run experiments on your own ratings.")
app.add_typer(_studies, name="study")
for _command in (*studies.COMMANDS, *topics_study.COMMANDS, *interview_study.COMMANDS):
    _studies.command(cls=Command)(with_option_groups(_command, around=_ending_cleanly))


def main() -> None:
    # Imports make a great many lasting objects. Searching them for garbage, as they come and
    # again at the end, takes a fifth of a short command's time.
    gc.set_threshold(500_000)
    atexit.register(gc.freeze)
    if sys.argv[1:2] == ["__complete"]:
        sys.stdout.writelines(f"{line}\n" for line in completion.offers(app, sys.argv[2:]))
    else:
        # Typer would first build every command.
        if named := [each for each in app.registered_commands if each.name in sys.argv[1:2]]:
            app.registered_commands, app.registered_groups = named, []
        app(prog_name="rateagain")
