from allauth.account.decorators import secure_admin_login
from django.contrib import admin
from django.urls import include, path

from biotester.challenge.views import public, submissions, teams

# The admin's own sign-in form would bypass allauth's verification and rate limits.
admin.site.login = secure_admin_login(admin.site.login)  # type: ignore[method-assign]

urlpatterns = [
    path("", public.home, name="home"),
    path("challenges/<slug:slug>/", public.challenge, name="challenge"),
    path("challenges/<slug:slug>/dataset", public.dataset, name="dataset"),
    path("challenges/<slug:slug>/releases/<int:number>/<str:name>", public.release_file, name="release-file"),
    path("challenges/<slug:slug>/leaderboard/", public.leaderboard, name="leaderboard"),
    path("api/challenges/<slug:slug>/leaderboard", public.leaderboard_api, name="leaderboard-api"),
    path("challenges/<slug:slug>/submit/", submissions.submit, name="submit"),
    path("submissions/<int:pk>/", submissions.submission, name="submission"),
    path("submissions/<int:pk>/download", submissions.download, name="download"),
    path("team/", teams.mine, name="my-team"),
    path("teams/create", teams.create, name="create-team"),
    path("teams/<int:pk>/", teams.team, name="team"),
    path("teams/<int:pk>/rename", teams.rename, name="rename"),
    path("teams/<int:pk>/invite", teams.invite, name="invite"),
    path("teams/<int:pk>/leave", teams.leave, name="leave"),
    path("invitations/<int:pk>/accept", teams.accept, name="accept"),
    path("invitations/<int:pk>/decline", teams.decline, name="decline"),
    path("invitations/<int:pk>/withdraw", teams.withdraw, name="withdraw"),
    path("accounts/", include("allauth.urls")),
    path("admin/files/<path:name>", admin.site.admin_view(public.stored_file), name="stored-file"),
    path("admin/", admin.site.urls),
]
