"""Settings in words."""

from rfstudio import words
from rfstudio.forest.settings import ADVANCED, DECLARED, DEFAULTS, USUAL_SAMPLE_SIZES, Sampling, Settings
from rfstudio.study.history import DatasetKey
from rfstudio.tasks import Survival

_TOLD_TOGETHER = (
    "sampling",
    "sample_size",
    "features_per_tree",
)  # their words depend on each other, or on the data


def name_of(setting: str, known: Settings) -> str:
    """Returns what the window calls the value of a setting that has choices."""
    return DECLARED[setting].choices[getattr(known, setting)]


def tell_held_out(share: float) -> str:
    return f"{100 * share:g}% held out"


def departures(setup: DatasetKey, known: Settings) -> list[str]:
    """All that sets a forest apart from the default, other than L, p and the seed."""
    return [phrase for phrase, is_usual in _phrases(setup, known) if not is_usual]


def differences(setup: DatasetKey, known: Settings, other_setup: DatasetKey, other: Settings) -> list[str]:
    """What is so in the first and not in the other, apart from L and p."""
    pairs = zip(_phrases(setup, known), _phrases(other_setup, other), strict=True)
    parts = [
        phrase
        for (phrase, is_usual), (other_phrase, is_other_usual) in pairs
        if phrase != other_phrase and not (is_usual and is_other_usual)
    ]
    if setup.schema.task != other_setup.schema.task and isinstance(task := setup.schema.task, Survival):
        parts.append(f"until {task.endpoint.name}")
    if known.seed != other.seed:
        parts.append(f"seed {known.seed}")
    return parts + _reading_changes(setup, other_setup) + _feature_changes(setup, other_setup)


def data_changes(setup: DatasetKey, other: DatasetKey) -> list[str]:
    """How the rows and the features of the first differ from those of the other."""
    pairs = zip(_row_phrases(setup), _row_phrases(other), strict=True)
    parts = [phrase for (phrase, _), (other_phrase, _) in pairs if phrase != other_phrase]
    if setup.rows_left_out != other.rows_left_out and len(setup.rows_left_out) == len(other.rows_left_out):
        parts.append("not the same rows")
    return parts + _reading_changes(setup, other) + _feature_changes(setup, other)


def _reading_changes(setup: DatasetKey, other: DatasetKey) -> list[str]:
    if setup.other_reading == other.other_reading:
        if len(setup.steps) == len(other.steps):
            return ["other steps"] * (setup.steps != other.steps)
        return [f"prepared in {words.count(len(setup.steps), 'step')}" if setup.steps else "unprepared"]
    has_levels = {feature.name: feature.levels is not None for feature in other.schema.features}
    retyped = [
        f"{feature.name} as {'numbers' if feature.levels is None else 'categories'}"
        for feature in setup.schema.features
        if has_levels.get(feature.name) is (feature.levels is None)
    ]
    return retyped if 0 < len(retyped) <= 2 else ["another reading"]


def _feature_changes(setup: DatasetKey, other: DatasetKey) -> list[str]:
    then, now = set(setup.schema.feature_names), set(other.schema.feature_names)
    if 0 < len(then ^ now) <= 2:
        return [f"{'with' if name in then else 'without'} {name}" for name in sorted(then ^ now)]
    if len(then) == len(now):
        return ["other features"] if then != now else []
    return [words.count(len(then), "feature")]


def _phrases(setup: DatasetKey, known: Settings) -> list[tuple[str, bool]]:
    """Each aspect in words, and whether that is its default."""
    has_usual_size = known.sample_size == USUAL_SAMPLE_SIZES.get(known.sampling)
    size = "" if has_usual_size else f" of {100 * (known.sample_size or 1):g}%"
    usual = DEFAULTS | {"min_leaf": setup.schema.task.usual_leaf()}
    has_all = known.features_per_tree == len(setup.schema.features)
    per_tree = "all features" if has_all else words.count(int(known.features_per_tree or 0), "feature")
    return [
        (
            name_of("sampling", known).lower() + size,
            known.sampling is Sampling.BOOTSTRAP and has_usual_size,
        ),
        (f"{per_tree} per tree", has_all),
        *(
            (declared.tell(getattr(known, name)), getattr(known, name) == usual[name])
            for name, declared in ADVANCED.items()
            if name not in _TOLD_TOGETHER
        ),
        *_row_phrases(setup),
    ]


def _row_phrases(setup: DatasetKey) -> list[tuple[str, bool]]:
    design, n_left_out = setup.design, len(setup.rows_left_out)
    return [
        (f"grouped by {design.group}" if design.group else "not grouped", not design.group),
        (f"later by {design.time}" if design.time else "random rows", not design.time),
        (f"weighted by {design.weight}" if design.weight else "not weighted", not design.weight),
        ("copies together" if design.joins_copies else "copies apart", not design.joins_copies),
        ("drawn by class" if design.draws_by_class else "not drawn by class", not design.draws_by_class),
        (tell_held_out(setup.held_out) if setup.held_out else "no test", not setup.held_out),
        (f"{words.count(n_left_out, 'row') if n_left_out else 'no rows'} left out", not n_left_out),
    ]
