"""An earlier model as the prior mean: its features, grown by what is new, and its weights."""

import io
import math
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

import numpy as np

from maxent_core.base.arrays import Floats, Mask
from maxent_core.base.errors import Cure, InputError, counted, listing, quoted, quoted_listing
from maxent_core.base.notices import Notice
from maxent_core.config import Config
from maxent_core.config.carried import RULE_SETTINGS
from maxent_core.config.given import GivenFile
from maxent_core.config.wording import short_name, shown
from maxent_core.data.dataset import FEATURE_ROLES, Dataset
from maxent_core.data.label_matching import require_common_label, with_classes
from maxent_core.evaluation.folds import Fold
from maxent_core.evaluation.scored import Scored
from maxent_core.features.block import Block
from maxent_core.features.categorical import CategoryBlock
from maxent_core.features.encoder import EncoderBlock
from maxent_core.features.feature_map import FeatureMap
from maxent_core.features.matrix import MatrixBlock
from maxent_core.features.sparse_column import SparseColumnBlock
from maxent_core.features.terms import Scaling, spans
from maxent_core.features.text import TextBlock
from maxent_core.model import Model
from maxent_core.model.file import read_model, write_model
from maxent_core.model.off_topic import bar_of, with_class
from maxent_core.priors.base import Prior, Pull
from maxent_core.priors.rehearsal import with_rehearsal
from maxent_core.priors.strength import CHOOSING, best_of, brought, chosen_strength, judging_folds
from maxent_core.problem.posed import Posed, evidence_rows, pose, pose_scaled
from maxent_core.problem.prepared import Additions, Prepared
from maxent_core.problem.trials import tried
from maxent_core.smoothing.evidence import BIAS_SCALE
from maxent_core.smoothing.updating import Scales, update_scales
from maxent_core.solvers.quick import LOOSEST

# Shares of σ² with which the words may move.
_FREEDOMS, _USUAL_FREEDOM = (0.001, 0.01, 0.1, 1.0, 10.0), 0.1
_STRENGTHS = (0.0, 0.5, 1.0)
# How far a table's bias may move, unless there is a new class.
_BIAS_CHANGE = 0.5


def model_as_file(model: Model, name: str = "earlier.maxent") -> GivenFile:
    """Its own prior mean is of no use to the next model, and would double the size."""
    file = io.BytesIO()
    write_model(replace(model, prior_mean=None), file)
    return GivenFile.of(name, file.getvalue())


@lru_cache(maxsize=1)
def earlier_model(file: GivenFile) -> Model:
    return read_model(io.BytesIO(file.read()), file.title)


class EarlierModelPrior(Prior):
    """On a row without new words or categories, its weights give the earlier model's scores."""

    def __init__(self, dataset: Dataset, config: Config) -> None:
        super().__init__(dataset, config)
        assert config.prior_model
        self.model = model = earlier_model(config.prior_model)
        # As it was trained, with any off-topic class among the others.
        is_apart = model.off_topic_label and dataset.off_topic_class not in (None, *model.classes)
        self._whole = with_class(model, dataset.off_topic_class) if is_apart else model
        self.roles = _roles(model, dataset, quoted(config.prior_model.title))
        # The folds on which the words were found to have moved, if they were.
        self._moved_on: list[Fold] = []
        self.temperature, self.row_hashes = model.temperature, model.row_hashes
        self.lift = model.off_topic.lift if model.off_topic and model.off_topic_label else None
        self.bar = bar_of(model)
        if not len(dataset.rows("train")):  # no new row shows how numbers are written
            self.readings, self.term_means = model.readings, self._whole.term_means
        key = config.prior_model, config.min_count, dataset.off_topic_class
        self.additions = Additions(key, self._whole.classes, features=self._features)
        self.notices = tuple(self._notices(dataset))

    @classmethod
    def in_its_spelling(cls, dataset: Dataset, config: Config) -> Dataset:
        assert config.prior_model
        if not dataset.options.merge_labels:
            return dataset
        model = earlier_model(config.prior_model)
        _roles(model, dataset, quoted(config.prior_model.title))  # the plainer refusal comes first
        dataset = with_classes(dataset, model.labels)
        require_common_label(dataset.labels_in(), model.classes, quoted(dataset.name))
        return dataset

    @classmethod
    def seen_rows(cls, dataset: Dataset, config: Config) -> Mask:
        prior = cls(dataset, config)
        # Rows with its off-topic label will be taken for such, and so can't judge the classes.
        is_off_topic = dataset.labels == cls.off_topic_label(config)
        return prior.model.has_seen(dataset, prior.roles) | is_off_topic

    @classmethod
    def off_topic_label(cls, config: Config) -> str | None:
        assert config.prior_model
        return earlier_model(config.prior_model).off_topic_label

    def _notices(self, dataset: Dataset) -> Iterator[Notice]:
        def named(classes: set[str]) -> str:
            return (
                f"{counted(len(classes), 'class', 'classes')} ({quoted_listing(sorted(classes))})"
            )

        columns = (name for name, role in dataset.roles.items() if role in FEATURE_ROLES)
        if unused := [name for name in columns if name not in self.roles]:
            lacks = f"The earlier model has no column {quoted_listing(unused)}"
            yield Notice("columns-unused", f"{lacks}, so none is used now.")
        old, new = set(self.model.classes), set(dataset.labels[dataset.rows("train")])
        new.discard(dataset.off_topic_class)
        if new - old:
            yield Notice("classes-added", f"New since the earlier model: {named(new - old)}.")
        if not len(dataset.rows("train")):
            stays = "There are no labelled training rows, so the earlier model stays as it is."
            yield Notice("no-rows", stays)
        elif old - new:
            kept = f"Kept from the earlier model, with no new rows: {named(old - new)}."
            yield Notice("classes-kept", kept)
        rules = (
            self.model.config.changes_from(Config()).items()
            - self.model.config.changes_from(self.config).items()
        )
        if carried := [
            f"{short_name(n)} {shown(v)}" for n, v in sorted(rules) if n in RULE_SETTINGS
        ]:
            yield Notice("rules-carried", f"As in the earlier model: {listing(carried, 9)}.")
        if not self.row_hashes and self.model.features.roles:
            yield Notice(
                "seen-rows-unknown",
                "The earlier model doesn't record its training rows. If any of them are here, "
                "the figures are too good.",
                is_grave=True,
            )

    def _features(self, train: Dataset) -> FeatureMap:
        old, texts = self.model.features, [c for c, role in self.roles.items() if role == "text"]
        blocks = (_grown(block, train, texts, self.config) for block in old.blocks)
        return FeatureMap(self.roles, tuple(blocks), old.bias)

    def _weights(self, prepared: Prepared) -> Floats:
        """New features and classes get zeros."""
        old, new = self.model.features, prepared.features
        rows = np.full(old.width, new.width - 1)
        grown = (block for block in new.blocks if block.kind != "meanings")
        for parent, block in zip(old.blocks, grown, strict=True):
            own = np.arange(parent.width)
            if isinstance(block, TextBlock) and isinstance(parent, TextBlock):
                own[len(parent.word_terms) :] += len(block.word_terms) - len(parent.word_terms)
            rows[old.spans[parent]] = new.spans[block].start + own
        weights = np.zeros((new.width, len(prepared.classes)), self.model.weights.dtype)
        columns = [prepared.classes.index(label) for label in self._whole.classes]
        weights[rows[:, None], columns] = self._whole.weights
        return weights

    def pose(self, prepared: Prepared) -> Posed:
        config = self.config
        if not len(prepared.train):
            return replace(pose(prepared, config), scales=self.model.scales)
        if not config.learns_variances:
            return with_rehearsal(pose(prepared, config), self._whole, prepared, config.seed)
        weights, sigma = self._weights(prepared), math.sqrt(min(config.sigma2, LOOSEST))
        own, change = prepared.derived.get("update", lambda: self._table_scales(prepared, weights))
        blocks = [block for _, block, _ in spans(prepared.features)]
        has_words = len(prepared.features.table_blocks) < len(prepared.features.blocks)
        bias = _BIAS_CHANGE if prepared.classes == self._whole.classes else BIAS_SCALE

        def posed_with(freedom: float, factor: float = 1.0) -> Posed:
            rest = sigma * math.sqrt(freedom) if has_words else bias
            scales = [math.sqrt(factor) * change.get(block, rest) for block in blocks]
            posed = pose_scaled(prepared, config, Scaling(prepared.features, scales))
            return with_rehearsal(posed, self._whole, prepared, config.seed)

        freedom = _USUAL_FREEDOM
        if has_words and (folds := judging_folds(prepared, config.seed)):

            def trial(freedom: float) -> Scored:
                return tried(prepared, posed_with(freedom), folds, lambda fold: weights, CHOOSING)

            # Held-out rows can't tell what is forgotten of a class that has none.
            values = [f for f in _FREEDOMS if prepared.has_every_class or f <= _USUAL_FREEDOM]
            freedom = best_of(values, _USUAL_FREEDOM, trial)
            self._moved_on = folds if freedom > _USUAL_FREEDOM else []
        # The bands are those of the new rows alone, since the earlier rows are not at hand.
        scales = tuple(own.get(block, sigma if has_words else BIAS_SCALE) for block in blocks)
        return replace(posed_with(freedom, config.variance_factor), scales=scales)

    def _learned_blocks(self, prepared: Prepared) -> list[Block]:
        """Return those for which the new rows say how far they may move."""
        return prepared.features.table_blocks

    def _table_scales(self, prepared: Prepared, weights: Floats) -> tuple[Scales, Scales]:
        if not (blocks := self._learned_blocks(prepared)):
            return {}, {}
        scores = prepared.designs["train"].scores(weights) / self.temperature
        earlier_rows = self.model.training_rows or len(prepared.train)
        return update_scales(blocks, evidence_rows(prepared), scores, earlier_rows)

    def pull(self, prepared: Prepared, posed: Posed, with_curves: bool) -> Pull:
        """The earlier weights are taken as they are, unless the new rows contradict them."""
        scale, weights = self.config.scale, self._weights(prepared)
        scale = scale if isinstance(scale, float) or self._moved_on else "none"
        judges = prepared, posed, self._moved_on
        strength = chosen_strength(scale, _STRENGTHS, 1.0, lambda k: k * weights, judges)
        return brought(prepared, posed, strength.k * weights, strength)

    def baselines(self, rows: Dataset) -> dict[str, tuple[Model, Dataset]]:
        if self.roles:
            names = list(self.model.features.roles)
            rows = replace(rows, inputs=rows.inputs[list(self.roles)].set_axis(names, axis=1))
        return {"earlier": (self.model, rows)}


def _roles(model: Model, data: Dataset, title: str) -> dict[str, str]:
    """The model's columns, as this data names them: a lone text column may have another name."""
    roles, texts = model.features.roles, data.columns("text")
    own = [column for column, role in roles.items() if role == "text"]
    if len(own) == len(texts) == 1 and own[0] not in data.roles:
        roles = {texts[0] if column in own else column: role for column, role in roles.items()}
    matrices = [b.size for b in model.features.blocks if isinstance(b, MatrixBlock)]
    is_other_matrix = matrices != ([] if data.roles else [data.inputs.shape[1]])
    if is_other_matrix or any(column not in data.roles for column in roles):
        theirs = quoted_listing(data.roles, 8) or f"{data.inputs.shape[1]:,} sparse features"
        raise InputError(
            f"The earlier model {title} is for other columns: it needs "
            f"{quoted_listing(roles, 8) or f'{matrices[0]:,} sparse features'}, and this data has "
            f"{theirs}. Give a model of this data, or rename the columns.",
            Cure("prior_model"),
        )
    for column, role in roles.items():
        if (found := data.roles[column]) != role and {found, role} != {"text", "category"}:
            raise InputError(
                f"The earlier model {title} needs column {quoted(column)} in the role {role}, and "
                f"here its role is {found}. Give it the same role.",
                Cure("prior_model" if role == "sparse" else role),
            )
    return roles


def _grown(block: Block, train: Dataset, texts: list[str], config: Config) -> Block:
    """New words, categories and indices come after the old. Knots and surfaces stay as they are."""
    inputs = train.inputs
    if isinstance(block, TextBlock):
        return replace(block, columns=texts).grown(inputs, train.row_weights, config)
    if isinstance(block, EncoderBlock):
        return replace(block, columns=texts)
    if isinstance(block, CategoryBlock):
        unseen = inputs[block.codes(inputs) < 0]
        spelt = CategoryBlock.fit(inputs, block.column, block.case != "keep").spellings
        block = replace(block, spellings=sorted({*block.spellings, *spelt}))
        new = CategoryBlock.fit(unseen, block.column, block.case != "keep").levels
        return replace(block, levels=list(dict.fromkeys([*block.levels, *new])))
    if isinstance(block, SparseColumnBlock) and len(train):
        indices = SparseColumnBlock.fit(inputs, block.column).indices
        return replace(block, indices=list(dict.fromkeys([*block.indices, *indices])))
    return block
