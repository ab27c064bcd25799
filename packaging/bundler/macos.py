"""The app's description of itself, and the disk image that it is dragged out of."""

import shutil
import subprocess
from pathlib import Path

from inglenook import __version__

INFO = {
    "CFBundleIdentifier": "app.inglenook.Inglenook",
    "CFBundleShortVersionString": __version__,
    "LSApplicationCategoryType": "public.app-category.productivity",
    "NSHighResolutionCapable": True,
    "NSMicrophoneUsageDescription": "For dictation, which is written out on this computer.",
    "CFBundleDocumentTypes": [
        {
            "CFBundleTypeName": "Picture or recording",
            "CFBundleTypeRole": "Viewer",
            "LSHandlerRank": "Alternate",
            "LSItemContentTypes": ["public.image", "public.audio"],
        }
    ],
}


def disk_image(app: Path, stem: Path) -> Path:
    folder, target = app.with_name("image"), Path(f"{stem}.dmg")
    folder.mkdir()
    shutil.move(app, folder)
    (folder / "Applications").symlink_to("/Applications")
    options = ["-volname", "Inglenook", "-format", "ULFO", "-ov"]
    subprocess.run(["hdiutil", "create", *options, "-srcfolder", folder, target], check=True)
    return target
