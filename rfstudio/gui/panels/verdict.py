"""The result in words, and the notices under it."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication, QResizeEvent
from PySide6.QtWidgets import QWidget

from rfstudio import words
from rfstudio.analyses.accuracy.judgement import judged
from rfstudio.analyses.accuracy.verdict import Verdict, verdict, waits_for_probabilities
from rfstudio.analyses.registry import VERDICT
from rfstudio.data.notices import Notice
from rfstudio.forest.budget import WouldNotFit
from rfstudio.gui.panels.checks import Checks
from rfstudio.gui.state import AppState
from rfstudio.gui.widgets.basics import column, grace_timer
from rfstudio.gui.widgets.caption import Caption
from rfstudio.present.notices import caveats_of, condense, notices_to_show
from rfstudio.render.theme import as_html
from rfstudio.study.study import Study

_MAX_MORE_LINES = 2
_SLACK = 8  # pixels, which let a second line of the headline take the place of a plain one


class VerdictPanel(QWidget):
    def __init__(self, state: AppState) -> None:
        super().__init__()
        self._state = state
        self._judged: tuple[object, ...] = ()
        self._n_more_lines = 0
        self.headline, self.also, self.detail = Caption("headline"), Caption(""), Caption()
        self.notices = Checks()
        self.setLayout(column(self.headline, self.also, self.detail, None, self.notices, spacing=0))
        self.addAction("Copy the verdict", lambda: QGuiApplication.clipboard().setText(self.text))
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self._giving_way = grace_timer(self, self._say_working)
        self.notices.accepted.connect(state.accept)
        state.opened.connect(self._reset)
        state.changed.connect(self._refresh)

    @property
    def text(self) -> str:
        return " ".join(filter(None, (each.text() for each in (self.headline, self.also, self.detail))))

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self._n_more_lines = 0
            self._share_lines()

    def _share_lines(self) -> None:
        """Takes a line or two more for a long verdict, and keeps them, or the pages would jump as a slider moves."""
        while not self._fit_captions() and self._n_more_lines < _MAX_MORE_LINES:
            self._n_more_lines += 1
        self.setToolTip(
            "" if self.detail.isVisible() and self.detail.is_whole else as_html(self.text, wrap=True)
        )

    def _fit_captions(self) -> bool:
        """Divides the height, and tells whether all fits. What matters most is the last to be cut."""
        self.headline.ensurePolished()
        large, plain = (each.fontMetrics().height() for each in (self.headline, self.detail))
        room = large + (2 + self._n_more_lines) * plain + self.notices.height() + _SLACK
        self.setFixedHeight(room)
        room -= self.notices.height() * bool(self.notices.notices)
        for caption, height, most in (
            (self.headline, large, 2),
            (self.also, plain, 2),
            (self.detail, plain, 4),
        ):
            caption.resize(self.width(), caption.height())
            room -= height * caption.fit(min(most, room // height))
        return not self.detail.text() or (self.detail.is_whole and not self.detail.isHidden())

    def _reset(self) -> None:
        self._n_more_lines = 0
        self.notices.show_notices([])
        self._say_working()

    def _refresh(self) -> None:
        state, study = self._state, self._state.study
        if study is None:
            return
        fit = study.fit if study.is_grown or not state.is_working else None
        if fit and not (state.is_working and waits_for_probabilities(study) and judged(study)):
            self._say_about(study)
        elif not state.is_working:
            self._say(self._why_no_forest(study))
        elif not self._giving_way.isActive():
            self._giving_way.start()
        if study.plan:
            self.notices.show_notices(self._notices(study))
            self._share_lines()

    def _say_about(self, study: Study) -> None:
        assert study.fit
        self._giving_way.stop()  # the same forest may be back before a new one has grown
        basis = (
            study.fit.curve,
            *map(study.result, VERDICT),
            study.repeated_pick,
            *caveats_of(study),
        )
        if basis != self._judged:
            self._say(verdict(study))
            self._judged = basis

    def _notices(self, study: Study) -> list[Notice]:
        # The controls say that the target was guessed, beside the list that changes it. Tuning is in the verdict.
        unsaid = {"target", "tuned", "stopped"} if self._state.is_working else {"target", "tuned"}
        return condense(notice for notice in notices_to_show(study) if notice.code not in unsaid)

    def _why_no_forest(self, study: Study) -> Verdict:
        if study.plan and study.plan.problem:
            return Verdict("There is nothing to train yet.", study.plan.problem)
        trees = words.count(study.settings.n_trees, "tree")
        if isinstance(obstacle := self._state.obstacle, WouldNotFit):
            return Verdict("This forest would not fit in memory.", str(obstacle))
        if obstacle:
            return Verdict(
                f"Growing {trees} will take {obstacle}.", "Press Train to start, or ask for fewer trees."
            )
        return Verdict("No forest has been grown with these settings.", f"Press Train to grow {trees}.")

    def _say_working(self) -> None:
        self._say(Verdict("Growing the forest…", "The verdict follows when the last tree is in."))

    def _say(self, said: Verdict) -> None:
        self._giving_way.stop()
        self._judged = ()
        self.headline.setText(said.headline)
        self.also.setText(said.also)
        self.detail.setText(said.detail)
        self._share_lines()
