"""The noise in a set of ratings, as numbers, tables and a few paragraphs."""

from dataclasses import dataclass, fields
from typing import Any, TypeAlias

import polars as pl

from rateagain.display import cards
from rateagain.noise.basis import LEAST_REPEATS

_Rows: TypeAlias = list[tuple[str, ...]]
"""A header and its rows."""

_SHOWN_TRIALS, _SHOWN_IDS, _LONGEST_ID = 10, 3, 40

DUPLICATED = (
    "The repeats look like duplicates of rows: nearly all are identical, so they say nothing "
    "about noise. Remove the copies, or add a trial column if people really answered again."
)


def how_to_get_repeats(budget: str) -> list[str]:
    """Sentences of advice."""
    options = f"--only rerate --strategy random --budget {budget} -o again.csv"
    return [
        f"To get repeats, run `rateagain ask RATINGS {options}`.",
        "Have people fill it in without seeing their earlier answers, and add it to your ratings.",
    ]


@dataclass(frozen=True, eq=False, repr=False)
class Noise:
    """A figure is None where there are too few repeats for it."""

    pairs: int
    """How many (user, item) have a rating."""
    repeated: int
    """How many have more than one."""
    barrier: float | None
    """The magic barrier: the lowest RMSE that any model can reach."""
    barrier_low: float | None
    barrier_high: float | None
    """A 95% bootstrap interval over users."""
    reliability: float | None
    """Test-retest: the correlation between a rating and the next of the same pair."""
    deviation: float | None
    """The standard deviation of all ratings: the RMSE of always guessing their mean."""
    trials: pl.DataFrame
    """`first, second, in_first, in_second, both, either, rmse_both, rmse_either`"""
    by_rating: pl.DataFrame
    """`answer, rating, asked_again, changed, to_unknown, inconsistency, rmse`"""
    by_user: pl.DataFrame
    """`user, pairs, repeats, observed, noisiness`, noisiest first."""
    by_item: pl.DataFrame
    notes: tuple[str, ...]
    basis: str | None = None
    """Which repeats the barrier rests on, if any re-rating was targeted."""
    looks_duplicated: bool = False
    """Whether the repeats seem to be copies of rows, which makes the figures meaningless."""

    def __getitem__(self, key: str) -> Any:
        """As in `to_dict`."""
        if key not in (field.name for field in fields(self)):
            raise KeyError(key)
        value = getattr(self, key)
        if isinstance(value, pl.DataFrame):
            return value.to_dicts()
        return list(value) if isinstance(value, tuple) else value

    def to_dict(self) -> dict[str, Any]:
        """Everything, ready for JSON: a table is a list of rows."""
        return {field.name: self[field.name] for field in fields(self)}

    def __repr__(self) -> str:
        if self.barrier is None:
            return self.headline
        trials = _aligned(self._trials()) + self._hidden_trials()
        parts = [[self.headline], trials, _aligned(self._ratings()), self._noisiest()]
        return "\n\n".join("\n".join(lines) for lines in parts if lines)

    def _repr_html_(self) -> str:
        first, *others = self.headline.splitlines()
        parts = [*map(cards.paragraph, others)]
        if self.barrier is not None:
            parts += [
                _table("Between trials", self._trials()),
                *map(cards.paragraph, self._hidden_trials()),
                _table("By the earlier answer", self._ratings()),
                *map(cards.paragraph, self._noisiest()),
            ]
        return cards.card("Noise", first, *parts, cards.notes(self.notes))

    @property
    def headline(self) -> str:
        if (barrier := self.barrier) is None:
            problem = "No user has rated the same item twice, so the noise cannot be measured."
            return "\n".join([problem, *how_to_get_repeats("300")])
        if self.looks_duplicated:
            return "\n".join([DUPLICATED, *how_to_get_repeats("300")])
        lines = [f"{self.repeated:,} of {self.pairs:,} (user, item) pairs were rated again."]
        interval = ""
        if self.barrier_low is not None:
            interval = f" (95% interval {self.barrier_low:.3f} to {self.barrier_high:.3f})"
        lines.append(f"Magic barrier: {barrier:.3f}{interval}. No model can reach a lower RMSE.")
        if self.basis:
            lines.append(self.basis)
        if self.deviation:
            lines.append(
                f"Always guessing the mean gives {self.deviation:.3f}, so noise is "
                f"{min(1, barrier / self.deviation) ** 2:.0%} of the variance of the ratings."
            )
        if self.reliability is not None:
            lines.append(f"Test-retest reliability: {self.reliability:.3f}.")
        if self.repeated < LEAST_REPEATS:
            lines.append("With so few repeats, these figures are rough.")
        return "\n".join(lines)

    def _trials(self) -> _Rows:
        shown = self.trials.sort("both", descending=True, maintain_order=True).head(_SHOWN_TRIALS)
        rows: _Rows = [("Trials", "In both", "RMSE", "In either", "RMSE")]
        for row in shown.sort("first", "second").to_dicts():
            rows.append(
                (
                    f"{row['first']} and {row['second']}",
                    f"{row['both']:,}",
                    _figure(row["rmse_both"]),
                    f"{row['either']:,}",
                    _figure(row["rmse_either"]),
                )
            )
        return rows

    def _hidden_trials(self) -> list[str]:
        hidden = len(self.trials) - _SHOWN_TRIALS
        return [f"... and {hidden:,} more, with fewer in both."] * (hidden > 0)

    def _ratings(self) -> _Rows:
        table = self.by_rating.select("answer", "asked_again", "inconsistency", "rmse")
        rows = [
            (answer, f"{asked:,}", f"{share:.0%}", _figure(rmse))
            for answer, asked, share, rmse in table.iter_rows()
        ]
        return [("Answer", "Asked again", "Changed", "RMSE"), *rows]

    def _noisiest(self) -> list[str]:
        lines = []
        for name, table in ("user", self.by_user), ("item", self.by_item):
            top = table.filter(pl.col("observed") > 0).head(_SHOWN_IDS).select(name, "noisiness")
            if len(top):
                listed = (f"{who[:_LONGEST_ID]!r} ({figure:.2f})" for who, figure in top.rows())
                lines.append(f"Noisiest {name}s: {', '.join(listed)}.")
        return lines


def _figure(value: float | None) -> str:
    return "-" if value is None else f"{value:.3f}"


def _table(title: str, rows: _Rows) -> cards.Html:
    return cards.table(title, rows[0], rows[1:], [place == 0 for place in range(len(rows[0]))])


def _aligned(rows: _Rows) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [
        "  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])])
        for name, *cells in rows
    ]
