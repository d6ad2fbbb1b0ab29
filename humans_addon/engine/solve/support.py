"""What a wrench costs the contacts: forces within their cones, and a wire for the rest.

A wrench is a force in body weights, and then a moment in body weights at one leg's length.
"""

import numpy as np

from ..body.body import STANDARD_LEG
from ..maths.arrays import Reals, cross

WIRE = 0.028  # body weights that nothing bears, which cost as much as a force of a contact's whole strength
_ROUNDS = 12


def wrenches(arms: Reals, forces: Reals) -> Reals:
    """`[..., 6]` of forces that act at the ends of these lever arms."""
    moments = cross(arms, forces) / STANDARD_LEG
    return np.concatenate([np.broadcast_to(forces, moments.shape), moments], axis=-1)


def whitening(edges: Reals, wanted: Reals) -> Reals:
    """`[samples, 6, 6]` that turn each `wanted` wrench into residuals, whose squares sum to its least cost.

    `edges` is `[samples, edges, 6]`: the wrench of each edge of each cone, at its contact's strength. The least squares
    over forces that only push is solved in its dual, which has six unknowns, by a semismooth Newton method.
    """
    pushing = np.ones(edges.shape[:2], bool)
    for _ in range(_ROUNDS):
        used = edges * pushing[..., None]
        compliance = WIRE**2 * np.eye(6) + used.swapaxes(1, 2) @ used
        before, pushing = pushing, (edges @ np.linalg.solve(compliance, wanted[..., None]))[..., 0] > 0
        if (pushing == before).all():
            break
    return np.linalg.inv(np.linalg.cholesky(compliance))
