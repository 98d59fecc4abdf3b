"""The odds of a journey, from the exact odds of its dice.

`forecast` answers within a drag, by `chain` or, if the party may drift far, by `wander`. `refine`
has time to follow every hour of thousands of `walkers`, and has the last word.
"""

from overland.rules.forecast.odds import Forecast, forecast, refine
from overland.rules.forecast.roles import better_roles

__all__ = ["Forecast", "better_roles", "forecast", "refine"]
