"""The curves of each sample gait: people's where the captures show them, and by design where they do not."""

import numpy as np
from scipy.interpolate import CubicSpline, PchipInterpolator
from scipy.ndimage import gaussian_filter1d

from humans_addon.engine.body.mass import GRAVITY
from humans_addon.engine.maths.arrays import Reals
from humans_addon.engine.maths.signals import mix, soft_positive
from humans_addon.engine.style.blend_space import GROUPS, TRUNK_PARTS
from humans_addon.engine.style.rhythm import peoples_rhythm
from scripts.fitting.captures import SAMPLES
from scripts.fitting.people import FASTEST, Curves, People

HARMONICS = 5
CYCLE = np.arange(48) / 48  # a leg's own cycle: stance, then swing
RUN_PUSH = 0.3  # strides until a captured runner has pushed off, at any speed
LATE_LANDING = 0.022  # strides
KNEE_BIAS = np.radians(6)  # the bend that the captures show for a straight knee
WALK_KNEE_BIAS = np.radians(5)  # and the further bend, against clinical norms, of a knee that bears a walker
MOST_PITCH = np.radians(100)
STRAIGHT_KNEE = np.radians(6)
BACKWARD_KNEE = 0.68  # the share of a captured backward runner's bend that ours has
LEAST_KNEE = np.radians(10)
SURGE = 0.7  # of the captures'; the rest is the markers on the pelvis rocking
ARM_SPREAD = 1.75  # times the captures': a rig's clavicle takes up part of it, where theirs is rigid
SPRINT_KNEE = 0.13  # radians more in the swing, for each m/s beyond the captures
SPRINT_ARMS = 0.4  # and the share by which the arms swing further
FALL = 0.88  # of gravity: the most that a runner's pelvis accelerates downward


def keys(*points: tuple[float, float]) -> Reals:
    """A leg curve through (cycle, value) points, for what the captures cannot show."""
    cycle, values = np.transpose(points)
    return PchipInterpolator(np.concatenate([cycle - 1, cycle, cycle + 1]), np.tile(values, 3))(CYCLE)


def cycle_splines(knots: int) -> Reals:
    """`[samples, knots]` leg curves, each 1 at one of so many even knots and 0 at the others."""
    values = np.vstack([np.eye(knots), np.eye(knots)[:1]])
    return CubicSpline(np.linspace(0, 1, knots + 1), values, bc_type="periodic")(CYCLE)


def upper_body(people: People, speed: float) -> Curves:
    raw = people.at(speed)
    found = {}
    for axis in ("roll", "pitch", "yaw"):
        total = np.zeros(SAMPLES)
        parent = None
        for name in (f"{part}_{axis}" for part in TRUNK_PARTS):
            total = total + (raw[name] - (raw[parent] if parent else 0)) * people.vigour(name, parent)
            found[name] = total
            parent = name
    found["rise"] = raw["rise"]
    found["surge"] = SURGE * raw["surge"]
    for name, curve in found.items():  # both sides of the body are alike
        mirror = 1 if name.endswith(("pitch", "surge", "rise")) else -1
        found[name] = (curve + mirror * np.roll(curve, SAMPLES // 2)) / 2
    found |= {name: raw[name] for name in GROUPS["arm"]}
    found = {name: curve - curve.mean() for name, curve in found.items()}
    found["arm_spread"] *= ARM_SPREAD
    found["arm_spread"] -= found["arm_spread"].min()  # the body's own clearance is the least
    elbow = from_harmonics(harmonics(people.mean["elbow"]))
    found["elbow"] = (elbow - elbow.min()) / np.ptp(elbow)  # the settings give its size
    return found


def leg(people: People, speed: float, run: float, flat: float) -> Curves:
    """`flat` is the capture's foot angle on the ground.

    A captured foot counts as down while it still moves at half the body's speed, and ours must be still. So ours lands
    a little later in the captured stride, and lifts when the engine's own timing says.
    """
    raw = people.at(speed)
    stance = max(peoples_rhythm(speed, run)[1], RUN_PUSH)
    phase = np.interp(CYCLE, (0, 0.5, 1), (0, stance, 1)) + LATE_LANDING * keys((0, 1), (0.4, 0), (0.52, 0), (0.7, run))
    knee, foot = (np.interp(phase, np.arange(SAMPLES) / SAMPLES, raw[name], period=1) for name in ("knee", "foot"))
    softly, more_softly = (gaussian_filter1d(knee, width, mode="wrap") for width in (0.8, 1.4))
    knee = mix(softly, more_softly, run * keys((0.1, 0), (0.4, 1), (0.55, 1), (0.68, 0)))  # a runner's toe-off
    least = LEAST_KNEE * (1 + 0.4 * run)
    pitch = flat - foot
    # Markers creep while a foot lies flat.
    creep = np.radians(4 - 3 * run) * keys((0, 0), (0.1, 1), (0.3, 1), (0.5, 0))
    pitch *= 1 - run * keys((0.1, 0), (0.3, -0.3), (0.5, 0), (0.62, 0.2), (0.8, 0))  # our shin tilts less far back
    pitch *= 1 - (1 - run) * keys((0.3, 0), (0.56, 0.09), (0.8, 0))  # and a rig's foot is stiffer than a walker's
    pitch = MOST_PITCH - soft_positive(MOST_PITCH - pitch, 0.5)
    return {
        "knee": least + soft_positive(knee - (1 - run) * KNEE_BIAS - least, 0.15),
        "pitch": np.sign(pitch) * np.maximum(np.abs(pitch) - creep, 0),
        "toe_limit": np.radians(keys((0.3, 38), (0.42, 27), (0.5, 17), (0.62, 10), (0.75, 6), (0.97, 38))),
        # The captures cannot tell a foot's roll from its turn: the shapes are clinical, and only the sizes theirs.
        "roll": np.radians(keys((0, 2), (0.14, -2), (0.3, -1), (0.5, 2.6), (0.62, -3.4), (0.8, -6.5)))
        * (1 - 0.4 * run),
        "flare": np.radians(keys((0, 0), (0.5, -0.5), (0.62, -2.5), (0.77, 14.5), (0.9, 6))) * (1 - 0.6 * run),
        "lift": keys((0, 0.006), (0.5, 0.0), (0.72, 0.009 + 0.08 * run), (0.88, 0.012)),
    }


def struck(pitch: Reals, strike: float) -> Reals:
    """A runner's foot pitch, made to settle to `strike` as it lands: below zero on the heel, above on the ball."""
    kept = (CYCLE >= 0.22) & (CYCLE <= 0.84)
    # The toes are already coming down by then, or part of the sole would still be rising.
    raised = (0.955, 1.3 * strike)
    return keys((0, strike), (0.15, 0), *zip(CYCLE[kept], np.maximum(pitch[kept], 0), strict=True), raised)


def on_the_spot(moving: Curves, size: float, knee: Reals, pitch: Reals) -> Curves:
    """Stepping in place: a trace of the moving gait above the hips, and feet that lift and land nearly flat."""
    still = {
        name: curve * (size if name.startswith(("pelvis", "arm", "elbow")) else 0.6 * size)
        for name, curve in moving.items()
    }
    legs = {"knee": np.radians(knee), "pitch": np.radians(pitch), "toe_limit": moving["toe_limit"]}
    zero = np.zeros(len(CYCLE))
    return still | legs | {"roll": zero, "flare": zero, "lift": zero + 0.02, "surge": 0 * moving["surge"]}


def between(a: Curves, b: Curves, upper_share: float, leg_share: float) -> Curves:
    return {name: a[name] + (leg_share if name in GROUPS["leg"] else upper_share) * (b[name] - a[name]) for name in a}


def backward(forward: Curves, stance: float) -> Curves:
    """Going backward is going forward with time reversed, so a foot lands where it used to lift."""

    def flipped(name: str, curve: Reals) -> Reals:
        turning = 0.5 if name in GROUPS["leg"] else stance
        along = np.arange(len(curve)) / len(curve)
        return np.interp(turning - along, along, curve, period=1)

    return {name: flipped(name, curve) for name, curve in forward.items()}


def unbiased(knee: Reals) -> Reals:
    """A captured knee as an engine's, which never locks."""
    return STRAIGHT_KNEE + soft_positive(knee - max(knee.min() - STRAIGHT_KNEE, 0) - STRAIGHT_KNEE, 0.1)


def walks(people: People, knees: Curves) -> dict[float, Curves]:
    flat = float(people.mean["foot"][round(0.2 * SAMPLES) : round(0.28 * SAMPLES)].mean())

    def walk(speed: float) -> Curves:
        curves = upper_body(people, speed) | leg(people, speed, 0, flat)
        curves["knee"] -= WALK_KNEE_BIAS * keys((0, 0.3), (0.1, 0.6), (0.24, 1), (0.38, 0), (0.9, 0))
        return curves | {"rise": 0 * curves["rise"]}  # a walker's height follows from the legs

    slow = walk(0.85)
    knee = np.degrees(unbiased(knees["walk_sideways"]))
    spot = on_the_spot(slow, 0.2, knee, keys((0, 0), (0.36, 0), (0.5, 9), (0.62, 13), (0.9, 0)))
    back = between(spot, backward(slow, 0.62), 0.7, 0.6)
    return {
        -1.0: back | {"knee": unbiased(knees["walk_backward"])},
        0.0: spot,
        0.45: between(spot, slow, 0.35, 0.6),
        0.85: slow,
        1.25: walk(1.25),
        1.7: walk(1.7),
        2.2: walk(1.9),
    }


def runs(people: People, knees: Curves) -> dict[float, Curves]:
    flat = float(people.mean["foot"][round(0.09 * SAMPLES)])

    def run(speed: float, strike: float) -> Curves:
        known = min(speed, FASTEST["run"])
        curves = upper_body(people, known) | leg(people, known, 1, flat)
        curves["pitch"] = struck(curves["pitch"], np.radians(strike))
        # Beyond the captures the heel comes up higher and the arms pump harder, as sprint studies report.
        curves["knee"] += (speed - known) * SPRINT_KNEE * keys((0.53, 0), (0.76, 1), (0.94, 0))
        curves["arm_swing"] *= 1 + SPRINT_ARMS * (speed - known)
        # The pelvis is lowest in the middle of our shorter stance, and falls no faster than gravity lets it.
        interval, stance = peoples_rhythm(speed, 1)
        rise = np.roll(curves["rise"], -round((0.33 - stance) / 2 * SAMPLES))
        return curves | {"rise": rise * FALL * GRAVITY * (interval / (2 * np.pi)) ** 2 / (np.ptp(rise) / 2)}

    jog = run(2.8, -9)
    knee = keys((0, 22), (0.23, 38), (0.5, 22), (0.72, 62))
    spot = on_the_spot(jog, 0.4, knee, keys((0, 14), (0.18, 0), (0.28, 0), (0.5, 24), (0.65, 30)))
    back = between(spot, backward(jog, 0.37), 1.0, 0.25)
    # The captured runner stands taller than her knees say, since her heels never come down.
    back["knee"] = LEAST_KNEE + BACKWARD_KNEE * (np.roll(knees["run_backward_sideways"], 2) - LEAST_KNEE)
    return {
        -2.2: back | {"pitch": spot["pitch"] + 0.2 * keys((0.2, 0), (0.6, 0), (0.9, 1))},  # backward, on the toes
        0.0: spot,
        1.7: between(spot, jog, 0.6, 0.55),
        2.8: jog,
        3.4: run(3.4, -7),
        4.3: run(4.3, 0),
        5.6: run(5.6, 10),
        7.6: run(7.6, 16),
    }


def harmonics(curve: Reals) -> list[float]:
    terms = np.fft.rfft(curve)[: HARMONICS + 1] / len(curve)
    return [terms[0].real, *np.column_stack([2 * terms[1:].real, -2 * terms[1:].imag]).ravel()]


def from_harmonics(terms: list[float]) -> Reals:
    waves = 2 * np.pi * np.outer(np.arange(SAMPLES) / SAMPLES, np.arange(1, HARMONICS + 1))
    return terms[0] + np.cos(waves) @ terms[1::2] + np.sin(waves) @ terms[2::2]
