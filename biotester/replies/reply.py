"""A reply, its reasoning, and the tallies that a report gives of all the replies."""

from typing import Literal

from biotester import Collector, InputError, Result
from biotester.replies import remarks
from biotester.toolkit import refusals, show

#: A reply is `repaired` if its JSON was invalid or cut off.
Status = Literal["sound", "repaired", "unreadable"]
_OPENING, _CLOSING = "<think>", "</think>"
#: This stands for a reply that was cut off before it said anything.
UNENDED_REASONING = _OPENING
#: An error shows this many characters of an unreadable reply.
_SHOWN_CHARACTERS = 2000


class Reply(str):
    """A reply's text, with what the server said of it."""

    prompt_tokens = 0
    completion_tokens = 0
    #: This is true if the limit on tokens ended it.
    is_cut_off = False
    #: If the server refused to answer about this example, this says why, and the text is empty.
    failure = ""


def failed_request(failure: str) -> Reply:
    reply = Reply()
    reply.failure = failure
    return reply


def has_failed(reply: object) -> bool:
    return isinstance(reply, Reply) and bool(reply.failure)


def as_saved(reply: str) -> str | None:
    """Return a reply as a file of predictions has it. A failed request is null, so that it is refused there too."""
    return None if has_failed(reply) else reply


def has_reasoning(reply: str) -> bool:
    return "think>" in reply and (_OPENING in reply or _CLOSING in reply)


def without_reasoning(reply: str) -> str | None:
    """Return what follows the last `</think>`, or None if the reasoning never ends."""
    answer = reply.rpartition(_CLOSING)[2]
    return None if _OPENING in answer else answer.strip()


def shortened(reply: str) -> str:
    half = _SHOWN_CHARACTERS // 2
    return str(reply) if len(reply) <= _SHOWN_CHARACTERS else f"{reply[:half]} ... {reply[-half:]}"


def tally_reply(collector: Collector, reply: str, status: Status, place: str) -> None:
    """Count a reply for the report's `replies`, and for its notices."""
    if isinstance(reply, Reply) and reply.failure:
        collector.notice(refusals.FAILED_REQUESTS(place=place, quote=reply.failure))
        return
    collector.tally("replies.total")
    collector.tally("replies.repaired", status == "repaired")
    collector.tally("replies.unreadable", status == "unreadable")
    if status == "unreadable":
        collector.notice(remarks.UNREADABLE_REPLIES(place=place))
    if isinstance(reply, Reply):
        collector.tally("replies.cut_off", reply.is_cut_off)
        collector.tally("replies.prompt_tokens", reply.prompt_tokens)
        collector.tally("replies.completion_tokens", reply.completion_tokens)
        collector.notices(
            [
                remarks.CUT_REPLIES(reply.is_cut_off, place=place),
                remarks.PROMPT_TOKENS(reply.prompt_tokens),
                remarks.REPLY_TOKENS(reply.completion_tokens),
            ]
        )


def check_some_are_readable(result: Result, advice: str) -> None:
    """Refuse a run in which no reply could be read, since its score would say nothing of the model."""
    if not result.tallies["replies.total"] and (failed := result.notice_records.find(refusals.FAILED_REQUESTS)):
        why = f" The first failed with {show(failed.quote, 500)}." if failed.quote else ""
        raise InputError(f"every request failed, so there is no reply to score.{why}")
    if 0 < result.tallies["replies.total"] == result.tallies["replies.unreadable"]:
        first = result.notice_records.find(remarks.UNREADABLE_REPLIES)
        cut = " The token limit cut some off, so raise it." if result.tallies["replies.cut_off"] else ""
        raise InputError(f"no reply is readable, starting at {first.place if first else 'the first'}. {advice}{cut}")
