from tests.support import exports
from tests.support.servers import inglenook


def test_chats_go_in_once_come_out_as_markdown_and_return_from_a_backup(home, tmp_path):
    webui = exports.write_json(tmp_path / "chats.json", [exports.open_webui()])
    first = inglenook("import", webui)
    assert (first.stdout, "notes.pdf" in first.stderr) == (
        "Imported 1 chat. Skipped 1 item.\n",
        True,
    )
    assert inglenook("backup", tmp_path / "b.zip").stdout.startswith("Backed up 1 chat")
    assert "1 chat" in inglenook("import", webui, exports.chatgpt_zip(tmp_path)).stdout
    assert inglenook("export", tmp_path / "both").stdout.startswith("Exported 2 chats")
    assert inglenook("restore", tmp_path / "b.zip").stdout.startswith("Restored 1 chat")
    inglenook("export", tmp_path / "one")
    (left,) = (tmp_path / "one").glob("*.md")
    assert left.read_text() == (tmp_path / "both" / left.name).read_text()


def test_a_file_of_the_wrong_kind_is_refused_in_one_line(home, tmp_path):
    (notes := tmp_path / "notes.txt").write_text("Buy milk")
    for command, cause in {
        ("import", notes): "holds no chats",
        ("restore", notes): "is not a backup",
        ("backup", notes): "is there already",
        ("restore",): "no automatic backup",
    }.items():
        result = inglenook(*command)
        assert (result.returncode, cause in result.stderr, result.stderr.count("\n")) == (
            1,
            True,
            1,
        )
    assert notes.read_text() == "Buy milk"


def test_a_damaged_database_is_set_aside_by_restore_alone(home, tmp_path):
    home.create()
    home.database.write_bytes(b"rubbish" * 1000)
    assert "inglenook restore" in inglenook("export", tmp_path / "out").stderr
    assert inglenook("restore").stdout.startswith("Started afresh. The damaged file is kept")
    assert [path.read_bytes() for path in home.damaged.glob("*/chats.db")] == [b"rubbish" * 1000]
    assert inglenook("export", tmp_path / "out").stdout.startswith("Exported 0 chats")
