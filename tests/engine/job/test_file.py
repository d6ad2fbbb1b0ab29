import json
from dataclasses import fields

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from humans_addon.engine.errors import JobError
from humans_addon.engine.job.file import job_to_dict, parse_job, read_job, write_job
from humans_addon.engine.job.job import COMMAND_FIELDS, Command, Footprint, Job, Target
from humans_addon.engine.style.settings import SETTINGS, Gait

FULL = Job(
    commands=(
        Command("walk", at=0.5, speed=1.2, direction=90.0, distance=3.0),
        Command("turn", face=(1.0, 2.0, 0.0)),
        Command("turn", at=6.0, face="Tür"),
        Command("wait", seconds=1.0),
        Command("stop", at=9.0),
        Command("follow", path="Curve", speed=1.0, face="Tür", style={"neutral": 2.0}, gait={"lean": 5.0}),
        Command("go", to=(1.0, 2.0, 3.0), arrive=13.0, style="neutral"),
    ),
    seconds=14.0,
    fps=60.0,
    seed=7,
    gait={"toe_out": 8.0, "bone_stretch": True},
    idle="hold",
    targets=(Target("hand.L", "Rail", 1.0, 2.0, 0.25), Target("hand.R", carry=True), Target("head", "Tür", weight=0.5)),
    moving=True,
    world="Set",
    footprints=(Footprint(2, (0.1, -1.0, 0.0), -80.0), Footprint(5, time=3.0)),
    travel="object",
    mapping="mixamo",
    height=1.6,
    start_frame=1001,
    output="strip",
    parts="legs",
    blend_in=0.5,
    blend_out=0.25,
    reduce_keys=True,
)


@pytest.mark.parametrize("job", [FULL, Job(), Job(commands=())])
def test_a_job_survives_its_file(tmp_path, job):
    write_job(tmp_path / "job.json", job)
    assert json.loads((tmp_path / "job.json").read_text("utf-8"))["version"] == 1
    assert read_job(tmp_path / "job.json") == job


def test_a_job_as_people_type_it_is_the_clean_job():
    typed = {
        "Version": "1",
        "SEED": 7.0,
        "Idle": "HOLD ",
        "height": None,
        "Gait": {"Toe Out": "8", "boneStretch": "True"},
        "commands": [
            {"At": "9", "DO": "Stop"},
            {"do": "wait", "seconds": " 1 "},
            {"at": 0.5, "do": "WALK", "speed": np.float32(1.2)},
            {"do": "turn", "face": np.array([1, 2, 0])},
        ],
    }
    commands = (
        Command("walk", 0.5, 1.2),
        Command("turn", face=(1, 2, 0)),
        Command("stop", 9),
        Command("wait", seconds=1),
    )
    assert parse_job(typed) == Job(commands, seed=7, idle="hold", gait=FULL.gait)


def test_every_default_setting_is_within_its_range():
    assert parse_job({"gait": {name: getattr(Gait(), name) for name in SETTINGS}}).settings == Gait()


def one(**command):
    return {"commands": [command]}


@pytest.mark.parametrize(
    ("job", "message"),
    [
        ([], "must be an object"),
        ({"version": 2, "novelty": 1}, "version 2.*update"),
        ({"secnds": 3}, 'did you mean "seconds"'),
        ({"fps": 30, "FPS": 60}, "twice"),
        ({"gait": {"toeout_": 1, "armswng": 1}}, 'did you mean "arm_swing"'),
        ({"gait": {"toe_out": 500}}, "toe_out.* is 500; give a number from"),
        ({"gait": {"bone_stretch": 0.5}}, "true or false"),
        ({"seconds": float("nan")}, '"seconds" is NaN'),
        ({"seconds": 10**400}, '"seconds" is inf'),
        ({"seconds": True}, "must be a number"),
        ({"seconds": 3000, "fps": 1000}, "frames; the limit"),
        ({"seed": 1.5}, "whole number"),
        ({"style": "nutral"}, 'did you mean "neutral"'),
        ({"style": "nowhere.json"}, "cannot read nowhere.json"),
        ({"style": {"neutral": 0}}, "a weight above 0"),
        ({"style": {"neutral": 1, "Neutral": 1}}, "twice"),
        ({"world": 3}, "must be a name"),
        ({"footprints": [{"yaw": 3}]}, 'needs "step"'),
        ({"footprints": [{"step": 3}, {"step": 3}]}, "step 3 has two"),
        ({"footprints": [{"step": 3, "position": "Box"}]}, "must be a point"),
        ({"commands": [{"do": "stop"}] * 10_001}, "the limit is 10,000"),
        ({"commands": [{"do": "wait", "seconds": 3000}] * 2}, "take 6,000 s"),
        ({"commands": ["walk"]}, "command 1 must be an object"),
        (one(do="go"), 'needs "to"'),
        (one(do="go", to="Door", speed=1, arrive=4), "keep one"),
        (one(do="follow", path=[0, 0, 0]), "must be a name"),
        (one(do="stop", gait={"lean": 99}), '"lean" in "gait" of command 1'),
        (one(do="wlak"), 'did you mean "walk"'),
        (one(at=1), 'needs "do"'),
        (one(do="walk", at=-1), '"at" of command 1 .walk. is negative'),
        (one(do="walk", speed="1,2"), "decimals with a point"),
        (one(do="walk", seconds=1, distance=1), "keep one"),
        (one(do="stop", speed=1), 'takes no "speed"'),
        (one(do="turn"), 'needs "by" or "face"'),
        (one(do="turn", face=[1, 2]), r"\[x, y, z\]"),
        ({"targets": [{"limb": "hand.L"}]}, 'needs "to"'),
        ({"targets": [{"limb": "hand.L", "to": "A", "start": 2, "end": 1}]}, "before its start"),
        ({"targets": [{"limb": "head", "to": "A", "carry": True}]}, "only a hand"),
        ({"start_frame": 1.5}, "whole number"),
        ({"output": "nla"}, "choose from action, strip"),
        (Job(commands=(Command("walk", speed=-1.0),)), '"speed" of command 1 .walk. is negative'),
        (Job(gait={"swagger": 1.0}), "unknown key"),
    ],
)
def test_a_bad_job_is_refused_by_name(job, message):
    with pytest.raises(JobError, match=message):
        parse_job(job)


def test_a_mapping_file_is_found_beside_the_job(tmp_path):
    (tmp_path / "rig.json").touch()
    (tmp_path / "job.json").write_text('{"mapping": "rig.json"}')
    assert read_job(tmp_path / "job.json").mapping == str(tmp_path / "rig.json")


def test_a_style_file_is_found_beside_the_job(tmp_path):
    (tmp_path / "mine.json").write_text('{"version": 1, "gait": {"lean": 20}}')
    commands = [{"do": "walk", "style": "mine.json", "gait": {"bounce": 2}}]
    (tmp_path / "job.json").write_text(json.dumps({"style": {"mine.json": 1, "neutral": 3}, "commands": commands}))
    job = read_job(tmp_path / "job.json")
    assert job.settings == Gait(lean=5)
    assert job.settings_after(job.commands[0], job.settings) == Gait(lean=20, bounce=2)


WORDS = st.sampled_from([*COMMAND_FIELDS, *(item.name for kind in (Job, Command, Target) for item in fields(kind))])
ANYTHING = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers(-2, 9) | st.text(max_size=3) | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3),
    max_leaves=6,
)


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.data())
def test_any_damage_gives_a_sound_job_or_a_one_line_error(data):
    job = job_to_dict(FULL)
    job["gait"] = dict(job["gait"])
    part = data.draw(st.sampled_from([job, job["gait"], *job["commands"], *job["targets"], *job["footprints"]]))
    part[data.draw(st.sampled_from(sorted(part)) | WORDS)] = data.draw(ANYTHING)
    try:
        parsed = parse_job(job)
    except JobError as problem:
        assert "\n" not in str(problem)
    else:
        assert parse_job(json.loads(json.dumps(job_to_dict(parsed), allow_nan=False))) == parsed


def test_any_damage_to_the_bytes_gives_a_job_or_a_one_line_error(checkout, tmp_path):
    random, path = np.random.default_rng(5), tmp_path / "job.json"
    sound = (checkout / "tests" / "samples" / "job-1.json").read_bytes()
    splinters = [
        b"",
        b'"',
        b"{",
        b"]",
        b",",
        b"-",
        b"e999",
        b"\0",
        b"\xff\xfe",
        b"\\ud800",
        b"\\n",
        b".json",
        b"9" * 5000,
    ]
    refused = 0
    for start, width, splinter in random.integers(0, (len(sound), 4, len(splinters)), (600, 3)):
        path.write_bytes(sound[:start] + splinters[splinter] + sound[start + width :])
        try:
            read_job(path)
        except JobError as problem:
            refused += 1
            assert "\n" not in str(problem) and str(path) in str(problem)
    assert 300 < refused < 600


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
def test_a_job_as_windows_saves_it_is_the_clean_job(tmp_path, encoding):
    text = json.dumps(job_to_dict(FULL), indent=2, ensure_ascii=False).replace("\n", "\r\n")
    (tmp_path / "job.json").write_bytes(text.encode(encoding))
    assert read_job(tmp_path / "job.json") == FULL
