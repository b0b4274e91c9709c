"""The scale that a store holds its ratings to."""

import numpy as np
from sqlalchemy import Connection, select, update

from rateagain.data.ratings import Ratings
from rateagain.data.scale import Scale
from rateagain.errors import InputError
from rateagain.store import tables
from rateagain.store.database import head_of, put_setting, setting_of
from rateagain.store.log import STANDS

IS_DECLARED = "scale_is_declared"
"""The setting that keeps a first import from inferring another scale."""

_RATINGS = select(tables.log.c.rating).where(STANDS, tables.log.c.rating.is_not(None))


def fixed_scale(connection: Connection) -> Scale | None:
    """None while it is only the default, with no rating on it."""
    is_fixed = setting_of(connection, IS_DECLARED) or connection.execute(_RATINGS.limit(1)).first()
    return head_of(connection).scale if is_fixed else None


def first_scale(ratings: Ratings) -> Scale:
    """1 to 5 if the ratings fit that, in their own steps. Otherwise the reader's inference."""
    if ratings.scale.may_be_stars:
        return Scale.infer(np.r_[1.0, 2, 3, 4, 5, np.unique(ratings.value[ratings.rated])])
    if not ratings.scale.span:
        raise InputError(
            f"Every rating is {ratings.scale.low:g}, which does not show the scale. "
            "Give --scale LOW:HIGH[:STEP]."
        )
    return ratings.scale


def declare_scale(connection: Connection, scale: Scale) -> None:
    """Any scale will do that holds every standing rating."""
    if scale != (old := head_of(connection).scale):
        levels = np.array(connection.scalars(_RATINGS.distinct()).all(), np.float64)
        for rating in np.sort(levels[~scale.holds(levels)])[:1]:
            raise InputError(
                f"The store holds the rating {rating:g}, which is not on the scale {scale}. "
                f"Its scale is {old}: give one at least as wide."
            )
        put_scale(connection, scale)
    put_setting(connection, IS_DECLARED, True)


def put_scale(connection: Connection, scale: Scale) -> None:
    if not scale.span:
        raise InputError(f"The scale {scale} has one value. Give a low and a high end, as in 1:5.")
    connection.execute(update(tables.head).values(low=scale.low, high=scale.high, step=scale.step))
