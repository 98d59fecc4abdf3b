"""Building the shapes that tabletops draw. Slow to import: load it when a scene is first read."""

import math
from collections.abc import Sequence

import numpy as np
import shapely
from shapely import affinity
from shapely.geometry.base import BaseGeometry

from overland.rules.plane import Point

ARC = 16
"""Straight segments in a quarter of a circle."""


def polygon(points: Sequence[Point] | np.ndarray) -> BaseGeometry:
    """The area inside an outline, repaired if it crosses itself. Empty if it has none."""
    return _repaired(shapely.Polygon(points if len(points) > 2 else None))


def placed(geometry: BaseGeometry, x: float, y: float, rotation: float = 0) -> BaseGeometry:
    """Turn a shape clockwise about (0, 0), then move that point to (x, y)."""
    cos, sin = math.cos(math.radians(rotation)), math.sin(math.radians(rotation))
    # Rounding can make two edges cross that only touched before.
    return _repaired(affinity.affine_transform(geometry, (cos, -sin, sin, cos, x, y)))


def ellipse(across: float, down: float) -> BaseGeometry:
    angles = np.linspace(0, math.tau, 4 * ARC, endpoint=False)
    return polygon(np.column_stack([across * np.cos(angles), down * np.sin(angles)]))


def box(width: float, height: float, anchor: Point = (0.5, 0.5)) -> BaseGeometry:
    """A rectangle with its anchor, given as shares of its size, at (0, 0)."""
    corners = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
    return polygon((corners - anchor) * (width, height))


def _repaired(geometry: BaseGeometry) -> BaseGeometry:
    if geometry.is_valid:
        return geometry
    mended = shapely.make_valid(geometry, method="structure", keep_collapsed=False)
    # An outline that doubles back comes out as parts that share an edge, which is still invalid.
    return mended if mended.is_valid else shapely.union_all(shapely.get_parts(mended))
