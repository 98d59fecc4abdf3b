"""The chance of getting lost at least once, which depends only on how many checks there are."""

import math

import numpy as np

from overland.rules.forecast.course import MOMENT, Course

_MANY_CHECKS = 12
_BINS_AN_HOUR = 24
_NEGLIGIBLE = 1e-4


def lost_chance(course: Course) -> float:
    """Follow the parties that are never lost, from each check to the next."""
    checks, variance = _checks(course)
    if checks > _MANY_CHECKS and course.lost < 1:
        # As if the number of checks had a gamma distribution.
        spread = -math.log1p(-course.lost) * variance / checks
        return -math.expm1(-math.log1p(spread) * checks**2 / variance)
    places, chances, lost = np.zeros(1), np.ones(1), 0.0
    for _ in range(10 * _MANY_CHECKS):
        leaves, _ = course.next_wild(places)
        places = places + np.floor(leaves - places + MOMENT)  # whole hours on roads and tracks
        chances = chances * (course.next_wild(places)[1] > MOMENT)
        lost += course.lost * float(chances.sum())
        reached, left = course.hour_from(places)
        chances = np.outer(course.odds, chances) * (left > 1 + MOMENT)
        if chances.sum() < _NEGLIGIBLE:
            break
        # Parties that are very close go on as one, from their mean place.
        bins = (reached * _BINS_AN_HOUR + 0.5).astype(np.intp).ravel()
        bins -= bins.min()
        gathered = np.bincount(bins, chances.ravel())
        taken = gathered > 0
        places = np.bincount(bins, (chances * reached).ravel())[taken] / gathered[taken]
        chances = gathered[taken].astype(float)
    return min(lost, 1.0)


def _checks(course: Course) -> tuple[float, float]:
    """Roughly, the mean and variance of their number for a party that is never lost."""
    hours, wild = np.diff(course.edges)[1:], course.wild[1:]
    # The hour in which the party leaves a way has a check too.
    changes = course.edges[1 + np.flatnonzero(np.diff(wild, prepend=True))]
    joins, leaves = changes[:-1:2], changes[1::2]
    mean = hours @ wild * (1 - course.lost) + np.minimum(leaves - joins, 1).sum() + 0.5
    return float(mean), float(hours @ course.unsteadiness[1:]) + 1e-9
