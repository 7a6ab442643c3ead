"""How an error is named and written."""

from dataclasses import dataclass

import numpy as np

from rfstudio import words
from rfstudio.analyses.accuracy import Unseen
from rfstudio.data.schema import Schema
from rfstudio.forest.settings import Settings
from rfstudio.kernels.layout import Array
from rfstudio.present.blocks import Series, Shape

SHORT = {Unseen.OUT_OF_BAG: "OOB", Unseen.FOLDS: "CV", Unseen.TEST: "Test"}
NONE_JUDGED = "No row has been out of bag yet."


@dataclass(frozen=True)
class ErrorUnit:
    name: str  # such as "OOB error"
    is_share: bool

    @classmethod
    def of(cls, schema: Schema, settings: Settings, as_aimed: bool = False) -> "ErrorUnit":
        """`as_aimed` is for Accuracy.aim."""
        measure = "balanced error" if as_aimed and settings.balance else "error" if schema.classes else "RMSE"
        return cls(f"{'CV' if settings.n_folds else 'OOB'} {measure}", bool(schema.classes))

    @property
    def factor(self) -> int:
        """From the error to its place on an axis."""
        return 100 if self.is_share else 1

    @property
    def axis(self) -> str:
        return self.name + (" (%)" if self.is_share else "")

    def show(self, error: float) -> str:
        return words.percent(error) if self.is_share and not np.isnan(error) else words.number(error)

    def show_scaled(self, value: float) -> str:
        return self.show(value / self.factor)


def histogram(label: str, values: Array, noun: str, most_bars: int = 30) -> Series:
    values = values[np.isfinite(values)]
    n_bars = int(np.clip(np.sqrt(len(values)), 5, most_bars))
    if len(distinct := np.unique(values)) > 1 and np.ptp(values) > 1e-9 * np.abs(values).max():
        counts, edges = np.histogram(values, min(n_bars, len(distinct)))
    else:
        counts, edges = np.array([len(values)][: len(distinct)]), distinct[:1].repeat(2)

    def describe(bar: int) -> str:
        return (
            f"{words.number(edges[bar])} to {words.number(edges[bar + 1])}: {words.count(counts[bar], noun)}"
        )

    return Series(label, (edges[1:] + edges[:-1]) / 2, counts, Shape.BARS, describe_point=describe)
