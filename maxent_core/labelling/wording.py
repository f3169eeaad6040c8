"""What the user is told about the edits."""

from maxent_core.base.errors import Cure, counted, quoted
from maxent_core.base.notices import Notice
from maxent_core.labelling.labels import Labels
from maxent_core.store.labels import Edit


def describe_edit(labels: Labels, edit: Edit) -> str:
    """Say what one of the `labels.history` did, without a full stop."""
    if change := labels.names.changes.get(edit.token):
        old, new = quoted(change.old), quoted(change.new)
        return f"Merged {old} into {new}" if change.is_merge else f"Renamed {old} to {new}"
    row, label = f"row {edit.row.split(':')[1] if edit.row else ''}", quoted(edit.label)
    return {
        "label": f"Labelled {row} {label}",
        "skip": f"Skipped {row}",
        "keep": f"Kept the label of {row}",
        "drop": f"Dropped {row}",
        "add": f"Added the class {label}",
    }[edit.kind]


def label_notices(labels: Labels) -> list[Notice]:
    """Name the rows that can't be labelled, and the labels that are kept but not in use."""
    notices = list(labels.pool.notices)
    for column, count in (+labels.strays).items():
        kept = f"Kept, but not in use now: {counted(count, 'label')}"
        if column == labels.pool.label_column:
            message = (
                f"{kept} of rows that are now left out, or are read differently. To get them back, "
                "restore the files, the choice of rows and the reading options that you had."
            )
            notices.append(Notice("labels-not-in-use", message))
        else:
            message = f"{kept} for column {quoted(column)}. They return when it is the label."
            notices.append(Notice("labels-not-in-use", message, Cure("label", column)))
    return notices
