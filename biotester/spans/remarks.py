"""The remarks about spans. Each names the side that it is about."""

from biotester import remark

REPEATED_ITEMS = remark(
    "repeated-items", "{side}: left out {count} for being the same as another in the document.", "item"
)
REPEATED_DOCUMENTS = remark("repeated-documents", "{side}: it repeats {count} whole, counted once.", "document")
UNLISTED = remark("unlisted", "took {count} that the gold does not list for having no mentions.", "document")
SKIPPED = remark("not-annotated", "{side}: left out {count} that nobody annotated or accepted.", "document")
BARE_TEXTS = remark("bare-texts", "{side}: left out {count} without an .ann file.", "text")
NO_KEY = remark("no-key", "{side}: found no `{key}` in {count}, and took that for no spans.", "document")
CHOSEN_KEY = remark("chosen-key", "{side}: read the spans under `{key}`, and not those under `{other}`.")
CHOSEN_COLUMN = remark(
    "chosen-column", "{side}: column {column} was read, but column {other} holds tags too. To read that, say {flag}."
)
CHOSEN_UNIT = remark("chosen-unit", "{side}: its offsets count {unit}.")
REJECTED = remark("rejected", "{side}: left out {count} marked as rejected or ignored.", "span")
UNANNOTATED = remark("unannotated", "predicted: left out {count} where the gold is marked as unannotated.", "span")
LAST_ANNOTATION = remark("last-annotation", "{side}: took the last of one annotator's annotations in {count}.", "task")
UNREAD = remark("unread", "{side}: left {count} of the kind '{kind}' unscored.", "annotation")
ILL_FORMED = remark("ill-formed-tags", "{side}: discarded {count} of tags that the scheme does not allow.", "run")
PASSAGE_OFFSETS = remark("passage-offsets", "{side}: corrected the offset of {count} by its annotations.", "passage")
MISQUOTED = remark("misquoted", "{side}: the offsets of {count} cover other words than are quoted. {fate}", "span")
LOOSE_QUOTES = remark(
    "loose-quotes", "{side}: the quote of {count} differs from the text in letter case or punctuation alone.", "span"
)
TRIMMED = remark(
    "trimmed",
    "{side}: took white space off the edges, or out of the gaps, of {count}. brateval, and --original, count it.",
    "span",
)
ALIGNED_TEXTS = remark(
    "aligned-texts", "predicted: aligned {count} with the gold's, from which white space differs.", "text"
)
UNALIGNED_TEXTS = remark(
    "unaligned-texts",
    "predicted: white space differs from the gold's in {count}, which --original does not align.",
    "text",
)
PASSED_TEXT = remark("passed-text", "{side}: the tokens leave out some of the text in {count}.", "document")
NOT_IN_TEXT = remark(
    "not-in-text", "{side}: found no place left in the text for {count}. Such a string is wrong.", "string"
)
SEVERAL_PLACES = remark(
    "several-places", "{side}: found several possible places for {count}, and took the first.", "string"
)
BY_CONCEPTS = remark(
    "by-concepts", "{side}: scored the relations of {count} by the concept ids of their mentions.", "document"
)
ONE_SIDED_ATTRIBUTES = remark("one-sided-attributes", "only {side} has the attribute {name}.")
UNUSED_SYMMETRIC = remark("unused-symmetric", "--symmetric names {names}, which no relation of either side has.")
OUT_OF_REACH = remark(
    "out-of-reach",
    "some gold spans start or end inside one of the tagger's tokens, so it cannot get them right. "
    "Give it a method tokenize(text) that splits there.",
)
ONE_ANNOTATOR = remark("one-annotator", "left out {count} that only one annotator has.", "document")
SOME_ANNOTATORS = remark(
    "some-annotators", "some annotators lack {count}; each pair counts those that both have.", "document"
)
LOST = remark("lost", "lost {count}: {what}.", "thing")
NO_IDS = remark("no-ids", "a column file has no place for {count}, so its documents pair by position.", "id")
