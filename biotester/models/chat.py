"""A language model behind OpenAI's chat API as a classifier. It needs the `llm` extra."""

import hashlib
import json
import os
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_EXCEPTION, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from typing import Any
from urllib.parse import urlsplit

from biotester.core.counts import Json
from biotester.core.errors import InputError, PluginError, missing_extra, show
from biotester.core.examples import Example, field
from biotester.core.interfaces import Classifier
from biotester.core.options import converted
from biotester.core.paths import Encoding, StrPath
from biotester.core.redaction import HIDDEN, digested, names_a_secret, without_credentials
from biotester.files.text import read_text
from biotester.replies.reply import Reply, failed_request
from biotester.replies.responses import reply_in

MAX_CONCURRENCY = 256
#: A prompt can show only these parts of an example, so it can never show the gold.
_VARIABLES = "text", "question", "context"
#: These settings say how requests are made, so they are not sent and are not in the signature.
_CONNECTION: dict[str, Any] = {"concurrency": 8, "retries": 6, "timeout": 600.0, "key_variable": "OPENAI_API_KEY"}
#: Besides the usual names of secrets, a setting whose name ends like this may hold one.
_SECRETS = "key", "headers"
#: With these statuses a server refuses one request for good, as it does a text that is too long for the model.
_REFUSED_REQUEST = 400, 413, 422
#: A batch has this many requests for each that runs at once. The next batch is under way too, so that a slow request
#: holds few others up.
_ROUNDS_IN_A_BATCH = 2


class ChatModel(Classifier):
    """Asks any server with OpenAI's chat API, and answers with its replies. It needs the `llm` extra.

    It serves the testers of spans, tags, questions and labels. The key is read from `OPENAI_API_KEY`, if that is set.

    Args:
        address: The server's, such as `http://127.0.0.1:8000/v1`.
        model: The name that the server knows the model by.
        prompt: A file with a Jinja template over an example's `text`, `question` or `context`.
        *settings: Any of the keywords as a `name=value` string, as `--classifier-arg` gives it.
        encoding: The prompt's encoding, if it is not UTF-8.
        **keywords: `concurrency` (8), `retries` (6), `timeout` (600 seconds) and `key_variable` say how requests are
            made. Any other, such as `temperature` (0) or `max_tokens`, is sent with each request, unless it is None.

    Examples:
        >>> ChatModel("http://127.0.0.1:8000/v1", "small", "fixtures/replies/prompt.txt").signature["model"]
        'small'
    """

    gives_replies = True

    def __init__(
        self, address: str, model: str, prompt: StrPath, *settings: str, encoding: Encoding = None, **keywords: Json
    ) -> None:
        try:
            import openai
        except ImportError:
            raise missing_extra("ChatModel", "llm") from None
        if urlsplit(address).scheme not in ("http", "https") or not urlsplit(address).hostname:
            shown = show(without_credentials(address))
            raise InputError(f"{shown} is no server's address. Write it like http://127.0.0.1:8000/v1.")
        given = {"temperature": 0, **keywords, **dict(map(_setting, settings))}
        connection: dict[str, Any] = {
            name: converted(name, given.pop(name, usual), type(usual)) for name, usual in _CONNECTION.items()
        }
        concurrency, retries, timeout, key_variable = connection.values()
        self._check(given, connection)
        self._body = {"model": model, **{name: value for name, value in given.items() if value is not None}}
        self._address, self._key = without_credentials(address), os.environ.get(str(key_variable), "")
        self._openai = openai
        # The client insists on a key, which a local server ignores.
        self._client = openai.OpenAI(
            base_url=address, api_key=self._key or "none", max_retries=retries, timeout=timeout
        )
        source = read_text(prompt, encoding).replace("\r\n", "\n")
        self._prompt, self._template = os.fspath(prompt), _template(source, os.fspath(prompt))
        self.batch_size, self._pool = _ROUNDS_IN_A_BATCH * concurrency, ThreadPoolExecutor(concurrency)
        #: These are the requests that were prefetched and have not been asked for yet, by their prompts.
        self._prefetched = defaultdict[str, deque[Future[Reply]]](deque)
        # An object, such as a schema or a gateway's metadata, may hold anything, so it is shown as a digest.
        shown_settings = {
            name: digested(value) if isinstance(value, dict) else value for name, value in self._body.items()
        }
        self.signature = {**shown_settings, "prompt": hashlib.sha256(source.encode()).hexdigest()[:16]}

    @staticmethod
    def _check(sent: dict[str, Json], connection: dict[str, Any]) -> None:
        if not 1 <= connection["concurrency"] <= MAX_CONCURRENCY:
            raise InputError(f"concurrency is {connection['concurrency']}, but must be from 1 to {MAX_CONCURRENCY}.")
        if connection["retries"] < 0 or not connection["timeout"] > 0:
            raise InputError("retries must be 0 or more, and timeout more than 0 seconds.")
        if secret := next((name for name in sent if names_a_secret(name) or name.lower().endswith(_SECRETS)), None):
            variable = connection["key_variable"]
            raise InputError(f"{secret} is no setting, since it would be stored. Put the key in {variable}.")
        if own := next((name for name in ("model", "messages", "stream", "n") if name in sent), None):
            raise InputError(f"{own} is no setting, since ChatModel itself decides it. Leave it out.")

    def classify_batch(self, examples: Sequence[Example]) -> list[Reply]:
        requests = list(map(self._request_for, list(map(self._prompt_for, examples))))
        try:
            for request in wait(requests, return_when=FIRST_EXCEPTION).done:
                request.result()
            return [request.result() for request in requests]
        finally:
            for request in requests:
                request.cancel()

    @contextmanager
    def prefetching(self) -> Iterator[Callable[[Sequence[Example]], None]]:
        """Yield a function that starts the requests for a later batch. On exit, cancel those that have not started."""

        def prefetch(examples: Sequence[Example]) -> None:
            with suppress(InputError):  # `classify_batch` raises it again, and the tester then names the place.
                for prompt in list(map(self._prompt_for, examples)):
                    self._prefetched[prompt].append(self._pool.submit(self._ask, prompt))

        try:
            yield prefetch
        finally:
            while self._prefetched:
                for request in self._prefetched.popitem()[1]:
                    request.cancel()

    def _request_for(self, prompt: str) -> Future[Reply]:
        if prompt not in self._prefetched:
            return self._pool.submit(self._ask, prompt)
        request = self._prefetched[prompt].popleft()
        if not self._prefetched[prompt]:
            del self._prefetched[prompt]
        return request

    def _prompt_for(self, example: Example) -> str:
        import jinja2

        values = {name: field(example, name) for name in _VARIABLES}
        if values["text"] is None:
            values["text"] = example if isinstance(example, str) else field(example, "form")
        try:
            return str(self._template.render({name: value for name, value in values.items() if isinstance(value, str)}))
        except jinja2.TemplateError as error:
            has = ", ".join(name for name, value in values.items() if isinstance(value, str)) or "none of them"
            raise InputError(f"{self._prompt} cannot be filled in ({error}). This example has {has}.") from None

    def _ask(self, prompt: str) -> Reply:
        body = {**self._body, "messages": [{"role": "user", "content": prompt}]}
        try:
            # The client retries after 429, 5xx and time-outs, and obeys Retry-After.
            response = self._client.post("/chat/completions", body=body, cast_to=object)
        except (self._openai.OpenAIError, ValueError) as error:
            problem = str(error).replace(self._key, HIDDEN) if self._key else str(error)
            if getattr(error, "status_code", None) in _REFUSED_REQUEST:
                return failed_request(problem[:500])
            raise PluginError(f"a request to {self._address} failed: {problem[:500]}") from None
        if (reply := reply_in(response)) is None:
            raise PluginError(f"{self._address} answered without a reply. Check that the address ends in /v1.")
        return reply


def _setting(text: str) -> tuple[str, Json]:
    name, _, value = text.partition("=")
    if not name or not value:
        raise InputError("a setting of ChatModel needs a name and a value, as in temperature=0.7.")
    with suppress(ValueError):
        return name.replace("-", "_"), json.loads(value)
    return name.replace("-", "_"), None if value == "None" else value


def _template(source: str, path: str) -> Any:
    import jinja2
    from jinja2 import meta, sandbox

    environment = sandbox.SandboxedEnvironment(undefined=jinja2.StrictUndefined, keep_trailing_newline=False)
    try:
        used = meta.find_undeclared_variables(environment.parse(source))
        template = environment.from_string(source)
    except jinja2.TemplateSyntaxError as error:
        raise InputError(
            f"{path}, line {error.lineno}: {error.message}. Put {{% raw %}} and {{% endraw %}} around literal braces."
        ) from None
    if others := sorted(used - {*_VARIABLES}):
        raise InputError(f"{path} uses `{others[0]}`, but a prompt can use only {', '.join(_VARIABLES)}.")
    if not used:
        raise InputError(f"{path} never shows the example. Write {{{{ text }}}}, or the question and context, in it.")
    return template
