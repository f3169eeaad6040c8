"""What a model keeps of its training rows, so that it needs none to explain itself or see drift."""

from dataclasses import dataclass

from maxent_core.base.arrays import Floats
from maxent_core.model.profile import Profile

LACKING = (
    "This model was saved without the averages of its training rows, from which a column's score "
    "is measured. Train it again with this release."
)


@dataclass(frozen=True, eq=False)
class TermMeans:
    """Each term's mean score over the training rows: a row per block and a column per class.

    Like the weights, they are not yet divided by the temperature.
    """

    scores: Floats
    # How much of that the prior mean gave. None stands for zeros.
    prior: Floats | None = None
    profile: Profile | None = None
