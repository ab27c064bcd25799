"""Inglenook's own servers, and PostgreSQL, as real processes."""

import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

COMMAND = [sys.executable, "-m", "inglenook"]


class Served:
    def __init__(self, *arguments):
        self._arguments = arguments
        self.port = 0
        self.start()

    def start(self):
        """On the same port each time."""
        command = [*COMMAND, *map(str, self._arguments), "--port", str(self.port)]
        self._process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
        self.said = []
        while not (line := self._process.stderr.readline()).startswith("Listening on"):
            assert line, self.said
            self.said.append(line)
        self.url = line.split()[-1]
        self.port = int(self.url.rpartition(":")[2])

    def kill(self):
        self._process.kill()
        self._process.communicate()

    def close(self):
        self._process.terminate()
        assert (self._process.communicate()[1], self._process.returncode) == ("", 0)


@contextmanager
def postgres():
    """Yields a function that makes a new database and returns its URL."""
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    programs = Path(found).resolve().parent
    with tempfile.TemporaryDirectory() as folder:
        user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            subprocess.run(
                [programs / program, *arguments],
                user=user,
                cwd=folder,
                check=True,
                stdout=subprocess.DEVNULL,
            )

        def new_database(name):
            run("createdb", "-h", folder, "-U", "sync", name)
            return f"postgresql://sync@/{name}?host={folder}"

        run(
            "initdb",
            "-D",
            "data",
            "-U",
            "sync",
            "-A",
            "trust",
            "-E",
            "UTF8",
            "--no-locale",
            "--no-sync",
        )
        options = f"-k {folder} -c listen_addresses='' -c fsync=off"
        run("pg_ctl", "start", "-D", "data", "-l", "log", "-o", options)
        try:
            yield new_database
        finally:
            run("pg_ctl", "stop", "-D", "data", "-m", "immediate")


def inglenook(*arguments, **options):
    command = [*COMMAND, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", **options)
