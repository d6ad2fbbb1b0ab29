"""What a repair did, in a line."""

from collections.abc import Mapping
from typing import Any


def summary(report: Mapping[str, Any]) -> str:
    changes = report["repair"]
    parts = [
        f"{len(report['contacts'])} contacts {changes['contacts']}",
        "still a loop" * changes["loop"],
        f"travels at {changes['added_speed']:.2f} m/s" * bool(changes["added_speed"]),
        f"joints moved by {changes['joints_deg']:.1f}° RMS at the most, hips by {changes['hips_mm']:.0f} mm",
    ]
    return ", ".join(filter(None, parts))
