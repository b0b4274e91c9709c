"""What makes the portal one collection's own."""

from dataclasses import dataclass
from pathlib import Path

from rateagain.errors import InputError
from rateagain.web.portal.accent import channels_of

_MOST_CHARACTERS = 80


@dataclass(frozen=True)
class Site:
    name: str = "The Collection"
    work: str = "work"
    works: str = "works"
    accent: str = "#9a3b26"
    images: Path | None = None
    """The folder of local pictures."""
    notice: str | None = None
    """Shown on every page, such as "Earlier visitors are simulated"."""

    def __post_init__(self) -> None:
        channels_of(self.accent)
        for flag, text in ("site-name", self.name), ("work", self.work), ("works", self.works):
            if not 0 < len(text.strip()) <= _MOST_CHARACTERS:
                raise InputError(f"--{flag} is {text!r}. Give 1 to {_MOST_CHARACTERS} characters.")

    def counted(self, count: int) -> str:
        return f"{count:,} {self.work if count == 1 else self.works}"
