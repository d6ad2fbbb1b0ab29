"""What Blender's constraints follow, and whether they act."""

from typing import Any

_NO_INFLUENCE = 1e-9


def live_constraints(owner: Any, *types: str) -> list[Any]:
    """Of an object or a pose bone. With `types`, only those."""
    acting = (each for each in owner.constraints if each.enabled and each.influence > _NO_INFLUENCE)
    return [each for each in acting if not types or each.type in types]


def is_solver(constraint: Any) -> bool:
    """Whether it also moves the bones above its own."""
    return constraint.type in ("IK", "SPLINE_IK")


def chain_of(bone: Any, solver: Any) -> list[Any]:
    """The bones that a solver on `bone` moves, from its tip up."""
    line = [bone, *bone.parent_recursive][not getattr(solver, "use_tail", True) :]
    return line[: solver.chain_count or None]


def moved_by(bone: Any, constraint: Any) -> list[Any]:
    """The bones that a constraint on `bone` moves."""
    return chain_of(bone, constraint) if is_solver(constraint) else [bone]


def followed_by(constraint: Any) -> list[tuple[Any, str]]:
    """Each object that a constraint follows, with the bone of it, if any."""
    links = [(each, prefix) for each in getattr(constraint, "targets", [constraint]) for prefix in ("", "pole_")]
    found = [(getattr(each, f"{p}target", None), getattr(each, f"{p}subtarget", "")) for each, p in links]
    return [(item, bone) for item, bone in found if item]


def bones_followed(constraint: Any, armature: Any) -> list[str]:
    """The names of those of that armature; an empty one for the object itself."""
    return [bone for item, bone in followed_by(constraint) if item == armature]
