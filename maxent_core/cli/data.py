"""`maxent data`"""

from maxent_core.base.errors import counted
from maxent_core.cli import console
from maxent_core.cli.flags import DataFiles, Flags, Json, data_flags, with_flags


@with_flags(data_flags())
def command(flags: Flags, data: DataFiles, as_json: Json = False) -> None:
    """Show what was read, and how."""
    from maxent_core.data.loading import NAMED_SETS, set_name

    dataset = flags.load(*data)
    counts = dataset.class_counts()
    named = NAMED_SETS.get(set_name(data[0]) or "")
    credit = {"credit": named.credit, "licence": named.licence} if named else {}
    console.notify(dataset.notices)
    if as_json:
        console.say_json(
            {
                "rows": len(dataset),
                "classes": counts.sum(axis=1).to_dict(),
                "columns": dataset.roles,
                "readings": {name: how.to_dict() for name, how in dataset.readings.items()},
                "splits": dataset.sizes(),
                "fingerprint": dataset.fingerprint,
                "notices": dataset.notices,
                **credit,
            }
        )
        return
    sizes = ", ".join(f"{size:,} {split}" for split, size in dataset.sizes().items())
    console.say(
        f"{dataset.name}: {counted(len(dataset), 'row')} ({sizes}), "
        f"{counted(len(counts), 'class', 'classes')}"
    )
    for name, value in credit.items():
        console.say(f"{name.capitalize()}: {value}")
    console.say()
    console.say_table([("column", "role"), *dataset.roles.items()])
    console.say()
    console.say_table([("class", *counts.columns), *counts.itertuples()])
