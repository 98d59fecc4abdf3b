"""The terrain map: which surface lies under each part of a route."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import shapely
from msgspec import Struct
from shapely.geometry.base import BaseGeometry

from overland.rules.errors import InputError
from overland.rules.limits import MAX_VERTICES
from overland.rules.outlines import Corridors, Floats, Ints, Legs, Outlines
from overland.rules.plane import Box, Point, between
from overland.rules.ruleset import IMPASSABLE, OPEN, WAYS

SEAM = 1.5
"""A gap between shapes no wider than this many pixels is a slip of the pen, not ground."""

_HAIR = 1e-6
_SIDEWAYS = np.array([-_HAIR, _HAIR, -SEAM, SEAM])


@dataclass(frozen=True, slots=True)
class Feature:
    """An area of terrain, or a road or track drawn as a line."""

    name: str
    kind: str
    geometry: BaseGeometry
    reach: float = 0.0
    """For a line: how many pixels to either side its corridor extends."""

    @property
    def is_line(self) -> bool:
        return isinstance(self.geometry, shapely.LineString | shapely.MultiLineString)


class Stretch(Struct, frozen=True):
    """A straight part of a route with one surface all along it."""

    start: Point
    end: Point
    km: float
    ground: str
    way: str | None
    """The road or track being followed, if any."""
    name: str
    """What the ground's shape is called."""
    leg: int
    """It lies between this point of the route and the next."""

    @property
    def blocked(self) -> bool:
        return self.ground == IMPASSABLE and self.way is None


class TerrainMap:
    """Road lies over track, and track over ground. Among grounds the smallest shape wins."""

    def __init__(
        self, features: Sequence[Feature], bounds: Box, km_per_px: float, default: str = OPEN
    ) -> None:
        vertices = shapely.get_num_coordinates([f.geometry for f in features]).sum()
        if vertices > MAX_VERTICES:
            raise InputError(f"The terrain has {vertices:,} points. The limit is {MAX_VERTICES:,}.")
        self.bounds = bounds
        self.km_per_px = km_per_px
        self.default = default
        areas = [feature for feature in features if not feature.is_line]
        self.grounds = sorted(
            (area for area in areas if area.kind not in WAYS),
            key=lambda area: (shapely.area(area.geometry), area.kind, area.name),
        )
        """Strongest first."""
        self.way_areas = [area for area in areas if area.kind in WAYS]
        self.way_lines = [f for f in features if f.is_line and f.kind in WAYS]

        self._outlines = Outlines([area.geometry for area in (*self.grounds, *self.way_areas)])
        self._corridors = Corridors(
            [line.geometry for line in self.way_lines], [line.reach for line in self.way_lines]
        )
        # A surface is two ranks, lowest strongest: one among the grounds and one among the ways.
        self._bare = np.array([len(self.grounds), len(WAYS)])
        self._ranks = np.array(
            [(rank, len(WAYS)) for rank in range(len(self.grounds))]
            + [(len(self.grounds), WAYS.index(area.kind)) for area in self.way_areas],
            dtype=np.intp,
        ).reshape(-1, 2)
        self._line_ranks = np.array([WAYS.index(line.kind) for line in self.way_lines], np.intp)
        self._kinds = [*(ground.kind for ground in self.grounds), default]
        self._names = [*(ground.name for ground in self.grounds), ""]
        self._impassable = np.array(self._kinds) == IMPASSABLE

    def under(self, point: Point) -> tuple[Feature | None, Feature | None]:
        """The ground's shape at a point, and the road or track there, whichever way it runs."""
        _, shapes = self._outlines.covering(np.array([point], dtype=float))
        areas = [*self.grounds, *self.way_areas]
        found = [areas[shape] for shape in sorted(shapes)]
        spot = shapely.Point(point)
        found += [
            line for line in self.way_lines if shapely.dwithin(line.geometry, spot, line.reach)
        ]
        ground = next((feature for feature in found if feature.kind not in WAYS), None)
        return ground, next((f for way in WAYS for f in found if f.kind == way), None)

    def survey(self, route: Sequence[Point]) -> list[Stretch]:
        """The stretches of a route, in order, with no gap or overlap."""
        # Looking a little past each end lets a seam be seen even when a waypoint is inside it.
        legs = Legs(route, overrun=2 * SEAM)
        if not len(legs.index):
            return []
        line, enter, leave = self._corridors.followed(legs)
        cuts = np.concatenate([legs.ends, self._outlines.crossings(legs, SEAM), enter, leave])
        cuts.sort()
        cuts = cuts[np.concatenate([[True], np.diff(cuts) > _HAIR])]
        middles = (cuts[:-1] + cuts[1:]) / 2
        leg = legs.holding(middles)

        ranks = self._ranks_along(legs, leg, middles)
        for way in range(len(WAYS)):
            mine = self._line_ranks[line] == way
            entered = np.searchsorted(np.sort(enter[mine]), middles)
            inside = entered > np.searchsorted(np.sort(leave[mine]), middles)
            ranks[inside, 1] = np.minimum(ranks[inside, 1], way)
        for layer in ranks.T:
            _close_seams(layer, leg, cuts)

        changes = (np.diff(ranks, axis=0) != 0).any(axis=1) | (np.diff(leg) != 0)
        first = np.flatnonzero(np.concatenate([[True], changes]))
        last = np.append(first[1:], len(leg))
        leg = leg[first]
        low, high = legs.share(leg, cuts[first]), legs.share(leg, cuts[last])
        km = (high - low) * legs.length[leg] * self.km_per_px
        columns = (legs.index[leg], low, high, km, ranks[first, 0], ranks[first, 1])
        return [
            Stretch(
                between(route[at], route[at + 1], start),
                route[at + 1] if end == 1 else between(route[at], route[at + 1], end),
                distance,
                self._kinds[ground],
                (*WAYS, None)[way],
                self._names[ground],
                at,
            )
            for at, start, end, distance, ground, way in zip(
                *(column.tolist() for column in columns), strict=True
            )
            if end > start
        ]

    def _ranks_along(self, legs: Legs, leg: Ints, stations: Floats) -> Ints:
        """The ranks of the areas at each station, from probes just beside it and a seam away."""
        sideways = _SIDEWAYS[:, None, None] * legs.normal[leg]
        probes = (legs.point(leg, stations) + sideways).reshape(-1, 2)
        probe, shape = self._outlines.covering(probes)
        ranks = np.tile(self._bare, (len(probes), 1))
        np.minimum.at(ranks, probe, self._ranks[shape])
        left, right, far_left, far_right = ranks.reshape(4, -1, 2)
        # An edge belongs to the stronger of its two sides, but a shore can be walked along.
        here = np.minimum(left, right)
        shore = self._impassable[here[:, 0]]
        here[shore, 0] = np.maximum(left, right)[shore, 0]
        closed: Ints = np.minimum(here, np.maximum(far_left, far_right))
        return closed


def _close_seams(ranks: Ints, leg: Ints, cuts: Floats) -> None:
    """Give each short run between two stronger ones, on one leg, to the weaker of the two."""
    first = np.flatnonzero(np.concatenate([[True], (np.diff(ranks) != 0) | (np.diff(leg) != 0)]))
    edges = np.append(first, len(ranks))
    # Crossed at a slant a seam is longer, up to the angle where the sideways probes take over.
    short = np.diff(cuts[edges])[1:-1] <= SEAM * 2**0.5
    for run in np.flatnonzero(short) + 1:
        before, after = edges[run] - 1, edges[run + 1]
        if leg[before] == leg[after]:
            ranks[before + 1 : after] = min(ranks[before + 1], max(ranks[before], ranks[after]))
