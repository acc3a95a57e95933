"""The guide's linear half: a smooth curve for each column, shrunk by how much the column has to say."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import scipy

from trees.core.data.sample import Sample
from trees.core.data.table import Array
from trees.core.engine.coarse.arrays import WIDTH
from trees.core.guide.coarse import CoarseColumn
from trees.core.guide.losses import Loss

_BEND = 0.4  # of a curve's first wave, beside its straight part
_FLAG = 1.5  # of a category or a blank
_FIRST_VARIANCE = 0.04  # of a coefficient
_ROUNDS = 6
_MOST_STEPS, _SETTLED = 30, 0.3  # a last step of Newton's brings less log-likelihood than this
_PRIOR_TERMS, _PRIOR_SHARE = 0.1, 0.2  # a column's variance leans this much on this share of the common one


@dataclass(frozen=True, eq=False)
class Additive:
    """Log-odds, or a number in standard deviations, as a sum over the columns."""

    intercept: Array
    parts: Array  # [column, code, output]

    def __call__(self, codes: Array) -> Array:
        return sum(
            (part.take(own, axis=0) for part, own in zip(self.parts, codes.T, strict=True)), self.intercept
        )


class Terms:
    """The columns as numbers, which serve for every fold. The first is the intercept's."""

    def __init__(self, columns: Sequence[CoarseColumn], codes: Array, weight: Array) -> None:
        shares = [np.bincount(own, weight, WIDTH) / weight.sum() for own in codes.T]
        self.bases = [*map(_basis, columns, shares)]
        self.owner = np.repeat(np.arange(len(columns)), [basis.shape[1] for basis in self.bases])
        own = (basis.T.take(own, axis=1) for basis, own in zip(self.bases, codes.T, strict=True))
        self.values = np.vstack([np.ones((1, len(codes)), np.float32), *own])  # [term, row]

    def fit(self, rows: Sample, train: Array) -> Additive:
        """Ridge regression. Each column's penalty is found by MacKay's evidence, so that noise drops out."""
        terms, loss = self.values.take(train, axis=1), Loss(rows.take(train), slice(None))
        variances, fitted = np.full(len(self.owner), _FIRST_VARIANCE), np.zeros((len(loss.start), len(terms)))
        fitted[:, 0] = loss.start
        if len(fitted) > 1:
            fitted = _descended(terms, loss, variances, fitted)
        else:
            fitted, information = _solved(terms, loss, variances, fitted)
            if loss.is_numeric:
                information /= max(0.01, 2 * loss.mean(fitted @ terms))
            variances = _relevance(information[1:, 1:], fitted[0, 1:], variances, self.owner)
            fitted = _solved(terms, loss, variances, fitted)[0]
        fitted = fitted.astype(np.float32)
        parts = [basis @ fitted[:, 1:].T[self.owner == i] for i, basis in enumerate(self.bases)]
        return Additive(fitted[:, 0], np.array(parts))


def _basis(column: CoarseColumn, shares: Array) -> Array:
    """[code, term], centred: normal scores and three waves along an order, and a flag for each other code."""
    n, terms = column.n_ordinary if column.in_order else 0, np.zeros((1, WIDTH))
    if total := shares[:n].sum():
        ranks = (shares[:n].cumsum() - shares[:n] / 2) / total
        waves = [np.cos((k + 1) * np.pi * ranks) * _BEND / k for k in range(1, min(4, n - 1))]
        terms = np.zeros((1 + len(waves), WIDTH))
        terms[:, :n] = scipy.special.ndtri(ranks.clip(0.002, 0.998)), *waves
    flags = _FLAG * (np.arange(WIDTH) == n + np.flatnonzero(shares[n:])[:, None])
    basis = np.vstack([terms, flags]).T
    return (basis - shares @ basis).astype(np.float32)


def _solved(terms: Array, loss: Loss, variances: Array, fitted: Array) -> tuple[Array, Array]:
    """By Newton's method, from `fitted`, [1, term]. Also gives the information in the rows."""
    stiffness, total = np.append(1e-6, 1 / variances), loss.total

    def penalised(fitted: Array) -> tuple[float, Array]:
        raw = fitted.astype(np.float32) @ terms
        return total * loss.mean(raw) + stiffness @ fitted[0] ** 2 / 2, raw

    lowest, raw = penalised(fitted)
    for _step in range(_MOST_STEPS):
        residual, curvature = loss.slopes(raw)
        scaled = terms * np.sqrt(curvature)
        information, pull = (scaled @ scaled.T).astype(float), terms @ residual[0] - stiffness * fitted[0]
        step = np.linalg.solve(information + np.diag(stiffness), pull)
        if pull @ step / 2 < _SETTLED:
            return fitted + step, information
        while (tried := penalised(fitted + step))[0] > lowest and np.abs(step).max() > 1e-6:
            step /= 2
        fitted, (lowest, raw) = fitted + step, tried
    return fitted, information


def _descended(terms: Array, loss: Loss, variances: Array, fitted: Array) -> Array:
    """For many classes, whose information would be too large a matrix."""
    from scipy.optimize import minimize  # slow to import

    stiffness, total = np.append(1e-6, 1 / variances), loss.total

    def penalised(flat: Array) -> tuple[float, Array]:
        own = flat.reshape(fitted.shape)
        raw = own.astype(np.float32) @ terms
        pull = loss.slopes(raw)[0] @ terms.T - stiffness * own
        return loss.mean(raw) + (stiffness * own**2).sum() / 2 / total, -pull.ravel() / total

    found = minimize(
        penalised, fitted.ravel(), jac=True, method="L-BFGS-B", options={"gtol": 2e-4, "maxiter": 200}
    )
    return np.reshape(found.x, fitted.shape)


def _relevance(information: Array, fitted: Array, variances: Array, owner: Array) -> Array:
    """Each term's prior variance as the rows support it, with the loss taken as a parabola."""
    pull = information @ fitted + fitted / variances
    for _round in range(_ROUNDS):
        covariance = np.linalg.inv(information + np.diag(1 / variances))
        squares = np.bincount(owner, (covariance @ pull) ** 2)
        settled = np.bincount(owner, 1 - covariance.diagonal() / variances)
        common = squares.sum() / max(settled.sum(), 1e-9)
        of_columns = (squares + _PRIOR_TERMS * _PRIOR_SHARE * common) / (settled + _PRIOR_TERMS) + 1e-8
        variances = of_columns[owner]
    return variances
