import pytest

from inglenook.tools.calculator import locale_marks


@pytest.fixture(autouse=True)
def live_in(monkeypatch):
    """Sets this computer's locale, which is otherwise American."""

    def set_locale(name):
        monkeypatch.setattr(locale_marks, "of_this_computer", lambda: locale_marks.of_locale(name))

    set_locale("en_US")
    return set_locale
