"""Rewrite the reference poses, after a change to the motion that you mean: python scripts/reference_poses.py"""

import json
import sys
from pathlib import Path
from typing import Any

CHECKOUT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(CHECKOUT))

import numpy as np  # noqa: E402

from humans_addon.engine import World, animate, standard_body  # noqa: E402
from scripts.example_obstacles import Scene  # noqa: E402

FILE = CHECKOUT / "tests" / "engine" / "reference_poses.json"
FPS = 2.7  # out of step with every cadence, so that the poses cover the stride
JOINTS = ("pelvis", "head", "shin.L", "toe.L", "toe.R", "forearm.R", "hand.L")
COMMANDS: dict[str, list[dict[str, Any]]] = {
    "walk": [{"do": "walk", "at": 0.5, "seconds": 4}],
    "run": [{"do": "run", "at": 0.5, "speed": 3.4, "seconds": 4}],
    "turns": [
        {"do": "turn", "by": 180},
        {"do": "walk"},
        {"do": "turn", "by": -90},
        {"do": "run"},
        {"do": "turn", "by": 90},
        {"do": "stop"},
    ],
    "stops": [
        {"do": "walk", "at": 0.2},
        {"do": "stop", "at": 0.4},
        {"do": "walk", "distance": 2},
        {"do": "wait", "seconds": 1},
        {"do": "run", "speed": 5, "distance": 9},
    ],
    "sideways": [{"do": "walk", "direction": 90, "seconds": 2}, {"do": "walk", "direction": 180, "seconds": 2}],
    "stairs": [{"do": "go", "to": [7, 0, 0]}],
}


def poses(name: str) -> dict[str, Any]:
    """Some joints' places in millimetres, frame by frame, and each step's foot and time in milliseconds."""
    body = standard_body()
    motion = animate(body, {"fps": FPS, "commands": COMMANDS[name]}, _stairs() if name == "stairs" else None)
    joints = [body.index(*joint.split(".")) for joint in JOINTS]
    places = np.rint(1000 * motion.positions[:, joints]).astype(int).reshape(len(motion.times), -1)
    return {
        "feet": "".join(landing.limb[-1] for landing in motion.landings),
        "landings": [round(1000 * landing.time) for landing in motion.landings],
        "places": places.tolist(),
    }


def _stairs() -> World:
    """Four risers up to a landing, and four down, from wall to wall."""
    scene = Scene((7.0, 0.0, 0.0))
    scene.floor((-1, 8), 2)
    for step in range(4):
        scene.box("Tread", (1.5 + 0.28 * step, 5.5 - 0.28 * step), (-2, 2), (0, 0.17 * (step + 1)))
    return scene.world(standard_body().placement)[0]


if __name__ == "__main__":
    text = json.dumps({name: poses(name) for name in COMMANDS}, separators=(",", ":"))
    FILE.write_text(text.replace("],", "],\n") + "\n", encoding="utf-8")
