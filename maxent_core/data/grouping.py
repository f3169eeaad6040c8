"""Which rows belong together, and so stay on one side of every split."""

from collections.abc import Mapping

import pandas as pd
import regex

from maxent_core.base.arrays import Objects
from maxent_core.base.errors import Cure, InputError, quoted_listing

# As the option `group`, it says that a repeated id is no group.
NO_GROUP = "none"
_OWNERS = (
    "customer|client|user|patient|subject|participant|person|member|account|household|family"
    "|speaker|author|writer|respondent|student|employee|session|device"
)
is_id_name = regex.compile(
    rf"(?i:(.*[ ._-])?(id|uuid|guid)|id[ _-].*)|.*[a-z]I[Dd]"
    rf"|(?i:({_OWNERS})[ _-]?(id|no\.?|nr|nbr|number|key|name|#)?)"
).fullmatch
# Fewer values are the levels of a category, and could not be split three ways.
_FEWEST_GROUPS = 10


def repeated_id(columns: Mapping[str, Objects], labels: Objects, split: Objects) -> str | None:
    """Return the column that names whose row each is, such as customer_id, if there is one.

    A model would know a test row's owner from training, and look better than it is on new owners.
    """
    found = {}
    for name, cells in columns.items():
        rows = pd.DataFrame({"id": cells, "label": labels, "split": split})
        rows = rows[rows["id"] != ""]
        if not _FEWEST_GROUPS <= rows["id"].nunique() < 0.95 * len(rows):
            continue
        # The user's own split may test on known owners; and a class's own id is no owner's.
        is_shared = (rows.groupby("id")["split"].nunique() > 1).any()
        if not is_shared and not _is_of_classes(rows[rows["label"] != ""]):
            found[name] = rows["id"]
    # Keeping a customer together keeps each of their orders together too.
    for name, ids in found.items():
        if all((ids.groupby(other).nunique() <= 1).all() for other in found.values()):
            return name
    if found:
        raise InputError(
            f"The ids in {quoted_listing(found)} recur. Rows that share one should stay on one "
            "side of the split, if the model is meant for ids that it has not seen. Name the "
            "column to group by, or say that there is none.",
            *(Cure("group", name) for name in (*found, NO_GROUP)),
        )
    return None


def _is_of_classes(rows: pd.DataFrame) -> bool:
    return len(rows) > 0 and rows.groupby("label")["id"].nunique().median() == 1
