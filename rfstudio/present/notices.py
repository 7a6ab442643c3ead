"""The notices of a Study, and their condensed form for people."""

from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING

from rfstudio import words
from rfstudio.data.notices import Change, Notice, Offer

if TYPE_CHECKING:  # so that inspecting a table need not load the engine
    from rfstudio.study.study import Study

_FIRST = ("stopped", "sheets")  # they say what all the rest is about
_SAY_NOTHING_PARTICULAR = ("constant", "identifier", "text", "overflow")
_MAX_LINES_ALIKE = 3  # up to here, each keeps its own example and its own offer


def notices_of(study: "Study") -> list[Notice]:
    notices = list(study.plan.notices) if study.plan else []
    if study.fit and not study.fit.has_splits:
        text = "No tree could make a split, so each is a single leaf and the forest can only guess."
        notices.append(Notice("no-splits", text, is_warning=True))
    if study.fit and not study.is_grown:
        grown = study.fit.n_trees
        offer = Offer(f"Settle for {words.count(grown, 'tree')}", Change.SET_TREES, grown)
        text = f"Stopped at {grown:,} of {study.settings.n_trees:,} trees. Train grows the rest."
        notices.insert(0, Notice("stopped", text, offers=(offer,), is_warning=True))
    return notices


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
    return sorted(lines, key=lambda notice: (notice.code not in _FIRST, not notice.is_warning))


def _merge(notices: list[Notice]) -> list[Notice]:
    first, columns = notices[0], tuple(notice.column or "" for notice in notices)
    if len(notices) <= (1 if first.code in _SAY_NOTHING_PARTICULAR else _MAX_LINES_ALIKE):
        return notices
    offers = tuple(
        replace(offer, label=offer.label.replace(" it", " them"), columns=columns) for offer in first.offers
    )
    return [replace(first, text=f"{words.names(columns)} {first.plural}", column=None, offers=offers)]
