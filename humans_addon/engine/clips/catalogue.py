"""The locomotion set: which clips there are."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from fnmatch import fnmatchcase
from functools import partial
from itertools import product
from typing import TypeAlias

from .. import values
from ..errors import HumansError
from ..notice import Kind
from .clip import GameClip, Passage
from .maker import BETWEEN, PACES, Maker

Recipe: TypeAlias = Callable[[Maker], GameClip]

DIRECTIONS = {
    "forward": 0,
    "forward_left": 45,
    "left": 90,
    "backward_left": 135,
    "backward": 180,
    "backward_right": -135,
    "right": -90,
    "forward_right": -45,
}
GAITS = ("walk", "run", "crouch_walk")
_AS_ASKED = 0.97  # of a speed
_SIDES = {"left": 1, "right": -1}
ARCS = {"arc_right": -1, "forward": 0, "arc_left": 1}
RUNGS = ("walk", *BETWEEN, "jog", "run", "dash", "sprint")


def _gaits() -> dict[str, Recipe]:
    clips: dict[str, Recipe] = {"idle": partial(Maker.idle, gait="walk")}
    for gait in ("walk", "run"):
        clips |= {f"{gait}_{way}": partial(Maker.straight, gait=gait, direction=at) for way, at in DIRECTIONS.items()}
        clips |= {f"{gait}_arc_{side}": partial(Maker.arc, gait=gait, sign=sign) for side, sign in _SIDES.items()}
        clips[f"{gait}_start"] = partial(Maker.start, gait=gait)
        clips |= {f"{gait}_stop_{side}": partial(Maker.stop, gait=gait, sign=sign) for side, sign in _SIDES.items()}
        clips |= {f"{gait}_pivot_{side}": partial(Maker.pivot, gait=gait, sign=sign) for side, sign in _SIDES.items()}
    for angle in (90, 180):
        clips |= {f"turn_{side}_{angle}": partial(Maker.turn, degrees=sign * angle) for side, sign in _SIDES.items()}
    clips["crouch_idle"] = partial(Maker.idle, gait="crouch_walk")
    for way in ("forward", "left", "backward", "right"):
        clips[f"crouch_walk_{way}"] = partial(Maker.straight, gait="crouch_walk", direction=DIRECTIONS[way])
    for gait in PACES:
        clips[f"{gait}_forward"] = partial(Maker.straight, gait=gait, direction=0)
        clips |= {f"{gait}_arc_{side}": partial(Maker.arc, gait=gait, sign=sign) for side, sign in _SIDES.items()}
    clips |= {
        f"{rung}_{way}": partial(Maker.between, rung=rung, sign=ARCS[way]) for rung, way in product(BETWEEN, ARCS)
    }
    for gait, (side, sign) in product(("walk", "run"), _SIDES.items()):
        clips[f"{gait}_cut_{side}"] = partial(Maker.cut, gait=gait, sign=sign)
        for angle in (90, 180):
            clips[f"{gait}_start_{side}_{angle}"] = partial(Maker.angled_start, gait=gait, degrees=sign * angle)
    for before, after in (("walk", "run"), ("run", "walk")):
        clips[f"{before}_to_{after}"] = partial(Maker.change, before=before, after=after)
    return clips


def _actions() -> dict[str, Recipe]:
    """What not every body can do."""
    clips: dict[str, Recipe] = {}
    jumps = {"": (None, None)} | {f"_{gait}_{side}": (gait, side) for gait, side in product(("walk", "run"), _SIDES)}
    for ending, (gait, side) in jumps.items():
        names = (part + ending for part in ("jump", "fall", "land"))
        clips |= _parts(partial(Maker.jump, gait=gait, side=side), *names)
    clips |= {f"crouch_{way}": partial(Maker.crouch, is_down=way == "down") for way in ("down", "up")}
    clips["vault"] = Maker.vault
    clips |= {f"vault_run_{side}": partial(Maker.running_vault, sign=sign) for side, sign in _SIDES.items()}
    clips["mantle"] = Maker.mantle
    clips |= _parts(Maker.ladder, "ladder_on", "ladder_climb", "ladder_off")
    clips |= _parts(Maker.crawl, "crawl_down", "crawl_forward", "crawl_up")
    return clips | _parts(Maker.sit, "sit_down", "sit_idle", "sit_up")


def _parts(passage: Callable[[Maker], Passage], *names: str) -> dict[str, Recipe]:
    def part(index: int, maker: Maker) -> GameClip:
        return passage(maker)[index]

    return {name: partial(part, index) for index, name in enumerate(names)}


ACTIONS = _actions()
CLIPS = _gaits() | ACTIONS
GROUPS = {
    "idles": ("idle", "crouch_idle"),
    "walk": tuple(f"walk_{way}" for way in DIRECTIONS),
    "run": tuple(f"run_{way}" for way in DIRECTIONS),
    "arcs": ("walk_arc_*", "run_arc_*"),
    "crouch": ("crouch_idle", "crouch_walk_*"),
    "starts": ("*_start",),
    "stops": ("*_stop_*",),
    "turns": ("turn_*",),
    "pivots": ("*_pivot_*",),
    "paces": tuple(f"{gait}_{way}" for gait in PACES for way in ARCS),
    "blends": tuple(f"{rung}_*" for rung in BETWEEN),
    "angled_starts": ("*_start_*",),
    "cuts": ("*_cut_*",),
    "changes": ("*_to_*", "crouch_down", "crouch_up"),
    "jumps": ("jump*", "fall*", "land*"),
    "parkour": ("vault*", "mantle"),
    "ladder": ("ladder_*",),
    "crawl": ("crawl_*",),
    "sit": ("sit_*",),
}


def chosen(wanted: Iterable[str] | str | None) -> list[str]:
    """The clips that these names, groups or patterns such as `run_*` stand for, in the set's order."""
    if wanted is None:
        return list(CLIPS)
    found: set[str] = set()
    text = wanted if isinstance(wanted, str) else " ".join(map(str, wanted))
    for word in re.findall(r"[^\s,]+", text):
        name = values.spelling(word, [*CLIPS, *GROUPS]) or word.lower()
        matches = {clip for pattern in GROUPS.get(name, (name,)) for clip in CLIPS if fnmatchcase(clip, pattern)}
        if not matches:
            raise HumansError(f"there is no clip {values.shown(word)}; {values.suggestion(word, [*GROUPS, *CLIPS])}")
        found |= matches
    if not found:
        raise HumansError(f"no clip is chosen; choose from {', '.join(GROUPS)}")
    return [name for name in CLIPS if name in found]


def families(names: Iterable[str]) -> list[list[str]]:
    """Those that share takes."""
    found: dict[str, list[str]] = {}
    for name in names:
        found.setdefault(re.sub("fall|land", "jump", name).partition("_")[0], []).append(name)
    return list(found.values())


def made(maker: Maker, names: list[str], progress: Callable[[float], None]) -> tuple[dict[str, GameClip], list[str]]:
    """Those clips, and a notice for any that this body cannot do."""
    clips: dict[str, GameClip] = {}
    failed: dict[str, list[str]] = {}
    for count, name in enumerate(names):
        progress(count / len(names))
        try:
            clips[name] = CLIPS[name](maker)
        except HumansError as error:
            if name not in ACTIONS:
                raise
            failed.setdefault(str(error), []).append(name)
    notices = [
        f"The set lacks {', '.join(lacking)}, which this body cannot do: {why}" for why, lacking in failed.items()
    ]
    return clips, notices


def notices_of(clips: Mapping[str, GameClip], speeds: Mapping[str, float]) -> Iterator[str]:
    """A speed is told of only where the user has asked for it, and once for all directions."""
    asked = {f"{gait}_forward" for gait in GAITS}
    told: dict[str, str] = {}
    for name, clip in clips.items():
        for notice in clip.motion.notices:
            if notice.kind is not Kind.CLAMPED:
                told.setdefault(notice, f"{name}: {notice}" if name in ACTIONS else notice)
            elif name in asked or not clip.loop:
                told.setdefault(notice, notice)
    yield from told.values()
    for gait, speed in speeds.items():
        loops = ((way, clips.get(f"{gait}_{way}")) for way, degrees in DIRECTIONS.items() if degrees)
        slower = [f"{way} at {clip.speed:.2f}" for way, clip in loops if clip and clip.speed < _AS_ASKED * speed]
        if slower:
            wish = f"{gait.replace('_', ' ')} at {speed:g} m/s in every direction"
            yield f"This body cannot {wish}: it goes {', '.join(slower)}"
