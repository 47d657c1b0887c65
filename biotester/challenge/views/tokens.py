"""The page where people make and revoke their API tokens."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods
from knox.models import AuthToken

from biotester.challenge.tokens import MAX_TOKENS
from biotester.challenge.views.access import signed_in


@signed_in()
@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def tokens(request: HttpRequest) -> HttpResponse:
    own, secret = AuthToken.objects.filter(user=request.user).order_by("created"), None
    if "revoke" in request.POST:
        for token in own:
            if token.token_key == request.POST["revoke"]:
                token.delete()
        messages.success(request, "The token is revoked.")
        return redirect("tokens")
    if request.method == "POST":
        if own.count() < MAX_TOKENS:
            secret = AuthToken.objects.create(request.user)[1]
        else:
            messages.error(request, f"You have the limit of {MAX_TOKENS} tokens. Revoke one first.")
    context = {"tokens": own, "secret": secret, "site_url": request.build_absolute_uri("/")}
    return render(request, "challenge/tokens.html", context)
