"""Labelling: the pool of a file's rows, the edits to their labels, and the row to ask next.

A *place* is always a row's index in the pool, and a *key* the name by which an edit finds the row.
A *position* is an index in a data set. A class has a *name*, an *identity* that outlasts its names,
and in a model a *code*.
"""

from maxent_core.labelling.book import AnsweredElsewhereError, LabelBook
from maxent_core.labelling.curve import Curve, CurvePoint
from maxent_core.labelling.download import download
from maxent_core.labelling.guide import Guess, Guide
from maxent_core.labelling.labels import Labels
from maxent_core.labelling.learner import Learner
from maxent_core.labelling.pool import Pool, Row
from maxent_core.labelling.practice import Practice
from maxent_core.labelling.queue import Suggestion, next_rows, suggestion
from maxent_core.labelling.race import RacePoint, describe_race
from maxent_core.labelling.review import Suspect, find_suspects
from maxent_core.labelling.wording import describe_edit, label_notices
from maxent_core.store.labels import Edit

__all__ = [
    "AnsweredElsewhereError",
    "Curve",
    "CurvePoint",
    "Edit",
    "Guess",
    "Guide",
    "LabelBook",
    "Labels",
    "Learner",
    "Pool",
    "Practice",
    "RacePoint",
    "Row",
    "Suggestion",
    "Suspect",
    "describe_edit",
    "describe_race",
    "download",
    "find_suspects",
    "label_notices",
    "next_rows",
    "suggestion",
]
