import subprocess

import httpx
import pytest

from inglenook.sync.server.store import ServerStore
from tests.support.servers import COMMAND

KEY, BUNDLE = "a" * 32, "b" * 32


def call(server, token, path, method="GET", **details):
    headers = {"Authorization": f"Bearer {token}"}
    return httpx.request(
        method, f"{server.url}/v1/{path}", headers=headers, trust_env=False, **details
    )


def test_tokens_are_issued_stored_hashed_and_revoked(server, place, database):
    manage = [*COMMAND, "sync-server", "--database", place]
    token = subprocess.check_output([*manage, "--issue", "o'ada; --"], text=True).strip()
    with database.transaction() as run:
        assert token not in str(run("SELECT * FROM inglenook_tokens"))
    assert call(server, token, "records").status_code == 200
    subprocess.run([*manage, "--revoke", "o'ada; --"], check=True)
    assert call(server, token, "records").status_code == 401


def test_one_user_can_neither_read_nor_change_anothers_rows(server, database, token):
    owner, other = ServerStore(database).user_of(token), ServerStore(database).issue("someone else")
    call(server, token, "records", "POST", json=[[KEY, BUNDLE, "bWluZQ==", False]])
    with database.transaction() as run:
        run("INSERT INTO inglenook_snapshots VALUES (?, 'chat', 1, 1.0, 1)", owner)
    call(server, token, f"chunks/{BUNDLE}/{KEY}", "POST", content=b"mine")
    assert (
        call(server, other, "records").json()["records"]
        == call(server, other, "snapshots").json()
        == []
    )
    assert call(server, other, f"chunks/{BUNDLE}/{KEY}").content == b""
    assert call(server, other, f"bundles/{BUNDLE}").json() == []
    call(server, other, f"bundles/{BUNDLE}?after=9", "POST", json={"records": [], "keep": []})
    call(server, other, "snapshots?through=9", "DELETE")
    assert len(call(server, token, "snapshots").json()) == 1
    call(server, other, "records", "POST", json=[[KEY, BUNDLE, "", True]])
    assert call(server, token, "records").json()["records"] == [[KEY, "bWluZQ=="]]
    assert call(server, token, f"chunks/{BUNDLE}/{KEY}").content == b"mine"


def test_nothing_is_erased_for_a_client_that_has_not_seen_it_all(server, token):
    other = "c" * 32
    call(server, token, "records", "POST", json=[[KEY, BUNDLE, "bWluZQ==", False]])
    for key in (KEY, other):
        call(server, token, f"chunks/{BUNDLE}/{key}", "POST", content=b"mine")
    closing, tidying = [[other, BUNDLE, "", True]], {"records": [], "keep": [KEY]}
    assert call(server, token, "records?after=0", "POST", json=closing).status_code == 409
    assert call(server, token, f"bundles/{BUNDLE}?after=0", "POST", json=tidying).status_code == 409
    assert sorted(call(server, token, f"bundles/{BUNDLE}").json()) == [KEY, other]
    call(server, token, f"bundles/{BUNDLE}?after=1", "POST", json=tidying)
    assert call(server, token, f"bundles/{BUNDLE}").json() == [KEY]
    call(server, token, "records?after=1", "POST", json=closing)
    assert call(server, token, f"records?bundle={BUNDLE}").json()["records"] == [[other, ""]]


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("records", [["x", BUNDLE, "", False]]),
        ("records", [[KEY, BUNDLE, "", False]] * 257),
        ("vault", 3),
        (f"bundles/{BUNDLE}", {"records": []}),
    ],
    ids=range(4),
)
def test_malformed_requests_are_refused(server, token, path, body):
    assert call(server, token, path, "POST", json=body).status_code == 400
