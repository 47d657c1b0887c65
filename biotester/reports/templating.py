"""The Jinja environment of the pages, which escapes whatever it is given."""

from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from biotester.core.table import cell

FOLDER = Path(__file__).with_name("templates")
TEMPLATES = Environment(
    loader=FileSystemLoader(FOLDER), autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
)
TEMPLATES.filters["cell"] = cell
