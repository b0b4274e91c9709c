"""The options of `serve`. Each may also come from the environment."""

from dataclasses import dataclass
from ipaddress import ip_network
from typing import Annotated, Any, Literal

import typer

from rateagain.errors import InputError


def setting(flag: str, metavar: str | None, description: str, panel: str, **how: Any) -> Any:
    variable = "RATEAGAIN_" + flag.removeprefix("--").replace("-", "_").upper()
    return typer.Option(
        flag, metavar=metavar, help=description, envvar=variable, rich_help_panel=panel, **how
    )


@dataclass(frozen=True)
class Listening:
    host: Annotated[
        str, setting("--host", "HOST", "0.0.0.0 admits other machines.", "Listening")
    ] = "127.0.0.1"
    port: Annotated[
        int, setting("--port", "PORT", "0 picks a free one.", "Listening", min=0, max=65535)
    ] = 8000
    trusted_proxies: Annotated[
        str,
        setting(
            "--trusted-proxies",
            "ADDRESSES",
            "Believe X-Forwarded-For and -Proto from these addresses or networks, with commas.",
            "Listening",
        ),
    ] = "127.0.0.1,::1"
    log_level: Annotated[
        Literal["debug", "info", "warning", "error"],
        setting("--log-level", None, "info logs each request.", "Listening", case_sensitive=False),
    ] = "info"

    def __post_init__(self) -> None:
        if not self.host.strip():  # A socket would take it for every address.
            raise InputError("--host is empty. Give an address, such as 127.0.0.1.")
        self.proxies()

    def proxies(self) -> list[str]:
        given = [each.strip() for each in self.trusted_proxies.split(",") if each.strip()]
        try:
            return [str(ip_network(each)) for each in given]
        except ValueError as error:
            raise InputError(
                f"--trusted-proxies: {error}. Write addresses or networks, as in 10.0.0.0/8."
            ) from None


@dataclass(frozen=True)
class Refits:
    refit_share: Annotated[
        float,
        setting(
            "--refit-share",
            "SHARE",
            "Refit when this share of the ratings has changed. 0 refits only on request.",
            "Fitting",
        ),
    ] = 0.02
    refit_pause: Annotated[
        float, setting("--refit-pause", "SECONDS", "Between automatic refits.", "Fitting")
    ] = 10.0


def _manner(flag: str, metavar: str, description: str) -> Any:
    return setting(flag, metavar, description, "Limits on re-ratings")


@dataclass(frozen=True)
class Reasking:
    gap_days: Annotated[float, _manner("--gap-days", "DAYS", "None sooner than this.")] = 1
    rerate_share: Annotated[float, _manner("--rerate-share", "SHARE", "Of all questions.")] = 0.1
    most_trials: Annotated[int, _manner("--most-trials", "N", "Of one pair.")] = 3
    random_share: Annotated[float, _manner("--random-share", "SHARE", "Drawn at random.")] = 0.2
