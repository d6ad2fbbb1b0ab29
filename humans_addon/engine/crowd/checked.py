"""A crowd's motions, with what the check finds in each."""

from collections.abc import Callable
from dataclasses import replace

from ..check import Finding, check_motion
from .options import Crowd
from .plan import CrowdSite, Played, play_crowd
from .play import CrowdStage, Member


def play_and_check(
    members: list[Member],
    crowd: Crowd,
    site: CrowdSite,
    stage: CrowdStage,
    scatter: bool,
    share: float,
    first_frame: int,
    progress: Callable[[float], None],
) -> tuple[Played, list[Finding]]:
    """Goals are not checked, since a crowd's clip ends on time, wherever its members then are."""
    played = play_crowd(members, crowd, site, stage, scatter, share, progress)
    findings = []
    for member, motion in zip(members, played.motions, strict=True):
        progress(share)
        # A copy, so that the positions that the check works out are not kept for every member.
        found = check_motion(replace(motion), replace(member.job, commands=()), member.world, first_frame)
        findings += [replace(finding, text=f"{member.name!r}: {finding.text}") for finding in found]
    return played, findings
