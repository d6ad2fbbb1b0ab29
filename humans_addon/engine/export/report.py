"""The bake report: what happened, where and when, as plain JSON values."""

import math
from typing import Any

import numpy as np

from ..body.body import Placement
from ..check import Finding
from ..job.file import job_to_dict
from ..job.job import Job
from ..motion import Contact, Event, Motion

VERSION = 1


def bake_report(
    motion: Motion, job: Job, notices: tuple[str, ...], findings: tuple[Finding, ...] = ()
) -> dict[str, Any]:
    """Times are seconds from the clip's start. Positions are in world space and scene units."""
    points = np.array([contact.position for contact in motion.contacts]).reshape(-1, 3)
    positions = motion.body.placement.to_world(points).round(6).tolist()
    return {
        "version": VERSION,
        "digest": motion.digest,
        "fps": job.fps,
        "frames": len(motion.times),
        "seconds": _rounded(motion.times[-1]),
        "notices": list(notices),
        "findings": [finding.as_json() for finding in findings],
        "job": job_to_dict(job),
        "contacts": list(map(_contact, motion.contacts, positions)),
        "events": list(map(_event, motion.events)),
        "landings": [_landing(landing, motion.body.placement) for landing in motion.landings],
        "stretches": [{"gait": s.gait, "start": _rounded(s.start), "end": _rounded(s.end)} for s in motion.stretches],
    }


def _contact(contact: Contact, position: list[float]) -> dict[str, Any]:
    return {
        "limb": contact.limb,
        "start": _rounded(contact.start),
        "end": _rounded(contact.end),
        "position": position,
        "off_plan_mm": round(1000 * float(contact.off_plan), 2),
    } | ({"object": contact.object} if contact.object else {})


def _landing(landing: Contact, placement: Placement) -> dict[str, Any]:
    """In a footprint's terms, so that a job can take it over."""
    return {
        "step": landing.step,
        "limb": landing.limb,
        "time": _rounded(landing.time),
        "position": placement.to_world(np.array(landing.position)).round(6).tolist(),
        "yaw": round(math.degrees(math.remainder(landing.yaw + placement.heading, math.tau)), 4),
        "reached": bool(landing.reached),
    }


def _event(event: Event) -> dict[str, Any]:
    return {"time": _rounded(event.time), "kind": event.kind} | ({"limb": event.limb} if event.limb else {})


def _rounded(seconds: float) -> float:
    return round(float(seconds), 6)
