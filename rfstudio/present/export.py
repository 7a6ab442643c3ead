"""A Study as CSV files and as a JSON summary. Their names, columns and keys are public."""

import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from rfstudio.analyses.accuracy import measure_accuracy
from rfstudio.present.cases import cases_frame
from rfstudio.present.curve import curve_frame
from rfstudio.present.importance import importance_frame
from rfstudio.present.notices import json_notices, notices_of
from rfstudio.present.proximity_map import map_frame
from rfstudio.study.catalogue import IMPORTANCE, MAP
from rfstudio.study.study import Study

FILE_NAMES = ("oob_curve.csv", "cases.csv", "importance.csv", "map.csv")

_FORMULA = re.compile(r"\s*(?:=|[-+@](?![\d.,]*(?:[eE][-+]?\d+)?$))")


def result_frames(study: Study, n_threads: int | None = None) -> Iterator[tuple[str, pd.DataFrame]]:
    fit = study.fit
    assert fit
    curve_file, cases_file, importance_file, map_file = FILE_NAMES
    yield curve_file, curve_frame(fit.dataset, fit.curve)
    yield cases_file, cases_frame(study.table, fit, n_threads)
    if importance := study.result(IMPORTANCE):
        yield importance_file, importance_frame(fit, importance)
    if layout := study.result(MAP):
        yield map_file, map_frame(fit, layout)


def write_csv(frame: pd.DataFrame, path: Path) -> None:
    safe = frame.rename(columns=as_inert_text)
    for name, series in safe.items():
        if series.dtype.kind == "O":
            safe[name] = series.map(as_inert_text, na_action="ignore")
        elif series.dtype.kind == "b":
            safe[name] = series.map({True: "true", False: "false"})
    safe.to_csv(path, index=False, encoding="utf-8", lineterminator="\n")


def as_inert_text(cell: object) -> object:
    """A leading apostrophe keeps a spreadsheet from running a user's text as a formula."""
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def summary(study: Study) -> dict[str, Any]:
    fit = study.fit
    assert fit
    accuracy, schema = measure_accuracy(fit), fit.dataset.schema
    return {
        "task": schema.task.value,
        "target": schema.target,
        "rows_total": len(study.table.frame),
        "rows_used": fit.dataset.n_rows,
        "features": schema.feature_names,
        "trees": fit.n_trees,
        "features_per_node": fit.rules.features_per_node,
        "seed": fit.rules.seed,
        "oob_error": json_number(accuracy.error),
        "oob_interval": [json_number(limit) for limit in accuracy.interval],
        "oob_rows": accuracy.n_covered,
        "oob_share": fit.oob_share,
        "baseline_error": accuracy.baseline,
        "r_squared": json_number(accuracy.r_squared),
        "notices": json_notices(notices_of(study)),
    }


def json_number(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None
