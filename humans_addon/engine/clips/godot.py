"""What Godot 4 needs beside a clip set: its import settings, a scene with an AnimationTree, and a controller."""

import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from ..body.body import Body
from ..export.game_rig import ARMATURE
from .catalogue import ARCS, RUNGS
from .clip import GameClip
from .machine import Link, links

_RADIUS = 0.16  # of the capsule, in heights of the body
_COLUMN, _PAGE = 500, 1600  # pixels of the state machine's graph


def files(name: str, sheet: str, root: str, body: Body, fps: int, clips: Mapping[str, GameClip]) -> dict[str, str]:
    """By file name, for a set of that name, with its sheet and its root bone."""
    script = Path(name).with_suffix(".gd").name
    scene = "\n\n".join(_scene(name, sheet, script, root, body, clips))
    return {
        f"{name}.import": _import_settings(fps),
        Path(name).with_suffix(".tscn").name: scene + "\n",
        script: Path(__file__).with_suffix(".gd").read_text(encoding="utf-8"),
    }


def _import_settings(fps: int) -> str:
    """By default Godot resamples the keys and drops some, and feet slide."""
    player = {"nodes": {"PATH:AnimationPlayer": {"optimizer/enabled": False}}}
    params = {"animation/fps": fps, "animation/remove_immutable_tracks": "false", "_subresources": json.dumps(player)}
    lines = "\n".join(f"{key}={value}" for key, value in params.items())
    return f'[remap]\n\nimporter="scene"\nimporter_version=1\ntype="PackedScene"\n\n[params]\n\n{lines}\n'


def _scene(model: str, sheet: str, script: str, root: str, body: Body, clips: Mapping[str, GameClip]) -> Iterator[str]:
    yield _section("gd_scene format=3")
    for key, kind, path in (("model", "PackedScene", model), ("clips", "JSON", sheet), ("script", "Script", script)):
        yield _section(f'ext_resource type="{kind}" path={_quoted(path)} id="{key}"')
    capsule = {"resource_local_to_scene": "true", "radius": _RADIUS * body.height, "height": body.height}
    yield _resource("CapsuleShape3D", "capsule", capsule)
    yield from _moving(min(float(clips[f"{rung}_forward"].motion.times[-1]) for rung in RUNGS))
    yield from _states(clips)
    yield _section(
        'node name="Character" type="CharacterBody3D"',
        {"script": 'ExtResource("script")', "clips": 'ExtResource("clips")'},
    )
    shape = {"position": f"Vector3(0, {body.height / 2}, 0)", "shape": _sub("capsule")}
    yield _section('node name="Shape" type="CollisionShape3D" parent="."', shape)
    yield _section('node name="Model" parent="." instance=ExtResource("model")')
    bone = re.sub("[:/]", "_", root)  # as Godot renames it
    tree = {
        "root_node": 'NodePath("../Model")',
        "root_motion_track": f"NodePath({_quoted(f'{ARMATURE}/Skeleton3D:{bone}')})",
        "root_motion_local": "true",
        "callback_mode_process": 2,  # the controller advances it
        "tree_root": _sub("states"),
        "anim_player": 'NodePath("../Model/AnimationPlayer")',
    }
    yield _section('node name="AnimationTree" type="AnimationTree" parent="."', tree)


def _moving(seconds: float) -> Iterator[str]:
    """Every loop gets the same length, so that the feet of all land together whatever is blended.

    That is the shortest one's, since Godot loses root motion at the seam of a loop that it makes longer.
    """
    space: dict[str, object] = {"min_space": "Vector2(-1, 0)", "max_space": f"Vector2(1, {len(RUNGS) - 1})"}
    space |= {"x_label": '"arc"', "y_label": '"rung"', "sync": "true"}
    points = [(f"{rung}_{way}", arc, number) for number, rung in enumerate(RUNGS) for way, arc in ARCS.items()]
    for count, (clip, x, y) in enumerate(points):
        stretched = {"use_custom_timeline": "true", "timeline_length": round(seconds, 6), "stretch_time_scale": "true"}
        yield _resource("AnimationNodeAnimation", clip, {"animation": f'&"{clip}"', **stretched, "loop_mode": 1})
        space |= {f"blend_point_{count}/node": _sub(clip), f"blend_point_{count}/pos": f"Vector2({x}, {y})"}
    yield _resource("AnimationNodeBlendSpace2D", "space", space)
    yield _resource("AnimationNodeTimeScale", "rate", {})
    nodes = {"nodes/space/node": _sub("space"), "nodes/space/position": "Vector2(-200, 140)"}
    nodes |= {"nodes/rate/node": _sub("rate"), "nodes/rate/position": "Vector2(60, 140)"}
    links = '[&"rate", 0, &"space", &"output", 0, &"rate"]'
    yield _resource("AnimationNodeBlendTree", "move", {**nodes, "node_connections": links})


def _states(clips: Mapping[str, GameClip]) -> Iterator[str]:
    """Loops are laid out in one column, with the clips that lead into them on the left and the others on the right."""
    found = [Link("Start", "idle"), *links(clips)]
    columns: list[list[str]] = [[], [], []]
    for state in dict.fromkeys(link.after for link in found):
        is_loop = state == "move" or clips[state].loop
        columns[1 if is_loop else 2 * (clips[state].joins == "idle")].append(state)
        if state != "move":
            yield _resource("AnimationNodeAnimation", state, {"animation": f'&"{state}"'})
    machine: dict[str, object] = {}
    for column, states in enumerate(columns):
        for row, state in enumerate(states):
            place = _COLUMN * (column + 1), _PAGE * (row + 1) // (len(states) + 1)
            machine |= {f"states/{state}/node": _sub(state), f"states/{state}/position": f"Vector2{place}"}
    for before, after, fade in found:
        at_the_end = {"switch_mode": 2 * (before != "Start"), "advance_mode": 2}
        settings = at_the_end if fade is None else {"xfade_time": fade}
        yield _resource("AnimationNodeStateMachineTransition", f"{before}_to_{after}", settings)
    listed = ", ".join(f'"{before}", "{after}", {_sub(f"{before}_to_{after}")}' for before, after, _ in found)
    yield _resource("AnimationNodeStateMachine", "states", {**machine, "transitions": f"[{listed}]"})


def _resource(kind: str, key: str, properties: Mapping[str, object]) -> str:
    return _section(f'sub_resource type="{kind}" id="{key}"', properties)


def _section(heading: str, properties: Mapping[str, object] | None = None) -> str:
    return "\n".join([f"[{heading}]", *(f"{name} = {value}" for name, value in (properties or {}).items())])


def _sub(key: str) -> str:
    return f'SubResource("{key}")'


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
