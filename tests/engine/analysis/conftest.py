"""A stick walker whose figures are known by construction, made without the gait engine."""

import numpy as np
import pytest

from humans_addon.engine.body.body import Body, Joint, Placement, Sole
from humans_addon.engine.maths import quaternion
from humans_addon.engine.maths.arrays import LEFT, vectors
from humans_addon.engine.motion import Contact, Motion

BONE, ANKLE, HEEL, TIP = 0.435, 0.08, 0.06, 0.2
PERIOD, SPEED, STANCE = 1.2, 0.8, 0.625


def stick_body(spines=3, necks=2):
    joints, places = [Joint("pelvis", "", "pelvis", -1)], [(0, 0, 0.95)]

    def add(segment, side, parent, place):
        number = sum(joint.segment == segment and joint.side == side for joint in joints)
        joints.append(Joint(segment, side, f"{segment}{number or ''}{side and '.'}{side}", parent))
        places.append(place)
        return len(joints) - 1

    chest = 0
    for height in np.linspace(1.0, 1.3, spines):
        chest = add("spine", "", chest, (0, 0, height))
    top = chest
    for height in np.linspace(1.45, 1.5, necks):
        top = add("neck", "", top, (0, 0, height))
    add("head", "", top, (0, 0, 1.55))
    for side, y in (("L", 0.1), ("R", -0.1)):
        parent = 0
        for segment, x, z in (("thigh", 0, 0.95), ("shin", 0, 0.515), ("foot", 0, ANKLE), ("toe", 0.13, 0.02)):
            parent = add(segment, side, parent, (x, y, z))
        parent = chest
        for segment, z in (("clavicle", 1.42), ("upper_arm", 1.4), ("forearm", 1.1), ("hand", 0.85)):
            parent = add(segment, side, parent, (0, 2 * y, z))
    straighten, sole = np.tile(quaternion.IDENTITY, (len(joints), 1)), Sole(HEEL, TIP, 0.04, 0.05)
    placement = Placement(np.zeros(3), 0.0, 1.0)
    return Body(tuple(joints), np.array(places, float), straighten, (sole, sole), 0.1, 0.1, 1.75, placement)


def ease(u):
    u = np.clip(u, 0, 1)
    return u**3 * (10 - 15 * u + 6 * u * u)


def foot_path(phase, offset):
    """Ankle x, z and pitch. The foot lands on its heel, lies flat, and leaves from its tip."""
    count, u = np.divmod(phase, 1)
    swing = np.clip((u - STANCE) / (1 - STANCE), 0, 1)
    on_heel = 0.25 * (1 - ease(u / 0.2) + ease(2 * swing - 1))
    on_tip = 0.4 * (ease((u - 0.35) / (STANCE - 0.35)) - ease(2 * swing))
    x = SPEED * PERIOD * (count + ease(swing) + offset + 0.25)
    z = ANKLE + 0.06 * np.sin(np.pi * swing) ** 3
    for pivot, pitch in ((-HEEL, -on_heel), (TIP, on_tip)):
        x = x + pivot * (1 - np.cos(pitch)) + ANKLE * np.sin(pitch)
        z = z + pivot * np.sin(pitch) - ANKLE * (1 - np.cos(pitch))
    return x, z, on_tip - on_heel


def stick_walk(fps=60, seconds=6.0, body=None, nudge=None, lag=0.5):
    """`nudge(times)` gives the left ankle's x and z offsets; the right foot lands `lag` of a stride after the left."""
    body, times = body or stick_body(), np.arange(round(seconds * fps) + 1) / fps
    local = np.tile(quaternion.IDENTITY, (len(times), len(body.joints), 1))
    pelvis, contacts = vectors(SPEED * times, 0.0, 0.86), []
    for side, offset in (("L", 0.0), ("R", lag)):
        phase = times / PERIOD - offset
        x, z, pitch = foot_path(phase, offset)
        dx, dz = nudge(times) if nudge and side == "L" else (0, 0)
        ahead, below = x + dx - pelvis[:, 0], pelvis[:, 2] - z - dz
        half_bend = np.arccos(np.hypot(ahead, below) / (2 * BONE))
        thigh, arm = -np.arctan2(ahead, below) - half_bend, 0.2 * np.cos(2 * np.pi * phase)
        angles = {"thigh": thigh, "shin": 2 * half_bend, "foot": pitch - thigh - 2 * half_bend, "upper_arm": arm}
        for segment, angle in angles.items():
            local[:, body.index(segment, side)] = quaternion.about(LEFT, angle)
        for start in (np.arange(-1, seconds / PERIOD) + offset) * PERIOD:
            contacts.append(Contact(f"foot.{side}", max(start, 0), min(start + STANCE * PERIOD, seconds), (0, 0, 0)))
    return Motion(body, times, pelvis, local, pelvis * [1, 1, 0], np.zeros(len(times)), contacts=tuple(contacts))


@pytest.fixture
def walk():
    return stick_walk


@pytest.fixture
def make_body():
    return stick_body
