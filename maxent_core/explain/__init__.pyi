from .contributions import Explanation as Explanation
from .contributions import explain as explain
from .effects import CategoryEffect as CategoryEffect
from .effects import Effect as Effect
from .effects import column_effect as column_effect
from .overview import Overview as Overview
from .performance import Performance as Performance
from .weights import class_weights as class_weights
