"""Help that names no Python types."""

from collections.abc import Callable
from functools import partial
from typing import Any

from typer.core import TyperCommand, TyperGroup


class _PlainHelp:
    """Typer shows `<bool>` or `<list[str]>`, and takes no metavar for --help or an argument."""

    def format_help(self, context: Any, formatter: Any) -> None:
        for parameter in context.command.get_params(context):
            if typed := getattr(parameter, "display_type", None):
                parameter.display_type = partial(_choices, typed)
        super().format_help(context, formatter)  # type: ignore[misc]


class Command(_PlainHelp, TyperCommand):
    pass


class Group(_PlainHelp, TyperGroup):
    pass


def _choices(typed: Callable[[Any], str], context: Any) -> str:
    shown = typed(context).strip("<>")
    return shown if "|" in shown else ""
