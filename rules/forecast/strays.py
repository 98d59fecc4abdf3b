"""What getting lost costs: the hour astray and the way back, over the ground that is there."""

import numpy as np

from overland.rules.forecast.course import Course
from overland.rules.forecast.expected import STANDSTILL, hours_per_km
from overland.rules.outlines import Floats, Ints
from overland.rules.party import Pace
from overland.rules.plane import COMPASS
from overland.rules.raster import Spots, raster_of, within
from overland.rules.ruleset import IMPASSABLE
from overland.rules.terrain import TerrainMap

BEARINGS = len(COMPASS)

_HEADINGS = np.exp(2j * np.pi * np.arange(BEARINGS) / BEARINGS)
_STEPS_OUT = 16
_STEPS_BACK = 32
_ROUND_WATER = 2.0
"""Going round impassable ground is taken to be this many times as far as going through it."""


class Strays:
    def __init__(self, terrain: TerrainMap, pace: Pace, course: Course) -> None:
        self._terrain, self._course = terrain, course
        self._raster = raster_of(terrain)
        kinds = self._raster.kinds
        self._speeds = np.array([pace.km_per_hour(kind, None) for kind in kinds])
        detour = _ROUND_WATER * course.slowness[0]
        self._slowness = np.array(
            [detour if kind == IMPASSABLE else hours_per_km(pace, kind) for kind in kinds]
        )
        self._reach = max((line.reach for line in terrain.way_lines), default=0.0)

        stretches, route = course.stretches, course.route
        self._spots = np.array([complex(*s.start) for s in stretches] + [complex(*route[-1])])
        legs = np.array([stretch.leg for stretch in stretches])
        self._waypoint: Ints = np.searchsorted(legs, legs, "right")
        """For each stretch, which of the spots ends its leg."""

    def setbacks(self, places: Floats, hours: Floats) -> Floats:
        """For each bearing, the expected hours added by straying from `places` for `hours`."""
        course = self._course
        before = int(np.searchsorted(places, 0))
        first_wild = int(np.argmax(course.wild[1:]))
        far = (course.edges[self._waypoint[first_wild] + 1] - places[:before]) / course.slowness[0]
        strayed = np.abs(far + _HEADINGS[:, None] * (course.stray_km * hours[:before]))
        run_up = (strayed - far) * course.slowness[0]
        return np.hstack([run_up, self._on_the_map(places[before:], hours[before:])])

    def _on_the_map(self, places: Floats, hours: Floats) -> Floats:
        course = self._course
        edges = course.edges[1:]
        start = np.interp(places, edges, self._spots)
        waypoint = self._spots[self._waypoint[course.stretch_at(places) - 1]]
        # The way on from where it strayed is measured alike, so that errors in measuring cancel.
        starts = np.vstack([start, start + _HEADINGS[:, None] * self._astray(start, hours)])
        shares = (np.arange(_STEPS_BACK) + 0.5) / _STEPS_BACK
        home = waypoint - starts
        points = starts[..., None] + home[..., None] * shares
        slowness = self._slowness[self._raster.at(points)]
        if not course.wild.all():
            self._rejoin_ways(slowness, points, places, start, waypoint)
        expected = slowness.mean(axis=-1) * np.abs(home) * self._terrain.km_per_px
        setbacks: Floats = expected[1:] - expected[0]
        return setbacks

    def _astray(self, start: Spots, hours: Floats) -> Floats:
        """How many pixels the party walks on each bearing."""
        km_per_px = self._terrain.km_per_px
        step = max(self._speeds.max(), STANDSTILL) * hours / (km_per_px * _STEPS_OUT)
        along = step[:, None] * (np.arange(_STEPS_OUT) + 0.5)
        points = start[:, None] + _HEADINGS[:, None, None] * along
        speeds = self._speeds[self._raster.at(points)]
        speeds[~within(points, self._terrain.bounds)] = 0
        needed = (step * km_per_px)[:, None] / np.maximum(speeds, STANDSTILL)
        spare = hours[:, None] - (np.cumsum(needed, axis=-1) - needed)
        walked: Floats = (spare / needed).clip(0, 1).sum(axis=-1) * step
        return walked

    def _rejoin_ways(
        self, slowness: Floats, points: Spots, places: Floats, start: Spots, waypoint: Spots
    ) -> None:
        """Put the way back on the route's own roads and tracks once it has come near enough."""
        course = self._course
        spans = np.abs(np.diff(self._spots))
        stations = np.concatenate([[0], np.cumsum(spans)])
        leg = waypoint - start
        beside = (points - start[:, None]) * np.exp(-1j * np.angle(leg))[:, None]
        station = np.interp(places, course.edges[1:], stations)[:, None] + beside.real
        stretch = np.searchsorted(stations[1:-1], station) + 1
        near = (np.abs(beside.imag) <= self._reach + 1) & ~course.wild[stretch]
        near &= np.abs(beside.imag) <= np.abs(leg)[:, None] - beside.real
        slowness[near] = course.slowness[stretch[near]]
