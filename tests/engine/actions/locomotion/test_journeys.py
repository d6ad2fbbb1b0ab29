import numpy as np
import pytest

from humans_addon.engine.errors import JobError
from humans_addon.engine.maths.arrays import length
from humans_addon.engine.scene.world import Track, World

ALONG = np.linspace(0, 1, 200)
FOLLOW = {"do": "follow", "path": "Path"}


def flat(points):
    return points[..., 0] + 1j * points[..., 1]


def stood(motion):
    return [event.time for event in motion.events if event.kind == "stand"]


@pytest.mark.parametrize("speed", [1.2, 3.4])
@pytest.mark.parametrize(
    ("points", "closed"),
    [
        (1 + 8 * ALONG + 1.5j * np.sin(2 * np.pi * ALONG), False),
        (np.interp(ALONG, [0, 0.4, 0.7, 1], [0, 4, 4 + 3j, 1 + 1j]), False),
        (2j - 2j * np.exp(6.25j * ALONG), True),
        (np.interp(ALONG, [0, 1], [-2 + 1j, -5]), False),
    ],
    ids=["curve", "corners", "circle", "behind"],
)
def test_a_path_is_followed_to_a_stand_at_its_end(play, faults, with_path, points, closed, speed):
    motion = play(FOLLOW | {"speed": speed}, world=with_path(points, closed))
    assert np.abs(points[:, None] - flat(motion.travel)).min(1).max() < 0.16
    assert abs(flat(motion.pelvis[-1]) - points[0 if closed else -1]) < 0.05
    assert len(stood(motion)) == 1 and faults(motion) == []


def test_a_sharp_corner_slows_the_walk(play, with_path):
    motion = play(FOLLOW, world=with_path(np.array([0, 5, 5 + 5j])))
    speeds = length(np.gradient(motion.travel, motion.times, axis=0))
    assert speeds[np.abs(flat(motion.travel) - 5).argmin()] < 0.5 * speeds.max()


def test_an_animated_object_is_kept_up_with_and_waited_for(play, faults):
    times = np.arange(0, 14, 0.1)
    gone = np.interp(times, [0, 1, 5, 8, 12, 14], [0, 0, 4, 4, 9, 9])
    track = Track(times, np.stack([6 * np.sin(gone / 6), 6 - 6 * np.cos(gone / 6), 0 * gone], axis=1))
    motion = play(FOLLOW, world=World({"Path": track}))
    behind = length(motion.travel - track.at(motion.times))
    assert behind.max() < 0.2 and np.median(behind) < 0.02
    assert len(stood(motion)) == 2 and faults(motion) == []


@pytest.mark.parametrize("to", [[4, 2, 0], [-0.2, 0.3, 0], [0, 0, 0]])
@pytest.mark.parametrize("before", [{"do": "stop"}, {"do": "run", "seconds": 2}, {"do": "walk", "direction": 180}])
def test_go_ends_on_its_point_and_faces_another(play, faults, before, to):
    motion = play(before, {"do": "go", "to": to, "face": [to[0], 9, 0]})
    assert length((motion.pelvis[-1] - to) * [1, 1, 0]) < 0.05
    assert np.sin(motion.heading[-1]) == pytest.approx(1) and faults(motion) == []


@pytest.mark.parametrize(("arrive", "runs"), [(5.5, True), (9, False), (40, False)])
def test_arrive_chooses_the_speed_and_the_gait(play, arrive, runs):
    motion = play({"do": "go", "to": [10, 0, 0], "arrive": arrive}, fps=10)
    assert stood(motion)[-1] == pytest.approx(arrive, abs=0.25) and motion.notices == ()
    assert (motion.running.max() > 0.9) == runs


def test_someone_who_is_there_already_waits_until_the_arrival(play):
    motion = play({"do": "go", "to": [0, 0, 0], "arrive": 3}, {"do": "turn", "by": 90})
    assert next(event.time for event in motion.events if event.kind == "turn") == pytest.approx(3, abs=0.1)


def test_an_arrival_that_cannot_be_made_says_by_how_much(play):
    motion = play({"do": "go", "to": [10, 0, 0], "arrive": 2})
    assert f"by 2 s: it is {stood(motion)[-1] - 2:.1f} s late" in motion.notices[0]


def test_a_goal_that_is_hours_away_is_refused(play):
    with pytest.raises(JobError, match="is 100,000 m, which takes over an hour"):
        play({"do": "go", "to": [1e5, 0, 0]})


def test_commands_chain_with_no_times(play):
    motion = play({"do": "go", "to": [3, 0, 0]}, {"do": "wait", "seconds": 2}, {"do": "go", "to": [3, 3, 0]})
    begun = [event.time for event in motion.events if event.kind in ("go", "wait")]
    assert begun[1:] == pytest.approx([stood(motion)[0], stood(motion)[0] + 2], abs=0.05)
    assert 0 < motion.times[-1] - stood(motion)[1] < 1


def test_a_moving_start_is_at_speed_from_the_first_frame(play, faults, with_path):
    motion = play(FOLLOW | {"speed": 1.4}, world=with_path(np.array([0, 8])), moving=True)
    assert motion.travel[:2, 0] == pytest.approx([0, 1.4 / 60]) and faults(motion) == []
