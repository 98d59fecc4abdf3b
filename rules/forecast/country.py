"""The country beside a route, as a party that has lost its way meets it."""

from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from overland.rules.forecast.expected import STANDSTILL, hours_per_km, unsteadiness, wait_at_edge
from overland.rules.outlines import Floats, segments
from overland.rules.party import Pace
from overland.rules.plane import COMPASS
from overland.rules.raster import Spots, once_per_map, points_of, raster_of, spots_of, within
from overland.rules.ruleset import IMPASSABLE, OPEN, ROAD, TRACK
from overland.rules.terrain import TerrainMap

HEADINGS: Spots = np.exp(2j * np.pi * np.arange(len(COMPASS)) / len(COMPASS))

_STEPS = np.linspace(0, 1, 13) ** 1.5
"""Where the ground is looked at in an hour astray: most closely at first, as slow ground needs."""
_ROUND_WATER = 2.0
"""Going round impassable ground is taken to be this many times as far as going through it."""
_SECTORS = 15
_IS_ROAD = 1 << _SECTORS


class Going(NamedTuple):
    """For each step of a walk."""

    hours: Floats
    """Expected."""
    surface: NDArray[np.uint8]


class Country:
    def __init__(self, terrain: TerrainMap, pace: Pace) -> None:
        self._bounds, self.km_per_px = terrain.bounds, terrain.km_per_px
        self._raster, self._ways = raster_of(terrain), ways_of(terrain)
        kinds = self._raster.kinds
        speeds = np.array([pace.km_per_hour(kind, None) for kind in kinds]) / self.km_per_px
        self._speeds = np.maximum(speeds, STANDSTILL)
        self.stride = float(self._speeds.max())
        """The most pixels that an hour astray can cover."""

        surfaces = [(kind, way) for way in (None, TRACK, ROAD) for kind in kinds]
        self._hours = self.km_per_px * np.array(
            [
                _ROUND_WATER * hours_per_km(pace, OPEN)
                if surface == (IMPASSABLE, None)
                else hours_per_km(pace, *surface)
                for surface in surfaces
            ]
        )
        self._waits = np.array([wait_at_edge(pace, *surface) for surface in surfaces]) / 2
        self.wild = np.array([way is None for _, way in surfaces])
        self.unsteadiness = np.array([unsteadiness(pace, *surface) for surface in surfaces])

    def stray(self, starts: Spots, headings: Spots, hours: Floats) -> Spots:
        """Where parties end up after so many hours lost."""
        lengths = (self.stride * hours)[..., None] * np.diff(_STEPS)
        along = np.cumsum(lengths, axis=-1) - lengths / 2
        points = starts[..., None] + headings[..., None] * along
        speeds = self._speeds.take(self._raster.at(points))
        needed = lengths / np.where(within(points, self._bounds), speeds, STANDSTILL)
        shares = 1 + (hours[..., None] - np.cumsum(needed, axis=-1)) / needed
        ends: Spots = starts + headings * (shares.clip(0, 1) * lengths).sum(axis=-1)
        return ends

    def along(self, starts: Spots, legs: Spots, steps: int) -> Going:
        """The going at the middle of each equal step of some straight legs."""
        points = starts[..., None] + legs[..., None] * ((np.arange(steps) + 0.5) / steps)
        index = self._raster.index(points)
        ways = self._ways.take(index)
        sector = np.rint(np.angle(legs) * (_SECTORS / np.pi)).astype(np.intp) % _SECTORS
        followed = ways & (1 << sector).astype(np.uint16)[..., None] != 0
        layer = followed.view(np.uint8) << (ways >= _IS_ROAD).view(np.uint8)
        surface = self._raster.grid.take(index) + layer * np.uint8(len(self._raster.kinds))
        hours = self._hours.take(surface) * (np.abs(legs) / steps)[..., None]
        if self._waits.any():
            hours[..., 1:] += np.maximum(np.diff(self._waits.take(surface)), 0)
        return Going(hours, surface)


@once_per_map
def ways_of(terrain: TerrainMap) -> NDArray[np.uint16]:
    """At each point of the raster, a bit for each heading that follows a way, and one for road."""
    raster = raster_of(terrain)
    lines = np.array([line.geometry for line in terrain.way_lines], object)
    parts, line = shapely.get_parts(shapely.simplify(lines, raster.cell), return_index=True)
    ends, part = segments(parts)
    start, end = spots_of(ends).T
    heading = (end - start) / np.abs(end - start)
    aside = 1j * heading * np.array([line.reach for line in terrain.way_lines])[line[part]]
    # A corridor runs on round a bend, but not past the end of its line.
    arc = np.exp(1j * np.linspace(0, np.pi, 5))
    goes_on = (np.diff(part, prepend=-1) == 0, np.diff(part, append=-1) == 0)
    back, front = (aside[:, None] * (arc.real + 1j * np.outer(on, arc.imag)) for on in goes_on)
    corners = np.hstack([start[:, None] + back, end[:, None] - front])
    turn = heading[:, None] * np.exp(-1j * np.pi * np.arange(_SECTORS) / _SECTORS)
    sectors = (np.abs(turn.real) >= np.abs(turn.imag)) @ (1 << np.arange(_SECTORS))

    shapes = [*np.asarray(shapely.polygons(points_of(corners)))]
    shapes += [area.geometry for area in terrain.way_areas]
    features = [terrain.way_lines[index] for index in line[part]] + terrain.way_areas
    bits = np.append(sectors, [_IS_ROAD - 1] * len(terrain.way_areas))
    bits = (bits + [_IS_ROAD * (way.kind == ROAD) for way in features]).astype(np.uint16)
    ways = np.zeros(raster.grid.size, np.uint16)
    for shape, first, stop in raster.spans(shapes):
        span = ways[first:stop]
        span |= bits[shape]
    return ways
