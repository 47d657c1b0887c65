"""The organisers' pages."""

from django.contrib import admin

from biotester.challenge.admin import challenges, records, teams

__all__ = ["challenges", "records", "teams"]

admin.site.site_header = admin.site.site_title = "Challenge administration"
