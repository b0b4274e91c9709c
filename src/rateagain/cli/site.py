"""The options that make the portal one collection's own."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from rateagain.cli.serve_options import setting
from rateagain.errors import InputError

if TYPE_CHECKING:
    from rateagain.store.database import Store
    from rateagain.web.portal.site import Site


def _option(name: str, metavar: str, description: str) -> Any:
    return setting(f"--{name}", metavar, description, "Portal")


@dataclass(frozen=True)
class SiteOptions:
    site_name: Annotated[str | None, _option("site-name", "TEXT", "Heads every page.")] = None
    work: Annotated[str | None, _option("work", "WORD", 'For "work", such as film.')] = None
    works: Annotated[str | None, _option("works", "WORD", "Its plural, unless that adds s.")] = None
    accent: Annotated[str | None, _option("accent", "COLOUR", "Such as '#1f5f8b'.")] = None
    notice: Annotated[str | None, _option("notice", "TEXT", "A line on every page.")] = None
    images: Annotated[
        Path | None, _option("images", "DIR", "Local pictures, if moved since the import.")
    ] = None

    def site(self, store: "Store") -> "Site":
        from rateagain.store.importing import IMAGES
        from rateagain.web.portal.site import Site

        if self.images and not self.images.is_dir():
            raise InputError(f"--images {self.images} is not a folder. Name that of the pictures.")
        folder = self.images or store.setting(IMAGES)
        given: dict[str, Any] = {
            "name": self.site_name,
            "work": self.work,
            "works": self.works or (self.work and f"{self.work}s"),
            "accent": self.accent,
            "notice": self.notice,
            "images": folder and Path(folder).resolve(),
        }
        return Site(**{name: value for name, value in given.items() if value is not None})
