"""An inventory's figures in words, alike in the terminal, the files and the panel."""

from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple, TypeAlias

from ..inventory import LIKE_PEOPLE, NOT_JUDGED
from ..people import TOLERANCE_DEGREES, TOLERANCE_SHARE
from ..readings import LIMITS
from ..segments import GROUPS
from ..unmapped import REASONS

Inventory: TypeAlias = dict[str, Any]
Row: TypeAlias = dict[str, Any]
TOLERANCE = f"{TOLERANCE_DEGREES:g}° or {100 * TOLERANCE_SHARE:g} %"


class Entry(NamedTuple):
    label: str
    value: str
    limit: str = ""
    faults: int = 0


def title(inventory: Inventory) -> str:
    return f"Bone inventory of {inventory['character']}"


def subtitle(inventory: Inventory) -> str:
    first, last = inventory["frames"]
    span = "" if inventory["own_walk"] else f"frames {first} to {last}, "
    timing = f"{inventory['seconds']:g} s at {inventory['fps']:g} fps"
    return f"{inventory['source']}: {span}{timing} ({inventory['family']})"


def summary(inventory: Inventory) -> str:
    judged = [row for row in (*inventory["bones"], *inventory["chains"]) if row["verdict"] != NOT_JUDGED]
    alike = sum(row["verdict"] == LIKE_PEOPLE for row in judged)
    return f"{alike} of {len(judged)} like people" if judged else "Not judged: not a walk"


def groups(inventory: Inventory) -> dict[str, list[Row]]:
    """The rows of each part of the body that has any; whole chains follow the trunk's bones."""
    rows = [
        *inventory["bones"],
        *(chain | {"bone": f"up to {chain['bone']}", "ends_at": chain["bone"]} for chain in inventory["chains"]),
    ]
    return {group: own for group in GROUPS if (own := [row for row in rows if row["group"] == group])}


def people_range(row: Row, axis: str) -> str:
    if not row["people"]:
        return ""
    low, high = (f"{value:.1f}" for value in row["people"][axis])
    return low if low == high else f"{low}\N{EN DASH}{high}"


def still_bones(inventory: Inventory) -> dict[str, list[str]]:
    found = {reason: [each["bone"] for each in inventory["still"] if each["reason"] == reason] for reason in REASONS}
    return {reason: bones for reason, bones in found.items() if bones}


def gait_figures(inventory: Inventory) -> list[Entry]:
    gait = inventory["gait"]
    figures = [Entry("Speed", f"{gait['speed']:.2f} m/s")]
    if gait["cadence"] is None:
        return figures
    return [
        *figures,
        Entry("Cadence", f"{gait['cadence']:.0f} steps/min"),
        Entry("Stride", f"{gait['stride_m']:.2f} m, {gait['stride_legs']:.2f} legs"),
        Entry("Stance", f"{gait['stance_fraction']:.0%} of a stride"),
        *(Entry(f"{n.replace('_', ' ').capitalize()} symmetry", f"{v:.0%}") for n, v in gait["symmetry"].items()),
    ]


def quality_figures(inventory: Inventory) -> list[Entry]:
    """Each figure of the scan that the clip has, at its worst."""
    quality = inventory["quality"]
    counts = Counter(fault["figure"] for fault in inventory["faults"])
    values = quality | {f"accel.{name}": value for name, value in quality["accel"].items()}
    figures = [
        Entry(limit.label, amount(name, values[name]), bound(name, limit.value), counts[name])
        for name, limit in LIMITS.items()
        if values.get(name) is not None
    ]
    return [
        *figures,
        Entry("Jumps between frames", str(quality["jumps"]), "none", quality["jumps"]),
        *_weight(quality),
    ]


def quality_cells(inventory: Inventory) -> list[tuple[str, str, str, str]]:
    return [(each.label, each.value, each.limit, str(each.faults or "")) for each in quality_figures(inventory)]


def _weight(quality: Row) -> Iterator[Entry]:
    if quality["unsupported"] is not None:
        yield Entry("Unsupported", f"{quality['unsupported']:.2f} body weights")
    if quality["flight_g"]:
        yield Entry("Fall in flight", "{:.2f} to {:.2f} g".format(*quality["flight_g"]))


def amount(figure: str, value: float) -> str:
    unit = LIMITS[figure].unit
    digits = 0 if abs(value) >= 100 else 2 if unit in ("m/s", "%") else 1
    return f"{value:.{digits}f}{'' if unit.startswith('°') else ' '}{unit}".strip()


def bound(figure: str, value: float) -> str:
    return f"{'at least' if LIMITS[figure].least else 'at most'} {value:.3g}" if value else "none"


def fault_cells(inventory: Inventory, fault: Row) -> tuple[str, str, str, str]:
    """When, what, where and how much. Our own walk lies on no frames of the scene."""
    when = f"{fault['time']:.2f} s" if inventory["own_walk"] else f"frame {fault['frame']}"
    return when, LIMITS[fault["figure"]].label, fault["limb"], amount(fault["figure"], fault["value"])
