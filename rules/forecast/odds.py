"""How long a route will take, and the chance of getting lost on it."""

from collections.abc import Sequence

from msgspec import Struct

from overland.rules.forecast.chain import Chain
from overland.rules.forecast.course import Course
from overland.rules.forecast.expected import STANDSTILL
from overland.rules.forecast.strays import Strays
from overland.rules.limits import MAX_JOURNEY_HOURS
from overland.rules.party import Pace
from overland.rules.plane import Route
from overland.rules.terrain import Stretch, TerrainMap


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
    strays = Strays(terrain, pace, course) if course.lost else None
    *hours, lost_chance = Chain(course, strays).solve()
    median, p90, mean = (float(min(figure, MAX_JOURNEY_HOURS)) for figure in hours)
    return Forecast(plain, median, p90, mean, lost_chance if course.lost else 0.0)
