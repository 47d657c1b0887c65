"""Fills the reference page from `biotester/__init__.pyi`, the one list of public names."""

import ast
from collections import defaultdict
from pathlib import Path

import biotester
from biotester.core.options import options_of

MARKER = "<!-- public names -->"
#: Headings for the package's folders, in the page's order. Any other folder follows under its own name.
HEADINGS = {
    "core": "Plug-ins, rules and results",
    "running": "Testers and jobs",
    "reports": "Reports and saved runs",
    "segments": "Tags and segments",
    "spans": "Spans",
    "anafora": "Anafora",
    "qa": "Question answering",
    "relations": "Relations",
    "triples": "Triples",
    "links": "Links",
    "ontology": "Ontology",
}


def names_by_folder():
    stub = ast.parse(Path(biotester.__file__).with_suffix(".pyi").read_text(encoding="utf-8"))
    found = defaultdict(list, {folder: [] for folder in HEADINGS})
    for statement in stub.body:
        if statement.module:
            found[statement.module.partition(".")[0]] += [alias.name for alias in statement.names]
    return found


def option_item(option):
    flags = ", ".join(f"`{flag}`" for flag in option.flags or [option.flag])
    meaning = option.help
    if option.choices:
        meaning += f" One of {', '.join(f'`{choice}`' for choice in option.choices)}."
    if option.read:
        meaning += " It takes a file's name."
    if option.collection:
        meaning += " Repeatable."
    return f"- **`{option.name}`** ({flags}; default `{option.default!r}`): {meaning}"


def entry(name):
    value = getattr(biotester, name)
    options = options_of(value) if isinstance(value, type) and issubclass(value, biotester.Rules) else {}
    if not options:
        return f"::: biotester.{name}"
    # The source of such a class says `option(...)` where a reader wants the default and the help.
    return "\n".join(
        [
            f"::: biotester.{name}",
            "    options: {merge_init_into_class: false, members: false, show_bases: false}",
            "",
            "**Options:**",
            "",
            *map(option_item, options.values()),
        ]
    )


def on_page_markdown(markdown, **_):
    if MARKER not in markdown:
        return markdown
    parts = []
    for folder, names in names_by_folder().items():
        parts.append(f"## {HEADINGS.get(folder, folder.capitalize())}")
        parts += [entry(name) for name in sorted(names) if name != "__version__"]
    parts += ["## biotester.seqeval", *(f"::: biotester.seqeval.{name}" for name in biotester.seqeval.__all__)]
    return markdown.replace(MARKER, "\n\n".join(parts))
