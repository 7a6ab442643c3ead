"""A titled frame around one chart or table. It dims itself when what it shows is out of date."""

import weakref
from collections.abc import Callable, Hashable
from typing import Any

from PySide6.QtCore import QPoint, Qt, QTimer, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QSizePolicy, QStackedWidget, QWidget

from rfstudio.gui.widgets.basics import ElidedLabel, button, column, label, row, styled
from rfstudio.gui.widgets.table import FrameView
from rfstudio.present.blocks import Block, TableBlock
from rfstudio.render.chart import ChartView
from rfstudio.render.views import VIEWS

_MILLISECONDS_BEFORE_DIMMING = 150  # a result that is about to arrive should not make the card flicker


class Card(QFrame):
    picked = Signal(object)  # a spot of a chart, or the place of a row in a table's frame

    def __init__(self, title: str, zoomable: bool = False) -> None:
        super().__init__()
        self.setObjectName("card")
        self.block: Block | None = None
        self.view: ChartView[Any] | FrameView | None = None
        self._empty_title, self._zoomable = title, zoomable
        self._drawn_from: tuple[weakref.ref[Any], Hashable] | None = None
        self.title, self.sentence = ElidedLabel("heading", title), ElidedLabel("muted")
        self.help = button("?", self._explain, "help", f"Explain: {title}")
        self.reset_zoom = button("Reset zoom", self._reset_zoom, "link")
        self._tools = row((self.title, 1), self.reset_zoom, self.help)
        self._body = QStackedWidget()
        self.setLayout(column(self._tools, self.sentence, (self._body, 1), spacing=1, margins=(12, 7, 8, 5)))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setMinimumSize(280, 150)

        self.veil = styled(label(wrap=True), "veil")
        self.veil.setParent(self)
        self.veil.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._dimming = QTimer(self, singleShot=True, interval=_MILLISECONDS_BEFORE_DIMMING)
        self._dimming.timeout.connect(self._dim)
        self.clear()

    @property
    def is_current(self) -> bool:
        return self._drawn_from is not None

    def add_tool(self, tool: QWidget) -> None:
        self._tools.insertWidget(self._tools.count() - 1, tool)

    def present(self, source: object, options: Hashable, describe: Callable[[], Block]) -> None:
        """Draw the description of `source`, unless that is what the card already shows."""
        if self._drawn_from and self._drawn_from[0]() is source and self._drawn_from[1] == options:
            return
        self.block = block = describe()
        self._drawn_from = weakref.ref(source), options
        self.title.setText(block.title)
        self.sentence.setText(block.sentence)
        self.help.show()
        self._draw(block)
        self._body.show()
        self._dimming.stop()
        self.veil.hide()

    def outdate(self, reason: str, is_passing: bool = False) -> None:
        self._drawn_from = None
        self.veil.setText(reason)
        if not is_passing:
            self._dim()
        elif not self._dimming.isActive():
            self._dimming.start()

    def clear(self) -> None:
        self.block = self._drawn_from = None
        self.title.setText(self._empty_title)
        self.sentence.clear()
        self._replace_view(None)
        for part in (self.help, self.reset_zoom, self.veil):
            part.hide()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.veil.setGeometry(self.rect().adjusted(1, self.fontMetrics().height() + 9, -1, -1))

    def _draw(self, block: Block) -> None:
        if isinstance(block, TableBlock):
            table = self.view if isinstance(self.view, FrameView) else FrameView(block.title)
            if table is not self.view:
                table.clicked.connect(lambda index: self.picked.emit(int(table.rows.order[index.row()])))
                self._replace_view(table)
            table.filling_column = block.fills
            table.show_frame(block.frame, block.formats)
            return
        kind = VIEWS[type(block)]
        chart = self.view if isinstance(self.view, kind) else kind(self._zoomable)
        if chart is not self.view:
            chart.zoomed.connect(self.reset_zoom.setVisible)
            chart.picked.connect(self.picked)
            self._replace_view(chart)
        chart.show_chart(block)

    def _replace_view(self, view: ChartView[Any] | FrameView | None) -> None:
        if view is self.view:
            return
        if self.view:
            self._body.removeWidget(self.view)
            self.view.deleteLater()
        if view:
            self._body.addWidget(view)
        self.view = view

    def _dim(self) -> None:
        self.veil.raise_()
        self.veil.show()

    def _reset_zoom(self) -> None:
        if isinstance(self.view, ChartView):
            self.view.reset_view()

    def _explain(self) -> None:
        if self.block is None:
            return
        popover = styled(QFrame(self, Qt.WindowType.Popup), "popover")
        popover.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        texts = (self.block.sentence, self.block.definition)
        popover.setLayout(
            column(label(self.block.title, "heading"), *(label(t, wrap=True) for t in texts), margins=14)
        )
        popover.setFixedSize(440, popover.heightForWidth(440))
        corner = self.help.mapToGlobal(QPoint(self.help.width() - popover.width(), self.help.height() + 4))
        lowest = self.screen().availableGeometry().bottom() - popover.height()
        popover.move(max(corner.x(), self.screen().availableGeometry().left()), min(corner.y(), lowest))
        popover.show()
