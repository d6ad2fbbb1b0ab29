import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from humans_addon.batches import parse_batch, read_batch
from humans_addon.batches.items import items_of
from humans_addon.engine.animate import animate
from humans_addon.engine.body.standard import standard_body
from humans_addon.engine.errors import HumansError

SAMPLE = Path(__file__).parents[1] / "samples" / "batch-1.json"


def items(batch):
    return [item for source in batch.characters for item in items_of(batch, source)]


def test_version_1_crosses_everything():
    batch = read_batch(SAMPLE)
    found = items(batch)
    assert batch.size == len({item.name for item in found}) == 24
    assert (found[0].name, found[-1].name) == ("short/stroll/seed0004-000", "leg950/dash/seed0005-002")
    assert [item.job.gait["stride"] for item in found[:3]] == [0.9, 1.0, 1.1]
    assert {item.job.commands[0].speed for item in found} == {1.5}
    leans = {item.job.gait["lean"] for item in found}
    assert len(leans) == 24 and min(leans) >= 0 and max(leans) <= 10


def test_a_larger_batch_keeps_the_items_of_the_smaller():
    data = json.loads(SAMPLE.read_text())
    larger = data | {"seeds": 9, "characters": [{"leg": 1}, *data["characters"]]}
    kept = items(parse_batch(larger))
    assert all(item in kept for item in items(parse_batch(data)))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be"])
def test_a_file_as_people_save_and_type_it_is_the_same_batch(tmp_path, encoding):
    text = SAMPLE.read_text().replace("\n", "\r\n")
    for clean, typed in {'"seeds"': '"Seeds"', "0.9,": '"0.9",', '"bvh"': '".BVH"', '["neutral"]': '"Neutral"'}.items():
        text = text.replace(clean, typed)
    (tmp_path / "b.json").write_bytes(text.encode(encoding))
    assert read_batch(tmp_path / "b.json") == read_batch(SAMPLE)


def test_files_are_found_beside_the_batch(tmp_path):
    (tmp_path / "jobs").mkdir()
    (tmp_path / "jobs" / "long walk.json").write_text('{"seconds": 9}')
    (tmp_path / "mine.json").write_text('{"gait": {"lean": 7}}')
    batch = parse_batch({"jobs": ["jobs\\long walk.json", {"style": "mine.json"}]}, tmp_path)
    assert (batch.jobs["long_walk"].seconds, batch.jobs["job2"].settings.lean) == (9, 7)


def test_an_items_job_does_without_its_style_files(tmp_path):
    (tmp_path / "mine.json").write_text('{"gait": {"lean": 7, "bounce": 0.5}}')
    commands = [{"do": "walk"}, {"do": "run", "at": 1, "style": "tired"}, {"do": "walk", "at": 2, "style": "mine.json"}]
    batch = parse_batch(
        {"jobs": {"seconds": 3, "style": "mine.json", "gait": {"lean": 2}, "commands": commands}}, tmp_path
    )
    job, digest = items(batch)[0].job, animate(standard_body(), batch.jobs["job1"]).digest
    (tmp_path / "mine.json").unlink()
    assert animate(standard_body(), job).digest == digest


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"version": 2, "new": 1}', "version 2"),
        ('{"charcters": []}', 'did you mean "characters"'),
        ('{"seeds": 3,\n "jobs" []}', "line 2"),
        ('{"characters": []}', "is empty"),
        ('{"characters": ["a/hero.fbx", "b/Hero.glb"]}', 'two characters are called "hero"'),
        ('{"characters": {"leg": 1}, "formats": "glb"}', "no skin"),
        ('{"jobs": "none.json"}', "cannot read none.json"),
        ('{"jobs": [{}, {"commands": [{"do": "walk", "at": -1}]}]}', "job 2: .*negative"),
        ('{"settings": {"strid": [1]}}', 'did you mean "stride"'),
        ('{"settings": {"stride": [NaN]}}', "NaN"),
        ('{"settings": {"stride": {"from": 1}}}', 'needs "from" and "to"'),
        ('{"settings": {"lean": {"from": 0, "to": 900}}}', "lean.* is 900"),
        ('{"seeds": {"from": 0, "to": 2000000000}}', "the limit is 1,000,000"),
        ('{"formats": ["fbx"]}', "npz, bvh, glb"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, message):
    (tmp_path / "b.json").write_text(text)
    with pytest.raises(HumansError, match=message):
        read_batch(tmp_path / "b.json")


WORDS = st.sampled_from(["file", "leg", "name", "from", "to", "steps", "style", "speed", "lean", "bone_stretch", "npz"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-2, 5) | st.floats() | WORDS | st.text("a.\0\\é ", max_size=4),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3),
    max_leaves=8,
)


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.sampled_from(["characters", "jobs", "seeds", "settings", "formats"]), VALUES)
def test_any_json_is_a_batch_or_a_clear_error(key, value):
    try:
        batch = parse_batch({key: value})
    except HumansError as problem:
        assert str(problem)
    else:
        assert next(items_of(batch, batch.characters[0])).job
