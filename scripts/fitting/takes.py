"""Takes of any skeleton as clips, and their mean over people."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from humans_addon import api
from humans_addon.blender.rig.character import read_character
from humans_addon.blender.sampling import record_animation
from humans_addon.engine.analysis.clip import Clip


def read_clip(path: Path) -> Clip:
    api.open_character(path)
    return record_animation(read_character(api.find_armature())).clip


def by_person(takes: str) -> list[list[str]]:
    """Of names with spaces between them. Each starts with its subject."""
    people: dict[str, list[str]] = {}
    for take in takes.split():
        people.setdefault(take.partition("_")[0], []).append(take)
    return list(people.values())


def mean_measures(folder: Path, takes: str, measure: Callable[[Clip], dict[str, Any]], digits: int) -> dict[str, Any]:
    """As JSON values. Each person weighs the same, and the takes may lie anywhere under the folder."""
    people = [[measure(read_clip(next(folder.rglob(f"{take}.bvh")))) for take in own] for own in by_person(takes)]

    def mean(name: str) -> Any:
        return np.mean([np.mean([take[name] for take in own], axis=0) for own in people], axis=0)

    return {name: (mean(name).round(digits) + 0.0).tolist() for name in people[0][0]}
