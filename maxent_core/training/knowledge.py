"""What the user brings beside the labelled rows, read and matched to the data."""

from dataclasses import dataclass, field, replace

import pandas as pd

from maxent_core.base.errors import Cure, InputError, counted, quoted, quoted_listing
from maxent_core.config import Config
from maxent_core.config.given import GivenFile
from maxent_core.data.dataset import Dataset, joined_text
from maxent_core.data.source import Source
from maxent_core.data.unlabelled import read_texts
from maxent_core.priors.earlier import Inherited
from maxent_core.priors.keywords import Keywords, for_classes, from_names, read_keywords


@dataclass(frozen=True, eq=False)
class Knowledge:
    # Those of the training rows, and any that only the keywords or the earlier model have.
    classes: tuple[str, ...]
    keywords: Keywords = field(default_factory=dict)
    # Unlabelled texts that play a part.
    pool: list[str] = field(default_factory=list)
    inherited: Inherited | None = None
    notices: tuple[str, ...] = ()

    @property
    def phrases(self) -> list[str]:
        return [phrase for own in self.keywords.values() for phrase in own]


def knowledge_of(dataset: Dataset, train: Dataset, config: Config) -> Knowledge:
    classes = set(train.labels)
    found = Knowledge(tuple(sorted(classes)))
    if config.prior_model:
        found = _with_earlier_model(config.prior_model, train, config)
    elif config.keywords:
        found = _with_keywords(dataset, classes, config.keywords)
    # With hardly any labelled row, the pool is all that can tell a common word from a rare one.
    if config.self_train or (config.keywords and len(classes) < 2):
        pool, notices = unlabelled_texts(dataset, config.unlabelled)
        found = replace(found, pool=pool, notices=(*found.notices, *notices))
    return found


def _with_earlier_model(file: GivenFile, train: Dataset, config: Config) -> Knowledge:
    inherited = Inherited.of(file, train, config.min_count)
    old, new, notices = set(inherited.model.classes), set(train.labels), list(inherited.notices)
    if added := sorted(new - old):
        notices.append(f"New since the earlier model: {_classes(added)}.")
    if not new:
        notices.append("There are no labelled training rows, so the earlier model stays as it is.")
    elif absent := sorted(old - new):
        notices.append(f"Kept from the earlier model, with no new rows: {_classes(absent)}.")
    return Knowledge(tuple(sorted(old | new)), inherited=inherited, notices=tuple(notices))


def _classes(names: list[str]) -> str:
    return f"{counted(len(names), 'class', 'classes')} ({quoted_listing(names)})"


def _with_keywords(dataset: Dataset, classes: set[str], given: GivenFile | str) -> Knowledge:
    if not dataset.columns("text"):
        raise InputError(
            "Keywords are looked for in text, and this data has no text column. "
            "Give a column the role of text, or leave the keywords out.",
            Cure("text"),
        )
    notices = []
    if isinstance(given, GivenFile):
        keywords = for_classes(read_keywords(given), classes if classes else set(dataset.labels))
        if len(classes) > 1 and not classes & keywords.keys():
            raise InputError(
                f"No label in {quoted(given.title)} is a class of this data: it has "
                f"{quoted_listing(keywords, 3)}, and the classes are "
                f"{quoted_listing(sorted(classes), 8)}. Spell them alike.",
                Cure("keywords"),
            )
        if classes and (added := sorted(keywords.keys() - classes)):
            notices.append(f"With keywords and no training rows: {_classes(added)}.")
    else:
        # The list of classes is the task itself. No held-out row's text or label is looked at.
        keywords = from_names(sorted(classes if len(classes) > 1 else set(dataset.labels)))
    if len(classes := classes | keywords.keys()) < 2:
        raise InputError(
            "A classifier needs at least two classes, and the labels and keywords name "
            f"{quoted_listing(classes) or 'none'}. Give keywords for each class.",
            Cure("keywords"),
        )
    return Knowledge(tuple(sorted(classes)), keywords, notices=tuple(notices))


def unlabelled_texts(dataset: Dataset, file: GivenFile | None) -> tuple[list[str], list[str]]:
    """Without the copies of dev and test rows, which must not enter a prior even unlabelled."""
    if not (columns := dataset.columns("text")):
        return [], []
    texts = list(dataset.unlabelled)
    if file:
        texts += read_texts(Source(file.title, file.read()), columns)
    held_out = joined_text(dataset.inputs[dataset.split != "train"], columns)
    keys = _keys([*texts, *held_out])
    own = keys[: len(texts)]
    is_copy = own.isin(keys[len(texts) :]) & (own != "")
    pool = [text for text, kept in zip(texts, ~is_copy & (own != ""), strict=True) if kept]
    notice = f"Left out {counted(is_copy.sum(), 'unlabelled row')} with a dev or test row's text."
    return pool, [notice] if is_copy.any() else []


def _keys(texts: list[str]) -> pd.Series:
    return pd.Series([" ".join(text.casefold().split()) for text in texts], dtype=object)
