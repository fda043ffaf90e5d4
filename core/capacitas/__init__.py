"""Capacitas learns how people rank things, and shows why.

``__init__.pyi`` lists the public names. They load on first use, so that the command line starts
without waiting for scikit-learn.
"""

import lazy_loader

__version__ = "0.2.0"
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
