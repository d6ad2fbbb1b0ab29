"""What scripts and saved files rely on. A release may add lines to samples/public-names.txt, but never drops one."""

import inspect
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import bpy
import pytest

import humans_addon
from humans_addon.cli import _parser

PROMISED = Path(__file__).with_name("samples") / "public-names.txt"
MODULES = ("api", "engine", "clips", "crowds", "batches", "own")
OPERATORS = ("add_mannequin", "load_job", "save_job", "bake", "export_clips", "bake_crowd", "scatter_crowd")
OPERATORS += ("find_controls", "detect_bones", "save_mapping", "set_role", "repair", "learn_style", "clear_contacts")
OPERATORS += ("bake_all",)
# Callers only read these, so their fields have no order to keep. The rest of a result's fields may change.
RESULTS = {
    "Baked": "action job motion start_frame notices findings report",
    "Repaired": "action job motion start_frame notices findings report",
    "Learnt": "gait movement speed cadence degrees summary",
    "BakedCrowd": "armatures motions closest notices findings",
    "Batch": "size",
    "Progress": "total done skipped written failed message",
    "Motion": "body times positions rotations local travel heading phase running contacts events landings stretches "
    "notices digest moved",
}


def call(label, function):
    """One line for each parameter, with its place if it has one and its default."""
    yield label
    for place, parameter in enumerate(inspect.signature(function).parameters.values()):
        where = "keyword" if parameter.kind is parameter.KEYWORD_ONLY else place
        plain = isinstance(parameter.default, str | int | float | None)
        default = "" if parameter.default is parameter.empty else f"={parameter.default!r}" if plain else "=..."
        yield f"{label}({where}: {parameter.name}{default})"


def python_names():
    for module in (import_module(f"humans_addon.{name}") for name in MODULES):
        for name in module.__all__:
            label, item = f"{module.__name__}.{name}", getattr(module, name)
            if name in RESULTS:
                present = {*dir(item), *item.__dataclass_fields__}
                yield from (f"{label}.{field}" for field in RESULTS[name].split() if field in present)
            else:
                yield from [label] if name == "HumansError" else call(label, item)
    for method in ("send", "advance", "sample"):
        yield from call(f"humans_addon.engine.Stream.{method}", getattr(humans_addon.engine.Stream, method))


def flags():
    for command, parser in _parser()._subparsers._group_actions[0].choices.items():
        yield from (f"humans {command} {flag}" for flag in parser._option_string_actions)


def stored(path, kind, seen):
    """A .blend keeps a property by its name, a choice by its number, and a default not at all."""
    for prop in (prop for prop in kind.properties if prop.identifier not in ("rna_type", "name")):
        label, group = f"{path}.{prop.identifier}", getattr(prop, "fixed_type", None)
        default = getattr(prop, "default", "")
        yield f"{label}: {prop.type} {round(default, 6) if prop.type == 'FLOAT' else default}".strip()
        yield from (f"{label}: {item.identifier} is {item.value}" for item in getattr(prop, "enum_items", ()))
        if group and group.identifier.startswith("Humans") and group.identifier not in seen:
            seen.add(group.identifier)
            yield from stored(label, group, seen)


def blender_names():
    humans_addon.register()
    try:
        for name in OPERATORS:
            label, operator = f"bpy.ops.humans.{name}", getattr(bpy.ops.humans, name).get_rna_type()
            yield from [label, f"{label}(filepath)"][: 1 + ("filepath" in operator.properties)]
        for owner, name in (("Object", "humans"), ("Scene", "humans_crowd"), ("Scene", "humans_clips")):
            yield from stored(f"{owner}.{name}", getattr(bpy.types, owner).bl_rna.properties[name].fixed_type, set())
    finally:
        humans_addon.unregister()


def test_every_promised_name_is_still_there(scene):
    present = {*python_names(), *flags(), *blender_names()}
    assert [line for line in PROMISED.read_text().splitlines() if line not in present] == []


@pytest.mark.once
@pytest.mark.parametrize("module", MODULES)
def test_a_public_module_can_be_a_scripts_first_import(module, checkout):
    script = f"import os, humans_addon.{module}; os._exit(0)"
    assert subprocess.run([sys.executable, "-c", script], cwd=checkout, timeout=120).returncode == 0
