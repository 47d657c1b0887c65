"""seqeval 1.2.2's functions, with its arguments and numbers: import them from here instead."""

from biotester.seqeval.entities import accuracy_score, get_entities, performance_measure
from biotester.seqeval.report import classification_report
from biotester.seqeval.scores import f1_score, precision_recall_fscore_support, precision_score, recall_score

__all__ = [
    "accuracy_score",
    "classification_report",
    "f1_score",
    "get_entities",
    "performance_measure",
    "precision_recall_fscore_support",
    "precision_score",
    "recall_score",
]


def __getattr__(name: str) -> type[Warning]:
    if name != "UndefinedMetricWarning":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from biotester.seqeval.scores import undefined_metric_warning

    return undefined_metric_warning()
