"""The Jinja environment of the pages, which escapes whatever it is given."""

from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from biotester.core.table import cell

STATIC = Path(__file__).with_name("static")
TEMPLATES = Environment(
    loader=FileSystemLoader([STATIC.with_name("templates"), STATIC]),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.filters["cell"] = cell
