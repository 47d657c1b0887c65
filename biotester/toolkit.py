"""The helpers with which the built-in evaluations read, count and report. The manual's page on them is made from this.

An evaluation imports nothing from the layers below it but these and the names of `biotester` itself.
"""

from biotester.core import progress, refusals, scripts
from biotester.core.arrays import Array
from biotester.core.collector import Keep
from biotester.core.counts import (
    UNLABELLED,
    Count,
    Counts,
    Json,
    Scores,
    add_counts,
    f_measure,
    is_counted,
    macro_scores,
    precision_recall_f1,
    ratio,
    sum_labels,
)
from biotester.core.errors import NothingToScoreError, blame, class_name, listed, missing_extra, plural, show
from biotester.core.examples import Example, field
from biotester.core.interfaces import LabelledRows, LabellingParser, preferred_method
from biotester.core.misses import Position
from biotester.core.naming import names_its_files
from biotester.core.notices import NoticeKind, Notices
from biotester.core.options import Reader, converted, options_of, sorted_strings
from biotester.core.paths import Encoding, StrPath, atomic_folder, atomic_text, is_stream
from biotester.core.redaction import digested, digested_name
from biotester.core.refusals import original_option
from biotester.core.result import Curves
from biotester.core.slices import count_words, in_natural_order, length_range, short_length
from biotester.core.table import Rows, inert, printable, score_rows, text_table
from biotester.core.test_discrete import NULL_LABEL, PairRules, check_label, confusion
from biotester.core.threads import ahead, in_threads
from biotester.core.token import link
from biotester.files.cutting import CannotSplitError, cut_files
from biotester.files.dialect import SPACES
from biotester.files.encodings import advice_for, encoding_of
from biotester.files.frames import Frame, data_frame, id_text
from biotester.files.headings import has_role, is_index, is_known, plain_name
from biotester.files.jsonfiles import members_of_object, parse_json, read_json_blocks, read_json_lines
from biotester.files.parquet import holds_records, is_parquet
from biotester.files.roles import Fits, UnclearRolesError, columns_of, is_plain
from biotester.files.table import Cells, Table, count_known, picker
from biotester.files.text import (
    ARCHIVE_SUFFIXES,
    MAX_UNPACKED_BYTES,
    check_rereadable,
    check_unpacked_size,
    companions_of,
    decode,
    display_name,
    is_litter,
    plain_suffix,
    read_blocks,
    read_chunks,
    read_text,
    rereadable,
)
from biotester.files.workbooks import is_workbook
from biotester.files.xmlfiles import Element, xml_elements, xml_start
from biotester.running.feeder import Batch, NumberedBatches
from biotester.running.loading import find, typed
from biotester.running.roles import Role
from biotester.running.workers import Workers

# Types
__all__ = [
    "Array",
    "Count",
    "Counts",
    "Curves",
    "Encoding",
    "Example",
    "Json",
    "Keep",
    "Position",
    "Rows",
    "Scores",
    "StrPath",
]

# Counts and scores
__all__ += [
    "NULL_LABEL",
    "UNLABELLED",
    "PairRules",
    "add_counts",
    "check_label",
    "confusion",
    "f_measure",
    "is_counted",
    "macro_scores",
    "precision_recall_f1",
    "ratio",
    "sum_labels",
]

# Options and slices
__all__ += [
    "Reader",
    "converted",
    "count_words",
    "in_natural_order",
    "length_range",
    "options_of",
    "original_option",
    "scripts",
    "short_length",
    "sorted_strings",
]

# Messages and notices
__all__ += [
    "NothingToScoreError",
    "NoticeKind",
    "Notices",
    "blame",
    "class_name",
    "listed",
    "missing_extra",
    "plural",
    "progress",
    "refusals",
    "show",
]

# Reports and outputs
__all__ += [
    "atomic_folder",
    "atomic_text",
    "digested",
    "digested_name",
    "inert",
    "is_stream",
    "names_its_files",
    "printable",
    "score_rows",
    "text_table",
]

# Text, JSON and XML
__all__ += [
    "ARCHIVE_SUFFIXES",
    "MAX_UNPACKED_BYTES",
    "Element",
    "advice_for",
    "check_rereadable",
    "check_unpacked_size",
    "companions_of",
    "decode",
    "display_name",
    "encoding_of",
    "is_litter",
    "members_of_object",
    "parse_json",
    "plain_suffix",
    "read_blocks",
    "read_chunks",
    "read_json_blocks",
    "read_json_lines",
    "read_text",
    "rereadable",
    "xml_elements",
    "xml_start",
]

# Tables
__all__ += [
    "SPACES",
    "Cells",
    "Fits",
    "Frame",
    "Table",
    "UnclearRolesError",
    "columns_of",
    "count_known",
    "data_frame",
    "has_role",
    "holds_records",
    "id_text",
    "is_index",
    "is_known",
    "is_parquet",
    "is_plain",
    "is_workbook",
    "picker",
    "plain_name",
]

# Plug-ins
__all__ += [
    "Batch",
    "LabelledRows",
    "LabellingParser",
    "NumberedBatches",
    "Role",
    "field",
    "find",
    "link",
    "preferred_method",
    "typed",
]

# Sharing work
__all__ += ["CannotSplitError", "Workers", "ahead", "cut_files", "in_threads"]
