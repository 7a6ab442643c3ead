"""Provides point markers, and an item that stamps very many of them quickly."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyqtgraph as pg
from pyqtgraph.graphicsItems.ScatterPlotItem import Symbols
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen, QPixmap, QTransform

from rfstudio.kernels.layout import Array
from rfstudio.render import theme
from rfstudio.render.view_item import ViewFillingItem

_SHAPES = ("o", "t1", "s", "d", "+", "t", "star")  # with ten colours, 70 distinct markers
_MAX_CLASSES_BY_COLOUR_ALONE = 5
_MAX_DRAWN_BLINDLY = 5000  # of more points, the hidden ones are left out
_LAYERS_SEEN = 4  # of points on one pixel
_SHAPE_SCALES = {"t1": 1.2, "s": 0.9, "d": 1.3, "+": 1.25}


@dataclass(frozen=True)
class Marker:
    colour: str
    shape: str = "o"

    def paint(self, painter: QPainter, centre: QPointF, size: float) -> None:
        if self.shape == "ring":
            painter.setPen(QPen(QColor(self.colour), max(1.3, size / 7)))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawEllipse(centre, size / 2, size / 2)
            return
        size *= _SHAPE_SCALES.get(self.shape, 1)
        place = QTransform.fromTranslate(centre.x(), centre.y()).scale(size, size)
        painter.fillPath(place.map(Symbols[self.shape]), QColor(self.colour))


def class_shape(index: int, n_classes: int) -> str:
    is_needed = n_classes > _MAX_CLASSES_BY_COLOUR_ALONE or theme.current().is_grey
    return _SHAPES[index % len(_SHAPES)] if is_needed else "o"


class PointCloud(ViewFillingItem):
    """Paints many points at once. pyqtgraph's scatter item styles each in Python, which stalls the window."""

    def __init__(
        self, x: Array, y: Array, styles: Array, markers: Sequence[Marker], n_points: int = 0
    ) -> None:
        """Sizes the markers as for a cloud of `n_points`, if that is more than this one has."""
        super().__init__()
        self._x = x
        self._y = y
        self._styles = styles
        self._markers = markers
        self.size = float(np.interp(np.log10(max(len(x), n_points) + 1), (2, 3.5, 4.5), (8, 5.5, 3.5)))
        self._fragments = pg.Qt.internals.PrimitiveArray(QPainter.PixmapFragment, 10)
        self._opacity = 0.8 if len(x) < 5000 else 0.6
        self._export: tuple[int, float] | None = None
        self.setCacheMode(self.CacheMode.DeviceCoordinateCache)

    def export(self, most_shapes: int, ratio: float) -> None:
        """Switches to painting shapes or, above `most_shapes` in view, one image with `ratio` times the pixels."""
        self._export = most_shapes, ratio

    def paint(self, painter: QPainter, *_: object) -> None:
        to_pixels = painter.transform()
        area = to_pixels.mapRect(self.boundingRect())
        x, y = self._x * to_pixels.m11() + to_pixels.dx(), self._y * to_pixels.m22() + to_pixels.dy()
        is_inside = (x >= area.left()) & (x <= area.right()) & (y >= area.top()) & (y <= area.bottom())
        shown = np.flatnonzero(is_inside)
        if not len(shown):
            return
        painter.resetTransform()
        if self._export is None:
            self._stamp(painter, x, y, shown, area)
            return
        most_shapes, ratio = self._export
        if len(shown) <= most_shapes:
            painter.setOpacity(self._opacity)
            for at in shown.tolist():
                self._markers[self._styles[at]].paint(painter, QPointF(x[at], y[at]), self.size)
        else:
            image = QImage((area.size() * ratio).toSize(), QImage.Format.Format_ARGB32_Premultiplied)
            image.setDevicePixelRatio(ratio)
            image.fill(Qt.GlobalColor.transparent)
            with QPainter(image) as stamper:
                self._stamp(stamper, x - area.left(), y - area.top(), shown, area.translated(-area.topLeft()))
            image.setDevicePixelRatio(1)
            painter.drawImage(area, image)

    def _stamp(self, painter: QPainter, x: Array, y: Array, shown: Array, area: QRectF) -> None:
        ratio = painter.device().devicePixelRatioF()
        if len(shown) > _MAX_DRAWN_BLINDLY:
            shown = shown[_uppermost((x[shown] - area.left()) * ratio, (y[shown] - area.top()) * ratio)]
        side = 2 * int(np.ceil(0.7 * self.size * ratio))
        self._fragments.resize(len(shown))
        fragments = self._fragments.ndarray()
        # The centre, the part of the stamps to copy, two scales, the rotation and the opacity.
        fragments[:] = (0, 0, 0, 0, side, side, 1 / ratio, 1 / ratio, 0, 1)
        fragments[:, 0] = np.rint(x[shown] * ratio) / ratio
        fragments[:, 1] = np.rint(y[shown] * ratio) / ratio
        fragments[:, 3] = self._styles[shown] * side
        arguments: tuple[Any, ...] = (*self._fragments.drawargs(), self._stamps(side, ratio))
        painter.drawPixmapFragments(*arguments)

    def _stamps(self, side: int, ratio: float) -> QPixmap:
        stamps = QPixmap(side, side * len(self._markers))
        stamps.fill(Qt.GlobalColor.transparent)
        with QPainter(stamps) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setOpacity(self._opacity)
            for index, marker in enumerate(self._markers):
                marker.paint(painter, QPointF(side / 2, side * (index + 0.5)), self.size * ratio)
        return stamps


def _uppermost(x: Array, y: Array) -> Array:
    """Marks the last few points on each pixel, since any under those would not show."""
    pixels = y.astype(np.int64) * (int(x.max()) + 1) + x.astype(np.int64)
    is_kept = np.zeros(len(x), bool)
    on_top = np.empty(pixels.max() + 1, np.int64)
    for _ in range(_LAYERS_SEEN):
        rest = np.flatnonzero(~is_kept)
        on_top[pixels[rest]] = rest
        is_kept[on_top[pixels[rest]]] = True
    return is_kept
