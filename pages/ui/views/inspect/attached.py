"""Files that go with the data set, each with reading options of its own."""

from functools import partial

from maxent_core.store.bookmarks import Upload
from pages.ui.session.draft import Draft
from pages.ui.session.tab import Session
from pages.ui.widgets.reading import OptionControls

OFF_TOPIC = "off topic"


def draft_of(session: Session, use: str, file: Upload) -> Draft:
    """What has been said about this file."""
    draft = session.choices.get(f"file_to_{use}")
    if draft is None or draft.file.digest != file.digest:
        draft = session.choices[f"file_to_{use}"] = Draft(file)
    return draft


def revise(session: Session, use: str, file: Upload, option: str, value: object) -> None:
    session.choices[f"file_to_{use}"] = draft_of(session, use, file).with_options(**{option: value})


def reading_controls(session: Session, use: str, file: Upload) -> None:
    draft = draft_of(session, use, file)
    controls = OptionControls(draft.options, partial(revise, session, use, file), use)
    controls.reading(draft.raw_rows(), draft.sheets, False)
