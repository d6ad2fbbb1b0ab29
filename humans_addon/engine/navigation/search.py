"""Dijkstra's search, which settles a whole front at a time (delta-stepping)."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np

from ..maths.arrays import Indices, Reals

_BATCH = 3.0  # cells of cost that are settled together
_NOWHERE = np.empty(0, np.intp)


class Links(NamedTuple):
    sources: Indices
    targets: Indices
    costs: Reals  # in cells of level walking


Onward: TypeAlias = Callable[[Indices], Links]  # the links that leave some nodes


@dataclass(frozen=True, eq=False)
class Flood:
    costs: Reals  # of reaching each node; infinite where it was not reached
    parents: Indices

    @classmethod
    def of(cls, onward: Onward, count: int, starts: Indices | int, goals: Indices = _NOWHERE) -> "Flood":
        """Over `count` nodes. It ends once it has the cheapest way to one of the goals."""
        costs = np.full(count, np.inf)
        parents = np.full(count, -1)
        front = np.atleast_1d(starts)
        costs[front] = 0.0
        while len(front) and (least := costs[front].min()) < costs[goals].min(initial=np.inf):
            due = costs[front] < least + _BATCH
            sources, targets, steps = onward(front[due])
            offers = costs[sources] + steps
            taken = np.flatnonzero(offers < costs[targets] - 1e-9)
            taken = taken[np.argsort(offers[taken], kind="stable")]
            better, first = np.unique(targets[taken], return_index=True)
            costs[better] = offers[taken[first]]
            parents[better] = sources[taken[first]]
            front = np.union1d(front[~due], better)
        return cls(costs, parents)

    @property
    def reached(self) -> Indices:
        return np.flatnonzero(np.isfinite(self.costs))

    def trail(self, end: int) -> Indices:
        """The nodes from the start to this one."""
        nodes = [end]
        while self.parents[nodes[-1]] >= 0:
            nodes.append(self.parents[nodes[-1]])
        return np.array(nodes[::-1])
