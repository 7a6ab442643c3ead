"""A map of the rows: classical scaling of the distances sqrt(1 - proximity)."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse.linalg import LinearOperator, eigsh

from rfstudio.forest.fit import Fit
from rfstudio.forest.proximity import Proximity
from rfstudio.kernels.layout import Array
from rfstudio.progress import Progress
from rfstudio.threads import Workers

N_AXES = 4
_MIN_ROWS_OUT_OF_BAG = 2
_MAX_ROWS_SOLVED_DENSELY = 40  # the iterative solver needs more rows than it keeps vectors
_MAX_ROWS_SOLVED_EXACTLY = 1000
_TOLERANCE_ON_LARGE_TABLES = 1e-4  # far below a pixel


@dataclass(frozen=True, eq=False)
class ProximityMap:
    coordinates: Array  # [row, axis]; NaN for a row that was never out of bag
    axis_shares: Array  # of all the variation
    out_of_bag: bool


def draw_map(
    fit: Fit, progress: Progress | None = None, n_threads: int | None = None, *, out_of_bag: bool = True
) -> ProximityMap:
    progress = progress or Progress()
    progress.begin("Drawing the map")
    out_of_bag = (
        out_of_bag and not fit.is_cross_validated and int(fit.oob.covered.sum()) >= _MIN_ROWS_OUT_OF_BAG
    )
    with Workers(n_threads) as workers:
        proximity = Proximity(fit, out_of_bag, workers, progress)
        n_rows = len(proximity.rows)
        variation = (n_rows - proximity.times(np.ones(n_rows)).mean()) / 2
        axes, sizes = np.zeros((n_rows, N_AXES)), np.zeros(N_AXES)
        if variation > 1e-9 * n_rows:  # otherwise all rows stand in one place
            values, vectors = _leading_axes(proximity)
            sizes[: len(values)] = np.where(values > 1e-12 * variation, values, 0)
            axes[:, : len(values)] = vectors
            axes *= np.sqrt(sizes) * np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(N_AXES)])
            sizes /= variation
    coordinates = np.full((fit.dataset.n_rows, N_AXES), np.nan)
    coordinates[proximity.rows] = axes
    return ProximityMap(coordinates, sizes, out_of_bag)


def _leading_axes(proximity: Proximity) -> tuple[Array, Array]:
    """Eigenvalues, largest first, and eigenvectors of the doubly centred P / 2."""
    n_rows = len(proximity.rows)

    def centred_product(vector: Array) -> Array:
        product = proximity.times(vector.ravel() - vector.mean())
        return (product - product.mean()) / 2

    if n_rows <= _MAX_ROWS_SOLVED_DENSELY:
        values, vectors = np.linalg.eigh([centred_product(unit) for unit in np.eye(n_rows)])
    else:
        operator = LinearOperator((n_rows, n_rows), centred_product, dtype=np.float64)
        tolerance = 1e-12 if n_rows <= _MAX_ROWS_SOLVED_EXACTLY else _TOLERANCE_ON_LARGE_TABLES
        values, vectors = eigsh(operator, N_AXES, which="LA", tol=tolerance, rng=0)
    leading = np.argsort(-values, kind="stable")[:N_AXES]
    return values[leading], vectors[:, leading]
