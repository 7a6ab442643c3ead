"""Draws a BarChart: as many bars as stay legible, and a scroll bar for the rest."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QObject, QPointF, Qt
from PySide6.QtGui import QColor, QFont
from PySide6.QtWidgets import QApplication, QScrollBar

from rfstudio import words
from rfstudio.kernels.layout import Array
from rfstudio.present.blocks import BarChart, Ink
from rfstudio.render import theme
from rfstudio.render.chart import MARGINS, ChartView
from rfstudio.render.legend import Entry
from rfstudio.render.lettering import one_line
from rfstudio.render.markers import Marker
from rfstudio.render.pens import colour_of, contrast, line_pen, mark_pen, translucent
from rfstudio.report.outline import MAX_BARS

_TALLEST_ROW = 60
_FADED = 0.4
_BEAM = 0.3  # of a row, across the end of a whisker
_LEAST_CONTRAST = 2.5


class BarView(ChartView[BarChart]):
    def __init__(self, zoomable: bool = False, font: QFont | None = None) -> None:
        super().__init__(zoomable, font)
        self.shown = range(0)
        self._pointed_out: set[str] = set()
        self.plot.invertY()
        self.scroll_bar = QScrollBar(Qt.Orientation.Vertical)
        self.scroll_bar.setAccessibleName("Scroll the features")
        self.scroll_bar.valueChanged.connect(self._draw_shown)
        # It appears in the middle of a resize, when it is too late to be given room.
        policy = self.scroll_bar.sizePolicy()
        policy.setRetainSizeWhenHidden(True)
        self.scroll_bar.setSizePolicy(policy)
        self.row.addWidget(self.scroll_bar)
        self._drawn: tuple[BarChart, range] | None = None

    def draw(self, chart: BarChart) -> list[Entry]:
        self._drawn = None
        self.scroll_bar.setValue(0)
        self.x_axis.restyle(chart.x_label if self.is_printed else chart.axis_title)
        groups = zip(chart.groups.names, chart.groups.inks, strict=True) if chart.groups else ()
        entries = [Entry(name, Marker(colour_of(ink), "s")) for name, ink in groups if name]
        return [*entries, Entry(chart.mark.label, mark_pen(chart.mark))] if chart.mark else entries

    def arrange(self, chart: BarChart) -> None:
        # Pictures are drawn by this view too, and their titles promise the top MAX_BARS.
        # A figure cannot be scrolled, so there the names close up before a bar is lost.
        row = self.y_axis.metrics.height() + (-1 if self.is_printed else 1)
        n_fitting = int(np.clip(self._plot_height() // row, 1, MAX_BARS))
        self.scroll_bar.setPageStep(n_fitting)
        self.scroll_bar.setRange(0, max(0, len(chart.names) - n_fitting))
        self.scroll_bar.setVisible(len(chart.names) > n_fitting)
        if self._drawn == (chart, self._in_view(chart)):  # a resize often leaves the bars as they are
            self._fit_names(chart)
        else:
            self._draw_shown()

    def describe(self, chart: BarChart, spot: QPointF) -> str | None:
        index = self.shown.start + round(spot.y())
        if index not in self.shown:
            return None
        error = "" if chart.errors is None else f" ± {words.number(chart.errors[index], 2)}"
        return f"{words.shorten(chart.names[index], 200)}\n{words.number(chart.values[index])}{error}"

    def pick(self, chart: BarChart, spot: QPointF) -> str | None:
        """Returns the name of the bar on the clicked line, since the bar itself may be too short to hit."""
        index = self.shown.start + round(spot.y())
        return chart.names[index] if index in self.shown else None

    def point_out(self, names: set[str]) -> None:
        if names != self._pointed_out:
            self._pointed_out = names
            self._draw_shown()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Wheel:
            QApplication.sendEvent(self.scroll_bar, event)
            return True
        return super().eventFilter(watched, event)

    def _plot_height(self) -> int:
        around = self.legend.minimumHeight() + self.x_axis.minimumHeight() + MARGINS[1] + MARGINS[3]
        return int(self.height() - around)

    def _in_view(self, chart: BarChart) -> range:
        first = self.scroll_bar.value()
        return range(first, min(first + self.scroll_bar.pageStep(), len(chart.names)))

    def _fit_names(self, chart: BarChart) -> None:
        names, room = chart.names[self.shown.start : self.shown.stop], 0.34 * self.width()
        if chart.tags:
            tags = (f" [{tag}]" if tag else "" for tag in chart.tags[self.shown.start : self.shown.stop])
            names = [
                one_line(name, self.y_axis.metrics, room) + tag for name, tag in zip(names, tags, strict=True)
            ]
        self.y_axis.show_names(names, self.width() if chart.tags else room)
        n_rows = max(len(self.shown), self._plot_height() / _TALLEST_ROW, 1)
        self.plot.setYRange(-0.5, n_rows - 0.5, padding=0)

    def _colours(self, chart: BarChart) -> list[QColor]:
        """Returns the bars' colours, faded for all but the chosen ones if there are any."""
        groups, names = chart.groups, chart.names[self.shown.start : self.shown.stop]
        inks = [groups.inks[groups.codes[index]] if groups else Ink.MAIN for index in self.shown]
        usual = _FADED if self._pointed_out.intersection(names) else 1
        opacities = [1 if name in self._pointed_out else usual for name in names]
        return list(map(translucent, map(colour_of, inks), opacities))

    def _add_whiskers(self, values: Array, errors: Array, fills: list[QColor]) -> None:
        """Draws them in the text's colour, and in the page's where they lie on a bar that would hide that."""
        colours, places = theme.current(), np.arange(len(values))
        pen = line_pen(colours.text)
        self.plot.addItem(pg.ErrorBarItem(x=values, y=places, width=2 * errors, beam=_BEAM, pen=pen))
        points = []
        for place, value, error, fill in zip(places, values, errors, fills, strict=True):
            if error and fill.alphaF() == 1 and contrast(fill, pen.color()) < _LEAST_CONTRAST:
                end = np.sign(value) * max(abs(value) - error, 0)
                beam = _BEAM / 2 * bool(end)
                points += [(value, place), (end, place), (end, place - beam), (end, place + beam)]
        if points:
            self.plot.addItem(
                pg.PlotCurveItem(*np.transpose(points), connect="pairs", pen=line_pen(colours.surface))
            )

    def _draw_shown(self) -> None:
        if (chart := self.chart) is None:
            return
        colours = theme.current()
        self.shown = self._in_view(chart)
        self._drawn = chart, self.shown
        part = slice(self.shown.start, self.shown.stop)
        places = np.arange(len(self.shown))
        values = np.nan_to_num(chart.values)
        errors = np.zeros(len(values)) if chart.errors is None else np.nan_to_num(chart.errors)
        self.plot.clear()
        self._fit_names(chart)
        self.y_axis.restyle("")
        if len(places):
            bars = pg.BarGraphItem(x0=0, y=places, width=values[part], height=0.66)
            bars.setOpts(pen=pg.mkPen(None), brushes=self._colours(chart))
            self.plot.addItem(bars)
        if errors[part].any():
            self._add_whiskers(values[part], errors[part], self._colours(chart))
        self.plot.addItem(pg.InfiniteLine(0, pen=line_pen(colours.faint)))
        # The scale is that of all bars, so that scrolling never makes a weak feature look strong.
        low, high = (values - errors).min(initial=0), (values + errors).max(initial=0)
        if chart.mark:
            self.plot.addItem(pg.InfiniteLine(chart.mark.value, pen=mark_pen(chart.mark)))
            high = max(high, chart.mark.value)
        margin = 0.01 * (high - low) or 1
        self.plot.setXRange(low - margin, high + 2 * margin, padding=0)
