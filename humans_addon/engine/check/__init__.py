"""The check that ends every bake. It looks at the poses alone, and takes none of the planner's word for them.

Each part looks coarsely at every frame, and closely only where that gives cause.
"""

from collections.abc import Callable, Sequence
from itertools import zip_longest

from ..analysis.clip import Clip
from ..body.skin import Skin
from ..job.job import Job
from ..motion import Event, Motion
from ..scene.world import World
from .arrival import missed_goals
from .body import self_collisions
from .feet import foot_faults
from .finding import Finding
from .scene import collisions
from .weight import lack_of_support

__all__ = ["Finding", "check", "check_ground", "check_motion", "notices_of"]

_MOST_TOLD = 6


def check(clip: Clip, job: Job, world: World, events: tuple[Event, ...]) -> tuple[Finding, ...]:
    """What is wrong with a clip that was made for the job, in the order of time. `events` tell when commands began."""
    skin = Skin(clip.body)
    findings = (
        *(finding for view in clip.views for finding in collisions(view, skin, _seats(clip))),
        *self_collisions(clip, skin),
        *(finding for view in clip.views if view.contacts for finding in foot_faults(view, skin)),
        *lack_of_support(clip),
        *missed_goals(clip, job, world, events),
    )
    return tuple(sorted(findings, key=lambda finding: finding.frame))


def _seats(clip: Clip) -> set[str | None]:
    return {contact.object for contact in clip.contacts if contact.limb == "seat"}


def check_motion(
    motion: Motion, job: Job, world: World, first_frame: int = 0, progress: Callable[[float], None] | None = None
) -> tuple[Finding, ...]:
    """It is over too soon to report any `progress`."""
    return check(Clip.of(motion, first_frame, world), job, world, motion.events)


def check_ground(
    motion: Motion, world: World, first_frame: int = 0, progress: Callable[[float], None] | None = None
) -> tuple[Finding, ...]:
    """Only how a motion meets the ground and the set, for one whose poses are the user's.

    Without a world there is nothing to check it against, unless it stands on the floor of its rest pose.
    """
    if world.triangles is None and any(abs(contact.position[2]) > 1e-6 for contact in motion.contacts):
        return ()
    clip = Clip.of(motion, first_frame, world)
    skin = Skin(motion.body)
    return tuple(sorted((*collisions(clip, skin), *foot_faults(clip, skin)), key=lambda finding: finding.frame))


def notices_of(findings: Sequence[Finding]) -> tuple[str, ...]:
    """The worst of each kind first, so that none of those is among the ones left out."""
    kinds: dict[str, list[Finding]] = {}
    for finding in sorted(findings, key=lambda finding: -finding.size):
        kinds.setdefault(finding.kind, []).append(finding)
    ranked = [finding for row in zip_longest(*kinds.values()) for finding in row if finding]
    more = [f"The check finds {len(ranked) - _MOST_TOLD} more faults"] * (len(ranked) > _MOST_TOLD)
    return (*(finding.text for finding in ranked[:_MOST_TOLD]), *more)
