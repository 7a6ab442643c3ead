"""Descriptions of charts and tables. All their text is plain text."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import pandas as pd

from rfstudio.kernels.layout import Array


@dataclass(frozen=True, eq=False)
class Block:
    title: str
    sentence: str  # about this result
    definition: str  # of the measure, with its formula


@dataclass(frozen=True, eq=False)
class Line:
    label: str
    values: Array  # after 1, 2, ... trees


@dataclass(frozen=True, eq=False)
class CurveChart(Block):
    y_label: str
    n_trees: int  # the axis runs this far, even while the line is still growing
    line: Line
    band: tuple[Array, Array]
    baseline: float
    baseline_label: str
    earlier: Sequence[Line]  # oldest first
    classes: Sequence[Line]
    format_value: Callable[[float], str]


@dataclass(frozen=True, eq=False)
class BarChart(Block):
    x_label: str
    names: Sequence[str]
    values: Array
    errors: Array | None


@dataclass(frozen=True, eq=False)
class MatrixChart(Block):
    x_label: str
    y_label: str
    names: Sequence[str]
    counts: Array


@dataclass(frozen=True, eq=False)
class Groups:
    """Colour by category."""

    names: Sequence[str]
    codes: Array  # -1 for a gap
    marks_errors: bool = False  # two groups, of which the second should stand out


@dataclass(frozen=True, eq=False)
class Scale:
    """Colour by quantity."""

    label: str
    values: Array
    format_value: Callable[[float], str]


@dataclass(frozen=True, eq=False)
class ScatterChart(Block):
    x_label: str
    y_label: str
    x: Array  # a point with a NaN is not drawn
    y: Array
    colouring: Groups | Scale | None
    describe_point: Callable[[int], str]
    is_map: bool  # anything else is compared with the diagonal


@dataclass(frozen=True, eq=False)
class TableBlock(Block):
    frame: pd.DataFrame
    formats: Mapping[str, Callable[[float], str]] = field(default_factory=dict)
