"""Finding a server's program as a terminal would, and the environment that it is given."""

import os
import re
import shlex
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

from inglenook.common.errors import InglenookError
from inglenook.common.paths import in_home
from inglenook.common.translation import tr
from inglenook.tools.mcp.definition import Definition

# Nothing else is passed on: neither the user's keys, nor a bundle's paths to its own libraries.
_INHERITED = re.compile(
    r"HOME|LOGNAME|USER|SHELL|TERM|LANG|LANGUAGE|LC_\w+|TZ|TMPDIR|XDG_\w+|DISPLAY|WAYLAND_DISPLAY"
    r"|XAUTHORITY|DBUS_SESSION_BUS_ADDRESS|SSH_AUTH_SOCK|DOCKER_HOST|(HTTPS?|ALL|NO)_PROXY"
    r"|SSL_CERT_(FILE|DIR)|NODE_EXTRA_CA_CERTS|(LOCAL)?APPDATA|COMSPEC|HOME(DRIVE|PATH)|PATHEXT"
    r"|PROCESSOR_ARCHITECTURE|PROGRAM(DATA|FILES.*|W6432)|SYSTEM(DRIVE|ROOT)|TE?MP"
    r"|USER(NAME|PROFILE)|WINDIR",
    re.IGNORECASE,
)
# A shell's profile adds these to PATH, but an app that is opened by a click has no shell.
_IN_HOME = (
    *(".local/bin", ".cargo/bin", ".volta/bin", ".bun/bin", ".deno/bin", ".docker/bin", "go/bin"),
    *(".asdf/shims", ".local/share/mise/shims", ".npm-global/bin", ".nvm/versions/node/*/bin"),
    *(".local/share/fnm/aliases/default/bin", "AppData/Roaming/npm", "scoop/shims"),
)
_IN_SYSTEM = (
    *("/opt/homebrew/bin", "/usr/local/bin", "/home/linuxbrew/.linuxbrew/bin", "/snap/bin"),
    *("/usr/bin", "/bin", "C:/Program Files/nodejs"),
)
_COMES_WITH = {
    **dict.fromkeys(("npx", "npm", "node"), ("Node.js", "nodejs.org")),
    **dict.fromkeys(("uvx", "uv"), ("uv", "docs.astral.sh/uv")),
    **dict.fromkeys(("python", "python3", "py"), ("Python", "python.org")),
    **dict.fromkeys(("bunx", "bun"), ("Bun", "bun.sh")),
    "docker": ("Docker", "docker.com"),
    "deno": ("Deno", "deno.com"),
}


@dataclass(frozen=True, slots=True, repr=False)
class Launch:
    program: str
    args: list[str]
    env: dict[str, str]
    cwd: Path


def launch_of(definition: Definition) -> Launch:
    """Blocks."""
    env = {name: value for name, value in os.environ.items() if _INHERITED.fullmatch(name)}
    env["PATH"] = _search_path()
    for name, value in definition.env.items():
        env[name.upper() if sys.platform == "win32" else name] = value
    cwd = Path.home() / in_home(definition.cwd)
    if not cwd.is_dir():
        raise InglenookError(tr("There is no folder {cwd} for it to run in.", cwd=cwd))
    command, args = definition.command, list(definition.args)
    if not _find(command, cwd, env) and re.match(r"[\w.-]+ ", command):  # a whole command line
        try:
            command, *args = *shlex.split(command, posix=sys.platform != "win32"), *args
        except ValueError:
            raise InglenookError(tr("Its command has a quote that is never closed.")) from None
    if not (program := _find(command, cwd, env)):
        if wanted := _COMES_WITH.get(Path(command).stem.lower()):
            raise InglenookError(
                tr(
                    "It needs {command}. Install {program} from {site}, then try again.",
                    command=command,
                    program=wanted[0],
                    site=wanted[1],
                )
            )
        raise InglenookError(
            tr("“{command}” was not found. Install it, or give its full path.", command=command)
        )
    args = [str(in_home(word)) if re.match(r"~($|[/\\])", word) else word for word in args]
    return Launch(program, args, env, cwd)


def _find(command: str, cwd: Path, env: dict[str, str]) -> str | None:
    if Path(command).name != command:
        return shutil.which(str(cwd / in_home(command)))
    return shutil.which(command, path=env["PATH"])


def _search_path() -> str:
    usual = [
        *(
            folder
            for pattern in _IN_HOME
            for folder in sorted(Path.home().glob(pattern), key=_version, reverse=True)
        ),
        *filter(Path.is_dir, map(Path, _IN_SYSTEM)),
    ]
    return os.pathsep.join(dict.fromkeys(filter(None, [*os.get_exec_path(), *map(str, usual)])))


def _version(folder: Path) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", folder.parent.name)]
