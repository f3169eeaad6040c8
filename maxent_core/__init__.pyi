from . import explain as explain
from . import plots as plots
from .base.errors import InputError as InputError
from .config import Config as Config
from .data.dataset import Dataset as Dataset
from .data.loading import load_dataset as load_dataset
from .data.options import DataOptions as DataOptions
from .estimator import MaxEntClassifier as MaxEntClassifier
from .experiments.label_check import suspect_rows as suspect_rows
from .experiments.tuning import Goal as Goal
from .experiments.tuning import Tuning as Tuning
from .experiments.tuning import tune as tune
from .explain.evaluation import Evaluation as Evaluation
from .explain.evaluation import evaluate as evaluate
from .model import Model as Model
from .model import Predictions as Predictions
from .model.file import load_model as load_model
from .model.file import save_model as save_model
from .reports.review import write_report as write_report
from .training import FeatureCache as FeatureCache
from .training import Fit as Fit
from .training import Report as Report
from .training import train as train
from .training.every_row import Folds as Folds
from .training.every_row import cross_validate as cross_validate
from .training.every_row import refit as refit

__version__: str
