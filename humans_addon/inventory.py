"""The bone inventory of a character in Blender: of our own walk, or of any animation."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from .blender.rig.character import Character, read_character
from .blender.sampling import check_action, find_action, record_animation, record_motion
from .blender.scene import LAST_FRAME
from .blender.world.objects import path_names
from .blender.world.solids import read_set
from .engine.analysis.inventory import inventory_of
from .engine.animate import animate
from .engine.errors import HumansError
from .engine.job.file import AnyJob, parse_job
from .engine.job.job import Command, Job
from .engine.scene.world import World

WALK_SPEED = 1.2  # m/s
WALK_SECONDS = 8.0
WALK_FPS = 60.0
WALK_START = 3.0  # seconds for getting under way, which are not measured


def take_inventory(
    armature_object: Any,
    job: AnyJob = None,
    *,
    current: bool = False,
    action: Any = None,
    frames: Sequence[int] | None = None,
    mapping: str | None = None,
) -> dict[str, Any]:
    """Measure our own steady walk, or the `current` animation, or an `action` (or its name). Nothing changes.

    Of the job, only the gait settings, style, seed, mapping and height count, and for any animation but our own walk
    its world, as the ground. The result is plain JSON values.
    """
    own_walk = not current and action is None
    _check_source(current, action, frames, own_walk)
    given = job if isinstance(job, Job) else parse_job(job)
    job = parse_job(replace(job, commands=None, targets=())) if isinstance(job, Job) else given
    character = read_character(armature_object, mapping or job.mapping, job.height)
    if own_walk:
        source = f"Our own walk at {WALK_SPEED} m/s"
        inventory = _of_own_walk(character, job)
    else:
        action = find_action(action, armature_object) if isinstance(action, str) else action
        source = "The current animation" if action is None else f"The action {action.name}"
        recording = record_animation(character, action, (frames[0], frames[1]) if frames else None)
        inventory = inventory_of(recording, world=read_set(job.world, character, path_names(given)))
    about = {"character": armature_object.name, "family": character.family, "source": source, "own_walk": own_walk}
    return {"version": inventory["version"], **about, **inventory}


def _of_own_walk(character: Character, job: Job) -> dict[str, Any]:
    walk = Job((Command("walk", at=0.0, speed=WALK_SPEED),), WALK_START + WALK_SECONDS, WALK_FPS)
    motion = animate(character.body, replace(walk, gait=job.gait, style=job.style, seed=job.seed), World())
    inventory = inventory_of(record_motion(character, motion, WALK_FPS, WALK_START), own_gait=True)
    return inventory | {"notices": list(dict.fromkeys([*motion.notices, *inventory["notices"]]))}


def _check_source(current: bool, action: Any, frames: Sequence[int] | None, own_walk: bool) -> None:
    if current and action is not None:
        raise HumansError("the inventory measures the current animation or one action, not both; choose one")
    check_action(action)
    if frames is None:
        return
    if own_walk:
        raise HumansError("our own walk lies on no frames of the scene; leave them out, or add --current or --action")
    if len(frames) != 2 or not -LAST_FRAME <= frames[0] <= frames[1] <= LAST_FRAME:
        raise HumansError(f"cannot measure the frames {list(frames)}; give a first frame, then a later one")
