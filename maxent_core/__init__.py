"""Maximum-entropy classifiers for texts and tables.

`MaxEntClassifier` is a scikit-learn estimator. `load_dataset`, `train` and `evaluate` do what the
`maxent` command does. `maxent_core.explain` looks inside a model, and `maxent_core.plots` draws.
"""

import lazy_loader

__version__ = "0.1.0"

# __init__.pyi lists the interface. Each name is imported on first use, so that `maxent --help`
# need not wait for NumPy and its kin.
__getattr__, _, __all__ = lazy_loader.attach_stub(__name__, __file__)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
