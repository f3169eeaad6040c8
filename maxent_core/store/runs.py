"""A stored run, and the rows that it used."""

import hashlib
import json
from dataclasses import asdict, dataclass, replace

from maxent_core.base.errors import counted, listing
from maxent_core.config import Config
from maxent_core.config.resolving import resolve
from maxent_core.config.wording import describe
from maxent_core.data.dataset import Dataset
from maxent_core.evaluation.folds import Draw
from maxent_core.training import Report


@dataclass(frozen=True, eq=False)
class Run:
    id: int
    name: str
    created: str
    # The fingerprint of its data set.
    data: str
    data_name: str
    draw: Draw
    report: Report
    # The `pool_key` of its data set.
    pool: str = ""

    @property
    def data_key(self) -> str:
        """Under which the store keeps its data set."""
        return self.data + self.pool

    @property
    def title(self) -> str:
        return f"#{self.id} {self.name}"

    @property
    def entry(self) -> "RunEntry":
        report = self.report
        dev = report.metrics["dev"].accuracy if "dev" in report.metrics else None
        figures = (dev, report.accuracy, report.passes, report.seconds["fit"])
        return RunEntry(self.id, self.name, self.data, self.data_name, *figures)

    @property
    def config(self) -> Config:
        """The settings that repeat it, also if a user stopped it."""
        report = self.report
        was_stopped = report.stop == "stopped"
        return report.config.replace(max_passes=report.passes) if was_stopped else report.config

    def drawn_from(self, dataset: Dataset) -> Dataset:
        """The rows of its stored data set that it was given, read as its own file was."""
        return replace(self.draw.of(dataset), readings=self.report.readings or dataset.readings)


@dataclass(frozen=True)
class RunEntry:
    """What a list shows of a run. It is quick to read, so that a list can hold them all."""

    id: int
    name: str
    data: str
    data_name: str
    # Accuracies, for the splits that have rows.
    dev: float | None
    test: float | None
    passes: int
    seconds: float

    @property
    def title(self) -> str:
        return f"#{self.id} {self.name}"


def run_name(report: Report, dataset: Dataset) -> str:
    """Such as "accurate, σ² 30, without age": the settings, and what else sets the run apart."""
    parts = [describe(report.config)]
    if dataset.edited:
        parts.append(counted(dataset.edited.rows, "edited label"))
    if (origin := dataset.origin) and origin.options.ignore:
        parts.append(f"without {listing(origin.options.ignore, 3)}")
    if report.stop == "stopped":
        parts.append(f"stopped at pass {report.passes}")
    return ", ".join(parts)


def run_key(dataset: Dataset, config: Config, draw: Draw | None = None) -> str:
    """Equal for runs that are bound to give the same result."""
    data = dataset.fingerprint + pool_key(dataset, config)
    return key_by_fingerprint(data, resolve(config, dataset.roles.values()), draw)


def pool_key(dataset: Dataset, *configs: Config) -> str:
    """What follows the fingerprint in a key, where the unlabelled rows play a part."""
    return f"+{dataset.pool_digest}" if any(config.self_train for config in configs) else ""


def key_parts(key: str) -> tuple[str, str]:
    """The fingerprint and the `pool_key`."""
    data, plus, pool = key.partition("+")
    return data, plus + pool


def key_by_fingerprint(data: str, config: Config, draw: Draw | None = None) -> str:
    """Only what differs from the preset accurate counts, so a new setting changes no key."""
    settings, drawn, whole = config.to_dict(), asdict(draw or Draw()), asdict(Draw())
    changed = {name: settings[name] for name in config.changes_from(Config.preset("accurate"))}
    changed |= {name: file.digest for name, file in config.files.items()}
    return digest([data, changed, {n: value for n, value in drawn.items() if value != whole[n]}])


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:24]
