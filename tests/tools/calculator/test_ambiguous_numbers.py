"""1.200 is twelve hundred to some people, and a little over one to others."""

import subprocess
import sys

import pytest

from inglenook.store.records import Thread
from inglenook.tools.calculator.locale_marks import (
    COMMA,
    POINT,
    in_mac_preferences,
    of_locale,
    of_this_computer,
)
from inglenook.tools.calculator.meaning import Sources
from inglenook.tools.calculator.wording import worked_out
from tests.support.chats import ask
from tests.support.ollama.model_shapes import spec
from tests.support.ollama.scripted import Reply

AS_1200 = "1200 × 12 = 14400 (1.200 read as 1200)"


@pytest.fixture
def ollama(ollama):
    ollama.models = {"chat:8b": spec(abilities=["tools"])}
    return ollama


def calculating(ollama, *sums, then="Fine."):
    ollama.replies += [Reply([], calls=[("calculate", {"expression": each})]) for each in sums]
    ollama.replies.append(Reply([then]))


@pytest.mark.parametrize(
    ("locale", "question", "expression", "line"),
    [
        # By the locale.
        ("de_DE", "Was ist 1.200 mal 12?", "1.200 * 12", AS_1200),
        (
            "de_DE",
            "1,200 mal 12",
            "1,200*12",
            "1,2 × 12 = 14,4 (1,200 read as a decimal, not 1200)",
        ),
        ("en_US", "1.200 by 12", "1.200*12", "1.2 × 12 = 14.4 (1.200 read as a decimal, not 1200)"),
        ("en_US", "1,200 by 12", "1,200 * 12", "1200 × 12 = 14400 (1,200 read as 1200)"),
        ("fr_FR", "1.200 fois 12", "1.200 * 12", AS_1200),
        ("fr_FR", "3.142 × 2", "3.142*2", "3,142 × 2 = 6,284 (3.142 read as a decimal, not 3142)"),
        # By the question's other numbers.
        ("en_US", "1.200 € mal 12, bei 3,5 %", "1.200 * 12", AS_1200),
        ("en_US", "12 mal 1.200 von 1.000.000", "1.200 * 12", AS_1200),
        ("en_US", "1.200 + 0,5", "1.200 + 0.5", "1200 + 0,5 = 1200,5 (1.200 read as 1200)"),
        ("de_DE", "1.200*2.50", "1.200*2.50", "1.2 × 2.50 = 3 (1.200 read as a decimal, not 1200)"),
        ("de_DE", "1,200 × 12 at $2.50", "1,200*12", "1200 × 12 = 14400 (1,200 read as 1200)"),
        # These show nothing.
        ("de_DE", "Ab 1.3. oder 24.12.2030, 9.30 Uhr, v2.5: 1.200 × 12", "1.200 * 12", AS_1200),
        ("de_DE", "1.200 × 12, nicht 0.75 oder 0,75", "1.200 * 12", AS_1200),
        ("en_US", "At (3,4) or 1,2,3: 1,200", "1,200*12", "1200 × 12 = 14400 (1,200 read as 1200)"),
        # The model rewrites it.
        ("de_DE", "1.200 mal 12", "1,200 * 12", AS_1200),
        ("de_DE", "1.200 mal 12", "1200 * 12", AS_1200),
        ("de_DE", "1200 mal 12", "1.200 * 12", AS_1200),
        # The model's own numbers.
        ("en_US", "I have $2,000. What is half of 350?", "350/2", "350/2 = 175"),
        ("en_US", "1,000 people. 80 plus 5%?", "80*(1+0.05)", "80 × (1+0.05) = 84"),
        ("de_DE", "Umfang bei 2 m?", "3.142 * 2", "3,142 × 2 = 6,284"),
        ("de_DE", "Umfang?", "3,142*2", "3,142 × 2 = 6,284 (3,142 read as a decimal, not 3142)"),
        ("de_DE", "Umfang bei 1.200?", "3.142*1.200", "3,142 × 1200 = 3770,4 (1.200 read as 1200)"),
        ("de_DE", "1.200 plus 20 %", "1.200 * 1.2", "1200 × 1,2 = 1440 (1.200 read as 1200)"),
        ("de_DE", "1.200 plus 20 %", "1200 * 1.2", "1200 × 1,2 = 1440 (1.200 read as 1200)"),
        ("de_DE", "Nicht 1.200: 1,2 mal 3", "1.2 * 3", "1,2 × 3 = 3,6"),
        ("de_DE", "Umfang bei 2,5 m?", "3.142 * 2,5", "3,142 × 2,5 = 7,855"),
        # Among arguments.
        ("de_DE", "1.200 oder 7", "max(1.200,7)", "max(1200, 7) = 1200 (1.200 read as 1200)"),
        ("en_US", "1,200 and 7", "sum(1,200,7)", "sum(1200, 7) = 1207 (1,200 read as 1200)"),
        ("de_DE", "1,5 und 2,25", "sum(1,5, 2,25)", "sum(1,5; 2,25) = 3,75"),
        ("en_US", "max(100,200)", "max(100,200)", "max(100, 200) = 200"),
        ("en_US", "round(2.675,2)", "round(2.675,2)", "round(2.675, 2) = 2.68"),
        # The line itself.
        ("de_DE", "9 durch 8", "9 / 8", "9 / 8 = 1,125"),
        ("en_US", "2,25 durch 2", "2.25 / 2", "2,25 / 2 = 1,125"),
        ("de_CH", "1'200.500 × 2", "1'200.500 * 2", "1200.500 × 2 = 2401"),
        ("de_DE", "?", "24.12.2030 - 23.12.2030", "24.12.2030 - 23.12.2030 = 1 day"),
    ],
)
def test_how_a_number_is_read_and_shown(live_in, locale, question, expression, line):
    live_in(locale)
    assert worked_out(expression, Sources([question])).title == f"Calculated {line}"


@pytest.mark.parametrize(
    ("question", "first", "second", "result"),
    [
        ("1.200 mal 12", "1.2 * 12", "1200 * 12", "14400"),
        ("1,200 mal 12", "1200 * 12", "1.2 * 12", "14.4"),
        ("1.500 Gramm kosten 3 Euro. Und ein Kilo?", "3 / 1.5", "3 / 1.5", "2"),
    ],
)
async def test_a_number_that_may_be_misread_goes_back_to_the_model(
    engine, ollama, live_in, question, first, second, result
):
    live_in("de_DE")
    calculating(ollama, first, second)
    doubted, done = (await ask(engine, Thread(), question)).tool_uses
    assert (doubted.state, "Calculate again with" in doubted.result) == ("failed", True)
    assert done.result.splitlines()[0] == result


def test_an_earlier_questions_number_changes_no_other(live_in):
    live_in("de_DE")
    sources = Sources(["Und plus 20 %?", "Was ist 1.200 mal 12?"], results=["14400"])
    assert worked_out("14400*1.2", sources).text == "17280"


async def test_results_and_earlier_questions_keep_their_meaning(engine, ollama, live_in):
    live_in("de_DE")
    calculating(ollama, "1.200 * 12", "14.400 * 1.2", "9 / 8", "1.125 * 2")
    uses = (await ask(engine, thread := Thread(), "Rechne mit 1.200 und 12")).tool_uses
    assert [use.result.splitlines()[0] for use in uses] == ["14400", "17280", "1.125", "2.25"]
    assert uses[0].result == "14400\n(1.200 means 1200 here.)"
    calculating(ollama, "1.200 * 1.125")
    assert (await ask(engine, thread, "Und mal 1.125?")).tool_uses[0].result.startswith("1350\n")


async def test_a_documents_number_is_read_as_that_document_writes_them(engine, ollama):
    text, thread = "Miete: 1.200 €. Strom: 85,50 €.", Thread()
    file = await engine.attachments.add_data(thread.id, "Vertrag.txt", text.encode())
    calculating(ollama, "1.200 * 12")
    answer = await ask(engine, thread, "What is the rent for a year?", file)
    assert answer.tool_uses[0].title == f"Calculated {AS_1200}"


@pytest.mark.parametrize(
    ("question", "said", "shown"),
    [
        ("1.200 * 12", "Das sind 14,4.", "Das sind 14400."),
        ("1.200 * 12", "It is 14,400.", "It is 14400."),
        ("1.200 * 12", "1.200 mal 12 sind 14.400.", "1.200 mal 12 sind 14.400."),
        ("9 / 8", "Das sind 1,152.", "Das sind 1,125."),
    ],
)
async def test_an_answer_that_misreads_is_corrected(engine, ollama, live_in, question, said, shown):
    live_in("de_DE")
    calculating(ollama, question, then=said)
    assert (await ask(engine, Thread(), question)).content == shown


@pytest.mark.parametrize(
    ("name", "decimal"),
    [
        *((name, ",") for name in ("de_DE.UTF-8", "de_DE@euro", "pt-BR", "sr_Latn_RS", "de")),
        *((name, ".") for name in ("de_CH", "es_MX", "zh-Hans_CN", "C.UTF-8", "POSIX", "", "x_1")),
        ("en_BR", ","),
    ],
)
def test_a_locales_decimal_mark(name, decimal):
    assert of_locale(name).decimal == decimal


def test_a_macs_region_and_number_format_count():
    assert in_mac_preferences({"AppleLocale": "en_US@rg=dezzzz"}) == COMMA
    own = {"AppleLocale": "de_DE", "AppleICUNumberSymbols": {"0": ".", "1": ","}}
    assert in_mac_preferences(own) == in_mac_preferences({}) == POINT


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have a setting")
def test_linuxs_variables_count_in_their_order(monkeypatch):
    for name, value in {"LANG": "en_US", "LANGUAGE": "en", "LC_NUMERIC": "de_DE"}.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("LC_ALL", "")
    assert of_this_computer() == COMMA
    monkeypatch.setenv("LC_ALL", "en_GB.UTF-8")
    assert of_this_computer() == POINT


@pytest.mark.skipif(sys.platform != "win32", reason="it reads Windows' own setting")
def test_windows_gives_the_marks_that_its_own_programs_use():
    script = "import locale as l; l.setlocale(l.LC_ALL, ''); print(l.localeconv()['decimal_point'])"
    mark = subprocess.check_output([sys.executable, "-c", script], text=True).strip()
    assert of_this_computer().decimal == mark


def test_a_sum_of_whole_numbers_does_not_load_babel():
    script = (
        "import sys; from inglenook.tools.calculator.wording import Sources, worked_out;"
        "worked_out('2 * 3', Sources(['2 * 3?'])); print('babel' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False\n"
