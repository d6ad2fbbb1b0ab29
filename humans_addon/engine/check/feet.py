"""Whether the skin of a foot that is said to be down lies on the ground, and stays put there."""

from collections.abc import Iterator

import numpy as np

from ..analysis.clip import Clip
from ..analysis.readings import limit_of
from ..body.body import SIDES
from ..body.skin import Skin
from ..maths.arrays import Indices, Reals, running_total
from .finding import Finding, millimetres
from .looks import every, posed

MOST_SLIDE = 0.01  # metres a stance, on the standard leg
_RATE = 30  # frames a second at which the skin is followed
_SOLE = 0.05  # legs over the ankle, up to which skin counts as the foot's
_MOST_POINTS = 300
_FURTHEST = 0.25  # legs from the ground, beyond which no gap is measured


def foot_faults(clip: Clip, skin: Skin) -> Iterator[Finding]:
    for side in SIDES:
        limb = f"foot.{side}"
        body = clip.body
        points = skin.points([limb, f"shin.{side}"])
        points = points[body.skin[points, 2] < body.neutral[body.index("foot", side), 2] + _SOLE * body.leg]
        stances = _stances(clip, limb)
        if len(points) and stances:
            points = points[np.argsort(body.skin[points, 2], kind="stable")[:_MOST_POINTS]]
            coarse = np.union1d(np.intersect1d(points, skin.outline), points[:1])
            places = posed(skin, clip, np.concatenate(stances), coarse)
            ends = np.cumsum([len(stance) for stance in stances])
            yield from _slide(clip, skin, limb, points, stances, _creep(places, ends))
            yield from _hover(clip, skin, limb, points, stances, np.split(places, ends[:-1]))


def _stances(clip: Clip, limb: str) -> list[Indices]:
    """Each as its frames' indices."""
    step = every(clip, _RATE).step
    spans = (clip.span(contact) for contact in clip.contacts if contact.limb == limb)
    return [np.arange(first, last + 1, step) for first, last in spans if last >= first]


def _creep(places: Reals, ends: Indices) -> Reals:
    """For each of the stances that end before these rows: how far the stillest point moves, summed over its frames."""
    moves = np.diff(places[..., 0], axis=0) ** 2 + np.diff(places[..., 1], axis=0) ** 2
    summed = running_total(np.sqrt(moves.min(1)))
    return summed[ends - 1] - summed[np.append(0, ends[:-1])]


def _slide(
    clip: Clip, skin: Skin, limb: str, points: Indices, stances: list[Indices], coarse: Reals
) -> Iterator[Finding]:
    """More points can only show a stiller one, so a stance that passes the coarse look needs no other."""
    worst = MOST_SLIDE / clip.scale
    found = None
    for number in np.argsort(-coarse, kind="stable"):
        if coarse[number] <= worst:
            break
        places = posed(skin, clip, stances[number], points)
        if (slide := _creep(places, np.array([len(places)]))[0]) > worst:
            fault = f"begins a stance in which its skin slides {millimetres(slide)}"
            worst = slide
            found = Finding.of(clip, stances[number][0], "slide", limb, None, slide, places[0, 0], fault)
    yield from filter(None, [found])


def _hover(
    clip: Clip, skin: Skin, limb: str, points: Indices, stances: list[Indices], coarse: list[Reals]
) -> Iterator[Finding]:
    worst = limit_of("hover_mm", clip) / 1000 / clip.scale
    furthest = _FURTHEST * clip.body.leg
    found = None
    for frames, outline in zip(stances, coarse, strict=True):
        if _gaps(clip, outline, 2 * worst).max() > worst:  # a fine mesh has far fewer faces within that
            row = _gaps(clip, outline, furthest).argmax()
            between = (outline[row, :, None] + outline[row]).reshape(-1, 3) / 2  # a rung may lie between two corners
            sole = np.concatenate([posed(skin, clip, frames[[row]], points)[0], between])
            if (gap := _gaps(clip, sole[None], furthest)[0]) > worst:
                fault = f"should be down, but is at least {millimetres(gap)} in the air"
                worst = gap
                found = Finding.of(clip, frames[row], "hover", limb, None, gap, sole[0], fault)
    yield from filter(None, [found])


def _gaps(clip: Clip, points: Reals, most: float) -> Reals:
    """`[frames]` from the nearest of the points to the ground, or `most` from a mesh that is further."""
    if clip.ground is None:
        return points[..., 2].min(1)
    return clip.ground.solids.gap(points, most).min(1)
