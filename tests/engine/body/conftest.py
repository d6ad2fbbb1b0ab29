"""A made-up person with Mixamo's names and a skin of boxes, who can rest in any pose."""

import numpy as np
import pytest

from humans_addon.engine.body.skeleton import Skeleton
from humans_addon.engine.maths import quaternion
from humans_addon.engine.maths.arrays import UP

# In the neutral pose: name, parent, joint, and the corners of the skin's box as seen from the joint.
TRUNK = [
    ("Hips", None, (0, 0, 1.0), ((-0.1, -0.17, -0.15), (0.1, 0.17, 0.1))),
    ("Spine", "Hips", (0, 0, 1.1), None),
    ("Spine1", "Spine", (0, 0, 1.2), ((-0.1, -0.14, -0.1), (0.1, 0.14, 0.2))),
    ("Spine2", "Spine1", (0, 0, 1.3), None),
    ("Neck", "Spine2", (0, 0, 1.5), None),
    ("Head", "Neck", (0, 0, 1.6), ((-0.1, -0.08, 0), (0.1, 0.08, 0.2))),
]
LEFT_SIDE = [
    ("UpLeg", "Hips", (0, 0.09, 0.95), ((-0.07, -0.07, -0.4), (0.07, 0.08, 0))),
    ("Leg", "UpLeg", (0, 0.09, 0.52), ((-0.05, -0.05, -0.35), (0.05, 0.05, 0))),
    ("Foot", "Leg", (0, 0.09, 0.08), ((-0.06, -0.04, -0.08), (0.13, 0.05, -0.01))),
    ("ToeBase", "Foot", (0.13, 0.09, 0.02), ((0, -0.04, -0.02), (0.07, 0.05, 0.01))),
    ("Shoulder", "Spine2", (0, 0.03, 1.45), None),
    ("Arm", "Shoulder", (0, 0.18, 1.45), ((-0.04, -0.04, -0.28), (0.04, 0.04, 0))),
    ("ForeArm", "Arm", (0, 0.18, 1.17), ((-0.03, -0.03, -0.25), (0.03, 0.03, 0))),
    ("Hand", "ForeArm", (0, 0.18, 0.92), ((-0.04, -0.015, -0.09), (0.04, 0.015, 0))),
    ("HandThumb1", "Hand", (0.026, 0.165, 0.89), None),
    ("HandThumb2", "HandThumb1", (0.052, 0.15, 0.87), None),
    *(
        (f"Hand{finger}{i}", f"Hand{finger}{i - 1}" if i > 1 else "Hand", (x, 0.18, 0.86 - 0.03 * i), None)
        for finger, x in (("Index", 0.03), ("Middle", 0.01), ("Ring", -0.01), ("Pinky", -0.03))
        for i in (1, 2, 3, 4)
    ),
]


def bones(turns):
    for name, parent, joint, box in TRUNK:
        yield name, parent, np.array(joint), box and np.array(box), np.radians(turns.get(name, (0, 0, 0)))
    for side, mirror in (("Left", np.array([1, 1, 1])), ("Right", np.array([1, -1, 1]))):
        for name, parent, joint, box in LEFT_SIDE:
            turn = np.radians(turns.get(side + name, turns.get(name, (0, 0, 0)))) * mirror * mirror[1]
            parent = parent if parent in ("Hips", "Spine2") else side + parent
            yield side + name, parent, joint * mirror, box and box * mirror, turn


def make_person(turns=None, heading=0.0, origin=(0, 0, 0), scale=1.0, skin=True, without=(), metres_per_unit=1.0):
    """`turns` gives bones rotation vectors in degrees, as for the left side; `without` holds parts of names."""
    grid = np.stack(np.meshgrid([0, 0.5, 1], [0, 0.5, 1], np.linspace(0, 1, 13)), axis=-1).reshape(-1, 3)
    placed = {None: (np.zeros(3), np.array(origin), quaternion.about(UP, heading))}
    names, parents, points, owners = [], [], [np.empty((0, 3))], []
    for name, parent, joint, box, turn in bones(turns or {}):
        if any(part in name for part in without):
            continue
        above, position, rotation = placed[parent]
        position = position + scale * quaternion.rotate(rotation, joint - above)
        rotation = quaternion.multiply(rotation, quaternion.from_vector(turn))
        placed[name] = joint, position, rotation
        if skin and box is not None:
            points.append(position + scale * quaternion.rotate(rotation, box[0] + grid * (box[1] - box[0])))
            owners += [len(names)] * len(grid)
        parents.append(names.index(parent) if parent else -1)
        names.append(name)
    heads, deforms = np.array([placed[name][1] for name in names]), np.ones(len(names), bool)
    skin_bones = np.array(owners, int)
    return Skeleton(tuple(names), tuple(parents), heads, deforms, np.concatenate(points), skin_bones, metres_per_unit)


@pytest.fixture(scope="session")
def person():
    return make_person
