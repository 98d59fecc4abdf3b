"""What is drawn on the scene: the route ahead, the trail behind, and where the party strayed."""

import math
from collections.abc import Iterable, Sequence

from overland.adapters.effects import Figure, Label, Line
from overland.daemon.state import Entry, Trip
from overland.daemon.wording import phrases
from overland.rules.hour import Hour
from overland.rules.journey import Realised, Stage, Walked
from overland.rules.plane import Point, Route, ahead, between, refit
from overland.rules.ruleset import Ruleset

ROUTE, TRAIL, LOST, TRUTH = "#2f6fed", "#f2a20c", "#d92d20", "#9333ea"
TEXT = "#ffffff"


def _stroke(cell: float) -> float:
    return max(3, cell / 14)


def _lettering(cell: float) -> float:
    return max(12, cell / 3.3)


def plan_marks(route: Route, cell: float) -> tuple[Figure, ...]:
    return (Line(route, ROUTE, _stroke(cell)),)


def route_marks(trip: Trip, rules: Ruleset) -> tuple[Figure, ...]:
    """The distance so far, beside the token, and the way ahead."""
    journey = trip.journey
    text = f"{phrases.distance(trip.km, rules)} · {phrases.moment(journey.time)}"
    label = Label(ahead(journey.at, 0, trip.cell * 1.25), text, TEXT, _lettering(trip.cell))
    if journey.stage in (Stage.ARRIVED, Stage.STOPPED):
        return (label,)
    return label, Line((journey.at, *journey.route), ROUTE, _stroke(trip.cell), 0.7)


def trail_marks(trip: Trip, entries: Sequence[Entry]) -> tuple[Figure, ...]:
    """Where the party has been, as far as it knows."""
    known, unknown = _split(trip, entries)
    hours = [(entry, walked.hour) for entry, walked in known]
    hours += [(entry, walked.seen) for entry, walked in unknown]
    return _tracks(trip, hours, TRAIL)


def truth_marks(trip: Trip, entries: Sequence[Entry]) -> tuple[Figure, ...]:
    """Where a party that is lost without knowing has really gone."""
    assert trip.journey.really_at
    at, size = trip.journey.really_at, trip.cell
    ring = tuple(ahead(at, bearing, size / 5) for bearing in range(0, 361, 30))
    return (
        Line(ring, TRUTH, _stroke(size)),
        Label(ahead(at, 180, size / 2), f"{trip.party} is really here", TRUTH, _lettering(size)),
        *_tracks(trip, [(entry, walked.hour) for entry, walked in _split(trip, entries)[1]], TRUTH),
    )


Hours = list[tuple[Entry, Walked]]


def _split(trip: Trip, entries: Sequence[Entry]) -> tuple[Hours, Hours]:
    """The hours whose truth the party knows, and those since it last did."""
    known: Hours = []
    unknown: Hours = []
    for entry in entries:
        if isinstance(entry.fact, Realised):
            known += unknown
            unknown = []
        elif isinstance(entry.fact, Walked):
            (unknown if unknown or entry.fact.believed else known).append((entry, entry.fact))
    return known, unknown


def _tracks(trip: Trip, hours: Iterable[tuple[Entry, Hour]], colour: str) -> tuple[Figure, ...]:
    lines: list[list[Point]] = []
    arrows: list[Figure] = []
    for entry, hour in hours:
        path = hour.path
        if entry.before.frame != trip.frame:
            path = tuple(refit(point, entry.before.frame, trip.frame) for point in path)
        if not lines or math.dist(lines[-1][-1], path[0]) > 1:
            lines.append([path[0]])
        for point in path[1:]:
            _extend(lines[-1], point)
        if hour.bearing is not None:
            arrows += _arrow(path[-2], path[-1], hour, trip.cell)
    drawn = (Line(tuple(line), colour, _stroke(trip.cell)) for line in lines if len(line) > 1)
    return (*drawn, *arrows)


def _extend(line: list[Point], point: Point) -> None:
    """Add a point, in place of the last one if that lies on the way to it."""
    if len(line) > 1:
        detour = (
            math.dist(line[-2], line[-1]) + math.dist(line[-1], point) - math.dist(line[-2], point)
        )
        if detour < 1e-6:
            line.pop()
    if point != line[-1]:
        line.append(point)


def _arrow(start: Point, end: Point, hour: Hour, cell: float) -> tuple[Figure, ...]:
    bearing = hour.bearing or 0
    tip = ahead(start, bearing, max(math.dist(start, end), cell / 4))
    left, right = (ahead(tip, bearing + turn, cell / 5) for turn in (-150, 150))
    # Beside the shaft, where the token does not cover it.
    steep = abs(tip[1] - start[1]) > abs(tip[0] - start[0])
    words = ahead(between(start, tip, 0.5), 270 if steep else 180, cell * (1.1 if steep else 0.7))
    return (
        Line((start, tip, left, tip, right), LOST, _stroke(cell)),
        Label(words, phrases.strayed(hour), LOST, _lettering(cell)),
    )
