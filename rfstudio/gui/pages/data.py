"""The table as it was read."""

import pandas as pd
from PySide6.QtWidgets import QFrame

from rfstudio.gui.page import Page
from rfstudio.gui.state import AppState
from rfstudio.gui.widgets.basics import column, styled
from rfstudio.gui.widgets.table import FrameView
from rfstudio.study.study import Study


class DataPage(Page):
    title = "Data"

    def __init__(self, state: AppState) -> None:
        super().__init__(state)
        self.rows = FrameView("The table's rows", numbered=True)
        frame = styled(QFrame(), "card")
        frame.setLayout(column(self.rows, margins=6))
        self.setLayout(column(frame))

    def reset(self) -> None:
        self.rows.show_frame(pd.DataFrame())

    def refresh(self, study: Study) -> None:
        self.rows.show_frame(study.table.frame)
