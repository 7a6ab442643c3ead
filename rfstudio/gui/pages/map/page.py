"""Holds the parts together."""

from rfstudio.gui.binder import Binder
from rfstudio.gui.pages.map.clusters import ClustersPart
from rfstudio.gui.pages.map.matrix import MatrixPart
from rfstudio.gui.pages.map.scatter import ScatterPart


class MapPage(Binder):
    title = "Map"

    def build(self) -> None:
        self.scatter, self.matrix, self.clusters = (
            ScatterPart(self.state),
            MatrixPart(self.state),
            ClustersPart(self.state),
        )
        self.bind((self.scatter, self.matrix, self.clusters))
