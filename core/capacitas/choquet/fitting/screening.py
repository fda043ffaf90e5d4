"""Whether larger sets of criteria have anything to add to a model, without fitting them.

A score test: the loss's pull on each row is a residual, which a set that is missing would explain.
"""

import numpy as np
from scipy.linalg import orth
from scipy.special import ndtri

from capacitas._util.arrays import Floats
from capacitas.capacity.subsets import Subsets
from capacitas.choquet.data.dataset import Evidence

_MOST_ROWS, _LEVEL = 5_000, 0.01


def has_promise(evidence: Evidence, fitted: Subsets, w: Floats, larger: Subsets) -> bool:
    """For weights ``w`` on the ``fitted`` sets, and evidence on the final utilities."""
    evidence = evidence.thinned(_MOST_ROWS)
    known, options = fitted.features(evidence.options), evidence.options
    pull, _ = evidence.oracle(known).pull(w @ known)
    basis = orth(np.column_stack([np.ones(len(options)), known.T]))
    new = larger.features(options)[larger.sizes > fitted.k]
    new, pull = new - new @ basis @ basis.T, pull - basis @ (pull @ basis)
    new = new[np.linalg.norm(new, axis=1) > 1e-8]
    z = np.abs(new @ pull) / np.sqrt(new**2 @ pull**2 + 1e-300)
    return bool(len(z) and z.max() > -ndtri(_LEVEL / 2 / len(z)))
