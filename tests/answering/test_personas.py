import json

import pytest

from inglenook.answering.personas import Persona, Personas
from inglenook.common.errors import InglenookError


@pytest.fixture
def personas(home):
    home.personas.mkdir()
    return Personas(home.personas)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
@pytest.mark.parametrize("file_name", ["Chef.json", "Chef.JSON", "Chef.json.txt"])
def test_a_file_saved_by_notepad_works(personas, encoding, file_name):
    text = '{\r\n  "system": "Cuisinez,\r\ns’il vous plaît"\r\n}\r\n'
    (personas.folder / file_name).write_bytes(text.encode(encoding))
    assert personas.get("chef").system == "Cuisinez,\ns’il vous plaît"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "line 1, column 1"),
        (b'{"system": "x",}', "not valid JSON"),
        ('{"system": "café"}'.encode("cp1252"), "not saved as UTF-8"),
        (b'{"prompt": "x"}', "“system” must be there"),
        (b'{"system": "x", "options": {"temperature": "hot"}}', "“temperature” must be a number"),
        (b'{"system": "x", "options": {"temperature": NaN}}', "“temperature” must be a number"),
        (b'{"system": "x", "options": {"stop": "END"}}', "list of texts"),
        (b"[" * 100_000, "not valid JSON"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_malformed_one_is_named_with_its_cause_and_harms_no_other(personas, content, cause):
    (personas.folder / "bad.json").write_bytes(content)
    with pytest.raises(InglenookError, match=f"“bad”.*{cause}"):
        personas.get("bad")
    assert [p.name for p in personas.all() if not p.fault] == ["default", "concise", "friendly"]


def test_the_users_copy_takes_a_bundled_ones_place_until_it_is_removed(personas):
    bundled = personas.get("concise")
    personas.save(Persona("concise", "Mine", options={"top_k": 2}))
    assert (personas.get("concise").system, personas.get("concise").own) == ("Mine", True)
    personas.remove("concise")
    assert personas.get("concise") == bundled


@pytest.mark.parametrize("name", ["../outside", "a/b", "", ".hidden", "NUL", "x" * 61])
def test_a_name_never_becomes_a_path(personas, home, name):
    (home.root / "outside.json").write_text(json.dumps({"system": "x"}))
    with pytest.raises(InglenookError, match="no persona named"):
        personas.get(name)
    with pytest.raises(InglenookError, match="name is up to 60"):
        personas.save(Persona(name, "x"))
