"""Exports that come as several files, or as ZIPs inside a ZIP."""

import shutil

import pytest

from inglenook.common.errors import InglenookError
from inglenook.transfer import archives
from inglenook.transfer.claude_downloads import with_chats_first
from inglenook.transfer.outcomes import FileKind
from tests.support import exports
from tests.support.chats import branch
from tests.support.exports import chatgpt, write_zip, zip_of

ONE_CHAT = {"conversations.json": [chatgpt()]}


async def imported(engine, *paths):
    assert set(await engine.transfer.identify(paths)) == {FileKind.CHATS}
    return await engine.transfer.import_chats(with_chats_first(paths))


@pytest.mark.parametrize("is_unpacked", [False, True])
async def test_the_privacy_portals_export_comes_with_its_pictures(engine, tmp_path, is_unpacked):
    path = exports.privacy_portal_zip(tmp_path)
    if is_unpacked:
        shutil.unpack_archive(path, path := tmp_path / "OpenAI-export")
    assert str(await imported(engine, path)) == "Imported 2 chats."
    threads = {each.title: each for each in engine.threads.disk.threads.latest(-1)}
    assert len(branch(engine, threads["Harbour trip"])[0].pictures) == 1


async def test_an_export_that_was_zipped_again_is_known_by_its_content(engine, tmp_path):
    inner = {"3f2c-2026.zip": zip_of(ONE_CHAT), "photos.zip": zip_of({"a.png": b""}), "x.zip": b"?"}
    assert (await imported(engine, write_zip(tmp_path / "all.zip", inner))).added == 1


@pytest.mark.parametrize(
    ("members", "cause"),
    [
        ({"conversations.zip": zip_of({"conversations.zip": zip_of(ONE_CHAT)})}, "holds no chats"),
        ({"conversations.zip": zip_of(ONE_CHAT)[:-30]}, "damaged, cut short"),
        ({"conversations.zip": bytes(10**7)}, "over 100 times its size"),
        (
            {f"conversations-{n}.zip": b"" for n in range(archives.MAX_INNER_ZIPS + 1)},
            "over 100 ZIP files",
        ),
    ],
    ids=["two deep", "cut short", "swollen", "many"],
)
async def test_zips_inside_a_zip_have_limits(engine, tmp_path, members, cause):
    with pytest.raises(InglenookError, match=cause):
        await imported(engine, write_zip(tmp_path / "all.zip", members))


async def test_a_zip_of_other_zips_is_no_export(engine, tmp_path):
    path = write_zip(tmp_path / "all.zip", {"photos.zip": zip_of({"a.png": b""})})
    assert await engine.transfer.identify([path]) == [FileKind.ATTACHMENT]


async def test_all_of_claudes_downloads_can_be_brought_at_once(engine, tmp_path):
    manifest, first, second, projects = exports.claude_downloads(tmp_path, parts=2)
    second = second.rename(second.with_name("conversations-001 (1).zip"))
    report = await imported(engine, manifest, projects, first, second)
    assert (report.added, report.skipped) == (2, 1)
    assert report.details.startswith("“projects-000.zip” holds no chats.")
    thread, _ = engine.threads.disk.threads.latest(-1)
    assert [message.content for message in branch(engine, thread)] == ["Hi"]


@pytest.mark.parametrize("is_unpacked", [False, True])
async def test_or_the_folder_that_holds_them(engine, tmp_path, is_unpacked):
    (folder := tmp_path / "Claude").mkdir()
    _, *zips = exports.claude_downloads(folder, parts=2)
    for path in zips if is_unpacked else ():
        shutil.unpack_archive(path, path.with_suffix(""))
        path.unlink()
    assert str(await imported(engine, folder)) == "Imported 2 chats."


async def test_claudes_manifest_says_which_files_to_download(engine, tmp_path):
    manifest, first, _, projects = exports.claude_downloads(tmp_path, parts=2)
    both = "“conversations-000.zip”, “conversations-001.zip”"
    with pytest.raises(InglenookError, match=f"^Download and import {both}\\. "):
        await imported(engine, manifest)
    with pytest.raises(InglenookError, match=r"Claude puts those in “conversations-000\.zip”"):
        await imported(engine, projects)
    report = await imported(engine, manifest, first)
    assert report.details.startswith("Download and import “conversations-001.zip”.")
