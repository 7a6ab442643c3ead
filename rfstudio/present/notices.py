"""The notices of a Study, and their condensed form for people."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from rfstudio import words
from rfstudio.data.checks import RARE_CLASS_ROWS
from rfstudio.data.notices import Change, Notice, Offer
from rfstudio.data.roles import Safeguard
from rfstudio.data.screening import final_weight
from rfstudio.forest.settings import DECLARED
from rfstudio.kernels.layout import EVENT
from rfstudio.values import short_number

if TYPE_CHECKING:  # so that inspecting a table need not load the engine
    from rfstudio.study.history import SelectionRecord
    from rfstudio.study.study import Study

_FIRST = ("stopped", "sheets", "horizon")  # they say what all the rest is about
# By the harm of overlooking them. Those of settings are news, beside what was said when the table was read.
_BY_HARM = (
    *(
        "step",
        "left-out",
        "leak",
        "follow-up",
        "selected",
        "groups",
        "time",
        "weight",
        "balance",
        "imbalance",
        "cross-validated",
        "votes",
    ),
    *("rare-class", "identifier", "survey", "task", "calendar"),
)
_SAY_NOTHING_PARTICULAR = ("constant", "identifier", "text", "overflow")
_RARE_RATIO, _POOR_RECALL = 0.25, 0.5
_FEW_EVENTS, _FEW_ROWS = 5, 120
_MAX_LINES_ALIKE = 3  # up to here, each keeps its own example and its own offer


def notices_of(study: "Study") -> list[Notice]:
    notices = list(study.plan.notices) if study.plan else []
    notices += [
        *(study.test.notices if study.test else ()),
        *_of_optimism(study),
        *_of_imbalance(study),
        *_of_horizon(study),
    ]
    if n_left_out := len(study.table.rows_among(study.choices.rows_left_out)):
        offer = Offer("Bring them back" if n_left_out > 1 else "Bring it back", Change.BRING_ROWS_BACK)
        text = f"{words.count(n_left_out, 'row')} left out of training and of the error, by your choice."
        notices.append(Notice("left-out", text, offers=(offer,)))
    notices += threshold_notices(study)
    if study.fit and not study.fit.has_splits:
        text = "No tree could make a split, so each is a single leaf and the forest can only guess."
        notices.append(Notice("no-splits", text, is_warning=True))
    if study.fit and not study.is_grown:
        grown = study.fit.n_trees
        offer = Offer(f"Settle for {words.count(grown, 'tree')}", Change.SET_TREES, grown)
        text = f"Stopped at {grown:,} of {study.settings.n_trees:,} trees. Train grows the rest."
        notices.insert(0, Notice("stopped", text, offers=(offer,), is_warning=True))
    return notices


def threshold_notices(study: "Study") -> list[Notice]:
    if not (adopted := study.threshold_in_force):
        return []
    text = f"New rows are called {words.quoted(adopted.positive)} from a probability of {100 * adopted.probability:g}%."
    return [Notice("threshold", text, offers=(Offer("Go by the votes", Change.DROP_THRESHOLD),))]


def notices_to_show(study: "Study") -> list[Notice]:
    """For people. How a column was read stops mattering once the user has left it out."""
    unused = study.choices.ignored - {
        study.pinned_choices.target,
        study.group,
        study.design.time,
        study.design.weight,
    }
    return [notice for notice in notices_of(study) if notice.column not in unused]


def caveats_of(study: "Study") -> list[str]:
    """What flatters the error. It is part of the verdict, since notices can be hidden."""
    caveats = []
    if (picks := study.own_picks) and not study.repeated_pick:
        caveats.append(f"These rows chose the features, so the error is optimistic{_tainting(study, picks)}.")
    if study.plan and study.repeated_pick:  # then there is no figure without them
        leaks = [
            each.column
            for each in study.plan.notices
            if each.code in ("leak", "follow-up") and each.is_warning
        ]
        caveats += [f"{words.names(leaks)} may give the answer away."] * bool(leaks)
    return caveats + [notice.text for notice in _of_tuning(study)]


def chooser_of(pick: "SelectionRecord") -> str:
    return "ranking by importance" if pick.is_by_rank else "Boruta"


def _of_selection(study: "Study") -> Iterator[Notice]:
    target = study.pinned_choices.target
    if study.repeated_pick:
        test = ". The test rows had a say in it" if _tainting(study, study.own_picks) else ""
        how = "on these rows. The verdict repeats that inside folds; the curve does not"
        yield replace(_selected(study.own_picks, how + test), is_warning=bool(test))
    elif picks := study.own_picks:
        notice = _selected(picks, f"on these same rows, so the error is optimistic{_tainting(study, picks)}")
        repeat = Offer("Repeat it inside folds", Change.RESTORE, Safeguard.RESELECTION)
        yield replace(notice, offers=(*notice.offers, *[repeat] * study.task.can_test))
    if picks := [pick for pick in study.feature_picks if pick.target != target]:
        yield _selected(picks, "for another target")


def _selected(picks: "list[SelectionRecord]", flaw: str) -> Notice:
    counts = Counter(chooser_of(pick) for pick in picks for _ in pick.dropped)
    who = " and ".join(f"{name} ({count:,})" if len(counts) > 1 else name for name, count in counts.items())
    names = tuple(sorted(name for pick in picks for name in pick.dropped))
    text = f"{who[0].upper()}{who[1:]} left out {words.count(len(names), 'feature')} {flaw}."
    offer = Offer("Bring them back", Change.USE_COLUMNS, columns=names)
    return Notice("selected", text, offers=(offer,), is_warning=True)


def tell_optimism(study: "Study") -> str:
    """Returns how far tuning flatters the error. On a few dozen rows, that can be several points."""
    return "slightly " * bool(study.dataset and study.dataset.n_units >= _FEW_ROWS) + "optimistic"


def _of_tuning(study: "Study") -> Iterator[Notice]:
    if pick := study.settings_picked:
        flaw = tell_optimism(study) + _tainting(study, [pick])
        yield Notice("tuned", f"These rows chose the settings, so the error is {flaw}.")


def _of_optimism(study: "Study") -> Iterator[Notice]:
    yield from _of_selection(study)
    yield from _of_tuning(study)
    if study.fit and study.fit.is_cross_validated:
        known = study.fit.settings
        cause = "The rarest class is never out of bag" if known.balance else "No row is out of bag"
        text = f"{cause}, so the error and the importance come from {known.n_folds}-fold cross-validation."
        yield Notice("cross-validated", text)
    if (
        study.settings.draws_every_row
        and study.settings.voting == "weighted"
        and DECLARED["voting"].applies_to(study.task)
    ):
        yield Notice("votes", "Without out-of-bag rows there are no weights, so each tree has one vote.")


def _tainting(study: "Study", picks: "list[SelectionRecord]") -> str:
    has_seen_test = any(study.choices.held_out not in (0, pick.held_out) for pick in picks)
    return ", and so is the test" if has_seen_test else ""


def _of_horizon(study: "Study") -> Iterator[Notice]:
    if (asked := study.settings.horizon) is None or not (study.dataset and study.task.is_censored):
        return
    target = study.dataset.target
    if asked > (last := target.real.max()):
        text = f"Follow-up ends at {short_number(last)}, so risks are given by then, not by {short_number(asked)}."
        yield Notice("horizon", text, is_warning=True)
    elif (count := int(((target.imag == EVENT) & (target.real <= asked)).sum())) < _FEW_EVENTS:
        text = (
            f"With {words.count(count, 'event')} by {short_number(asked)}, risks and importance say little."
        )
        yield Notice("horizon", f"{text} Choose a later horizon.", is_warning=True)


def _of_imbalance(study: "Study") -> Iterator[Notice]:
    fit = study.fit
    if not fit or not DECLARED["balance"].applies_to(study.task):
        return
    sizes, rarest = fit.dataset.class_sizes, int(fit.dataset.class_sizes.argmin())
    name, recall = words.quoted(fit.dataset.task.classes[rarest]), 1 - fit.curve.class_error[-1, rarest]
    if fit.settings.balance:
        limit = f"only {words.count(sizes[rarest], 'row')}, the size of {name}"
        text = (
            f"Balanced: a tree draws from each class as if it had {limit}. The probabilities allow for that."
        )
        yield Notice("balance", text, is_warning=bool(sizes[rarest] < RARE_CLASS_ROWS))
    elif RARE_CLASS_ROWS <= sizes[rarest] < _RARE_RATIO * sizes.max() and recall < _POOR_RECALL:
        text = f"The forest finds {recall:.0%} of the rare class {name}. Balancing finds more, with more false alarms."
        yield Notice("imbalance", text, offers=(Offer("Balance", Change.BALANCE),))


def json_notices(notices: Iterable[Notice]) -> list[dict[str, str]]:
    return [
        {"code": notice.code, "text": notice.text}
        | ({} if notice.column is None else {"column": notice.column})
        for notice in notices
    ]


def condense(notices: Iterable[Notice]) -> list[Notice]:
    """Warnings first, and one line for columns that share a finding."""
    alike: dict[object, list[Notice]] = {}
    for position, notice in enumerate(notices):
        alike.setdefault(notice.plural or position, []).append(notice)
    lines = [line for group in alike.values() for line in _merge(group)]
    return sorted(
        lines,
        key=lambda line: (
            line.code not in _FIRST,
            not line.is_warning,
            (*_BY_HARM, line.code).index(line.code),
        ),
    )


def _merge(notices: list[Notice]) -> list[Notice]:
    first, columns = notices[0], tuple(notice.column or "" for notice in notices)
    if len(notices) <= (1 if first.code in _SAY_NOTHING_PARTICULAR else _MAX_LINES_ALIKE):
        return notices
    offers = tuple(
        replace(offer, label=offer.label.replace(" it", " them"), columns=columns)
        for offer in first.offers
        if offer.change is not Change.SET_WEIGHT
    )
    if weight := final_weight(notices):
        name = words.quoted(words.shorten(weight.columns[0], 16))
        offers = (replace(weight, label=f"Weight by {name}"), *offers)
    return [replace(first, text=f"{words.names(columns)} {first.plural}", column=None, offers=offers)]
