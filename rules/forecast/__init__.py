"""The odds of a journey, from the exact odds of its dice."""

from overland.rules.forecast.odds import Forecast, forecast, refine
from overland.rules.forecast.roles import better_roles

__all__ = ["Forecast", "better_roles", "forecast", "refine"]
