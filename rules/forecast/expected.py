"""What a party can expect of each surface, once its navigator's odds are weighed."""

from overland.rules.checks import Result, result_odds
from overland.rules.party import Pace
from overland.rules.ruleset import IMPASSABLE

ON_COURSE = tuple(result for result in Result if result is not Result.COMPLETE_FAILURE)

STANDSTILL = 1e-6
"""Kilometres per hour that stand in for none, so that times stay finite."""

_LEAST_PROGRESS = 0.02
"""The share of its Success rate that a navigator who can never succeed is weighed at."""


def odds_of(pace: Pace) -> dict[Result, float]:
    """The chance of each result. A party with no navigator walks as if it always succeeded."""
    if pace.dice is None:
        return {result: float(result is Result.SUCCESS) for result in Result}
    return result_odds(pace.rules.check, pace.dice)


def hours_per_km(pace: Pace, ground: str, way: str | None = None) -> float:
    """Over many hours on one surface. An hour spent lost gains nothing, on average."""
    plain = pace.km_per_hour(ground, way)
    if way:
        return 1 / max(plain, STANDSTILL)
    odds = odds_of(pace)
    speed = sum(odds[result] * pace.km_per_hour(ground, None, result) for result in ON_COURSE)
    return 1 / max(speed, plain * _LEAST_PROGRESS, STANDSTILL)


def unsteadiness(pace: Pace, ground: str, way: str | None) -> float:
    """The variance of a walk's hours on course, for each hour that the walk is expected to take."""
    if way:
        return 0.0
    odds, slowness = odds_of(pace), hours_per_km(pace, ground)
    kept = 1 - odds[Result.COMPLETE_FAILURE]
    square = sum(odds[r] * (pace.km_per_hour(ground, None, r) * slowness) ** 2 for r in ON_COURSE)
    return max(0.0, square * kept - 1) * kept


def wait_at_edge(pace: Pace, ground: str, way: str | None) -> float:
    """The hours a party stands still on coming to ground where some results make no progress.

    However little there is to cross, it takes a good roll.
    """
    if way or ground == IMPASSABLE:
        return 0.0
    odds = odds_of(pace)
    idle = sum(odds[result] for result in ON_COURSE if not pace.km_per_hour(ground, None, result))
    return idle / max(1 - idle, _LEAST_PROGRESS)
