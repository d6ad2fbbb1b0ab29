import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from humans_addon.batches import parse_batch, run_batch
from humans_addon.batches.items import items_of
from humans_addon.engine.analysis.quality import quality_figures
from humans_addon.engine.animate import animate
from humans_addon.engine.body.standard import standard_body
from humans_addon.engine.errors import HumansError
from humans_addon.engine.export.labels import labels as labelled
from humans_addon.engine.job.captions import sentence
from humans_addon.engine.job.file import parse_job
from humans_addon.engine.repair.transfer import transferred

pytestmark = pytest.mark.once

BODIES = {"leg": {"from": 0.7, "to": 1.0}, "trunk": {"from": 0.85, "to": 1.2}, "count": 2}
SMPL_PARENTS = [-1, 0, 0, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 9, 9, 12, 13, 14, 16, 17, 18, 19]


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    folder = tmp_path_factory.mktemp("training")
    job = {"seconds": 4, "fps": 24, "commands": [{"do": "walk", "speed": {"from": 1.1, "to": 1.5}}]}
    batch = {"characters": [BODIES, "mannequin"], "jobs": job, "skeleton": "standard", "formats": ["smpl"]}
    items = run_batch(batch, folder, workers=1)["items"]
    return [
        (item, np.load(folder / f"{item['name']}.npz"), np.load(folder / f"{item['name']}.smpl.npz")) for item in items
    ]


def test_every_item_has_one_skeleton_rate_and_facing(written):
    assert len({item["digest"] for item, _, _ in written}) == 3
    for _, labels, _ in written:
        assert labels["offsets"] == pytest.approx(written[0][1]["offsets"]) and labels["fps"] == 30
        assert labels["root"][0] == pytest.approx(0, abs=1e-3) and labels["root"][-1, 0] > 3


def test_a_motion_keeps_its_feet_planted_on_another_body():
    motion = animate(standard_body(0.6, thigh=0.45, trunk=1.3), {"commands": [{"do": "run", "seconds": 2}]})
    figures = quality_figures(transferred(motion, standard_body(), 30))
    assert figures["slide_mm"] < 1 and figures["sink_mm"] < 10 and figures["hover_mm"] < 10


def test_a_walkers_heel_lands_first_and_its_feet_bear_its_weight(written):
    _, labels, _ = written[0]
    heel, toe = labels["heel_toe"][:, :2].T
    changes = np.diff(1 * labels["contacts"][:, 0])
    landing, leaving = np.flatnonzero(changes > 0)[1] + 1, np.flatnonzero(changes < 0)[-1]
    assert (heel[landing], toe[landing], heel[leaving], toe[leaving]) == (True, False, False, True)
    assert labels["forces"][10:-10].sum(1).mean(0)[2] == pytest.approx(1, abs=0.03)
    assert labels["caption"] == written[0][0]["caption"] == "A person walks forward."


def test_a_runners_forces_are_on_the_feet_that_are_down():
    motion = animate(standard_body(), {"fps": 30, "moving": True, "seconds": 6, "commands": [{"do": "run"}]})
    arrays = labelled(motion, 30, [joint.bone for joint in motion.body.joints])
    upward = arrays["forces"][..., 2]
    assert not upward[~arrays["contacts"]].any() and 1.7 < upward.max() < 3
    assert upward.sum(1).mean() == pytest.approx(1, abs=0.03)


def test_smpl_poses_turn_a_t_pose_with_y_up_into_the_joints(written):
    _, _, smpl = written[0]
    assert smpl["poses"].shape == (121, 156) and smpl["joints"].shape == (121, 22, 3)
    turns = []
    for parent, own in zip(SMPL_PARENTS, smpl["poses"][-1].reshape(-1, 3), strict=False):
        turns.append((turns[parent] if turns else Rotation.identity()) * Rotation.from_rotvec(own))
    joints = smpl["joints"][-1][:, [2, 0, 1]]
    for joint, at_rest in ((4, (0, -1, 0)), (8, (0, -1, 0)), (6, (0, 1, 0)), (18, (1, 0, 0)), (21, (-1, 0, 0))):
        bone = joints[joint] - joints[SMPL_PARENTS[joint]]
        assert turns[SMPL_PARENTS[joint]].apply(at_rest) == pytest.approx(bone / np.linalg.norm(bone), abs=1e-3)
    assert turns[0].apply((0, 0, 1))[0] > 0.95 and smpl["joints"][-1, 0, 2] > 3


def test_bodies_numbers_and_commands_are_drawn_by_name():
    data = {"characters": BODIES, "jobs": {"effort": {"from": 0.2, "to": 0.9}, "commands": {"random": 5}}, "seeds": 3}
    batch = parse_batch(data)
    jobs = [item.job for source in batch.characters for item in items_of(batch, source)]
    assert len({source.proportions["trunk"] for source in batch.characters}) == 2
    assert len({job.effort for job in jobs}) == len({sentence(job.commands) for job in jobs}) == 6
    assert all(0.2 <= job.effort <= 0.9 and len(job.commands) == 6 for job in jobs)
    more = parse_batch(data | {"seeds": 5})
    assert [item.job for item in items_of(more, more.characters[0])][:3] == jobs[:3]


@pytest.mark.parametrize(
    ("batch", "message"),
    [
        ({"jobs": {"commands": [{"do": "walk", "speed": {"from": 1, "to": -2}}]}}, 'job 1: "speed"'),
        ({"jobs": {"commands": {"random": 3, "of": ["fly"]}}}, '"of" of "commands"'),
        ({"characters": {"leg": 0.8, "arms": 3}}, '"arms" of character 1'),
        ({"characters": {"file": "a.glb", "trunk": 1.1}}, "a file has its own"),
        ({"skeleton": "ours"}, '"skeleton"'),
    ],
)
def test_a_mistake_is_named_before_anything_is_drawn(batch, message):
    with pytest.raises(HumansError, match=message):
        parse_batch(batch)


def test_a_caption_tells_the_commands_in_order():
    commands = [{"do": "run", "speed": 5}, {"do": "turn", "by": -170}, {"do": "walk", "direction": 90}, {"do": "stop"}]
    job = parse_job({"commands": commands, "style": "tired"})
    told = "runs forward quickly, turns around to the right, walks sideways to the left, then stops, in a tired style"
    assert sentence(job.commands, job.style) == f"A person {told}."
