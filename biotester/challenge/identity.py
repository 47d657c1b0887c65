"""How the site names itself and its organiser: on pages, in mails and to endpoints."""

from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.http import HttpRequest

from biotester.challenge.config import site_config

SITE = site_config()
HAS_ORCID = bool(SITE["orcid"]["client_id"])


def contact() -> str:
    """An email address or a page; empty if the site has no organiser yet."""
    organisers = User.objects.filter(is_superuser=True, is_active=True).order_by("pk")
    return SITE["contact"] or organisers.values_list("email", flat=True).first() or ""


def contact_for_endpoints() -> str:
    return "; ".join(filter(None, (SITE["url"], contact()))) or str(settings.DEFAULT_FROM_EMAIL)


def site_context(request: HttpRequest) -> dict[str, Any]:
    return {"site_name": SITE["name"], "contact": contact, "has_orcid": HAS_ORCID}
