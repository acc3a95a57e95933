"""The guide's linear half: a smooth curve for each column, shrunk by how much the column has to say."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import sqrt

import numpy as np
from scipy.special import ndtri
from sklearn.linear_model import LogisticRegression, Ridge

from trees.core.data.table import Array
from trees.core.guide.coarse import WIDTH, CoarseColumn

_BEND = 0.4  # of a curve's first wave, beside its straight part
_FLAG = 1.5  # of a category or a blank
_FIRST_VARIANCE = 0.04  # of a coefficient
_ROUNDS = 6
_PRIOR_TERMS, _PRIOR_SHARE = 0.1, 0.2  # a column's variance leans this much on this share of the common one


@dataclass(frozen=True, eq=False)
class Additive:
    """Log-odds, or a number in standard deviations, as a sum over the columns."""

    intercept: Array
    parts: Array  # [column, code, output]

    def __call__(self, codes: Array) -> Array:
        return sum((part[own] for part, own in zip(self.parts, codes.T, strict=True)), self.intercept)


def fit_additive(
    columns: Sequence[CoarseColumn], codes: Array, y: Array, weight: Array, n_classes: int
) -> Additive:
    """Ridge regression. Each column's penalty is found by MacKay's evidence, so that noise drops out."""
    shares = [np.bincount(own, weight, WIDTH) / weight.sum() for own in codes.T]
    bases = [*map(_basis, columns, shares)]
    owner = np.repeat(np.arange(len(bases)), [basis.shape[1] for basis in bases])
    terms = np.hstack([basis[own] for basis, own in zip(bases, codes.T, strict=True)])
    scale = np.full(len(owner), sqrt(_FIRST_VARIANCE), np.float32)
    coefficients, intercept, curvature = _solved(terms * scale, y, weight, n_classes)
    if n_classes <= 2:
        information = terms.T @ (terms * curvature[:, None].astype(np.float32))
        scale = _relevance(information.astype(float), coefficients[0] * scale, scale, owner).astype(
            np.float32
        )
        coefficients, intercept, curvature = _solved(terms * scale, y, weight, n_classes)
    parts = np.array([basis @ (coefficients * scale).T[owner == i] for i, basis in enumerate(bases)])
    return Additive(intercept, parts)


def _basis(column: CoarseColumn, shares: Array) -> Array:
    """[code, term], centred: normal scores and three waves along an order, and a flag for each other code."""
    n, terms = column.n_ordinary if column.in_order else 0, [np.zeros(WIDTH)]
    if total := shares[:n].sum():
        ranks = (shares[:n].cumsum() - shares[:n] / 2) / total
        waves = [np.cos((k + 1) * np.pi * ranks) * _BEND / k for k in range(1, min(4, n - 1))]
        terms = [np.pad(curve, (0, WIDTH - n)) for curve in (ndtri(ranks.clip(0.002, 0.998)), *waves)]
    terms += [_FLAG * (np.arange(WIDTH) == code) for code in np.flatnonzero(shares) if code >= n]
    basis = np.column_stack(terms)
    return (basis - shares @ basis).astype(np.float32)


def _solved(terms: Array, y: Array, weight: Array, n_classes: int) -> tuple[Array, Array, Array]:
    """[output, term], the intercepts, and each row's curvature of the loss."""
    if not n_classes:
        ridge = Ridge().fit(terms, y, weight)
        noise = max(0.01, np.average((y - ridge.predict(terms)) ** 2, weights=weight))
        return ridge.coef_[None], np.array([ridge.intercept_]), weight / noise
    model = LogisticRegression(
        solver="newton-cholesky" if n_classes == 2 else "lbfgs", tol=1e-3, max_iter=200
    )
    model.fit(terms, y, weight)
    chance = model.predict_proba(terms)[:, -1]
    return model.coef_, model.intercept_, weight * chance * (1 - chance)


def _relevance(information: Array, fitted: Array, scale: Array, owner: Array) -> Array:
    """Each term's prior standard deviation as the rows support it, with the loss taken as a parabola."""
    variances = scale.astype(float) ** 2
    pull = information @ fitted + fitted / variances
    for _round in range(_ROUNDS):
        covariance = np.linalg.inv(information + np.diag(1 / variances))
        squares = np.bincount(owner, (covariance @ pull) ** 2)
        settled = np.bincount(owner, 1 - covariance.diagonal() / variances)
        common = squares.sum() / max(settled.sum(), 1e-9)
        variances = ((squares + _PRIOR_TERMS * _PRIOR_SHARE * common) / (settled + _PRIOR_TERMS) + 1e-8)[
            owner
        ]
    return np.sqrt(variances)
