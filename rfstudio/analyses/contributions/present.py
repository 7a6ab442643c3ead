"""Tells why one row gets its prediction, and what other values would make of it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np

from rfstudio.analyses.cases.declaration import OTHERS
from rfstudio.analyses.contributions.compute import OobTrees
from rfstudio.data.schema import Schema
from rfstudio.kernels.layout import Array
from rfstudio.present.values import value_text
from rfstudio.progress import Progress
from rfstudio.study.study import Study
from rfstudio.values import cell_text

_MAX_CONTRIBUTIONS = 30


@dataclass(frozen=True)
class Question:
    of_class: int | None = None  # by default, the predicted one
    edits: Mapping[int, float] = field(default_factory=dict)  # encoded values, by feature


@dataclass(frozen=True)
class Contribution:
    feature: int
    name: str
    value: str
    amount: float
    is_edited: bool


@dataclass(frozen=True, eq=False)
class Why:
    """Holds the explanation of one prediction. For a class, the figures are in percent."""

    schema: Schema
    values: Array  # the row's own, without edits
    own_text: Callable[[int], str]  # of a feature that is a number or a time, with all its digits
    of_class: int
    base: float
    contributions: list[Contribution]  # the largest, in order
    total: float
    show: Callable[[float], str]
    note: str
    change: str  # what the edits do

    @property
    def unit(self) -> str:
        return self.schema.task.terms.unit


def tell_why(study: Study, row: int, question: Question, progress: Progress) -> Why:
    dataset = study.grown.dataset
    place = dataset.place_of(row)
    own = study[OTHERS].values[study[OTHERS].place_of(row)] if place is None else dataset.values[place]

    def own_text(index: int) -> str:
        return cell_text(dataset.schema.features[index].cells(study.table.frame).iloc[row])

    return _tell(study, place, own.copy(), own_text, question, progress)


def tell_why_new(study: Study, row: int, question: Question, progress: Progress) -> Why:
    """Explains the prediction for a row of the new table."""
    assert study.new_rows and study.new_rows.values is not None
    table = study.table
    features = study.grown.dataset.schema.features
    own = study.new_rows.values[row].copy()

    def own_text(index: int) -> str:
        is_time = features[index].kind_in(table.frame) in "Mm"
        return value_text(table, features[index], own[index]) if is_time else cell_text(float(own[index]))

    return _tell(study, None, own, own_text, question, progress)


def _tell(
    study: Study,
    place: int | None,
    own: Array,
    own_text: Callable[[int], str],
    question: Question,
    progress: Progress,
) -> Why:
    schema = study.grown.answering.dataset.schema
    oob_trees = OobTrees(study.grown.answering, place)
    values = own.copy()
    values[list(question.edits)] = list(question.edits.values())
    before = oob_trees.vote(own)
    after = oob_trees.vote(values) if question.edits else before
    task = schema.task
    of_class = task.usual_output(before.predicted[0]) if question.of_class is None else question.of_class
    found, factor = oob_trees.explain(values, of_class, progress), task.factor
    base, amounts = factor * float(found.base[0]), factor * found.values[0]
    total = base + float(amounts.sum())
    was_learnt = place is not None and oob_trees.has_all_trees
    flattery = "From trees that learnt this row, so it flatters." if was_learnt else ""
    estimate = "For oblique trees, the parts are estimated by sampling." * bool(study.grown.oblique_every)
    change = task.tell_change(of_class, before, after) if question.edits else ""
    if study.threshold_in_force:
        change = change.replace("\nThe answer ", "\nBy votes alone, the answer ")
    contributions = [
        Contribution(
            index,
            schema.features[index].title,
            value_text(study.table, schema.features[index], values[index]),
            float(amounts[index]),
            index in question.edits,
        )
        for index in np.argsort(-np.abs(amounts), kind="stable")[:_MAX_CONTRIBUTIONS].tolist()
    ]
    return Why(
        schema=schema,
        values=own,
        own_text=own_text,
        of_class=of_class,
        base=base,
        contributions=contributions,
        total=total,
        show=task.format_for(np.r_[base, total, amounts]),
        note=" ".join(filter(None, (task.terms.why_note, task.tell_scale(total), estimate, flattery))),
        change=change,
    )
