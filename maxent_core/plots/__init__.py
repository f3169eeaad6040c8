"""Results in, Plotly figures out. They need no dashboard: in a notebook, call `.show()`."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
