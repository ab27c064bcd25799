"""Releases of Ollama on a local file host. Their program is the scripted server."""

import hashlib
import io
import json
import sys
import tarfile
import zipfile

import zstandard

from inglenook.gateway.install.releases import release_files
from tests.support import ROOT


def scripted_program(version):
    return f"""#!{sys.executable}
import os, sys
sys.path.insert(0, {str(ROOT)!r})
from tests.support.ollama.scripted import ScriptedOllama
server = ScriptedOllama({version!r}, int(os.environ["OLLAMA_HOST"].split(":")[1]))
server.needs_newer.add("gemma4:12b")
""".encode()


def archive(asset, path, content):
    output = io.BytesIO()
    if asset.endswith(".zip"):
        with zipfile.ZipFile(output, "w") as zipped:
            zipped.writestr(path, content)
        return output.getvalue()
    with tarfile.open(fileobj=output, mode="w:gz" if asset.endswith(".tgz") else "w") as tar:
        member = tarfile.TarInfo(path)
        member.size, member.mode = len(content), 0o755
        tar.addfile(member, io.BytesIO(content))
    return zstandard.compress(output.getvalue()) if asset.endswith(".zst") else output.getvalue()


def put_release(files, version, program, system):
    sums = []
    for number, name in enumerate(release_files(system, "x86_64", ["rocm"])):
        data = archive(
            name, "lib/rocm" if number else "bin/ollama", program or scripted_program(version)
        )
        files[f"/v{version}/{name}"] = data
        sums.append(f"{hashlib.sha256(data).hexdigest()}  ./{name}")
    files[f"/v{version}/sha256sum.txt"] = "\n".join(sums).encode()
    files["/latest"] = json.dumps({"tag_name": f"v{version}"}).encode()
