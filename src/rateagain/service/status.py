"""What the service says of itself."""

from dataclasses import dataclass

from rateagain.store.refits import Refit


@dataclass(frozen=True)
class Status:
    model: str
    fitted_at: float | None
    """None until there has been a fit."""
    fitted_ratings: int
    changes_since_fit: int
    is_refitting: bool
    error: float | None
    """The RMSE on a held-out tenth of the ratings, once there are enough of them."""
    refits: list[Refit]
    """The newest first."""
