import csv
import json

import pytest

from tests.support.file_tables import REQUEST, receipt, receipts, script_reading
from tests.support.ollama.scripted import Reply
from tests.support.servers import inglenook

COLUMNS = ("--column", "date", "--column", "vendor", "amount")


def rows_in(path):
    return list(csv.reader(path.read_text("utf-8-sig").splitlines()))


def test_it_writes_a_row_for_each_file_and_keeps_no_chat(ollama, tmp_path, home):
    script_reading(ollama)
    folder = receipts(tmp_path / "in", 1)
    (folder / "s.txt").write_text(receipt("=1+1 Ltd", "14/04/2030", "£2.00"), "utf-8")
    (folder / "t.pdf").write_bytes(b"%PDF-1.4 cut")
    for _ in range(2):  # its own table is not read the second time
        done = inglenook("extract", "--out", out := folder / "out.csv", *COLUMNS, folder)
    header, first, second, broken = rows_in(out)
    assert header == ["File", "date", "vendor", "amount", "Currency of amount", "Note"]
    assert first == ["r000.txt", "2030-04-13", "Shop A", "10.50", "€", ""]
    assert second[2:5] == ["'=1+1 Ltd", "2.00", "£"]
    assert (broken[0], broken[-1][:9]) == ("t.pdf", "Not read.")
    assert (done.returncode, "Total of amount: € 10.50" in done.stderr) == (0, True)
    assert not any(home.attachments.glob("*"))


def test_the_rows_so_far_are_written_if_ollama_fails(ollama, tmp_path):
    script_reading(ollama, instead=lambda text: Reply(status=500) if "Shop C" in text else None)
    done = inglenook("extract", *COLUMNS, "--out", tmp_path / "o.csv", receipts(tmp_path / "in"))
    assert (done.returncode, len(rows_in(tmp_path / "o.csv"))) == (1, 3)


@pytest.mark.parametrize(
    ("out", "source", "said"),
    [
        ("o.txt", "in", "ends in .csv or .xlsx"),
        ("o.csv", "gone", "no file or folder"),
        ("nowhere/o.csv", "in", "Make the folder"),
        ("in/a.csv", "in/a.csv", "one of the files to read"),
    ],
)
def test_a_wrong_call_says_why(ollama, tmp_path, out, source, said):
    (receipts(tmp_path / "in") / "a.csv").write_text("a,b")
    done = inglenook("extract", *COLUMNS, "--out", tmp_path / out, tmp_path / source)
    assert (done.returncode, said in done.stderr, ollama.prompts) == (1, True, [])


def test_ask_prints_the_table(ollama, tmp_path):
    script_reading(ollama)
    folder = receipts(tmp_path / "in")
    printed = inglenook("ask", "--attach", folder, REQUEST).stdout
    assert "| r002.txt | 2030-04-15 | Shop C | € 12.50 |\n\nTotal of amount: € 34.50" in printed
    forced = inglenook("ask", "--json", "--attach", folder / "r000.txt", "/each the details")
    assert "| r000.txt | 2030-04-13 |" in json.loads(forced.stdout)["reply"]
