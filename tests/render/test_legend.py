import pytest
from PySide6.QtCore import QPointF
from PySide6.QtGui import QFont, QFontMetrics

from rfstudio.render.legend import Entry, Legend
from rfstudio.render.lettering import one_line
from rfstudio.words import shorten

SCALE = [Entry("The price of the house:"), Entry("≤ 61,500"), Entry("≥ 457,347", ("#000000", "#ffffff"))]


def shown(entries, width):
    legend = Legend(QFont())
    legend.arrange(entries, width, height=1)
    return list(dict.fromkeys(filter(None, (legend.text_at(QPointF(x, 5)) for x in range(width)))))


@pytest.mark.parametrize("width", [250, 330, 600])
def test_a_ramp_is_shown_with_both_its_ends_however_narrow_the_chart(width):
    assert shown(SCALE, width) == [entry.text for entry in SCALE]


def test_what_follows_a_ramp_is_counted_if_it_does_not_fit():
    assert shown([*SCALE, Entry("Not trained on at all")], 330)[1:] == ["≤ 61,500", "≥ 457,347", "+1 more"]


def test_long_names_are_shortened_before_any_is_counted():
    species = [
        Entry(f"{name} penguin (Pygoscelis {name.lower()})") for name in ("Adelie", "Chinstrap", "Gentoo")
    ]
    assert shown(species, 330) == [entry.text for entry in species]
    assert shown(species, 160) == [species[0].text, "+2 more"]


def test_names_that_start_alike_stay_distinct_when_shortened():
    groups = [Entry(f"Treatment group {letter}") for letter in "ABCDEFGHIJ"]
    metrics = QFontMetrics(QFont())
    assert (
        len({one_line(each.text, metrics, metrics.horizontalAdvance(each.text) / 2) for each in groups}) == 10
    )
    assert len({shorten(each.text, 9) for each in groups}) == 10


def test_a_ramp_moves_below_a_title_that_would_be_elided_beside_it():
    legend = Legend(QFont())
    legend.arrange(SCALE, 250, height=60)
    (title, _), (low, _), (ramp, _) = legend._placed
    assert title.width() >= QFontMetrics(QFont()).horizontalAdvance(SCALE[0].text)
    assert title.bottom() <= low.top() == ramp.top()


def test_no_name_is_elided_on_a_line_with_room_to_spare():
    metrics, legend = QFontMetrics(QFont()), Legend(QFont())
    entries = [Entry(f"Random Subspaces, p = {10**power}") for power in range(5)]
    for width in range(300, 600, 20):
        legend.arrange(entries, width, height=2.5 * metrics.height())
        ends = {box.top(): box.right() for box, _ in legend._placed}
        for box, entry in legend._placed:
            assert box.width() >= metrics.horizontalAdvance(entry.text) or ends[box.top()] == width
