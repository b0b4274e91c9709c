"""The report, and its renderings."""

import json
import os
from dataclasses import dataclass
from typing import Any

from rateagain.evaluation.report import as_card, as_data, as_text
from rateagain.evaluation.report.blocks import Finding, Section
from rateagain.files.atomic import replacing


@dataclass(frozen=True, repr=False)
class Report:
    title: str
    subject: str
    """What was studied, in one line."""
    conclusion: list[Finding]
    sections: list[Section]
    facts: dict[str, Any]
    """The data's size and the study's settings, for programs."""
    is_simulated: bool = False

    def __repr__(self) -> str:
        return f"<Report: {self.title} {self.subject}>"

    def __str__(self) -> str:
        return self.to_text()

    def _repr_html_(self) -> str:
        from rateagain.evaluation.report.as_html import page

        whole = page(self, is_framed=True)
        return as_card.card(self.title, self._subtitle, self.conclusion, self.sections, whole)

    @property
    def _subtitle(self) -> str:
        return "SIMULATED DATA. " * self.is_simulated + self.subject

    def to_text(self, width: int = 100) -> str:
        """The conclusion, the main tables and the notes."""
        return as_text.summary([self.title, self._subtitle], self.conclusion, self.sections, width)

    def to_dict(self) -> dict[str, Any]:
        """Everything, with `tables` and `charts` by key. Shares and gains are fractions."""
        return {
            "title": self.title,
            "subject": self.subject,
            "simulated": self.is_simulated,
            **self.facts,
            "conclusion": [finding._asdict() for finding in self.conclusion],
            **as_data.contents(self.sections),
        }

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), indent=1, allow_nan=False) + "\n"

    def to_html(self) -> str:
        """One page that needs no other file, no network and no script."""
        from rateagain.evaluation.report.as_html import page  # Matplotlib is slow to import.

        return page(report=self)

    def write_json(self, path: str | os.PathLike[str]) -> None:
        _write(self.to_json(), path)

    def write_html(self, path: str | os.PathLike[str]) -> None:
        _write(self.to_html(), path)


def _write(text: str, path: str | os.PathLike[str]) -> None:
    with replacing(path) as temporary:
        # A file's name, which the subject holds, need not be valid Unicode.
        temporary.write_text(text, encoding="utf-8", errors="replace")
