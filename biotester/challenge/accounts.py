"""Where the site departs from allauth: who holds an address, and what happens when mail fails."""

import logging
from types import SimpleNamespace
from typing import Any

from allauth.account import forms
from allauth.account.adapter import DefaultAccountAdapter
from allauth.account.models import EmailAddress
from allauth.account.signals import password_reset
from allauth.core import context as current
from allauth.core import ratelimit
from allauth.socialaccount import forms as social_forms
from django.contrib import messages
from django.contrib.auth.models import User
from django.dispatch import receiver
from django.http import HttpRequest
from knox.models import AuthToken

from biotester.challenge.identity import SITE, contact


class MailError(Exception):
    """The mail server did not take a mail."""


def address_of(user: User) -> str:
    return user.email


def holders(email: str) -> list[User]:
    """Whoever has verified the address. Failing that, a registration with it that nobody could sign in to yet.

    Anyone can claim any address, so a claim from an account that is in use, or that ORCID opens, counts for nothing.
    """
    verified = EmailAddress.objects.filter(verified=True)
    owners = User.objects.filter(pk__in=verified.filter(email__iexact=email).values("user"))
    waiting = User.objects.filter(email__iexact=email, socialaccount=None).exclude(pk__in=verified.values("user"))
    return list(owners or waiting)


def _allow_another_mail(request: HttpRequest, email: str) -> None:
    """allauth sends one confirmation in three minutes, and passes over any other as if it were sent."""
    ratelimit.clear(request, action="confirm_email", key=email.lower())


class _Registration:
    def validate_unique_email(self, value: str) -> str:
        self.account_already_exists = bool(holders(value))
        return value

    def custom_signup(self, request: HttpRequest, user: User) -> None:
        _allow_another_mail(request, user.email)  # the last one was for someone else's claim


class SignupForm(_Registration, forms.SignupForm):  # type: ignore[misc]
    pass


class OrcidSignupForm(_Registration, social_forms.SignupForm):  # type: ignore[misc]
    pass


class ResetPasswordForm(forms.ResetPasswordForm):  # type: ignore[misc]
    def clean_email(self) -> str:
        email: str = super().clean_email()
        self.users = [user for user in holders(email) if user.is_active]
        return email


class Adapter(DefaultAccountAdapter):  # type: ignore[misc]
    def send_mail(self, template_prefix: str, email: str, context: dict[str, Any]) -> None:
        site = SimpleNamespace(name=SITE["name"], domain=current.request.get_host())
        try:
            super().send_mail(template_prefix, email, {**context, "current_site": site, "contact": contact()})
        except OSError as error:  # smtplib's errors are among them
            logging.getLogger(__name__).error("a mail could not be sent: %r", error)
            _allow_another_mail(current.request, email)
            raise MailError from error

    def send_confirmation_mail(self, request: HttpRequest, emailconfirmation: Any, signup: bool) -> None:
        try:
            super().send_confirmation_mail(request, emailconfirmation, signup)
        except MailError:
            if signup:  # or the next try would be told that the account exists
                emailconfirmation.email_address.user.delete()
            raise

    def confirm_email(self, request: HttpRequest, email_address: Any) -> bool:
        # If an extra address is a typo, its real owner's click would give that owner the account.
        is_extra = EmailAddress.objects.filter(user=email_address.user, verified=True).exists()
        if is_extra and request.user != email_address.user:
            messages.error(request, "Sign in to the account that added this address, and then follow the link again.")
            return False
        return bool(super().confirm_email(request, email_address))


@receiver(password_reset)
def _revoke_tokens(request: HttpRequest, user: User, **_: Any) -> None:
    """A reset is how a stolen account is won back."""
    if AuthToken.objects.filter(user=user).delete()[0]:
        messages.warning(request, "Your API tokens were revoked with the old password. Make new ones under Account.")
