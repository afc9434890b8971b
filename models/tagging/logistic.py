"""Logistic regression as a correction to scores that already exist."""

import numpy as np
import scipy  # it loads `optimize` at first use, which spares every process that trains nothing
from scipy import sparse, special


def fit_correction(
    features: np.ndarray | sparse.csr_array,
    targets: np.ndarray,
    weights: np.ndarray,
    *,
    offsets: np.ndarray,
    penalty: float,
    only_raise: bool = False,
) -> np.ndarray:
    """Return the coefficients that make `offsets + features @ coefficients` the logit of the targets.

    The L2 penalty pulls towards the offsets. scikit-learn's solver takes neither offsets nor bounds.
    """

    def loss(coefficients: np.ndarray) -> tuple[float, np.ndarray]:
        logits = offsets + features @ coefficients
        value = weights @ (np.logaddexp(0, logits) - targets * logits) + penalty / 2 * coefficients @ coefficients
        return value, features.T @ (weights * (special.expit(logits) - targets)) + penalty * coefficients

    start = np.zeros(features.shape[1])
    bounds = scipy.optimize.Bounds(0, np.inf) if only_raise else None
    options = {"maxiter": 80, "maxcor": 6, "ftol": 1e-5}
    return scipy.optimize.minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds, options=options).x
