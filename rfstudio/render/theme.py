"""Defines the light and dark palettes."""

import contextlib
import html
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from string import Template

from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication

from rfstudio.examples import resource


@dataclass(frozen=True)
class Theme:
    window: str
    surface: str
    text: str
    muted: str
    faint: str
    edge: str
    border: str
    accent: str
    on_accent: str
    series: str  # the accent as a fill, dark enough under white marks
    tint: str
    marked: str
    warning: str
    alarm: str
    mistake: str
    second: str
    veil: str
    classes: tuple[str, ...]  # Okabe and Ito's eight, which colour-blind readers can tell apart, and two more
    is_grey: bool = False  # then shapes and dashes must tell things apart

    def class_colour(self, index: int) -> str:
        return self.classes[index % len(self.classes)]


LIGHT = Theme(
    window="#f4f6f8",
    surface="#ffffff",
    text="#1c2530",
    muted="#586472",
    faint="#98a2ae",
    edge="#ccd3db",
    border="#e2e7ec",
    accent="#0f766e",
    on_accent="#ffffff",
    series="#178a80",
    tint="#e4f1f0",
    marked="#c4e5e1",
    warning="#fdf0d0",
    alarm="#fbe0dd",
    mistake="#d55e00",
    second="#7a4fc2",
    veil="rgba(255, 255, 255, 205)",
    classes=(
        "#0072b2",
        "#e69f00",
        "#009e73",
        "#cc79a7",
        "#56b4e9",
        "#d55e00",
        "#c4b90f",
        "#333a44",
        "#7b3fd4",
        "#8f1d3f",
    ),
)
DARK = Theme(
    window="#14181d",
    surface="#1d232a",
    text="#e6eaee",
    muted="#a0abb8",
    faint="#687482",
    edge="#414b57",
    border="#2d353f",
    accent="#4fd1c0",
    on_accent="#0b2320",
    series="#239c90",
    tint="#1e3536",
    marked="#21504e",
    warning="#40361a",
    alarm="#4d2523",
    mistake="#f0802e",
    second="#b79cf0",
    veil="rgba(29, 35, 42, 210)",
    classes=(
        "#2f8fd0",
        "#e69f00",
        "#12b386",
        "#cc79a7",
        "#9ad4f5",
        "#e5650c",
        "#f0e442",
        "#d5dae0",
        "#9670ff",
        "#94794a",
    ),
)
GREY = replace(
    LIGHT,
    window="#f5f5f5",
    text="#000000",
    muted="#444444",
    faint="#aaaaaa",
    edge="#cccccc",
    border="#e6e6e6",
    accent="#000000",
    series="#333333",
    tint="#eeeeee",
    marked="#dddddd",
    mistake="#000000",
    second="#808080",
    classes=("#000000", "#999999", "#555555", "#c4c4c4", "#2a2a2a", "#777777", "#b0b0b0"),
    is_grey=True,
)

_current = LIGHT


def current() -> Theme:
    return _current


@contextlib.contextmanager
def using(theme: Theme) -> Iterator[None]:
    """Switches the theme for drawing off screen. Handle no events meanwhile, or the window takes its colours."""
    global _current
    before = _current
    _current = theme
    try:
        yield
    finally:
        _current = before


def apply_theme(app: QApplication, theme: Theme) -> None:
    """Sets the application's palette and style sheet, which makes charts redraw."""
    global _current
    if theme is _current and app.styleSheet():
        return  # restyling every widget is slow
    _current = theme
    role = QPalette.ColorRole
    palette = QPalette(QColor(theme.surface), QColor(theme.window))
    for colour, roles in (
        (theme.surface, (role.Base, role.Button, role.ToolTipBase)),
        (theme.window, (role.Window, role.AlternateBase)),
        (theme.text, (role.Text, role.WindowText, role.ButtonText, role.ToolTipText)),
        (theme.accent, (role.Highlight, role.Link, role.Accent)),
        (theme.on_accent, (role.HighlightedText,)),
        (theme.faint, (role.PlaceholderText,)),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (role.Text, role.WindowText, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(theme.faint))
    app.setPalette(palette)
    size = app.font().pointSizeF()
    extras = {"icons": resource("icons").as_posix(), "large": round(1.35 * size), "huge": round(2.2 * size)}
    app.setStyleSheet(Template(resource("style.qss").read_text("utf-8")).substitute(asdict(theme) | extras))


def as_html(text: str, wrap: bool = False) -> str:
    """Escapes a user's text for tooltips and axis titles, which would obey any markup in it."""
    return f"<p style='white-space: {'pre-wrap' if wrap else 'pre'}'>{html.escape(text)}</p>"
