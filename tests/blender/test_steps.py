import threading
import time
from functools import partial

import psutil
import pytest

from humans_addon.blender.steps import Background, dismiss_worker, finish
from humans_addon.engine import HumansError, animate, standard_body
from scripts import example_obstacles as examples

BODY = standard_body()


def steps(*works):
    results = []
    for work in works:
        results.append((yield work))
    return results


def going(scene):
    world, goal = scene.world(BODY.placement)
    return partial(animate, BODY, {"commands": [{"do": "go", "to": goal}]}, world)


def run(running, until=lambda: False):
    while not until() and not running.advance():
        time.sleep(0.002)
    return running


@pytest.fixture
def children():
    """A function that lists those started since."""
    dismiss_worker()
    others = set(psutil.Process().children())
    yield lambda: list(set(psutil.Process().children()) - others)
    dismiss_worker()


def test_one_child_and_no_thread_give_what_is_worked_out_at_once(children):
    scene = examples.room()
    scene.parts *= 30  # so many triangles are sent only once
    work, threads = going(scene), threading.active_count()
    motions = run(Background(steps(work, 0.5, work))).result[::2]
    assert [motion.digest for motion in motions] == [finish(steps(work))[0].digest] * 2
    assert len(children()) == 1 and threading.active_count() == threads


def test_long_work_reports_its_share_and_ends_when_cancelled(children):
    running = Background(steps(going(examples.course())))
    run(running, lambda: running.share > 0)
    assert 0 < running.share < 1 and len(children()) == 1
    running.cancel()
    assert children() == []


def test_a_refusal_comes_back_whole(children):
    with pytest.raises(HumansError, match="too small to crawl") as caught:
        run(Background(steps(going(examples.tunnel(height=0.5)))))
    assert caught.value.route[-1, 0] == pytest.approx(2.2, abs=0.2)


def test_a_child_that_dies_is_named_and_replaced(children):
    running = Background(steps(going(examples.course())))
    run(running, children)
    children()[0].kill()
    with pytest.raises(HumansError, match="process has died"):
        run(running)
    assert len(run(Background(steps(going(examples.room(boxes=0))))).result[0].landings) > 5


def test_at_once_the_caller_hears_every_share():
    heard = []
    finish(steps(0.25, None, lambda progress: progress(0.5)), heard.append)
    assert heard == [0.25, 0.5]
