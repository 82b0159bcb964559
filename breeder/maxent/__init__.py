"""MaxEnt and Winnow learners with real-valued weights, on tableaux (see docs/maxent.md)."""

import lazy_loader

# The names are listed in __init__.pyi and load on first use, which keeps start-up short.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
