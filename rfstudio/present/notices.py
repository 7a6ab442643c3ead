"""The notices of a Study, and their condensed form for people."""

from collections.abc import Iterable
from dataclasses import replace

from rfstudio import words
from rfstudio.data.notices import Change, Notice, Offer
from rfstudio.study.study import Study


def notices_of(study: Study) -> list[Notice]:
    notices = list(study.plan.notices) if study.plan else []
    if study.fit and not study.fit.has_splits:
        text = "No tree could make a split, so each is a single leaf and the forest can only guess."
        notices.append(Notice("no-splits", text, is_warning=True))
    if study.fit and not study.is_grown:
        grown = study.fit.n_trees
        offer = Offer(f"Settle for {words.count(grown, 'tree')}", Change.SET_TREES, grown)
        text = f"Stopped at {grown:,} of {study.settings.n_trees:,} trees. Train grows the rest."
        notices.insert(0, Notice("stopped", text, offer=offer, is_warning=True))
    return notices


def condense(notices: Iterable[Notice]) -> list[Notice]:
    """Warnings first, and one line for columns that share a finding."""
    alike: dict[object, list[Notice]] = {}
    for position, notice in enumerate(notices):
        alike.setdefault(notice.plural or position, []).append(notice)
    return sorted(map(_merge, alike.values()), key=lambda notice: not notice.is_warning)


def _merge(notices: list[Notice]) -> Notice:
    first, columns = notices[0], tuple(notice.column for notice in notices)
    if len(notices) == 1:
        return first
    offer = first.offer and Offer(first.offer.label.replace(" it", " them"), first.offer.change, columns)
    return replace(first, text=f"{words.names(columns)} {first.plural}", column=None, offer=offer)
