"""The app's description of itself, and the disk image that it is dragged out of."""

import os
import shutil
import subprocess
from pathlib import Path

from bundler import HERE
from bundler.translated import PERMISSIONS
from inglenook import __version__

IDENTIFIER = "app.inglenook.Inglenook"  # the permissions that the user gives are kept under it
INFO = {
    "CFBundleVersion": __version__,
    "LSMinimumSystemVersion": "14.0",  # as for Qt, and for Ollama
    **PERMISSIONS,
    "CFBundleShortVersionString": __version__,
    "LSApplicationCategoryType": "public.app-category.productivity",
    "NSHighResolutionCapable": True,
    "CFBundleDocumentTypes": [
        {
            "CFBundleTypeName": "Picture, recording or document",
            "CFBundleTypeRole": "Viewer",
            "LSHandlerRank": "Alternate",
            "LSItemContentTypes": [
                f"public.{kind}"
                for kind in ("image", "audiovisual-content", "text", "composite-content", "folder")
            ],
        }
    ],
}


def signing() -> dict[str, str | None]:
    """With an identity, PyInstaller turns on the hardened runtime.

    Without the entitlements, that refuses the microphone, and the callbacks of ctypes.
    """
    identity = os.environ.get("MACOS_SIGNING_IDENTITY") or None
    return {"codesign_identity": identity, "entitlements_file": str(HERE / "entitlements.plist")}


def disk_image(app: Path, stem: Path) -> Path:
    folder, target = app.with_name("image"), Path(f"{stem}.dmg")
    folder.mkdir()
    shutil.move(app, folder)
    (folder / "Applications").symlink_to("/Applications")
    options = ["-volname", "Inglenook", "-format", "ULFO", "-ov"]
    subprocess.run(["hdiutil", "create", *options, "-srcfolder", folder, target], check=True)
    if profile := os.environ.get("MACOS_NOTARY_PROFILE"):
        submit = ["notarytool", "submit", "--wait", "--keychain-profile", profile]
        for step in (submit, ["stapler", "staple"]):
            subprocess.run(["xcrun", *step, target], check=True)
    return target
