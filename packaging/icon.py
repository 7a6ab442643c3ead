"""Renders the icon as a PNG, from which PyInstaller makes each platform's own format."""

import sys

from PySide6.QtCore import QSize
from PySide6.QtGui import QImageReader

from rfstudio.examples import resource

reader = QImageReader(str(resource("icons", "rfstudio.svg")))
reader.setScaledSize(QSize(512, 512))
if not reader.read().save(sys.argv[1]):
    sys.exit(f"The icon could not be rendered: {reader.errorString()}")
