"""Hugging Face models as classifiers. They need the `huggingface` extra."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

from biotester.core.errors import InputError, missing_extra
from biotester.core.examples import field
from biotester.core.interfaces import Classifier
from biotester.qa.answers import Answer

_WINDOWS_AT_ONCE = 16
_MAX_QUESTION_TOKENS = 64
_MAX_ANSWER_TOKENS = 30


class _Model(Classifier):
    _loader: str
    _usual_window: int

    def __init__(self, model: str, device: str = "cpu", window: int | str | None = None) -> None:
        try:
            import torch
            import transformers
        except ImportError:
            raise missing_extra("A Hugging Face model", "huggingface") from None
        self._torch, self._device = torch, device
        self._model, report = getattr(transformers, self._loader).from_pretrained(model, output_loading_info=True)
        if report["missing_keys"]:  # they would be filled at random
            raise InputError(
                f"{model} was not trained for this task: it has no weights for {min(report['missing_keys'])}."
            )
        self._model.to(device).eval()
        self._tokenizer: Any = transformers.AutoTokenizer.from_pretrained(model, **self._tokenizer_options())
        if not self._tokenizer.is_fast:
            raise InputError(f"{model} has no fast tokenizer, which is needed to map subwords back to words.")
        # RoBERTa's table has two positions that hold no token.
        longest = min(self._tokenizer.model_max_length, getattr(self._model.config, "max_position_embeddings", 512))
        longest -= 2 * (longest == 514)
        self._window = min(longest, int(window or self._usual_window))

    def _tokenizer_options(self) -> dict[str, Any]:
        return {}

    def _windows(self, *texts: Any, **options: Any) -> Iterator[tuple[int, Any, list[Any]]]:
        """For each window: the number of its input, its encoding, and the model's logits."""
        encoded = self._tokenizer(
            *texts,
            max_length=self._window,
            stride=self._window // 3,
            return_overflowing_tokens=True,
            padding="longest",
            return_tensors="pt",
            **options,
        )
        owners = encoded.pop("overflow_to_sample_mapping").tolist()
        for start in range(0, len(owners), _WINDOWS_AT_ONCE):
            inputs = {
                name: tensor[start : start + _WINDOWS_AT_ONCE].to(self._device) for name, tensor in encoded.items()
            }
            with self._torch.inference_mode():
                output = self._model(**inputs)
            logits = [value.float().cpu() for name, value in output.items() if name.endswith("logits")]
            for offset, owner in enumerate(owners[start : start + _WINDOWS_AT_ONCE]):
                yield owner, encoded.encodings[start + offset], [value[offset] for value in logits]


class HuggingFaceTagger(_Model):
    """A token-classification model, by name or folder. A word gets the tag of its first subword.

    A long sentence goes in overlapping windows of `window` subwords, and each word is tagged in the one that gives it
    the most context. It needs the `huggingface` extra.

    Args:
        model: Its name or folder.
        device: Where it runs, such as `cuda`.
        window: The most subwords at a time; by default 512, or what the model takes.

    Examples:
        >>> HuggingFaceTagger("dslim/bert-base-NER").discrete_value(Token("Lisbon"))  # doctest: +SKIP
        'B-LOC'
    """

    _loader = "AutoModelForTokenClassification"
    _usual_window = 512

    def _tokenizer_options(self) -> dict[str, Any]:
        return {"add_prefix_space": True}  # byte-level tokenizers need this for text that is split already

    def tag_sentences(self, sentences: Sequence[Sequence[Any]]) -> list[list[str]]:
        words = [[token.form for token in sentence] for sentence in sentences]
        # A word that the tokenizer drops, such as a zero-width space, stays outside.
        tags = [["O"] * len(sentence) for sentence in words]
        merits: dict[tuple[int, int], tuple[int, int]] = {}
        for owner, encoding, (logits,) in self._windows(words, is_split_into_words=True, truncation=True):
            places = [(place, word) for place, word in enumerate(encoding.word_ids) if word is not None]
            classes, offsets, previous = logits.argmax(-1).tolist(), encoding.offsets, None
            for place, word in places:
                # A window may open in the middle of a word, whose true start is then in an earlier one.
                merit = -offsets[place][0], min(place - places[0][0], places[-1][0] - place)
                if word != previous and merit > merits.get((owner, word), (-math.inf, 0)):
                    merits[owner, word], tags[owner][word] = merit, self._model.config.id2label[classes[place]]
                previous = word
        return tags


class HuggingFaceSpans(_Model):
    """A token-classification model on raw text, by name or folder. It gives the entities of transformers' pipeline.

    A long text goes in overlapping windows. It needs the `huggingface` extra, and a model with B and I tags; for other
    schemes give [`HuggingFaceTagger`][biotester.HuggingFaceTagger] to [`SpanTester`][biotester.SpanTester].

    Args:
        model: Its name or folder.
        device: Where it runs, such as `cuda`.
        window: The most subwords at a time; by default 512, or what the model takes.
        aggregation: The pipeline's `aggregation_strategy`. By default a word goes by its `first` subword where the
            tokenizer marks words, as BERT's does, and it is `simple` otherwise.

    Examples:
        >>> HuggingFaceSpans("dslim/bert-base-NER").annotations({"text": "We flew to Lisbon."})  # doctest: +SKIP
        [(11, 17, 'LOC')]
    """

    _loader = "AutoModelForTokenClassification"
    _usual_window = 512

    def __init__(
        self, model: str, device: str = "cpu", window: int | str | None = None, aggregation: str | None = None
    ) -> None:
        super().__init__(model, device, window)
        from transformers import pipeline

        labels = self._model.config.id2label.values()
        if other := next((label for label in labels if label[:2] in ("E-", "S-", "L-", "U-")), None):
            raise InputError(f"{model} has the tag {other}, which the pipeline cannot join. Use HuggingFaceTagger.")
        marks_words = getattr(self._tokenizer.backend_tokenizer.model, "continuing_subword_prefix", None)
        self._tokenizer.model_max_length = self._window
        self._pipeline = pipeline(
            "token-classification",
            self._model,
            tokenizer=self._tokenizer,
            device=device,
            aggregation_strategy=aggregation or ("first" if marks_words else "simple"),
            stride=self._window // 3,
        )

    def classify_batch(self, examples: Sequence[Any]) -> list[list[tuple[int, int, str]]]:
        texts = [example if isinstance(example, str) else field(example, "text") for example in examples]
        if None in texts:
            raise InputError("a document has no `text` to find spans in.")
        return [list(self._entities(text)) if text.strip() else [] for text in texts]

    def _entities(self, text: str) -> Iterator[tuple[int, int, str]]:
        for entity in self._pipeline(text):
            # Some tokenizers count the space before a word as a part of it.
            covered = text[entity["start"] : entity["end"]]
            start = entity["end"] - len(covered.lstrip())
            if covered.strip():
                yield start, start + len(covered.strip()), entity["entity_group"]


class HuggingFaceReader(_Model):
    """An extractive question-answering model, by name or folder. It gives the best span of any window.

    It needs the `huggingface` extra.

    Args:
        model: Its name or folder.
        version: With "2.0" it may give no answer, and says how likely it holds that to be.
        device: Where it runs, such as `cuda`.
        window: The most subwords at a time; by default 384.

    Examples:
        >>> reader = HuggingFaceReader("distilbert/distilbert-base-cased-distilled-squad")  # doctest: +SKIP
        >>> reader.discrete_value(Question("q1", "Who left?", "Ada left early."))  # doctest: +SKIP
        'Ada'
    """

    _loader = "AutoModelForQuestionAnswering"
    _usual_window = 384

    def __init__(self, model: str, version: str = "1.1", device: str = "cpu", window: int | str | None = None) -> None:
        if version not in ("1.1", "2.0"):
            raise InputError(
                f"the second argument of HuggingFaceReader is SQuAD's version, 1.1 or 2.0, not {version!r}."
            )
        super().__init__(model, device, window)
        self._may_abstain = version == "2.0"

    def _shortened(self, question: str) -> str:
        offsets = self._tokenizer(question, add_special_tokens=False, return_offsets_mapping=True)["offset_mapping"]
        most = min(_MAX_QUESTION_TOKENS, self._window // 3)
        return question if len(offsets) <= most else question[: offsets[most - 1][1]]

    def classify_batch(self, examples: Sequence[Any]) -> list[str]:
        questions = [self._shortened(field(example, "question", "").strip()) for example in examples]
        contexts = [field(example, "context", "") for example in examples]
        if not all(contexts):
            raise InputError("a question has no `context` to find its answer in.")
        best, null = [(-math.inf, "")] * len(examples), [math.inf] * len(examples)
        for owner, encoding, (starts, ends) in self._windows(questions, contexts, truncation="only_second"):
            null[owner] = min(null[owner], float(starts[0] + ends[0]))
            inside = self._torch.tensor([part == 1 for part in encoding.sequence_ids])
            allowed = (inside[:, None] & inside).triu().tril(_MAX_ANSWER_TOKENS - 1)
            spans = (starts[:, None] + ends).masked_fill(~allowed, -math.inf)
            first, last = divmod(int(spans.argmax()), len(ends))
            text = contexts[owner][encoding.offsets[first][0] : encoding.offsets[last][1]]
            best[owner] = max(best[owner], (float(spans.max()), text.strip()))
        if not self._may_abstain:
            return [text for _, text in best]
        odds = [empty - score for empty, (score, _) in zip(null, best, strict=True)]
        return [
            Answer(text if odd <= 0 else "", (1 + math.tanh(odd / 2)) / 2)
            for odd, (_, text) in zip(odds, best, strict=True)
        ]
