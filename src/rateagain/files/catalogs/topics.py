"""Which fields of a source make topics. Tables and graphs are judged alike."""

from dataclasses import dataclass

import polars as pl

from rateagain.data.catalog import BROADER
from rateagain.data.glances import all_match
from rateagain.files.catalogs import names
from rateagain.files.catalogs.options import Wishes
from rateagain.files.catalogs.parts import Parts
from rateagain.files.catalogs.periods import PERIOD, in_order_of_trust, periods, years
from rateagain.files.catalogs.text import URL, is_placeholder, tidy

_ENOUGH_ITEMS = 20
"""With fewer, values that are all alike or all different say nothing about a field."""
_MOSTLY = 0.8
_SHAPES = {
    "addresses": URL + r"|(?i)\.(?:jpe?g|png|gif|tiff?|webp|pdf|html?)$",
    "yes or no": r"(?i)^(?:true|false|yes|no|y|n)$",
    "measurements": r"(?i)\d\s*(?:[cm]m|in\.|inch|kg|min|[x\u00d7]\s*\d)",
    "dates of something else": r"^\d{4}-\d\d-\d\d|^\d\d?[-/.]\w{1,3}[-/.]\d{4}$",
    "details of a name": r"\s(?:in|to|of|by|from|at)$",
    "numbers": r"^[\d\p{P}\p{Sc}\s+]+$",
}
_VALUE = pl.col("value")
_SHARES = [
    *(_VALUE.str.contains(shape).mean().alias(why) for why, shape in _SHAPES.items()),
    _VALUE.str.len_chars().mean().alias("length"),
]
_CLEAN = tidy(_VALUE).alias("clean")
_IS_REAL = ~is_placeholder(pl.col("clean"))
_YEAR = r"^(?:1[4-9]|20)\d\d$"


@dataclass(frozen=True)
class Field:
    name: str
    values: pl.DataFrame
    """`item` and `value`; and `topic` where a value has an id of its own."""
    property: str
    is_flag: bool = False


@dataclass(frozen=True)
class TopicMaker:
    source: str
    item_count: int
    wishes: Wishes
    parts: Parts

    def admits(self, name: str) -> bool:
        """Whether a field is worth reading, by its name alone."""
        reason = self.wishes.refusal(name)
        if reason is None and not self.wishes.asks_for(name):
            reason = names.reason_against(name)
        if reason:
            self.leave_out(name, reason)
        return reason is None

    def leave_out(self, name: str, reason: str) -> None:
        self.parts.leave_out(self.source, name, reason)

    def add(self, fields: list[Field]) -> None:
        dates = {}
        for field in fields:
            values = _cleaned(field.values)
            is_dated = names.date_rank(field.name) is not None or _are_years(field.name, values)
            if values.is_empty():
                self.leave_out(field.name, "empty")
            elif is_dated and len(spans := years(values)) * 2 >= len(values):
                dates[field.name] = spans
            elif not field.is_flag and (reason := self._reason_against(field.name, values)):
                self.leave_out(field.name, reason)
            else:
                self.parts.add_values(field.property, values)
                self.parts.choose(self.source, field.name, "topics", _as(field))
        if dates:
            self._add_periods(dates)

    def _reason_against(self, name: str, values: pl.DataFrame) -> str | None:
        if self.wishes.asks_for(name):
            return None
        text, is_topical = values["value"], names.is_topical(name)
        distinct = text.n_unique()
        if self.item_count >= _ENOUGH_ITEMS:
            if distinct == 1 and len(text) >= self.item_count and not is_topical:
                return "the same for every item"
            is_unique = len(text) >= _ENOUGH_ITEMS and distinct > 0.95 * len(text)
            if is_unique and not is_topical:
                return "different for nearly every item"
        if "topic" in values and values["topic"].count():
            holders = values["item"].n_unique()
            is_constant = holders >= _ENOUGH_ITEMS and len(text) == holders * distinct
            is_nameless = (text == values["topic"]).fill_null(False).all()
            return "the same addresses for every item" if is_constant and is_nameless else None
        shares = values.select(_SHARES).row(0, named=True)
        if shares.pop("length") > (120 if is_topical else 50):
            return "free text"
        if is_topical:
            del shares["numbers"], shares["measurements"]  # Codes, or "35 mm film".
        return next((why for why, share in shares.items() if share >= _MOSTLY), None)

    def _add_periods(self, dates: dict[str, pl.DataFrame]) -> None:
        """Each item takes its period from the best field that dates it."""
        dated = pl.DataFrame(schema=dict.fromkeys(("item", "value", "century"), pl.String))
        for group in in_order_of_trust(dates):
            found = periods(pl.concat(dates.pop(name) for name in group))
            found = found.join(dated, on="item", how="anti")
            dated = pl.concat([dated, found])
            for name in group:
                if len(found):
                    self.parts.choose(self.source, name, "topics", f"as {PERIOD}")
                else:
                    self.leave_out(name, "adds no period")
        for name in dates:
            self.leave_out(name, "dates of something else")
        self.parts.add_values(PERIOD, dated)
        within = dated.select("value", "century").unique()
        within = within.filter(
            pl.col("value") != pl.col("century"), pl.col("century").is_in(pl.col("value").implode())
        )
        prefix = f"{PERIOD}:"
        self.parts.join(
            within.select(
                item=prefix + pl.col("value"),
                property=pl.lit(BROADER),
                topic=prefix + pl.col("century"),
            )
        )


def _as(field: Field) -> str:
    return "" if field.property == field.name else f"as {field.property}"


def _cleaned(values: pl.DataFrame) -> pl.DataFrame:
    """The distinct rows, with tidy values and without placeholders."""
    spellings = values["value"].unique().to_frame().with_columns(_CLEAN).filter(_IS_REAL)
    if (
        len(spellings) < values["value"].n_unique()
        or (spellings["clean"] != spellings["value"]).any()
    ):
        values = values.join(spellings, on="value").drop("value").rename({"clean": "value"})
    return values if values["item"].n_unique() == len(values) else values.unique()


def _are_years(name: str, values: pl.DataFrame) -> bool:
    return all_match(values["value"], _YEAR) and not names.reason_against(name)
