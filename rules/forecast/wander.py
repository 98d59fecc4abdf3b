"""The time of a journey on which the party is lost often enough to drift far from its route.

Every party passes through every waypoint, so the legs are independent. On each, a fixed spread of
wanderers walks the real country from one loss to the next. The dice between are not sampled: they
add their exact mean and variance.
"""

import math
from statistics import NormalDist

import numpy as np

from overland.rules.forecast.country import HEADINGS, Country
from overland.rules.forecast.course import Course
from overland.rules.outlines import Floats
from overland.rules.raster import runs_of

_WANDERERS = 160
_FEWEST = 4
_STEPS = 32
_SIGHT = 4
"""How many hours astray a wanderer looks ahead, at least."""
_MOST_LOSSES = 60
"""On a leg with more than this, several are taken as one longer one."""
_MOST_ROUNDS = 200
_IRRATIONAL = np.sqrt([2, 3, 5]) % 1


def wander(course: Course, country: Country) -> tuple[float, float]:
    """The mean and variance of the hours."""
    wild = np.bincount(course.legs, np.diff(course.edges)[1:] * course.wild[1:])
    legs = np.flatnonzero(wild)
    counts = np.maximum(_FEWEST, _WANDERERS * wild[legs] / wild.sum()).astype(np.intp)
    # The first on each leg is never lost. What it misjudges, so do the rest until they are.
    leg, number = runs_of(counts + 1)
    start, goal = course.waypoints[legs][leg], course.waypoints[legs + 1][leg]
    bunch = np.maximum(1, wild[legs] * course.lost / _MOST_LOSSES)[leg]
    rate = course.lost / bunch * (number > 0)
    sight = np.maximum(_SIGHT * country.stride, np.abs(goal - start) / 12)

    hours, variance = np.zeros((2, len(leg)))
    at, walking = start.copy(), np.arange(len(leg))
    for turn in range(_MOST_ROUNDS, -1, -1):
        home = goal[walking] - at[walking]
        far = np.abs(home)
        seen = np.minimum(far, sight[walking] if turn else np.inf)
        ahead = home * (seen / np.maximum(far, 1e-9))
        going = country.along(at[walking], ahead, _STEPS)
        steps = going.hours * (seen / _STEPS)[:, None]

        # Neighbours in the order of their hours so far get unlike luck, which evens it out.
        rank = np.lexsort((hours[walking], leg[walking])).argsort()
        luck, bearing = (rank * _IRRATIONAL[:2, None] + turn**2 * _IRRATIONAL[1:, None]) % 1
        risk = steps * country.wild.take(going.surface) * rate[walking, None] * bool(turn) + 1e-12
        shares = (
            1 - (np.log1p(-luck * 0.999999 - 1e-7)[:, None] + np.cumsum(risk, axis=1)) / risk
        ).clip(0, 1)
        steps *= shares
        hours[walking] += steps.sum(axis=1)
        variance[walking] += (steps * country.unsteadiness.take(going.surface)).sum(axis=1)
        at[walking] += ahead * shares.mean(axis=1)

        stopped = shares[:, -1] < 1
        lost = walking[stopped]
        headings = HEADINGS[(bearing[stopped] * len(HEADINGS)).astype(np.intp)]
        at[lost] = country.stray(at[lost], headings, np.sqrt(bunch[lost]))
        walking = walking[stopped | (seen < far)]
        if not len(walking):
            break

    def mean(values: Floats) -> Floats:
        means: Floats = np.bincount(leg, values * (number > 0)) / counts
        return means

    spread = mean((hours - mean(hours)[leg]) ** 2) * counts / (counts - 1)
    exact = np.bincount(course.legs, np.diff(course.edges)[1:])[legs]
    losses = wild[legs] * course.lost + 1e-9
    on_route = -np.expm1(-losses) / losses
    drift = float((mean(hours) - exact + on_route * (exact - hours[number == 0])).sum())
    return course.end + drift, float((spread + mean(variance)).sum())


def quantile(mean: float, variance: float, share: float) -> float:
    """Of a log-normal curve."""
    width = math.sqrt(math.log1p(variance / mean**2))
    return mean * math.exp(width * NormalDist().inv_cdf(share) - width**2 / 2)
