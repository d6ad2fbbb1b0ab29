"""A clip's weight frame by frame, as plain JSON values for the inventory's plots and the viewport."""

from typing import Any, NamedTuple

import numpy as np

from ..maths.arrays import Reals, length
from ..maths.plane import convex_hull, flattened
from .clip import Clip
from .weight import Weight

DIGITS = 3
# The steps to which the plots' axes are rounded, and what each spans at least.
_HEIGHT_STEP = 0.1  # metres
_FORCE_STEP = 0.5  # body weights
_FORCE_SPAN = np.array([0, 1])
_UNSUPPORTED_STEP = 0.1
_UNSUPPORTED_SPAN = np.array([0, 0.2])


class Plot(NamedTuple):
    title: str
    unit: str
    low: float  # the range of its axis
    high: float
    lines: dict[str, Reals]  # each has a value for every frame


def balance_of(weight: Weight, clip: Clip) -> dict[str, Any]:
    """Places are in world space. `clip` is as it plays, where the weight's own may be carried along."""
    placement = clip.body.placement
    carried = weight.clip.positions[:, :1] - clip.positions[:, :1]
    corners = [placement.to_world(support.corners - carried) for support in weight.supports]
    polygons = []
    for frame in range(len(clip)):
        down = [own[frame] for own, support in zip(corners, weight.supports, strict=True) if support.down[frame]]
        points = np.concatenate([np.empty((0, 3)), *down])
        polygons.append(_listed(points[convex_hull(flattened(points))]))
    return {
        "leg": round(clip.body.leg * placement.scale, DIGITS),
        "pelvis_bone": clip.body.joints[0].bone,
        "pelvis": _listed(placement.to_world(clip.positions[:, 0])),
        "centre": _listed(placement.to_world(weight.centre - carried[:, 0])),
        "support": polygons,
        "height": _listed(weight.centre[:, 2]),
        "forces": {limb: _listed(length(force)) for limb, force in weight.forces.items()},
        "unsupported": _listed(weight.remainder),
    }


def plots_of(balance: dict[str, Any]) -> list[Plot]:
    """Each axis spans at least what a walk shows, so that a small wobble looks small."""
    height = np.array(balance["height"])
    forces = {limb: np.array(force) for limb, force in balance["forces"].items()}
    unsupported = np.array(balance["unsupported"])
    unsupported_axis = _axis([unsupported, _UNSUPPORTED_SPAN], _UNSUPPORTED_STEP)
    return [
        Plot("Height of the centre of mass", "m", *_axis([height], _HEIGHT_STEP), {"body": height}),
        Plot("Force on each limb", "body weights", *_axis([*forces.values(), _FORCE_SPAN], _FORCE_STEP), forces),
        Plot("Unsupported", "body weights", *unsupported_axis, {"body": unsupported}),
    ]


def envelope(values: Reals, columns: int) -> tuple[Reals, Reals]:
    """The least and the greatest of the line through `values` within each column, so that no peak is lost."""
    edges = np.linspace(0, len(values) - 1, columns + 1)
    crossings = np.interp(edges, np.arange(len(values)), values)
    low = np.minimum(crossings[:-1], crossings[1:])
    high = np.maximum(crossings[:-1], crossings[1:])
    column = np.clip(np.searchsorted(edges, np.arange(len(values))) - 1, 0, columns - 1)
    np.minimum.at(low, column, values)
    np.maximum.at(high, column, values)
    return low, high


def _axis(lines: list[Reals], step: float) -> tuple[float, float]:
    values = np.concatenate(lines)
    return float(np.floor(values.min() / step) * step), float((np.floor(values.max() / step) + 1) * step)


def _listed(values: Reals) -> list[Any]:
    return (values.round(DIGITS) + 0.0).tolist()
