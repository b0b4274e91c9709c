"""Every answer that users gave, repeats and "unknown" included."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import polars as pl

from rateagain.data.arrays import Floats, Ints, Mask
from rateagain.data.blocks import rows_by_users, taken
from rateagain.data.scale import Scale
from rateagain.data.vocabulary import Vocabulary
from rateagain.display import cards
from rateagain.words import counted

AT_RANDOM, TARGETED, UNMARKED = 1, 0, -1
"""The values of `Ratings.at_random`."""


@dataclass(frozen=True, eq=False)
class Ratings:
    """One row an answer, in the order of the source. No two rows share user, item and trial."""

    users: Vocabulary
    items: Vocabulary
    user: Ints
    """Numbers in `users`, int32."""
    item: Ints
    """Numbers in `items`, int32."""
    value: Floats
    """The rating, float64; NaN is the answer "unknown"."""
    trial: Ints
    """Position among this user's answers for this item: from 1, unless the source says.

    int32. In a long log with no repeats it is a read-only `constant`.
    """
    time: Floats | None
    """Seconds since 1970 in UTC, float64; NaN where a row has none."""
    scale: Scale
    is_topic: Mask
    """For each of `items`, whether the source's `kind` column calls it a topic."""
    notes: tuple[str, ...] = ()
    """What the reader skipped, merged or assumed."""
    at_random: Ints | None = None
    """How a re-rating was chosen, int8: `AT_RANDOM`, `TARGETED` or `UNMARKED`."""
    looks_duplicated: bool = False
    """Whether the repeats seem to be copies of rows, not answers that were given again."""
    states_trial: Mask | None = None
    """The rows whose trial the source gave. It holds only straight from the reader."""

    def __len__(self) -> int:
        return len(self.value)

    def __repr__(self) -> str:
        return f"<Ratings: {self.summary}>"

    def _repr_html_(self) -> str:
        first = cards.first_rows(
            "The first rows", self.take(np.arange(min(len(self), 5))).to_frame()
        )
        return cards.card("Ratings", self.summary, first, cards.notes(self.notes))

    @property
    def summary(self) -> str:
        return self.summary_of(int(self.rated.sum()))

    def summary_of(self, count: int) -> str:
        """For `count` ratings by these users of these items."""
        topics = int(self.is_topic.sum())
        rated = [counted(len(self.items) - topics, "item")] * (not 0 < topics == len(self.items))
        rated += [counted(topics, "topic")] * (topics > 0)
        return (
            f"{counted(count, 'rating')} by {counted(len(self.users), 'user')} "
            f"of {' and '.join(rated)}, scale {self.scale}"
        )

    @property
    def is_simulated(self) -> bool:
        """By the ids, which survive a trip through a file."""
        return len(self.users) > 0 and self.users.ids.str.starts_with("simulated-").all()

    @property
    def rated(self) -> Mask:
        """The rows that hold a rating, not "unknown"."""
        return ~np.isnan(self.value)

    @property
    def pair(self) -> Ints:
        """A key for each row that is equal for the trials of one pair, and sorts by user."""
        return self.user.astype(np.int64) * len(self.items) + self.item

    def take(self, rows: Ints | Mask | slice) -> Self:
        """Some rows, with the same vocabularies and scale."""
        return replace(
            self,
            user=self.user[rows],
            item=self.item[rows],
            value=self.value[rows],
            trial=taken(self.trial, rows),
            time=None if self.time is None else self.time[rows],
            at_random=None if self.at_random is None else self.at_random[rows],
            states_trial=None,
        )

    def by_users(self) -> Iterator[Self]:
        """A long log in parts of a few million rows, each with all the rows of its users."""
        return map(self.take, rows_by_users(self.user, len(self.users)))

    def without_idle_users(self) -> Self:
        """Users renumbered, since one with no rows would still take part in a fit."""
        users, user = self.users.only(self.user)
        return replace(self, users=users, user=user)

    def to_frame(self) -> pl.DataFrame:
        """Columns `user, item, rating, trial`, and `time`, `kind` and `at_random` if it has them.

        An "unknown" answer has a null rating.
        """
        frame = pl.DataFrame(
            {
                "user": self.users.take(self.user),
                "item": self.items.take(self.item),
                "rating": pl.Series(self.value, nan_to_null=True),
                "trial": np.ascontiguousarray(self.trial, np.int32),
            }
        )
        if self.time is not None:
            microseconds = pl.Series("time", np.round(self.time * 1e6), nan_to_null=True)
            frame = frame.with_columns(microseconds.cast(pl.Int64).cast(pl.Datetime("us", "UTC")))
        if self.is_topic.any():
            kinds = pl.Series("kind", ["item", "topic"])
            frame = frame.with_columns(kinds.gather(self.is_topic[self.item].astype(np.uint8)))
        if self.at_random is not None:
            marks = pl.Series("at_random", self.at_random).replace(UNMARKED, None)
            frame = frame.with_columns(marks.cast(pl.Boolean))
        return frame
