"""The mean stride of a clip, or of the gait, in the gait's units and in even steps of time from a left landing."""

from dataclasses import dataclass

import numpy as np

from ..analysis.clip import Clip
from ..analysis.strides import Stride, find_strides
from ..body.body import SIDES
from ..errors import HumansError
from ..maths import quaternion
from ..maths.arrays import UP, Mask, Reals, length, vectors
from ..maths.plane import flattened, turn
from ..motion import Motion
from ..motion.editing import sampled
from .measures import measures

SAMPLES = 64
ALONG = np.arange(SAMPLES) / SAMPLES
LEAST_STANCE = 0.56  # of a walk

_LIFTING_KNEE = np.radians([50, 70])
_HARMONICS = 9
_STEADY = 0.25  # the share by which a stride's speed and time may be off the median
_ASKEW = np.radians(50)  # between the way and the hips, beyond which it is no gait ahead
_SLOWEST = 0.12  # m/s
_FLIGHT = 0.93  # a body whose two stances add up to less of the stride runs
_FASTEST_WALK = 2.2  # m/s
_SLOWEST_RUN = 1.6
_FINE = np.arange(512) / 512  # shares of the stride, at which its stances are read


@dataclass(frozen=True, eq=False)
class Cycle:
    curves: dict[str, Reals]  # `measures`, each `[SAMPLES]`
    seconds: float
    speed: float
    landings: Reals  # [side] as shares of the stride; the left one's is 0
    stances: Reals  # [side] likewise
    strides: int = 1  # of either foot, that it is the mean of

    @property
    def is_run(self) -> bool:
        return bool(self.speed > _FASTEST_WALK or (self.stances.sum() < _FLIGHT and self.speed > _SLOWEST_RUN))

    def at_phase(self, phases: Reals) -> Reals:
        """The shares of its time at which the stride has those phases."""
        return np.interp(phases % 1, (0, 0.5, 1), (0, self.landings[1], 1))

    def at_leg_phase(self, side: int, phases: Reals) -> Reals:
        """The same for a leg's own cycle, which is half stance and half swing."""
        return (self.landings[side] + np.interp(phases % 1, (0, 0.5, 1), (0, self.stances[side], 1))) % 1


def mean_cycle(motion: Motion, down: Mask, cut_by: Motion) -> Cycle:
    """Over the steady strides ahead of a motion that is much like it. `down` is `[side, frames]`."""
    clip = Clip.of(cut_by)
    strides = _steady(clip, find_strides(clip))
    seconds = np.mean([each.end - each.start for each in strides]) / clip.fps / motion.body.tempo
    speed = np.mean([length(np.subtract(*_ends(clip, each)) * [1, 1, 0]) for each in strides]) * clip.scale / seconds
    frames = np.arange(len(clip))
    offset = np.mean([_share_of_left(each) for each in strides])
    rows = []
    phases = []
    ways = []
    headings = []
    for stride in strides:
        own = frames[(frames >= stride.start) & (frames < stride.end)]
        share = (own - stride.start) / (stride.end - stride.start)
        start, end = _ends(clip, stride)
        chord = flattened(end - start)
        facing = np.interp([stride.start, stride.end], frames, _hips_yaw(motion))
        veer = np.diff(facing)  # on a bend the way is an arc
        arc = flattened(start) + chord * (share - 0.5j * veer * share * (1 - share))
        rows.append(own)
        phases.append(share + offset * (stride.side == "R"))
        ways.append(vectors(arc.real, arc.imag, start[2] + share * (end[2] - start[2])))
        headings.append(np.angle(chord) + veer * (share - 0.5))
    rows = np.concatenate(rows)
    phase = np.concatenate(phases)
    found = measures(sampled(motion, rows), np.concatenate(headings), np.concatenate(ways))
    fitted = np.linalg.lstsq(_waves(phase), np.column_stack([*found.values(), *down[:, rows]]), rcond=None)[0]
    landings, stances = np.transpose([_stance(_waves(_FINE) @ column) for column in fitted.T[-2:]])
    if stances.sum() > _FLIGHT or speed < _SLOWEST_RUN:
        # A foot that seems to be down too briefly for a walk stays longer, or if its knee is up by then, lands sooner.
        short = np.maximum(LEAST_STANCE - stances, 0)
        knees = fitted[:, [list(found).index(f"knee.{side}") for side in SIDES]]
        lifting = np.diag(_waves(landings + stances + short) @ knees)
        landings = landings - short * np.interp(lifting, _LIFTING_KNEE, (0, 1))
        stances = stances + short
    curves = dict(zip(found, (_waves(ALONG + landings[0]) @ fitted).T, strict=False))
    return Cycle(curves, float(seconds), float(speed), (landings - landings[0]) % 1, stances, len(strides))


def played_cycle(motion: Motion) -> Cycle:
    """The first whole stride of a steady gait of ours."""
    whole = [each for each in motion.contacts if each.start >= 0]
    left, right = ([each for each in whole if each.limb == f"foot.{side}"] for side in SIDES)
    first = left[0].start
    seconds = left[1].start - left[0].start
    stances = left[0], next(each for each in right if each.start > first)
    found = measures(motion, motion.heading, motion.travel)
    curves = {name: np.interp(first + seconds * ALONG, motion.times, values) for name, values in found.items()}
    speed = length(motion.travel[-1] - motion.travel[0]) / motion.times[-1]
    landings, lasting = np.transpose([(each.start - first, each.end - each.start) for each in stances]) / seconds
    return Cycle(curves, seconds / motion.body.tempo, float(speed / motion.body.tempo), landings, lasting)


def _steady(clip: Clip, strides: list[Stride]) -> list[Stride]:
    chords = np.array([flattened(np.subtract(*_ends(clip, each)[::-1])) for each in strides], complex)
    seconds = np.array([each.end - each.start for each in strides]) / clip.fps
    speeds = np.abs(chords) / seconds / clip.body.tempo
    facings = turn(np.array([clip.facing[round(each.other)] for each in strides], float))
    moving = speeds > _SLOWEST
    ahead = moving & (np.abs(np.angle(chords / facings)) < _ASKEW)
    if moving.sum() < 2:
        raise HumansError("it holds no walk or run, or less than two strides of one")
    if ahead.sum() < 2:
        raise HumansError("it goes backward or sideways, and a style is learnt from going ahead")
    usual = np.flatnonzero(ahead)[np.argsort(speeds[ahead])[ahead.sum() // 2]]
    steady = ahead & (np.abs(speeds / speeds[usual] - 1) < _STEADY) & (np.abs(seconds / seconds[usual] - 1) < _STEADY)
    return [each for each, is_kept in zip(strides, steady if steady.sum() >= 2 else ahead, strict=True) if is_kept]


def _ends(clip: Clip, stride: Stride) -> Reals:
    """[2, 3] the pelvis's."""
    frames = np.arange(len(clip))
    return np.transpose([np.interp([stride.start, stride.end], frames, axis) for axis in clip.positions[:, 0].T])


def _hips_yaw(motion: Motion) -> Reals:
    return np.unwrap(quaternion.twist(motion.local[:, 0], UP))


def _share_of_left(stride: Stride) -> float:
    """Of the step from the left foot's reach to the right one's."""
    first = (stride.other - stride.start) / (stride.end - stride.start)
    return first if stride.side == "L" else 1 - first


def _waves(phase: Reals) -> Reals:
    angles = 2 * np.pi * np.outer(phase, np.arange(1, _HARMONICS + 1))
    return np.column_stack([np.ones(len(phase)), np.cos(angles), np.sin(angles)])


def _stance(down: Reals) -> tuple[float, float]:
    """When a foot lands and for how long, from how often it is down at each moment of the stride."""
    middle = np.angle((down * turn(2 * np.pi * np.arange(len(down)) / len(down))).sum()) / (2 * np.pi)
    return float(middle - down.mean() / 2), float(down.mean())
