"""An inventory as one web page, with no script and nothing to fetch."""

from collections.abc import Iterable, Sequence
from html import escape
from pathlib import Path

from ...body.body import STANDARD_LEG
from ..balance import plots_of
from ..inventory import LIKE_PEOPLE, NOT_JUDGED
from ..ranges import AXES
from ..unmapped import REASONS, SHOULD_MOVE
from . import wording
from .plots import CURVE_TITLES, curve_plot, line_class, range_bar, weight_plot
from .wording import Inventory, Row

_SHORT_LIST = 30


def html_page(inventory: Inventory) -> str:
    title = escape(wording.title(inventory))
    notices = "".join(f'<p class="notice">{escape(notice)}</p>' for notice in inventory["notices"])
    sections = "\n".join(section(inventory) for section in (_cards, _curves, _ranges, _still, _weight, _quality))
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="humans-inventory-version" content="{inventory["version"]}">
<title>{title}</title>
<style>{Path(__file__).with_suffix(".css").read_text(encoding="utf-8")}</style>
</head>
<body>
<h1>{title}</h1>
<p class="dim">{escape(wording.subtitle(inventory))}</p>
{notices}
{sections}
<footer class="dim">{escape(inventory["acknowledgement"])}</footer>
</body>
</html>
"""


def _cards(inventory: Inventory) -> str:
    should_move = len(wording.still_bones(inventory).get(SHOULD_MOVE, ()))
    figures = [
        ("Bones", wording.summary(inventory)),
        ("Still, but should move", str(should_move or "None")),
        ("Faults", str(len(inventory["faults"]) or "None")),
        *(figure[:2] for figure in wording.gait_figures(inventory)),
    ]
    cards = "".join(f"<div><dt>{label}</dt><dd>{value}</dd></div>" for label, value in figures)
    return f'<dl class="cards">{cards}</dl>'


def _curves(inventory: Inventory) -> str:
    if not inventory["curves"]:
        return '<h2>Joint curves</h2><p class="dim">The clip holds no whole stride, so it has no curves.</p>'
    plots = "".join(
        f"<figure><figcaption><b>{CURVE_TITLES[name]}</b><br>"
        f'<span class="dim">{curve["distance"]:.1f}° RMS from the mean; '
        f"median person {curve['people']['median_distance']:.1f}°</span></figcaption>"
        f"{curve_plot(name, curve)}</figure>"
        for name, curve in inventory["curves"].items()
    )
    legend = (
        '<div class="legend"><p><i class="key clip"></i>This clip</p><p><i class="key mean"></i>People\'s mean</p>'
        '<p><i class="key margin"></i>The span of all five walkers</p>'
        '<p class="dim">One stride, seen from the side, from where the foot is furthest ahead. '
        "Both sides are averaged, and each curve is drawn about its own mean.</p></div>"
    )
    return f'<h2>Joint curves</h2><div class="plots">{plots}{legend}</div>'


def _ranges(inventory: Inventory) -> str:
    names = ("Segment and bone", "Moved by", *(axis.capitalize() for axis in AXES), "Verdict")
    header = f"<thead><tr>{''.join(f'<th>{name}</th>' for name in names)}</tr></thead>"
    groups = "".join(
        _fold(
            group,
            str(len(rows)),
            f'<div class="wide"><table class="ranges">{header}{"".join(map(_range_row, rows))}</table></div>',
            opened="fingers" not in group,
        )
        for group, rows in wording.groups(inventory).items()
    )
    return (
        '<h2>Bone ranges</h2><p class="dim">Degrees, from the 5th to the 95th percentile.'
        '<i class="key value"></i>This clip<i class="key band"></i>People'
        f'<i class="key margin"></i>Within {wording.TOLERANCE} of them</p>{groups}'
    )


def _range_row(row: Row) -> str:
    def cell(axis: str) -> str:
        grade = (row["grades"] or {}).get(axis, "")
        bar = range_bar(row[axis], row["people"] and row["people"][axis], grade)
        return f'<td><b class="{grade}">{row[axis]:.1f}</b><small>{wording.people_range(row, axis)}</small>{bar}</td>'

    mood = {LIKE_PEOPLE: "ok", NOT_JUDGED: "dim"}.get(row["verdict"], "high")
    return (
        f"<tr><td>{escape(row['segment'].capitalize())}<br><code>{escape(row['bone'])}</code></td>"
        f"<td>{escape(row['moved_by'])}</td>{''.join(map(cell, AXES))}"
        f'<td><span class="{mood}">{row["verdict"].capitalize()}</span><br>'
        f"<small>{escape(row['note'])}</small></td></tr>"
    )


def _still(inventory: Inventory) -> str:
    lists = "".join(
        _fold(
            reason.capitalize(),
            f"{len(bones)} · {REASONS[reason]}",
            f'<p class="names">{" ".join(f"<code>{escape(bone)}</code>" for bone in bones)}</p>',
            opened=reason == SHOULD_MOVE or len(bones) <= _SHORT_LIST,
        )
        for reason, bones in wording.still_bones(inventory).items()
    )
    return f"<h2>Bones that nothing moves</h2>{lists or '<p>None.</p>'}"


def _weight(inventory: Inventory) -> str:
    figures = []
    for plot in plots_of(inventory["weight"]):
        keys = "".join(f'<i class="key line {line_class(name)}"></i>{name}' for name in plot.lines if name != "body")
        caption = f'<b>{plot.title}</b><br><span class="dim">{plot.unit}{keys}</span>'
        figures.append(f"<figure><figcaption>{caption}</figcaption>{weight_plot(plot, inventory['seconds'])}</figure>")
    return (
        '<h2>Weight</h2><p class="dim">Unsupported is the part of the motion that no force at the contacts can explain.'
        f'</p><div class="plots">{"".join(figures)}</div>'
    )


def _quality(inventory: Inventory) -> str:
    figures = wording.quality_cells(inventory)
    faults = [wording.fault_cells(inventory, fault) for fault in inventory["faults"]]
    table = f'<div class="long">{_table(("When", "Fault", "Limb", "Size"), faults)}</div>'
    return (
        f'<h2>Quality</h2><p class="dim">Lengths are scaled to a leg of {STANDARD_LEG} m.</p><div class="quality">'
        f"{_table(('Figure', 'Worst', 'Limit', 'Faults'), figures)}{table if faults else '<p>No faults.</p>'}</div>"
    )


def _fold(title: str, aside: str, content: str, opened: bool) -> str:
    return f'<details{" open" * opened}><summary>{title} <span class="dim">{aside}</span></summary>{content}</details>'


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    body = "".join(f"<tr>{''.join(f'<td>{escape(cell)}</td>' for cell in row)}</tr>" for row in rows)
    return f"<table><thead><tr>{''.join(f'<th>{name}</th>' for name in header)}</tr></thead>{body}</table>"
