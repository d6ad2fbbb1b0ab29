"""What the `random_` scripts share: their arguments, their characters, and the tally of their cases."""

import argparse
import os
import statistics
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

from humans_addon.engine.body.body import Body
from humans_addon.engine.errors import HumansError

MANNEQUIN = "mannequin"

Verdict = tuple[str, str]  # one word, such as "right", and what there is to say


def trial_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("count", type=int, help="of cases")
    parser.add_argument("--first", type=int, default=0, help="the first case's seed")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="bake each case in Blender, and save it there")
    return parser


def opened(character: str) -> tuple[Any, Body]:
    """The armature and the body of a file, or of the `MANNEQUIN`, in a scene of their own."""
    from humans_addon import api
    from humans_addon.blender.files import open_empty
    from humans_addon.blender.rig.character import read_character

    open_empty() if character == MANNEQUIN else api.open_character(character)
    armature = api.add_mannequin() if character == MANNEQUIN else api.find_armature()
    return armature, read_character(armature).body


def kept(armature: Any, job: dict[str, Any], stem: Path) -> Any:
    """Bakes as a user would, and saves the scene with its report. Returns the bake."""
    from humans_addon import api

    baked = api.bake(armature, job)
    api.write_outputs(baked, [stem.with_suffix(".blend")], stem.with_suffix(".json"))
    return baked


def tally(name: str, args: argparse.Namespace, verdict: Callable[[int], Verdict]) -> None:
    """Prints the verdict on each seed that the arguments ask for, and then how many there were of each kind."""
    kinds: Counter[str] = Counter()
    seconds = []
    for seed in range(args.first, args.first + args.count):
        began = time.process_time()
        try:
            kind, said = verdict(seed)
        except HumansError as problem:
            kind, said = "refused", str(problem)
        seconds.append(time.process_time() - began)
        kinds[kind] += 1
        print(f"{name} {seed}: {kind} in {seconds[-1]:.1f} s. {said}", flush=True)
    print(f"{name}: {dict(kinds)}, in a median of {statistics.median(seconds):.1f} s", flush=True)


def leave() -> NoReturn:
    os._exit(0)  # some versions of Blender's module hang on the way out
