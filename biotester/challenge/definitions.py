"""Defining a challenge from a TOML file, and naming its organisers."""

import filecmp
from pathlib import Path

from allauth.account.models import EmailAddress
from django.contrib.auth.models import User
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.core.files import File
from django.core.validators import validate_email
from django.db import transaction

from biotester.challenge.config import read_toml
from biotester.challenge.models import Challenge
from biotester.core.errors import InputError

_FILES = ("dataset", "ontology", "ia")
_DEFAULTS = {
    **dict.fromkeys(("slug", "title", "description", "dataset_url", "endpoint", "rdf", "query", *_FILES), ""),
    "family": "links",
    "interval": "monthly",
    "open": True,
}


def define(path: Path) -> tuple[Challenge, bool]:
    """Create the challenge, or change the one with its slug; and say whether it is new. Paths start at the file."""
    values = read_toml(path, _DEFAULTS)
    sources = {name: path.parent / values.pop(name) if values[name] else values.pop(name) for name in (*_FILES, "rdf")}
    if missing := [f"{name} = {source}" for name, source in sources.items() if source and not source.is_file()]:
        raise InputError(f"{path}: {missing[0]} is no file.")
    challenge = Challenge.objects.filter(slug=values["slug"]).first() or Challenge()
    values |= {"is_open": values.pop("open"), "rdf": sources["rdf"] and str(sources["rdf"].absolute())}
    for name, value in values.items():
        setattr(challenge, name, value)
    for name in _FILES:
        stored, source = getattr(challenge, name), sources[name]
        if not source:
            setattr(challenge, name, "")
        elif not (stored and Path(stored.path).is_file() and filecmp.cmp(stored.path, source, shallow=False)):
            setattr(challenge, name, File(source.open("rb"), source.name))
    try:
        challenge.full_clean()
    except ValidationError as error:
        raise InputError(
            f"{path}: " + " ".join(f"{key}: {' '.join(said)}" for key, said in error.message_dict.items())
        ) from error
    is_new = challenge.pk is None
    challenge.save()
    return challenge, is_new


def verified_user(email: str, password: str, *, organiser: bool) -> User:
    """The account with this address, made if need be, with this password."""
    email = email.lower()
    try:
        validate_email(email)
        validate_password(password)
    except ValidationError as error:
        raise InputError(" ".join(error.messages)) from error
    with transaction.atomic():
        # Anyone can sign up with an address, so only a verified one says whose account it is.
        EmailAddress.objects.filter(email=email, verified=False).delete()
        address = EmailAddress.objects.filter(email=email).first()
        user: User = address.user if address else User(username=f"{email[:120]}-{User.objects.count()}", email=email)
        user.is_staff = user.is_superuser = organiser
        user.set_password(password)
        user.save()
        if not address:
            EmailAddress.objects.create(user=user, email=email, verified=True, primary=True)
    return user
