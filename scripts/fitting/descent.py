"""The parts of a Gauss-Newton step on errors that the engine has to play."""

from collections.abc import Callable

import numpy as np

from humans_addon.engine.maths.arrays import Reals

_SHARES = (1, 0.6, 0.3, 0.1)  # of a step, that are tried


def linearised(errors: Callable[[Reals], Reals], unknowns: Reals, nudge: float) -> tuple[Reals, Reals]:
    """The errors, and their `[errors, unknowns]` Jacobian by forward differences."""
    now = errors(unknowns)
    return now, np.array([(errors(unknowns + nudge * way) - now) / nudge for way in np.eye(len(unknowns))]).T


def line_search(cost: Callable[[Reals], float], unknowns: Reals, step: Reals) -> Reals:
    return min((unknowns + share * step for share in _SHARES), key=cost)
