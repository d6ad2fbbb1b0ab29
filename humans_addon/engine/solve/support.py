"""What a wrench costs the contacts: forces within their cones, and a wire for the rest.

A wrench is a force in body weights, and then a moment in body weights at one leg's length.
"""

import numpy as np

from ..body.body import STANDARD_LEG
from ..maths.arrays import Mask, Reals, cross

WIRE = 0.028  # body weights that nothing bears, which cost as much as a force of a contact's whole strength
_ROUNDS = 20
_SHARES = np.array([1.0, 0.5, 0.2, 0.05, 0.01])[:, None]  # of a step, that the line search tries


def wrenches(arms: Reals, forces: Reals) -> Reals:
    """`[..., 6]` of forces that act at the ends of these lever arms."""
    moments = cross(arms, forces) / STANDARD_LEG
    return np.concatenate([np.broadcast_to(forces, moments.shape), moments], axis=-1)


def whitening(edges: Reals, wanted: Reals) -> Reals:
    """`[samples, 6, 6]` that turn each `wanted` wrench into residuals, whose squares sum to its least cost.

    `edges` is `[samples, edges, 6]`: the wrench of each edge of each cone, at its contact's strength. The least squares
    over forces that only push is solved in its dual, which has six unknowns, by a semismooth Newton method.
    """
    duals = np.zeros(wanted.shape)
    pushing = np.ones(edges.shape[:2], bool)
    left = np.arange(len(edges))
    for _ in range(_ROUNDS):
        own, dual = edges[left], duals[left]
        goal = np.linalg.solve(_compliance(own, pushing[left]), wanted[left, :, None])[..., 0]
        is_done = (((own @ goal[..., None])[..., 0] > 0) == pushing[left]).all(1)
        trials = dual[:, None] + _SHARES * (goal - dual)[:, None]
        forces = np.maximum(trials @ own.swapaxes(1, 2), 0)
        costs = WIRE**2 * (trials**2).sum(2) + (forces**2).sum(2) - 2 * (trials * wanted[left, None]).sum(2)
        best = np.arange(len(left)), costs.argmin(1)
        duals[left], pushing[left] = trials[best], forces[best] > 0
        if not len(left := left[~is_done]):
            break
    return np.linalg.inv(np.linalg.cholesky(_compliance(edges, pushing)))


def _compliance(edges: Reals, pushing: Mask) -> Reals:
    used = edges * pushing[..., None]
    return WIRE**2 * np.eye(6) + used.swapaxes(1, 2) @ used
