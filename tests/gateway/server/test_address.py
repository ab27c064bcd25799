import pytest

from inglenook.common.errors import InglenookError
from inglenook.gateway.server.address import parse_address


@pytest.mark.parametrize(
    ("text", "address"),
    [
        ("box", "http://box:11434"),
        (":8080", "http://127.0.0.1:8080"),
        ('"0.0.0.0:9"', "http://127.0.0.1:9"),
        ("http://box", "http://box:80"),
        (" HTTPS://box/ollama/ ", "https://box:443/ollama"),
        ("[::]:9", "http://[::1]:9"),
        ("::1", "http://[::1]:11434"),
    ],
)
def test_an_address_is_read_as_ollama_reads_it(text, address):
    assert parse_address(text) == address


@pytest.mark.parametrize("text", ["box:port", "box:99999", "ftp://box", "two words", "[::1"])
def test_a_malformed_address_is_named(text):
    with pytest.raises(InglenookError, match="is not an address"):
        parse_address(text)
