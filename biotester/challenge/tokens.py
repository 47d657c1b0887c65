"""Personal API tokens. Knox makes them, and stores only their digests."""

from typing import Any

from knox.auth import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed

MAX_TOKENS = 20


class Authentication(TokenAuthentication):  # type: ignore[misc]
    def authenticate_credentials(self, token: bytes) -> Any:
        refusal = AuthenticationFailed("The token is wrong or revoked. Make one under Account, API tokens.")
        if not token.isalnum():  # knox would fail on decoding it
            raise refusal
        try:
            return super().authenticate_credentials(token)
        except AuthenticationFailed:
            raise refusal from None
