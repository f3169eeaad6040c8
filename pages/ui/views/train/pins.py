"""The pins of the row to try. They are the setting `pinned`: a file, which is made in memory."""

from contextlib import suppress
from typing import Any

from maxent_core.base.errors import InputError
from maxent_core.config import Config
from maxent_core.config.given import pin_file
from maxent_core.model.pins import Pins
from pages.ui.session.tab import Session


def offered(session: Session) -> dict[str, Any]:
    """Return the settings' pins, also if training refuses them, so that they can be removed."""
    pins = None
    with suppress(InputError):  # which training shows
        pins = _in_use(session)
    off_topic = session.dataset.labelled_off_topic
    pairs = zip(pins.rows, pins.labels, strict=True) if pins else ()
    return {
        "rows": [{"row": row, "label": label} for row, label in pairs],
        "off_topic": off_topic.labels[0] if off_topic else None,
    }


def change(session: Session, row: dict[str, Any], label: str | None) -> None:
    """Pin a row in place of any pin that it has. Without a label, only remove that."""
    dataset, kept = session.dataset, []
    new = Pins.among(pin_file([(row, label or "?")]), dataset)
    if pins := _in_use(session):
        if pins.roles.keys() >= new.roles.keys():
            pins = pins.subset(~new.matches(pins.inputs))
        kept = list(zip(pins.rows, pins.labels, strict=True))
    kept += [(new.rows[0], label)] if label else []
    session.bring("pinned", pin_file(kept) if kept else None)
    if not session.trainer.follows_settings:
        session.trainer.start(dataset, session.config())


def _in_use(session: Session) -> Pins | None:
    file = session.space.store.with_files(Config(pinned=session.settings.text_of("pinned"))).pinned
    return Pins.among(file, session.dataset) if file else None
