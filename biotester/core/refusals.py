"""The built-in refusals. They stand together because `--allow` takes the same kinds in every command."""

from biotester.core.errors import InputError, nearest
from biotester.core.notices import DECLARED, refusal
from biotester.core.options import option, sorted_strings

OTHER_WORDS = refusal(
    "other-words",
    "over half of the words differ between the two sides, letter case aside.",
    advice="Check that both have the same sentences in the same order.",
    once_allowed="The tokens are scored by position.",
)
EXTRA_DOCUMENTS = refusal(
    "extra-documents",
    "found no gold for {count}.",
    "predicted document",
    advice="Check that both sides have the same ids, in the same letter case.",
    once_allowed="Those predictions are ignored.",
)
UNSCORED_RIVALS = refusal(
    "unscored-rivals",
    "the submission has no score for {count} of the gold {side}s.",
    "rival",
    advice="Score every candidate, as papers do. To rank one end alone, say --side object or --side subject.",
    once_allowed="Those rivals rank last, as they should for top-k lists.",
)
UNKNOWN_TERMS = refusal(
    "unknown-terms",
    "the ontology lacks the term of {count}.",
    "gold row",
    advice="Use the version of the ontology that the gold was made with.",
    once_allowed="Those rows are skipped.",
)
LOW_SCORES = refusal(
    "low-scores",
    "no score of the submission reaches the first threshold, {step}.",
    advice="Scale the scores to lie between 0 and 1, or choose a smaller --step.",
    once_allowed="Nothing counts as predicted.",
)
MISSING_WEIGHTS = refusal(
    "missing-weights",
    "--ia has no finite weight of 0 or more for {count} of the gold or the submission.",
    "term",
    advice="Make the weights from this ontology, with `biotester ia`.",
    once_allowed="Those terms weigh 0.",
)
SKIPPED_DOCUMENTS = refusal(
    "skipped-documents",
    "found a self-referential annotation in {count}.",
    "reference file",
    advice="Mend the annotation, so that its references do not lead back to it.",
    once_allowed="Those files are left out.",
)
CONTRADICTORY_GOLD = refusal(
    "contradictory-gold",
    "is_impossible contradicts the answers of {count}.",
    "question",
    advice="Mend one or the other in the data.",
    once_allowed="The answers count.",
)
FAILED_REQUESTS = refusal(
    "failed-requests",
    "found no reply for {count} that failed or that the file lacks.",
    "request",
    advice="That is not the model's mistake, so send those again, and add their rows to any file of replies.",
    once_allowed="They count as empty.",
)
SHARED_MENTIONS = refusal(
    "shared-mentions",
    "{side}: found {count} in more than one chain.",
    "mention",
    advice="Give each mention one chain, or join those chains.",
    once_allowed="Each stays only in the earliest of its chains.",
)


def _refusal_names(option_value: object) -> tuple[str, ...]:
    known = sorted(name for name, kind in DECLARED.items() if kind.is_refusal)
    names = sorted_strings([name.lower() for name in sorted_strings(option_value)])
    for name in names:
        if name not in known:
            raise InputError(
                f"--allow {name} is no kind of refusal.{nearest(name, known)} They are {', '.join(known)}."
            )
    return names


def allow_option() -> tuple[str, ...]:
    help = "Go on past a refusal of this kind, which its message names."
    return option((), help=help, metavar="KIND", affects="extras", parse=_refusal_names)


def original_option() -> bool:
    """Declare `--original`, for rules that can repeat the faults of the tool that they replace."""
    return option(False, help="Give the replaced tool's figure, to repeat a published one. It allows every kind.")
