"""Completion on Tab. A shell's script calls `rateagain __complete WORDS...`.

Typer's own takes twice as long, runs twice in fish, and cannot complete KEY=VALUE.
"""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from rateagain.cli.completion.values import VALUES, assignments


def completion(
    shell: Annotated[
        Literal["bash", "zsh", "fish"], typer.Argument(metavar="SHELL", help="bash, zsh or fish.")
    ],
) -> None:
    """Print the script for Tab completion. Its first lines say where to put it."""
    print(Path(__file__).with_name(f"rateagain.{shell}").read_text(), end="")


def offers(app: typer.Typer, words: Sequence[str]) -> list[str]:
    """What the last word may become, with any help after a tab. With none, a shell offers files."""
    *earlier, typed = words or [""]
    command: Any = typer.main.get_command(app)
    while earlier and earlier[0] in getattr(command, "commands", ()):
        command = command.commands[earlier.pop(0)]
    context = typer.Context(command)
    parameters = command.get_params(context)
    options = {flag: each for each in parameters for flag in each.opts if flag.startswith("-")}

    def values(flag: str, typed: str) -> Sequence[str]:
        if flag == "--set":
            return assignments(earlier, typed)
        listed = VALUES.get(f"{command.name} {flag}") or VALUES.get(flag)
        return listed or choices(options[flag])

    def choices(parameter: Any) -> list[str]:
        return [item.value for item in parameter.shell_complete(context, "")]

    flag, equals, rest = typed.partition("=")
    found: Sequence[str]
    if earlier and earlier[-1] in options and not options[earlier[-1]].is_flag:
        found = values(earlier[-1], typed)
    elif equals and flag in options:
        found = [f"{flag}={value}" for value in values(flag, rest)]
    elif typed.startswith("-"):
        found = [f"{flag}\t{each.help or ''}" for flag, each in options.items() if not each.hidden]
    elif hasattr(command, "commands"):
        commands = {} if earlier else command.commands
        found = [f"{name}\t{each.get_short_help_str(70)}" for name, each in commands.items()]
    else:
        arguments = [each for each in parameters if each not in options.values()]
        found = [value for each in arguments for value in choices(each)]
    return [line for line in found if line.startswith(typed)]


COMMANDS: tuple[Callable[..., None], ...] = (completion,)
