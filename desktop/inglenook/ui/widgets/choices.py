"""The words for values that are stored, and typed in commands, in English."""

from inglenook.common.translation import capitalised, tr, tr_as

_VALUES = {
    "auto": tr_as("a setting's value", "auto"),
    "on": tr_as("a setting's value", "on"),
    "off": tr_as("a setting's value", "off"),
    "none": tr_as("a setting's value", "none"),
    "low": tr_as("how hard a model thinks", "low"),
    "medium": tr_as("how hard a model thinks", "medium"),
    "high": tr_as("how hard a model thinks", "high"),
    "light": tr_as("how much of the context is used", "light"),
    "balanced": tr_as("how much of the context is used", "balanced"),
    "full": tr_as("how much of the context is used", "full"),
    "searxng": "SearXNG",
}
THEMES = {
    "system": tr_as("a setting's value", "System"),
    "light": tr_as("appearance", "Light"),
    "dark": tr_as("appearance", "Dark"),
}
_PERSONAS = {
    "default": tr_as("a persona", "Default"),
    "concise": tr_as("a persona", "Concise"),
    "friendly": tr_as("a persona", "Friendly"),
}
_DESCRIPTIONS = {
    "Clear and helpful": tr("Clear and helpful"),
    "Short answers, no preamble": tr("Short answers, no preamble"),
    "Warm, patient and plain-spoken": tr("Warm, patient and plain-spoken"),
}


def value_words(value: str) -> str:
    return _VALUES.get(value, value)


def choice_label(value: str) -> str:
    return capitalised(value_words(value))


def persona_label(name: str) -> str:
    return _PERSONAS.get(name) or capitalised(name)


def persona_description(description: str) -> str:
    return _DESCRIPTIONS.get(description, description)
