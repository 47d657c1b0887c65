"""Making a data folder ready, and serving it."""

import os
import secrets
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path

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


def serve(host: str, port: int, update_minutes: float | None, announce: Callable[[str], None]) -> None:
    from django.conf import settings
    from django.core.wsgi import get_wsgi_application

    config = site_config()
    if not config["url"] and host not in ("127.0.0.1", "localhost", "::1"):
        raise InputError(f"to serve on {host}, set the site's public `url` in {data_folder() / 'site.toml'}.")
    # Behind a proxy that ends TLS, each visitor's own address is still needed for the rate limits.
    proxied = {"url_scheme": "https", "trusted_proxy": config["proxy"], "trusted_proxy_headers": {"x-forwarded-for"}}
    try:
        server = waitress.create_server(
            get_wsgi_application(),
            host=host,
            port=port,
            threads=_THREADS,
            max_request_body_size=(config["limits"]["upload_megabytes"] << 20) + _FORM_BYTES,
            **(proxied if settings.SECURE_SSL_REDIRECT else {}),
        )
    except (OSError, ValueError) as error:
        raise InputError(f"cannot listen on {host}:{port} ({error}). Choose another --port.") from error
    if update_minutes:
        threading.Thread(target=_keep_updating, args=(update_minutes,), daemon=True).start()
    announce(f"http://{f'[{host}]' if ':' in host else host}:{getattr(server, 'effective_port', port)}/")
    server.run()


def _keep_updating(minutes: float) -> None:
    while True:
        # A process of its own, so that scoring cannot slow the site or take it down.
        subprocess.run(
            [sys.executable, "-m", "biotester", "challenge", "update", "--quiet"], stdin=subprocess.DEVNULL, stdout=2
        )
        time.sleep(60 * minutes)
