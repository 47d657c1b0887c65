"""Making a data folder ready, and serving it."""

import os
import secrets
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from ipaddress import ip_address
from pathlib import Path
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

import django
import waitress
from filelock import FileLock

from biotester.challenge.config import data_folder, site_config
from biotester.core.errors import InputError
from biotester.core.paths import write_text

_THREADS = 8
_FORM_BYTES = 1 << 20


def open_site(folder: str, database: str | None = None, *, create: bool = False) -> None:
    """Set Django up on a data folder, and apply any migrations."""
    os.environ["BIOTESTER_DATA"] = os.path.abspath(folder)
    os.environ["DJANGO_SETTINGS_MODULE"] = os.environ.get("BIOTESTER_SETTINGS") or "biotester.challenge.settings"
    if database:
        os.environ["BIOTESTER_DATABASE"] = database
    data = data_folder()
    if not create and not any((data / name).exists() for name in ("secret.key", "site.toml")):
        raise InputError(f"{folder} is no site's data folder. Name it with --data; `serve` or `define` makes one.")
    os.umask(0o077)  # the folder holds the key, the accounts and the teams' files
    data.mkdir(parents=True, exist_ok=True)
    with FileLock(data / "start.lock"):
        is_postgresql = bool(site_config()["database"])
        _check_database(data, is_postgresql)
        if not (data / "secret.key").exists():
            write_text(data / "secret.key", secrets.token_urlsafe(50) + "\n")
        django.setup()
        _migrate()
        _catch_up()
        if is_postgresql:
            (data / "uses-postgresql").touch()


def _check_database(data: Path, is_postgresql: bool) -> None:
    # Otherwise a cron job without the URL would update an empty database, and report that all is well.
    if not is_postgresql and (data / "uses-postgresql").exists():
        raise InputError(f"{data} belongs to a PostgreSQL database. Give its URL with --database, or in site.toml.")


def _migrate() -> None:
    from django.core.management import call_command
    from django.db import DatabaseError, connection
    from django.db.migrations.executor import MigrationExecutor

    try:
        executor = MigrationExecutor(connection)
        loader = executor.loader
        if any(key[0] == "challenge" and key not in loader.disk_migrations for key in loader.applied_migrations):
            raise InputError("the database was made by a later biotester. Upgrade, or restore a backup.")
        if executor.migration_plan(loader.graph.leaf_nodes()):
            call_command("migrate", interactive=False, verbosity=0)
    except DatabaseError as error:
        raise InputError(f"the database cannot be used: {error}") from error


def _catch_up() -> None:
    from biotester.challenge.models import Release, Submission

    # Asked first, since the steps load the scoring code.
    if Release.objects.filter(source="").exists() or Submission.objects.filter(notices__isnull=True).exists():
        from biotester.challenge.upgrading import catch_up

        catch_up()


def _with_whole_addresses(application: WSGIApplication) -> WSGIApplication:
    """Waitress takes the end of `::ffff:a.b.c.d` for a port. It passes the header on only from the trusted proxy."""

    def serve(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        with suppress(ValueError):
            address = ip_address(environ.get("HTTP_X_FORWARDED_FOR", "").rpartition(",")[2].strip(" []"))
            environ["REMOTE_ADDR"] = str(getattr(address, "ipv4_mapped", None) or address)
        return application(environ, start_response)

    return serve


def serve(host: str, port: int, update_minutes: float | None, announce: Callable[[str], None]) -> None:
    from django.conf import settings
    from django.core.wsgi import get_wsgi_application

    config = site_config()
    if not config["url"] and host not in ("127.0.0.1", "localhost", "::1"):
        raise InputError(f"to serve on {host}, set the site's public `url` in {data_folder() / 'site.toml'}.")
    # Behind a proxy, each visitor's own address is still needed for the rate limits.
    proxied = {"trusted_proxy": config["proxy"], "trusted_proxy_headers": {"x-forwarded-for"}}
    try:
        server = waitress.create_server(
            _with_whole_addresses(get_wsgi_application()),
            host=host,
            port=port,
            threads=_THREADS,
            max_request_body_size=(config["limits"]["upload_megabytes"] << 20) + _FORM_BYTES,
            url_scheme="https" if settings.SECURE_SSL_REDIRECT else "http",
            clear_untrusted_proxy_headers=True,
            **(proxied if config["proxy"] else {}),
        )
    except (OSError, ValueError) as error:
        raise InputError(f"cannot listen on {host}:{port} ({error}). Choose another --port.") from error
    if update_minutes:
        threading.Thread(target=_keep_updating, args=(update_minutes,), daemon=True).start()
    announce(f"http://{f'[{host}]' if ':' in host else host}:{getattr(server, 'effective_port', port)}/")
    server.run()


def _keep_updating(minutes: float) -> None:
    from biotester.challenge.updating import run_apart

    while True:
        run_apart()
        time.sleep(60 * minutes)
