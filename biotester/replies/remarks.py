"""The remarks about a language model's replies."""

from biotester import remark

UNREADABLE_REPLIES = remark("unreadable-replies", "could read nothing in {count}, which --errors lists.", "reply")
CUT_REPLIES = remark("cut-replies", "the token limit cut off {count}. Only what came whole is scored.", "reply")
PROMPT_TOKENS = remark("prompt-tokens", "the prompts used {count}.", "token")
REPLY_TOKENS = remark("reply-tokens", "the replies used {count}.", "token")
