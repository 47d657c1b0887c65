"""Scores NLP and biomedical models. The names listed here are the public interface."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from biotester.core.version import __version__ as __version__

if TYPE_CHECKING:
    from biotester.anafora.annotation import Annotation as Annotation
    from biotester.anafora.plugins import AnaforaParser as AnaforaParser
    from biotester.anafora.plugins import AnaforaPredictions as AnaforaPredictions
    from biotester.anafora.plugins import AnaforaReference as AnaforaReference
    from biotester.anafora.tester import AnaforaTester as AnaforaTester
    from biotester.anafora.tester import score_anafora as score_anafora
    from biotester.anafora.validation import validate_anafora as validate_anafora
    from biotester.core.errors import BiotesterError as BiotesterError
    from biotester.core.errors import InputError as InputError
    from biotester.core.errors import PluginError as PluginError
    from biotester.core.interfaces import Classifier as Classifier
    from biotester.core.interfaces import Labeler as Labeler
    from biotester.core.interfaces import Parser as Parser
    from biotester.core.job import Job as Job
    from biotester.core.loading import load as load
    from biotester.core.result import Miss as Miss
    from biotester.core.result import Result as Result
    from biotester.core.saved_answers import SavedAnswers as SavedAnswers
    from biotester.core.test_discrete import TestDiscrete as TestDiscrete
    from biotester.core.tester import Tester as Tester
    from biotester.huggingface import HuggingFaceReader as HuggingFaceReader
    from biotester.huggingface import HuggingFaceTagger as HuggingFaceTagger
    from biotester.links.tester import LinkTester as LinkTester
    from biotester.links.tester import score_links as score_links
    from biotester.ontology.accretion import information_accretion as information_accretion
    from biotester.ontology.tester import OntologyTester as OntologyTester
    from biotester.ontology.tester import score_ontology as score_ontology
    from biotester.qa.matching import exact_match as exact_match
    from biotester.qa.matching import token_f1 as token_f1
    from biotester.qa.plugins import Answer as Answer
    from biotester.qa.plugins import GoldAnswers as GoldAnswers
    from biotester.qa.plugins import Question as Question
    from biotester.qa.plugins import SQuADParser as SQuADParser
    from biotester.qa.plugins import StoredAnswers as StoredAnswers
    from biotester.qa.tester import QATester as QATester
    from biotester.qa.tester import score_answers as score_answers
    from biotester.qa.tester import score_squad as score_squad
    from biotester.relations.annotator import RelationAnnotator as RelationAnnotator
    from biotester.relations.files import EntityPair as EntityPair
    from biotester.relations.synonyms import relation_synonyms as relation_synonyms
    from biotester.relations.tester import RelationParser as RelationParser
    from biotester.relations.tester import RelationTester as RelationTester
    from biotester.relations.tester import RelationTrigger as RelationTrigger
    from biotester.relations.tester import StoredRelations as StoredRelations
    from biotester.relations.tester import score_relations as score_relations
    from biotester.reports.bootstrap import intervals as intervals
    from biotester.reports.comparison import compare as compare
    from biotester.reports.formats import render as render
    from biotester.reports.metrics import shortfalls as shortfalls
    from biotester.reports.runs import load_run as load_run
    from biotester.reports.runs import save_run as save_run
    from biotester.reports.tables import write_errors as write_errors
    from biotester.segments.lists import score_tags as score_tags
    from biotester.segments.plugins import CoNLLOutputParser as CoNLLOutputParser
    from biotester.segments.plugins import CoNLLParser as CoNLLParser
    from biotester.segments.plugins import StoredPrediction as StoredPrediction
    from biotester.segments.plugins import TokenLabel as TokenLabel
    from biotester.segments.stored import score_conll as score_conll
    from biotester.segments.testers import BIOTester as BIOTester
    from biotester.segments.testers import DiscreteTester as DiscreteTester
    from biotester.segments.token import Token as Token
    from biotester.triples.plugins import CAFAParser as CAFAParser
    from biotester.triples.plugins import Query as Query
    from biotester.triples.plugins import StoredScores as StoredScores
    from biotester.triples.plugins import TripleParser as TripleParser
    from biotester.triples.plugins import TrueObjects as TrueObjects

# Names load on first use, so that a command pays only for the modules it needs.
_MODULES = {
    "anafora.annotation": "Annotation",
    "anafora.plugins": "AnaforaParser AnaforaPredictions AnaforaReference",
    "anafora.tester": "AnaforaTester score_anafora",
    "anafora.validation": "validate_anafora",
    "core.errors": "BiotesterError InputError PluginError",
    "core.interfaces": "Classifier Labeler Parser",
    "core.job": "Job",
    "core.loading": "load",
    "core.result": "Miss Result",
    "core.saved_answers": "SavedAnswers",
    "core.test_discrete": "TestDiscrete",
    "core.tester": "Tester",
    "huggingface": "HuggingFaceReader HuggingFaceTagger",
    "links.tester": "LinkTester score_links",
    "ontology.accretion": "information_accretion",
    "ontology.tester": "OntologyTester score_ontology",
    "qa.matching": "exact_match token_f1",
    "qa.plugins": "Answer GoldAnswers Question SQuADParser StoredAnswers",
    "qa.tester": "QATester score_answers score_squad",
    "relations.annotator": "RelationAnnotator",
    "relations.files": "EntityPair",
    "relations.synonyms": "relation_synonyms",
    "relations.tester": "RelationParser RelationTester RelationTrigger StoredRelations score_relations",
    "reports.bootstrap": "intervals",
    "reports.comparison": "compare",
    "reports.formats": "render",
    "reports.metrics": "shortfalls",
    "reports.runs": "load_run save_run",
    "reports.tables": "write_errors",
    "segments.lists": "score_tags",
    "segments.plugins": "CoNLLOutputParser CoNLLParser StoredPrediction TokenLabel",
    "segments.stored": "score_conll",
    "segments.testers": "BIOTester DiscreteTester",
    "segments.token": "Token",
    "triples.plugins": "CAFAParser Query StoredScores TripleParser TrueObjects",
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names.split()}

if not TYPE_CHECKING:
    __all__ = sorted(_HOMES)

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'biotester' has no attribute {name!r}")
        globals()[name] = getattr(import_module(f"biotester.{_HOMES[name]}"), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
