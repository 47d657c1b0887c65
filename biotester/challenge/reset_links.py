"""The tokens of password resets. allauth loads this while its forms are half imported, so it stands alone."""

from allauth.account.forms import EmailAwarePasswordResetTokenGenerator


class TokenGenerator(EmailAwarePasswordResetTokenGenerator):  # type: ignore[misc]
    # A salt of its own voids the links of older versions, which may have gone to an unverified address.
    key_salt = "biotester.challenge.reset_links"
