from .effects import effect_plot as effect_plot
from .inspection import confusion_matrix as confusion_matrix
from .inspection import explanation_bars as explanation_bars
from .inspection import reliability_diagram as reliability_diagram
from .splines import effect_curves as effect_curves
from .training import Curve as Curve
from .training import training_curves as training_curves
