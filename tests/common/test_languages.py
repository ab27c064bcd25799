import json
import os
import re
import subprocess
import sys
from functools import cache

import pytest

from inglenook.answering.file_table.saving import as_corrected
from inglenook.common import guide, local_forms, translation
from inglenook.common.catalogues import SHIPPED, current
from inglenook.common.errors import InglenookError
from inglenook.common.local_forms import moment_in_words
from inglenook.common.phrases import Say, as_data, from_data
from inglenook.common.stored_names import shown_source
from inglenook.common.translation import english, local_amount, local_date, tr, tr_n
from inglenook.media.audio import languages as heard_languages
from inglenook.store.file_rows import Cell, Column, Holds, Row
from inglenook.store.parts import FileTable, ResultTable, shown_words_of, words_of
from inglenook.tools.calculator.meaning import Sources
from inglenook.tools.calculator.wording import worked_out
from inglenook.transfer import spreadsheets
from messages import guide_messages, messages, read
from tests.support import INPUTS
from tests.support.ollama.scripted import Reply
from tests.support.servers import inglenook

LANGUAGES = ("de", "es", "fr", "ja", "zh_CN")
PLACEHOLDERS = re.compile(r"\{\w+(?::[^{}]+)?\}|%(?:\(\w+\))?[sr]|\*\.\w+")


@pytest.fixture
def speak(monkeypatch):
    def speak(**variables):
        for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"):
            monkeypatch.setenv(name, variables.get(name, ""))
        own = cache(current.__wrapped__)
        for module in (translation, local_forms, guide, heard_languages):
            monkeypatch.setattr(module, "current", own)
        return own()

    return speak


@pytest.fixture(scope="module")
def in_the_source():
    return messages()


def test_each_form_of_a_placeholder_is_known(in_the_source):
    texts = (text for message in in_the_source for text in message[:2])
    forms = {form for text in texts for _, form in translation.PLACEHOLDER.findall(text)}
    assert forms - {""} <= set(translation.FORMS)
    assert tuple(sorted(path.stem for path in SHIPPED.glob("*.po"))) == LANGUAGES


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_message_is_translated_with_its_placeholders(in_the_source, language):
    catalogue, faults = read(SHIPPED / f"{language}.po"), []
    for text, plural, context, _ in in_the_source:
        entry = catalogue.get(text, context or None)
        forms = entry and not entry.fuzzy and (entry.string if plural else [entry.string])
        if not (forms and all(forms)):
            faults.append(f"not translated: {text}")
            continue
        for place, own in enumerate(forms):
            original = plural if plural and (place or len(forms) == 1) else text
            if set(PLACEHOLDERS.findall(own)) != set(PLACEHOLDERS.findall(original)):
                faults.append(f"placeholders differ: {own}")
    assert faults == [], "See docs/translating.md"
    assert len(catalogue) == len({(each.text, each.context) for each in in_the_source})


@pytest.mark.parametrize(
    ("variables", "setting", "name", "locale"),
    [
        ({"LANG": "de_AT.UTF-8"}, "system", "de", "de_AT"),
        ({"LANGUAGE": "sv:fr", "LANG": "de_DE"}, "system", "fr", "fr"),
        ({"LC_ALL": "zh_SG", "LANG": "de_DE"}, "system", "zh_CN", "zh_SG"),
        ({"LANG": "zh_TW.UTF-8"}, "system", "en", "en_001"),
        ({"LANG": "C.UTF-8"}, "system", "en", "en_001"),
        ({"LANG": "de_DE"}, "ja", "ja", "ja"),
        ({"LANG": "de_DE"}, "en", "en", "en_001"),
        ({"LANG": "es_MX"}, "es", "es", "es_MX"),
        ({"LANG": "de_DE"}, "../none", "de", "de_DE"),
    ],
)
def test_the_setting_comes_before_the_system(speak, home, variables, setting, name, locale):
    home.settings.write_text(json.dumps({"language": setting}))
    assert speak(**variables)[:2] == (name, locale)


def test_numbers_sizes_dates_and_plurals_are_the_languages_own(speak):
    speak(LANG="de_DE")
    assert (Say.FILES(count=1), Say.FILES(count=1200)) == ("1 Datei", "1.200 Dateien")
    assert tr("About {size:size}", size=2.5e9).split() == ["Etwa", "2,5", "GB"]
    assert tr("About {size:size}", size=3).split() == ["Etwa", "1", "kB"]
    assert moment_in_words(1_930_000_000, "yMMMM") == "Februar 2031"
    assert local_forms.with_own_mark("1.250") == "1,250"
    assert translation.joined_words("{day:day}", day="2031-06-03") == "Dienstag, 3. Juni 2031"
    assert shown_source("a, b.pdf, p. 3") == "a, b.pdf, S. 3"
    speak(LANG="ja_JP")
    assert moment_in_words(1_930_000_000, "yMMMM") == "2031年2月"


@pytest.mark.parametrize(
    ("language", "amount", "day"),
    [
        ("de_DE", "-1.248,00 €", "03.11.2026"),
        ("es_ES", "-1.248,00 €", "3 nov 2026"),
        ("ja_JP", "€ -1,248.00", "2026/11/03"),
        ("en_US", "€ -1248.00", "2026-11-03"),
    ],
)
def test_a_cell_is_shown_in_the_languages_form_and_stays_plain(speak, language, amount, day):
    speak(LANG=language)
    shown = local_amount("€ -1248.00"), local_date("2026-11-03")
    assert [" ".join(each.split()) for each in shown] == [amount, day]
    assert list(map(english, shown)) == ["€ -1248.00", "2026-11-03"]


@pytest.mark.parametrize(
    ("expression", "ending"),
    [
        ("2031-06-03 - 2031-06-02", "= 1 Tag"),
        ("2031-06-03 08:00 + 2 hours", "= Dienstag, 3. Juni 2031, 10:00"),
        ("weekday('2031-06-03')", "= Dienstag"),
    ],
)
def test_a_calculated_date_is_in_the_users_language(speak, expression, ending):
    speak(LANG="de_DE")
    assert worked_out(expression, Sources()).title.endswith(ending)


def test_a_value_that_is_only_confirmed_keeps_its_meaning(speak):
    speak(LANGUAGE="de", LANG="en_US")  # a German window, on a computer that writes 1,250.00
    cell = Cell("1.250", Holds.NUMBER, "1.250", doubt="?")
    assert (cell.to_edit, as_corrected(cell, cell.to_edit).value) == ("1,250", "1.250")


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_guide_is_whole_in_each_language(speak, language):
    catalogue = read(SHIPPED / guide.FOLDER / f"{language}.po")
    wanted = {message.text for message in guide_messages()}
    assert {each.id for each in catalogue if each.id and each.string} == wanted
    speak(LANGUAGE=language)
    for own, line in zip(guide.translated_guide().split("\n"), guide.english_lines(), strict=True):
        assert [own.count(mark) for mark in "|*#`"] == [line.count(mark) for mark in "|*#`"], own
        assert own != line or line not in wanted or len(line) < 80


def test_what_is_stored_under_one_language_shows_in_another(speak):
    def note():
        why = tr_n("Added {count:,} file.", "Added {count:,} files.", 2000)
        return Say.FILE_UNREAD(why=why)

    speak(LANG="de_DE")
    stored, german = json.dumps(as_data(note())), note()
    speak(LANG="fr_FR")
    assert json.dumps(as_data(note())) == stored
    assert from_data(json.loads(stored)) == note() != german
    assert english(note()) == "Not read. Added 2,000 files."


def test_words_can_name_a_file_and_an_error_keeps_its_english(speak, tmp_path):
    speak(LANG="de_DE")
    assert (tmp_path / tr("Summary")).name == "Zusammenfassung"
    assert english(str(InglenookError(tr("Summary")))) == "Summary"


def test_a_translation_in_the_data_folder_comes_first_and_its_gaps_are_english(speak, home):
    home.translations.mkdir()
    own = home.translations / "de.po"
    entries = (
        'msgid "Stop"\r\nmsgstr "Hält"\r\n\r\nmsgid "Get {model}"\r\nmsgstr "Hol {modell}"\r\n'
    )
    head = 'msgid ""\r\nmsgstr "Content-Type: text/plain; charset=utf-8\\n"\r\n\r\n'
    own.write_bytes((head + entries).encode("utf-8-sig"))  # as Notepad saves it
    speak(LANG="de_DE")
    assert (tr("Stop"), tr("Get {model}", model="a"), tr("Quit")) == ("Hält", "Get a", "Quit")
    own.write_text("msgid nonsense\nand more")
    speak(LANG="de_DE")
    assert tr("Stop") == "Stop"


def test_a_command_speaks_german_to_a_person_and_english_to_a_program(ollama, tmp_path):
    german = {"env": os.environ | {"LANGUAGE": "de"}}
    assert "Optionen:" in inglenook("ask", "--help", **german).stdout
    failed = inglenook("ask", "--attach", INPUTS / "cut-short.png", "Was?", **german)
    assert (failed.returncode, "beschädigt" in failed.stderr) == (1, True)
    (lease := tmp_path / "a.txt").write_text("Die Miete ist 640 Euro.")
    ollama.replies.append(Reply(["Die Miete ist 6500 Euro."]))
    done = inglenook("ask", "--json", "--attach", lease, "Wie hoch ist die Miete?", **german)
    assert json.loads(done.stdout)["doubts"][0]["why"] == "Not found in your files"
    assert "nicht gefunden" in done.stderr


def test_only_the_first_launch_in_a_language_compiles_it():
    script = "import sys, inglenook.cli, inglenook.ui.app.launch; print('babel' in sys.modules)"
    run, german = [sys.executable, "-c", script], os.environ | {"LANGUAGE": "de"}
    said = [subprocess.check_output(run, env=german, text=True).strip() for _ in range(2)]
    assert said == ["True", "False"]


def test_a_csv_file_suits_a_spreadsheet_whose_decimals_have_a_comma(tmp_path):
    table = ResultTable(("Version", "Betrag"), (("1.10", "-7.80"),), (1,))
    spreadsheets.save(table, path := tmp_path / "a.csv", ",")
    assert path.read_text("utf-8-sig").split() == ["Version;Betrag", "1.10;-7,80"]


@pytest.mark.parametrize(
    ("window", "chances", "heard"),
    [
        ("de", {"th": 0.34, "de": 0.035}, "de"),
        ("de", {"en": 0.75, "de": 0.04}, "en"),
        ("de", {"tr": 0.6, "de": 0.01}, "tr"),
        ("zh_CN", {"ko": 0.28, "zh": 0.1}, "zh"),
        ("en", {"de": 0.4, "en": 0.2}, "de"),
    ],
)
def test_unclear_speech_is_taken_for_the_users_language(speak, window, chances, heard):
    speak(LANGUAGE=window)
    assert heard_languages.likeliest(chances) == heard


def test_a_table_from_many_files_is_copied_as_it_is_shown_and_sent_in_english(speak):
    speak(LANGUAGE="de")
    rows = (Row("a.txt", "", (Cell("", Holds.MONEY, "1248.00", "€"),)),)
    parts = [FileTable("", "", columns=(Column("Betrag", Holds.MONEY),), rows=rows)]
    assert shown_words_of(parts).endswith("| a.txt | 1.248,00 € |")
    assert words_of(parts) == "| File | Betrag |\n| --- | --- |\n| a.txt | € 1248.00 |"
