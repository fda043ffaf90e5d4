"""Label ranking: predicting, for each row, a ranking of a fixed set of labels.

A ranking is given by *positions*: each label's place, 1 being best and NaN not ranked. Its inverse,
the *ordering*, lists the labels place by place.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
