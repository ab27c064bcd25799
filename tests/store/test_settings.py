import json

import pytest

from inglenook.store.settings import (
    DEFAULTS,
    DEFINITIONS,
    load_settings,
    read_settings,
    save_settings,
)
from tests.support import ROOT


def test_the_environment_wins_over_the_file(home, monkeypatch):
    save_settings(home.settings, {"queue_max_size": 3, "idle_ttl_seconds": 9})
    monkeypatch.setenv("QUEUE_MAX_SIZE", ' "7" ')
    settings = load_settings(home.settings)
    assert (settings.queue_max_size, settings.idle_ttl_seconds) == (7, 9)


@pytest.mark.parametrize("value", ["many", "0", "1.5", "-3"])
def test_a_bad_variable_is_named_and_passed_over(home, monkeypatch, value):
    monkeypatch.setenv("QUEUE_CONCURRENCY", value)
    save_settings(home.settings, {"queue_concurrency": 3})
    settings, fault = read_settings(home.settings)
    assert settings.queue_concurrency == 3
    assert "QUEUE_CONCURRENCY must be a whole number from 1" in fault


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_from_notepad_is_read(home, encoding):
    home.settings.write_text('{\r\n"theme": "dark"}\r\n', encoding=encoding)
    assert load_settings(home.settings).theme == "dark"


@pytest.mark.parametrize(
    ("content", "cause"),
    [("{", "not valid JSON"), ("[]", "JSON object"), ('{"local_only": 1}', "true or false")],
)
def test_a_malformed_file_is_named_with_its_cause(home, content, cause):
    home.settings.write_text(content)
    settings, fault = read_settings(home.settings)
    assert (settings, cause in fault) == (DEFAULTS, True)


def test_saving_keeps_what_a_newer_version_wrote(home):
    home.settings.write_text('{"from_the_future": 1}')
    save_settings(home.settings, {"theme": "light"})
    assert json.loads(home.settings.read_text("utf-8")) == {"from_the_future": 1, "theme": "light"}


def test_the_manual_lists_every_setting_as_it_is_defined():
    manual = (ROOT / "docs" / "reference.md").read_text(encoding="utf-8")
    for name, definition in DEFINITIONS.items():
        variable = f"`{definition.variable}`" if definition.variable else ""
        default = json.dumps(getattr(DEFAULTS, name))
        assert f"| `{name}` | {variable} | `{default}` | {definition.description} |" in manual
