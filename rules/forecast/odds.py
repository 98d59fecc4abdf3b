"""How long a route will take, and the chance of getting lost on it."""

import math
from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from overland.rules.forecast.chain import SHARES, Chain
from overland.rules.forecast.country import Country
from overland.rules.forecast.course import Course
from overland.rules.forecast.expected import STANDSTILL
from overland.rules.forecast.lost import lost_chance
from overland.rules.forecast.strays import Strays
from overland.rules.forecast.wander import Wanderers
from overland.rules.limits import MAX_JOURNEY_HOURS
from overland.rules.party import Pace
from overland.rules.plane import Route
from overland.rules.terrain import Stretch, TerrainMap

_LONG = 48
"""Past this many hours on course, single rolls no longer show in a journey's time."""
_EVEN = 1.2
"""On one ground, the costs of straying spread by 0.7 of an hour astray."""
_SLIGHT = 3
"""Of that spread, times the number of losses to expect."""


class Forecast(Struct, frozen=True):
    """Hours of walking. None is above `MAX_JOURNEY_HOURS`, which stands for "never"."""

    plain: float
    """If every check were a Success."""
    median: float
    p90: float
    """Nine journeys in ten take no longer."""
    mean: float
    lost_chance: float
    """Of getting lost at least once."""


def forecast(
    terrain: TerrainMap, pace: Pace, route: Route, stretches: Sequence[Stretch]
) -> Forecast:
    """The odds for a route whose survey is `stretches`. No dice are rolled."""
    plain = sum(s.km / max(pace.km_per_hour(s.ground, s.way), STANDSTILL) for s in stretches)
    plain = float(min(plain, MAX_JOURNEY_HOURS))
    if pace.dice is None or all(stretch.way for stretch in stretches):
        return Forecast(plain, plain, plain, plain, 0.0)
    course = Course(pace, route, stretches)
    hours = _hours(course, Country(terrain, pace))
    median, p90, mean = (float(min(figure, MAX_JOURNEY_HOURS)) for figure in hours)
    return Forecast(plain, median, p90, mean, lost_chance(course))


def _hours(course: Course, country: Country) -> tuple[float, ...]:
    """The chain is exact on course, but takes each loss to start from the route itself."""
    if not course.odds.any():
        return math.inf, math.inf, math.inf
    if course.end * (1 - course.lost) < _LONG:
        strays = Strays(course, country)
        roughness = strays.setbacks.std() / max(course.stray, STANDSTILL)
        if roughness < _EVEN or roughness * course.lost * course.end < _SLIGHT:
            return Chain(course, strays).solve()
    hours = Wanderers(course, country).journeys()
    return *np.quantile(hours, SHARES), hours.mean()
