import pytest

from tests.support.ollama.model_shapes import spec


@pytest.fixture(autouse=True)
def _no_real_keyring(keyring):
    """Any value in a server's settings would be moved there."""


@pytest.fixture
def ollama(ollama):
    ollama.models = {"chat:8b": spec(abilities=["tools"])}
    return ollama
