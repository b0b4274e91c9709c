"""The one setting, and what it buys."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class BayesSettings:
    effort: Literal["fast", "normal", "best"] = "normal"

    def width_and_sweeps(self, pairs: int) -> tuple[int, int]:
        """A row's width is its factors, its bias, and one cell for the solver."""
        # Little data cannot fill many factors, but its sweeps are cheap and mix slowly.
        is_small, is_large = pairs < 5_000, pairs > 300_000
        if self.effort == "fast":
            return 16, min(max(9_000_000 // (pairs + 1), 12), 30)
        if self.effort == "normal":
            return (16, 120) if is_small else (48, 110) if is_large else (32, 160)
        return (16, 1000) if is_small else (80, 400) if is_large else (48, 800)
