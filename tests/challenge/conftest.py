import contextlib
import os
import shutil
import subprocess
import tempfile
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from tests.challenge.sites import Site, free_port


@pytest.fixture(scope="session")
def postgresql():
    """A function that makes a database on a server of the tests' own, and returns its URL."""
    import psycopg

    initdb = shutil.which("initdb") or next(Path("/usr/lib/postgresql").glob("*/bin/initdb"), None)
    if not initdb:
        pytest.skip("needs PostgreSQL: apt-get install postgresql")
    user, port = "postgres" if os.geteuid() == 0 else None, free_port()  # it refuses to run as root
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def run(program, *args):
            command = [Path(initdb).resolve().with_name(program), "-D", f"{folder}/db", *args]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        def create():
            name, server = f"t{uuid.uuid4().hex}", f"postgresql://tester@127.0.0.1:{port}"
            with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
                connection.execute(f"CREATE DATABASE {name}")
            return f"{server}/{name}"

        run("initdb", "-U", "tester", "-A", "trust", "-E", "UTF8", "--no-sync")
        run("pg_ctl", "-w", "-l", f"{folder}/log", "-o", f"-h 127.0.0.1 -p {port} -k {folder} -F", "start")
        yield create
        run("pg_ctl", "-m", "immediate", "stop")


@pytest.fixture(params=["sqlite", "postgresql"])
def site(request, tmp_path):
    """On each database, with a challenge `c`, and being served."""
    database = request.getfixturevalue("postgresql")() if request.param == "postgresql" else ""
    config = getattr(request.module, "CONFIG", "")
    site = Site(tmp_path, config, BIOTESTER_DATABASE=database, BIOTESTER_SETTINGS="tests.challenge.settings")
    site.define()
    with site.serving():
        yield site


@pytest.fixture
def sqlite_site(request, tmp_path):
    """For what does not rest on the database."""
    site = Site(tmp_path, getattr(request.module, "CONFIG", ""), BIOTESTER_SETTINGS="tests.challenge.settings")
    site.define()
    with site.serving():
        yield site


@pytest.fixture
def stub():
    """Serves `answer(path, body)`, which returns a status, headers and a body, on loopback; gives the address."""
    servers = []

    def start(answer):
        class Handler(BaseHTTPRequestHandler):
            def respond(self):
                status, headers, body = answer(
                    self, self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
                )
                self.send_response(status)
                for header in {
                    "Content-Length": len(body.encode()),
                    "Content-Type": "application/json",
                    **headers,
                }.items():
                    self.send_header(*header)
                self.end_headers()
                with contextlib.suppress(ConnectionError):  # a client that timed out
                    self.wfile.write(body.encode())

            do_GET = do_POST = respond

            def log_message(self, *args):
                pass

        servers.append(ThreadingHTTPServer(("127.0.0.1", 0), Handler))
        threading.Thread(target=servers[-1].serve_forever, daemon=True).start()
        return f"http://127.0.0.1:{servers[-1].server_port}"

    yield start
    for server in servers:
        server.shutdown()
