"""Works the window as a person does: by names, clicks and keys."""

from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QKeySequence
from PySide6.QtWidgets import (
    QApplication,
    QCheckBox,
    QComboBox,
    QDialog,
    QFileDialog,
    QLineEdit,
    QMenu,
    QMessageBox,
    QPushButton,
    QWidget,
)

from rfstudio.gui.widgets.card import Card

LEFT = Qt.MouseButton.LeftButton
LONG_ENOUGH_TO_COMPILE = 180_000


class Driver:
    def __init__(self, qtbot, window):
        self.qtbot, self.window = qtbot, window

    @property
    def study(self):
        return self.window.state.study

    @property
    def space(self):
        return self.window.workspace

    @property
    def notices(self):
        return [notice.text for notice in self.space.verdict.notices.notices]

    def find(self, kind, name, within=None):
        found = [
            w
            for w in (within or self.window).findChildren(kind)
            if w.accessibleName() == name and w.isVisible()
        ]
        assert found, f"no visible {kind.__name__} is called {name!r}"
        return found[0]

    def wait(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=LONG_ENOUGH_TO_COMPILE)

    def is_idle(self):
        return (
            (state := self.window.state)
            and not any(runner.progress for runner in (state.telling, *state.runners))
            and not state.writer.pending
        )

    def settle(self):
        self.wait(self.is_idle)
        self.wait(lambda: not self.space.drawer.covers_page and self.is_idle())
        QApplication.processEvents()

    def wait_for_growth(self):
        self.wait(
            lambda: self.window.state and self.window.state.growing and self.space.overview.curve.is_current
        )

    def click(self, name, within=None):
        self.qtbot.mouseClick(self.find(QPushButton, name, within), LEFT)

    def example(self, name, n_trees=None):
        self.click(f"{name} example")
        if n_trees:
            self.type_at_once("Trees (L) as a number", n_trees)
        self.settle()

    def type_at_once(self, name, text):
        """Types as soon as the window's first table is open, so that its first forest need not be finished."""
        self.wait(lambda: self.window.state and self.study and self.study.dataset)
        self.type(name, text)

    def drop(self, *paths):
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
        details = (Qt.DropAction.CopyAction, data, LEFT, Qt.KeyboardModifier.NoModifier)
        QApplication.sendEvent(self.window, QDragEnterEvent(QPointF(300, 300), *details))
        QApplication.sendEvent(self.window, QDropEvent(QPointF(300, 300), *details))

    def open(self, path):
        self.drop(path)
        if self.question:
            self.click("Discard")
        self.settle()

    def save(self, path):
        self.click("Save")
        self.answer_file_dialog(path)
        self.settle()

    def answer(self, name):
        self.wait(lambda: self.question)
        self.click(name, next(box for box in self.window.findChildren(QMessageBox) if box.isVisible()))
        QApplication.processEvents()

    @property
    def question(self):
        return next((box.text() for box in self.window.findChildren(QMessageBox) if box.isVisible()), None)

    def press(self, keys):
        self.window.activateWindow()
        self.wait(self.window.isActiveWindow)
        self.qtbot.keySequence(self.window, QKeySequence(keys))

    def type(self, name, text, within=None):
        field = self.find(QWidget, name, within)
        field.setFocus()
        self.qtbot.keyClick(field, Qt.Key.Key_A, Qt.KeyboardModifier.ControlModifier)
        self.qtbot.keyClicks(field, str(text))
        self.qtbot.keyClick(field, Qt.Key.Key_Return)

    def choose(self, name, text, within=None):
        box = self.find(QComboBox, name, within)
        steps = box.findText(text) - box.currentIndex()
        assert box.findText(text) >= 0, f"{name!r} does not offer {text!r}"
        for _ in range(abs(steps)):
            self.qtbot.keyClick(box, Qt.Key.Key_Down if steps > 0 else Qt.Key.Key_Up)

    def judge_on(self, text):
        """Through the open list, since an arrow key in the closed box chooses all that it passes."""
        box = self.find(QComboBox, "Judge on")
        assert box.findText(text) >= 0, f"Judge on does not offer {text!r}"
        box.showPopup()
        self.qtbot.keyClick(box.view(), Qt.Key.Key_Home)
        for _ in range(box.findText(text)):
            self.qtbot.keyClick(box.view(), Qt.Key.Key_Down)
        self.qtbot.keyClick(box.view(), Qt.Key.Key_Return)

    def page(self, title, part=None, wait=True):
        """Waits for what the page sets going, unless other work was under way."""
        was_idle = self.is_idle()
        self._click_tab(self.space.tabs.tabBar(), title)
        page = self.space.tabs.currentWidget()
        if part is not None:
            self._click_tab(page.bar, part)
        if wait and was_idle:
            self.settle()
        return page if part is None else page.stack.currentWidget()

    def _click_tab(self, bar, title):
        index = [bar.tabText(i) for i in range(bar.count())].index(title)
        self.qtbot.mouseClick(bar, LEFT, pos=bar.tabRect(index).center())
        QApplication.processEvents()

    def every_view(self):
        """Shows each page and each of its parts in turn, and waits for what that sets going."""
        tabs = self.space.tabs
        for title in [tabs.tabText(index) for index in range(tabs.count()) if tabs.isTabVisible(index)]:
            bar = getattr(self.page(title, wait=False), "bar", None)
            for part in (
                [bar.tabText(i) for i in range(bar.count()) if bar.isTabVisible(i)] if bar else [None]
            ):
                shown = self.page(title, part)
                self.settle()
                yield shown

    def check(self, name):
        box = self.find(QCheckBox, name)
        self.qtbot.mouseClick(box, LEFT, pos=QPoint(6, box.height() // 2))

    def pixel(self, card, x, y):
        return card.view.canvas.mapFromScene(card.view.plot.mapViewToScene(QPointF(x, y)))

    def click_plot(self, card, x, y, modifier=Qt.KeyboardModifier.NoModifier):
        self.qtbot.mouseClick(card.view.canvas.viewport(), LEFT, modifier, self.pixel(card, x, y))

    def lasso(self, card, corners, modifier=Qt.KeyboardModifier.NoModifier):
        canvas, pixels = card.view.canvas.viewport(), [self.pixel(card, *corner) for corner in corners]
        self.qtbot.mousePress(canvas, LEFT, modifier, pixels[0])
        for pixel in pixels[1:]:
            self.qtbot.mouseMove(canvas, pixel)
        self.qtbot.mouseRelease(canvas, LEFT, modifier, pixels[-1])

    def click_row(self, table, row, modifier=Qt.KeyboardModifier.NoModifier):
        cell = table.model().index(row, 0)
        table.scrollTo(cell)
        self.qtbot.mouseClick(table.viewport(), LEFT, modifier, table.visualRect(cell).center())

    def answer_file_dialog(self, path):
        self.wait(lambda: any(each.isVisible() for each in self.window.findChildren(QFileDialog)))
        dialog = next(each for each in self.window.findChildren(QFileDialog) if each.isVisible())
        name = dialog.findChild(QLineEdit, "fileNameEdit")
        name.setText(str(path))
        self.qtbot.keyClick(name, Qt.Key.Key_Return)

    def tick(self, name):
        features = self.space.controls.features
        cell = features.list.visualRect(features.ticks.index(features.ticks.names.index(name)))
        self.qtbot.mouseClick(features.list.viewport(), LEFT, pos=QPoint(cell.left() + 9, cell.center().y()))

    def pick_from_menu(self, button, text, within=None):
        """A button's own menu would block in exec, so it is opened as the button would open it."""
        opener = self.find(QPushButton, button, within)
        if opener.menu():
            opener.menu().popup(opener.mapToGlobal(opener.rect().bottomLeft()))
        else:
            self.qtbot.mouseClick(opener, LEFT)
        menu = next(each for each in self.window.findChildren(QMenu) if each.isVisible())
        action = next(each for each in menu.actions() if each.text().startswith(text))
        assert action.isEnabled(), f"{text!r} is disabled"
        self.qtbot.mouseClick(menu, LEFT, pos=menu.actionGeometry(action).center())
        QApplication.processEvents()

    def select_column(self, name):
        view = self.page("Data").columns
        cell = view.model().index(view.columns.names.index(name), 0)
        view.scrollTo(cell)
        self.qtbot.mouseClick(view.viewport(), LEFT, pos=view.visualRect(cell).center())

    def prepare(self, name, text):
        self.select_column(name)
        self.pick_from_menu("Prepare", text)
        return self.dialog

    @property
    def dialog(self):
        return next((each for each in self.window.findChildren(QDialog) if each.isVisible()), None)

    def click_item(self, view, text, modifier=Qt.KeyboardModifier.NoModifier):
        """At its left end, where a box to tick would be."""
        item = next(view.item(i) for i in range(view.count()) if view.item(i).text().startswith(text))
        view.scrollToItem(item)
        box = view.visualItemRect(item)
        self.qtbot.mouseClick(view.viewport(), LEFT, modifier, QPoint(box.left() + 9, box.center().y()))

    def write(self, name, text, within=None):
        """Types without pressing Enter."""
        field = self.find(QWidget, name, within)
        self.qtbot.keyClick(field, Qt.Key.Key_A, Qt.KeyboardModifier.ControlModifier)
        self.qtbot.keyClicks(field, str(text))

    def export(self, card, text):
        self.pick_from_menu(card.menu.button.accessibleName(), text, card)

    def cards(self):
        return [card for card in self.space.tabs.currentWidget().findChildren(Card) if card.isVisible()]

    def hover_text(self, card, x, y):
        """What hovering over a point of the plot says."""
        return card.view.hover_text(QPointF(self.pixel(card, x, y)))
