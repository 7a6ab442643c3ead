"""Turns a colouring into markers and a legend."""

import numpy as np
import pyqtgraph as pg

from rfstudio.kernels.layout import Array
from rfstudio.present.blocks import Groups, Ink, Scale, ScatterChart
from rfstudio.render import theme
from rfstudio.render.legend import Entry
from rfstudio.render.markers import Marker, class_shape
from rfstudio.render.pens import colour_of

_DISTINCT_MARKERS = 40
_RAMP_STEPS = 48
_LONGEST_BARE_NAME = 5  # 0, yes and false mean nothing without their column


def style_points(chart: ScatterChart) -> tuple[Array, list[Marker], list[Entry]]:
    """Returns each point's index into a list of markers, that list, and the legend."""
    styles, markers, entries = _colour_points(chart)
    if chart.hollow is None or not chart.hollow.any():
        return styles, markers, entries
    rings = [Marker(marker.colour, "ring") for marker in markers]
    entry = Entry("Not trained on", Marker(theme.current().muted, "ring"))
    return styles + len(markers) * chart.hollow, markers + rings, [*entries, entry]


def _colour_points(chart: ScatterChart) -> tuple[Array, list[Marker], list[Entry]]:
    if chart.colouring is None:
        return np.zeros(len(chart.x), int), [Marker(theme.current().series)], []
    colouring = chart.colouring
    styles, markers, entries = (
        _by_groups(colouring) if isinstance(colouring, Groups) else by_scale(colouring, for_points=True)
    )
    unknown = Marker(theme.current().faint, "x")
    is_cross = (styles < 0) & ~np.isnan(chart.x)
    if chart.hollow is not None:
        is_cross &= ~chart.hollow
    if is_cross.any():
        entries.append(Entry(colouring.unknown if isinstance(colouring, Scale) else "Missing", unknown))
    return np.where(styles < 0, len(markers), styles), [*markers, unknown], entries


def _by_groups(groups: Groups) -> tuple[Array, list[Marker], list[Entry]]:
    count = len(groups.names)
    if groups.inks:
        markers = [Marker(colour_of(ink), "d" if ink is Ink.ALERT else "o") for ink in groups.inks]
    else:
        markers = [Marker(colour_of(i), class_shape(i, count)) for i in range(min(count, _DISTINCT_MARKERS))]
    names = groups.names if groups.in_legend else ()
    entries = [Entry(name, markers[i % _DISTINCT_MARKERS]) for i, name in enumerate(names)]
    if groups.column and names and (groups.names_column or max(map(len, names)) <= _LONGEST_BARE_NAME):
        entries.insert(0, Entry(f"{groups.column}:"))
    return np.where(groups.codes < 0, -1, groups.codes % _DISTINCT_MARKERS), markers, entries


def by_scale(scale: Scale, for_points: bool = False) -> tuple[Array, list[Marker], list[Entry]]:
    known = np.isfinite(scale.values)
    if not known.any():
        return np.full(len(known), -1), [], []
    # The ends of viridis vanish on a dark or a white ground, and one extreme row must not take the whole ramp.
    start, end = (0.2, 1.0) if theme.current() is theme.DARK else (0.0, 0.93)
    shades = pg.colormap.get("viridis").map(np.linspace(start, end, _RAMP_STEPS))
    if for_points and theme.current() is theme.DARK:  # a small point needs more light than an area
        shades = (shades[:, :3] * np.geomspace(1.6, 1, _RAMP_STEPS)[:, None]).clip(max=255).astype(np.uint8)
    if theme.current().is_grey:
        shades = np.linspace(205, 0, _RAMP_STEPS).astype(np.uint8)[:, None].repeat(3, axis=1)
    ramp = tuple(pg.mkColor(rgba).name() for rgba in shades)
    values = scale.values[known]
    low, high = np.quantile(values, (0.01, 0.99), method="nearest")
    if low == high:
        low, high = values.min(), values.max()
    styles = np.full(len(known), -1)
    unit = max(abs(low), abs(high)) or 1  # so that neither the span nor its inverse overflows
    places = np.interp(np.clip(values, low, high) / unit, (low / unit, high / unit), (0, _RAMP_STEPS - 1))
    styles[known] = np.rint(places)
    first = ("≤ " if values.min() < low else "") + scale.format_value(low)
    last = ("≥ " if values.max() > high else "") + scale.format_value(high)
    entries = [Entry(f"{scale.label}:"), Entry(first), Entry(last, ramp)]
    return styles, [Marker(colour) for colour in ramp], entries
