"""A command's help: its main flags in full, and the others by name under their topics."""

import textwrap
from collections import defaultdict
from typing import Annotated, Any

import typer
from typer.core import TyperCommand


class ShortHelp(TyperCommand):
    """A flag's topic is its `rich_help_panel`, and a main flag has none."""

    def format_options(self, ctx: Any, formatter: Any) -> None:
        titles = {"argument": "Arguments", "option": "Options"}
        sections: dict[str, list[Any]] = defaultdict(list, {title: [] for title in titles.values()})
        for parameter in self.get_params(ctx):
            topic = getattr(parameter, "rich_help_panel", None)
            sections[topic or titles[parameter.param_type_name]].append(parameter)

        folded = []
        for title, own in sections.items():
            if title not in titles.values() and not ctx.meta.get(__name__):
                folded.append((title, " ".join(parameter.opts[0] for parameter in own)))
            elif records := [record for p in own if (record := p.get_help_record(ctx))]:
                with formatter.section(title):
                    formatter.write_dl(records)
        if folded:
            with formatter.section("More flags, which --help-all explains"):
                _write_unbroken(formatter, folded)


def _write_unbroken(formatter: Any, topics: list[tuple[str, str]]) -> None:
    """Lay out the topics' flags. The formatter's own wrapping would break one at a hyphen."""
    width = max(len(title) for title, _ in topics)
    for title, flags in topics:
        first = f"  {title:{width}}  "
        lines = textwrap.fill(
            flags,
            formatter.width,
            initial_indent=first,
            subsequent_indent=" " * len(first),
            break_on_hyphens=False,
        )
        formatter.write(f"{lines}\n")


def _print_all(context: typer.Context, is_asked: bool) -> None:
    if is_asked:
        context.meta[__name__] = True
        print(context.get_help())
        raise typer.Exit


HelpAll = Annotated[
    bool,
    typer.Option("--help-all", callback=_print_all, is_eager=True, help="Explain every flag."),
]
