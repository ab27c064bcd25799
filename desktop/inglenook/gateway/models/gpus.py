"""Finding out about this computer's GPUs, of which Ollama's API says nothing. These calls block."""

import os
import re
import shutil
import subprocess
import sys
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from inglenook.gateway.models.machine import Machine
from inglenook.system.win32 import NO_CONSOLE

PCI_DEVICES = Path("/sys/bus/pci/devices")
_LOG_BYTES = 2**20  # a server says all this as it starts
_UNITS = {"B": 1, "KiB": 2**10, "MiB": 2**20, "GiB": 2**30}
_DEVICE = re.compile(r'msg="inference compute".* library=(\w+).* total="([\d.]+) ([KMG]iB|B)".*')
_VENDORS = {"0x10de": "nvidia", "0x1002": "amd"}
_DISPLAY_CLASS = "0x03"


def as_logged(machine: Machine, log: Path) -> Machine | None:
    """The GPUs that a server said it can use, and its slots. None if its log does not say."""
    try:
        with log.open(errors="replace") as file:
            text = file.read(_LOG_BYTES).rpartition('msg="server config"')[2]
    except OSError:
        return None
    if not (devices := list(_DEVICE.finditer(text))):
        return None
    gpus = [each for each in devices if each[1].lower() != "cpu"]
    cards = [each for each in gpus if each[1].lower() != "metal" and "type=iGPU" not in each[0]]
    slots = re.search(r"OLLAMA_NUM_PARALLEL:([1-9]\d*)", text)
    return replace(
        machine,
        gpu_memory=sum(int(float(each[2]) * _UNITS[each[3]]) for each in cards or gpus),
        gpu_shares_memory=bool(gpus) and not cards,
        slots=int(slots[1]) if slots else machine.slots,
    )


def as_drivers_say(machine: Machine) -> Machine:
    """For a server whose log cannot be read, such as the Linux service."""
    sizes = [int(mebibytes) * 2**20 for mebibytes in re.findall(r"^\d+$", _ask_nvidia(), re.M)]
    with suppress(OSError, ValueError):
        amd = (int(path.read_text()) for path in PCI_DEVICES.glob("*/mem_info_vram_total"))
        sizes = sizes or [size for size in amd if size > 2**31]  # less is a built-in GPU's share
    return replace(machine, gpu_memory=sum(sizes))


def makers() -> set[str]:
    """Of the GPUs that need a build of their own: "nvidia" and "amd"."""
    found: set[str | None] = set()
    if sys.platform == "win32":
        system = Path(os.environ.get("SYSTEMROOT", "C:/Windows"), "System32")
        drivers = {"nvidia": "nvcuda.dll", "amd": "amdhip64*.dll"}
        found = {maker for maker, name in drivers.items() if any(system.glob(name))}
    for device in PCI_DEVICES.glob("*"):
        with suppress(OSError):
            if (device / "class").read_text().startswith(_DISPLAY_CLASS):
                found.add(_VENDORS.get((device / "vendor").read_text().strip()))
    return set(filter(None, found))


def _ask_nvidia() -> str:
    with suppress(OSError, subprocess.SubprocessError):
        if program := shutil.which("nvidia-smi"):
            return subprocess.check_output(
                [program, "--query-gpu=memory.total", "--format=csv,noheader,nounits"],
                text=True,
                stderr=subprocess.DEVNULL,
                timeout=5,
                creationflags=NO_CONSOLE,
            )
    return ""
