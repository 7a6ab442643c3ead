"""The engine behind scikit-learn's estimator interface. Needs the extra `[sklearn]`."""

import numbers
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_is_fitted, column_or_1d, validate_data

from rfstudio.analyses.accuracy import measure_accuracy
from rfstudio.analyses.importance import sum_gains
from rfstudio.data.dataset import Dataset
from rfstudio.data.schema import Feature, Schema
from rfstudio.data.table import as_numbers
from rfstudio.forest.fit import Fit
from rfstudio.forest.settings import FEATURE_RULES, MAX_SEED, Settings
from rfstudio.forest.threads import available_cores
from rfstudio.forest.training import Trainer
from rfstudio.forest.votes import Votes
from rfstudio.kernels.layout import Array

__all__ = ["ForestClassifier", "ForestRegressor"]


class _Forest(BaseEstimator):
    def __init__(
        self,
        n_estimators: int = 500,
        *,
        max_features: int | float | str | None = "default",
        min_samples_split: int | None = None,
        min_samples_leaf: int = 1,
        oob_score: bool = False,
        n_jobs: int | None = -1,
        random_state: Any = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.max_features = max_features
        self.min_samples_split = min_samples_split
        self.min_samples_leaf = min_samples_leaf
        self.oob_score = oob_score
        self.n_jobs = n_jobs
        self.random_state = random_state

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def apply(self, X: Any) -> Array:
        """The leaf of each row in each tree, as [row, tree]."""
        values = self._encode(X)
        return self._forest.leaves(values).astype(np.intp)

    def _train(self, X: Any, target: Array, classes: tuple[str, ...] = ()) -> Fit:
        table = self._check_table(X, reset=True)
        if len(table) != len(target):
            raise ValueError(f"X has {len(table)} rows but y has {len(target)}.")
        if isinstance(table, pd.DataFrame):
            features = tuple(Feature.of(name, series) for name, series in table.items())
        else:
            features = tuple(Feature(str(index)) for index in range(table.shape[1]))
        schema = Schema(features, "y", classes)
        dataset = Dataset(schema, _values(schema, table), np.array(target, np.float64), np.arange(len(table)))
        fit = Trainer(dataset, self._n_threads()).train(self._settings(len(features)))

        self._forest = fit.forest
        gains, _ = sum_gains(fit)
        self.feature_importances_ = gains / (gains.sum() or 1)
        return fit

    def _vote(self, X: Any) -> Votes:
        values = self._encode(X)
        return self._forest.predict(values, self._n_threads())

    def _encode(self, X: Any) -> Array:
        check_is_fitted(self)
        if isinstance(X, pd.DataFrame) and hasattr(self, "feature_names_in_"):
            X = _select_by_name(X, list(self.feature_names_in_))
        return _values(self._forest.schema, self._check_table(X, reset=False))

    def _check_table(self, X: Any, reset: bool) -> Any:
        """An array of floats, or a DataFrame whose columns are named by position."""
        if isinstance(X, pd.DataFrame):
            if X.empty or X.columns.has_duplicates:
                raise ValueError("X must have rows, columns, and no two columns of the same name.")
            validate_data(self, X, reset=reset, skip_check_array=True)
        else:
            X = check_array(X, dtype=None, ensure_all_finite=False) if np.ndim(X) != 2 else X
            text = np.asarray(X).dtype.kind in "US" or (
                np.asarray(X).dtype.kind == "O" and any(isinstance(cell, str) for cell in np.asarray(X).flat)
            )
            if not text:
                return validate_data(self, X, reset=reset, dtype=np.float64, ensure_all_finite=False)
            validate_data(self, X, reset=reset, skip_check_array=True)
            X = pd.DataFrame(X)
        return X.infer_objects().set_axis([str(index) for index in range(X.shape[1])], axis=1)

    def _settings(self, n_features: int) -> Settings:
        for name, least in (("n_estimators", 1), ("min_samples_leaf", 1), ("min_samples_split", 2)):
            value = getattr(self, name)
            is_default = name == "min_samples_split" and value is None
            if not is_default and not (isinstance(value, numbers.Integral) and int(value) >= least):
                raise ValueError(f"{name} must be a whole number of at least {least}, not {value!r}.")
        seed = self.random_state
        if not isinstance(seed, numbers.Integral):
            seed = check_random_state(seed).randint(MAX_SEED, dtype=np.int64)
        tried = _features_per_node(self.max_features, n_features)
        return Settings(
            int(self.n_estimators), tried, int(seed), self.min_samples_leaf, self.min_samples_split
        )

    def _n_threads(self) -> int:
        n_jobs = self.n_jobs or 1
        return n_jobs if n_jobs > 0 else max(1, available_cores() + 1 + n_jobs)


class ForestClassifier(ClassifierMixin, _Forest):
    """A random forest for classes. X may hold categories and gaps. See docs/python.md for the parameters."""

    def fit(self, X: Any, y: Any) -> Self:
        labels = _check_target(y, None)
        check_classification_targets(labels)
        self.classes_, target = np.unique(labels, return_inverse=True)
        fit = self._train(X, target, tuple(map(str, self.classes_)))
        if self.oob_score:
            self.oob_score_, self.oob_decision_function_ = 1 - fit.oob_error, fit.oob.shares
        return self

    def predict(self, X: Any) -> Array:
        winners = self._vote(X).predicted.astype(np.intp)
        return self.classes_[winners]

    def predict_proba(self, X: Any) -> Array:
        """The share of trees that vote for each of `classes_`."""
        return self._vote(X).shares


class ForestRegressor(RegressorMixin, _Forest):
    """A random forest for numbers. X may hold categories and gaps. See docs/python.md for the parameters."""

    def fit(self, X: Any, y: Any) -> Self:
        fit = self._train(X, _check_target(y, np.float64))
        if self.oob_score:
            self.oob_score_, self.oob_prediction_ = measure_accuracy(fit).r_squared, fit.oob.predicted
        return self

    def predict(self, X: Any) -> Array:
        return self._vote(X).predicted


def _check_target(y: Any, dtype: Any) -> Array:
    if y is None:
        raise ValueError("A forest requires y to be passed, but the target y is None.")
    labels = column_or_1d(y, warn=True)
    if pd.isna(labels).any():
        raise ValueError(f"y contains NaN or another gap, first at position {pd.isna(labels).argmax()}.")
    return check_array(labels, dtype=dtype, ensure_2d=False, input_name="y")


def _features_per_node(choice: Any, n_features: int) -> int | str | None:
    if choice is None or choice == "default" or choice in FEATURE_RULES:
        return {None: "all", "default": None}.get(choice, choice)
    if isinstance(choice, numbers.Integral):
        return int(choice)
    if isinstance(choice, float | np.floating) and 0 < choice <= 1:
        return max(1, int(choice * n_features))
    raise ValueError(
        f"max_features must be a count, a share, None or one of {FEATURE_RULES}, not {choice!r}."
    )


def _select_by_name(frame: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    if absent := [name for name in names if name not in frame.columns]:
        raise ValueError(f"X lacks columns that the forest was trained on: {absent}.")
    selected = frame[names]
    if repeated := list(selected.columns[selected.columns.duplicated()]):
        raise ValueError(f"X has more than one column called {repeated}.")
    return selected


def _values(schema: Schema, table: Any) -> Array:
    if not isinstance(table, pd.DataFrame) and any(feature.levels is not None for feature in schema.features):
        table = pd.DataFrame(table, columns=schema.feature_names)
    if isinstance(table, pd.DataFrame):
        numeric = [feature.name for feature in schema.features if feature.levels is None]
        infinite = {name: np.isinf(as_numbers(table[name])) for name in numeric}
        cells = [(int(rows.argmax()), name) for name, rows in infinite.items() if rows.any()]
        values = schema.encode(table)
    else:
        values = np.require(table, np.float64, ["C", "W", "A"])
        cells = np.argwhere(np.isinf(values))[:1].tolist() if np.isinf(values).any() else []
    if cells:
        raise ValueError("X contains infinity at row {}, column {}, counting from 0.".format(*cells[0]))
    return values
