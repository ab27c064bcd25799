import asyncio
import json
from collections import Counter
from contextlib import asynccontextmanager

import httpx
import pytest

from inglenook.api.server import start_api
from tests.support import INPUTS, files_holding, until
from tests.support.chats import texts
from tests.support.documents import DOCUMENTS
from tests.support.ollama.model_shapes import spec
from tests.support.ollama.scripted import Reply, held

PNG = (INPUTS / "plain.png").read_bytes()


@asynccontextmanager
async def serving(engine, warn=print):
    await engine.gateway.refresh()
    server = start_api(engine, "127.0.0.1", 0, warn)
    try:
        async with httpx.AsyncClient(base_url=server.url, trust_env=False, timeout=60) as client:
            yield client
    finally:
        await server.close()


@pytest.fixture
async def api(engine):
    async with serving(engine) as client:
        yield client


async def turn(api, prompt, image=None, **fields):
    parts = {key: (None, value) for key, value in {"prompt": prompt, **fields}.items()}
    return await api.post("/context_chat", files=parts | ({"image": image} if image else {}))


async def test_history_persona_and_options_reach_ollama_and_nothing_is_kept(
    api, ollama, engine, home
):
    history = [
        {"role": r, "content": c} for r, c in [("summary", "S"), ("user", "Q"), ("assistant", "A")]
    ]
    body = {
        "prompt": "My pet is a zebra.",
        "history": history,
        "persona": "concise",
        "options": {"top_k": 2},
    }
    assert (await api.post("/chat", json=body)).json() == {"reply": "Fine."}
    (sent,) = ollama.prompts
    assert [m["role"] for m in sent["messages"]] == ["system", "user", "assistant", "user"]
    assert sent["options"] == {"temperature": 0.3, "top_k": 2, "num_ctx": 8192}
    assert engine.threads.memory.db.values("SELECT count(*) FROM messages") == [0]
    assert files_holding(home.root, "zebra") == []


@pytest.mark.parametrize(
    ("path", "request_", "status"),
    [
        ("/chat", {"content": b"{"}, 400),
        ("/chat", {"content": b"[" * 100_000}, 400),
        ("/chat", {"json": {"prompt": " "}}, 400),
        ("/chat", {"json": {"prompt": 3}}, 400),
        ("/chat", {"json": {"prompt": "x", "history": [{"role": "x", "content": ""}]}}, 400),
        ("/chat", {"json": {"prompt": "x", "options": {"temperature": "hot"}}}, 400),
        ("/chat", {"json": {"prompt": "x", "persona": "../personas/default"}}, 424),
        ("/chat/stream", {"json": {"prompt": "x", "persona": "nobody"}}, 424),
        ("/chat", {"json": {"prompt": "word " * 20_000}}, 413),
        ("/chat", {"content": b" " * 5_000_000}, 413),
        ("/imagine", {"json": {}}, 406),
        ("/transcribe", {"data": {"a": "b"}}, 406),
        ("/imagine", {"files": {"other": ("a.png", PNG)}}, 400),
        ("/imagine", {"files": {"image": ("a.png", PNG[:200])}}, 400),
        ("/transcribe", {"files": {"audio": ("a.wav", PNG)}}, 400),
        ("/imagine", {"files": {"image": ("a.png", PNG + bytes(100_000))}}, 413),
        ("/context_chat", {"data": {"prompt": "x", "uid": "../../etc"}}, 404),
        ("/context_chat", {"data": {"prompt": "x", "cache": "perhaps"}}, 400),
        ("/nowhere", {}, 404),
    ],
    ids=lambda value: "" if isinstance(value, dict) else value,
)
async def test_each_refusal_has_its_status_and_an_error(
    api, engine, ollama, path, request_, status
):
    await engine.change_settings({"max_upload_bytes": 100_000})
    response = await api.post(path, **request_)
    assert (response.status_code, list(response.json()), ollama.prompts) == (status, ["error"], [])


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://a.example"},
        {"Origin": "null"},
        {"Origin": "http://localhost:8080"},
        {"Host": "a.example"},
        {"Host": "127.a.example"},
        {"Sec-Fetch-Site": "cross-site"},
    ],
    ids=str,
)
async def test_no_web_page_can_use_it(api, headers):
    assert (await api.get("/status", headers=headers)).status_code == 403


async def test_a_token_that_is_set_is_required(engine, monkeypatch):
    monkeypatch.setenv("INGLENOOK_API_TOKEN", "secret")
    async with serving(engine) as api:
        tried = [
            await api.get("/status", headers={"Authorization": f"Bearer {t}"})
            for t in ("x", "secret")
        ]
    assert [response.status_code for response in tried] == [401, 200]


async def test_a_stream_that_fails_ends_with_an_error_and_no_done(api, ollama):
    ollama.replies.extend([Reply(), Reply(["Hi"], ending="drop"), Reply(status=500)])
    await api.post("/chat", json={"prompt": "A model's first answer is held back."})
    events = (await api.post("/chat/stream", json={"prompt": "x"})).text.split("\n\n")
    assert [list(json.loads(event[6:])) for event in events[:-1]] == [["token"], ["error"]]
    assert (await api.post("/chat/stream", json={"prompt": "x"})).status_code == 500


async def test_a_hundred_clients_each_get_an_answer_or_a_429(api, ollama):
    ollama.replies.append(first := held("Hi"))
    requests = [asyncio.ensure_future(api.post("/chat", json={"prompt": "x"})) for _ in range(100)]
    await until(lambda: sum(request.done() for request in requests) == 79)
    first.gate.set()
    assert Counter(r.status_code for r in await asyncio.gather(*requests)) == {200: 21, 429: 79}


@pytest.mark.parametrize("path", ["/chat", "/chat/stream", "/context_chat"])
async def test_a_client_that_hangs_up_frees_its_place(api, ollama, engine, path):
    ollama.replies.append(held("Hi"))
    queue, requests = engine.gateway.queue, []
    for count in (1, 2):
        requests.append(asyncio.ensure_future(api.post(path, json={"prompt": "x", "cache": True})))
        await until(lambda count=count: queue.running + queue.waiting == count and ollama.questions)
    requests[1].cancel()
    await until(lambda: queue.waiting == 0)
    requests[0].cancel()
    await until(lambda: ollama.hang_ups == 1 and queue.running == 0)
    await until(lambda: engine.threads.listing(5).threads == ())


async def test_two_turns_on_one_uid_both_survive_and_a_later_persona_holds_once(
    api, ollama, engine
):
    uid = (await turn(api, "One", cache="true", persona="concise")).json()["uid"]
    await asyncio.gather(turn(api, "Two", uid=uid, persona="friendly"), turn(api, "Three", uid=uid))
    assert {"One", "Two", "Three"} <= set(texts(ollama.questions[2]))
    assert sum("shortest" in texts(request)[0] for request in ollama.questions) == 2
    assert [thread.id for thread in engine.threads.listing(5).threads] == [uid]


async def test_a_volatile_session_stays_off_the_disk_until_it_is_cached(api, engine, home):
    first = (await turn(api, "zebra", cache="false")).json()
    assert "notice" in first
    assert (files_holding(home.root, "zebra"), engine.threads.listing(5).temporary) == ([], ())
    await turn(api, "Keep it", uid=first["uid"], cache="true")
    about = (await api.get(f"/context_chat/{first['uid']}")).json()
    assert (about["cached"], about["turns"], "zebra" in str(about)) == (True, 4, False)


async def test_a_failed_turn_leaves_no_session_and_does_not_spoil_one(api, ollama, engine):
    ollama.replies.extend([Reply(status=500), Reply(), Reply(status=500)])
    assert (await turn(api, "Lost", cache="true")).status_code == 500
    assert engine.threads.listing(5).threads == ()
    uid = (await turn(api, "One")).json()["uid"]
    assert (await turn(api, "Lost", uid=uid)).status_code == 500
    await turn(api, "Two", uid=uid)
    assert texts(ollama.questions[-1])[1:] == ["One", "Fine.", "Two"]


async def test_a_picture_is_seen_on_its_turn_and_described_afterwards(api, ollama):
    ollama.models = {"eyes:4b": spec(abilities=["vision"])}
    ollama.helper = lambda _: Reply(["A sign"])
    first = (await turn(api, "Look", ("dir/sign.png", PNG))).json()
    assert (first["verbalized"], first["image_context"]) == (
        "sign.png",
        {"mode": "on", "images": ["sign.png"]},
    )
    await turn(api, "And?", uid=first["uid"])
    await turn(api, "Then?", uid=first["uid"], image_mode="off")
    assert ["images" in request["messages"][1] for request in ollama.questions] == [
        True,
        False,
        False,
    ]
    assert all("[image: sign.png]\nA sign" in texts(request)[1] for request in ollama.questions[1:])
    assert ["look again" in str(request) for request in ollama.questions[1:]] == [True, False]


@pytest.mark.parametrize("fails", [False, True])
async def test_past_the_threshold_it_summarises_first_and_a_failure_keeps_the_reply(
    api, ollama, engine, fails
):
    await engine.change_settings({"summarize_threshold": 10, "summary_keep_recent": 0})
    ollama.helper = lambda _: Reply(["Gist"], status=500 if fails else 200)
    result = (await turn(api, "word " * 800)).json()
    about = (await api.get(f"/context_chat/{result['uid']}")).json()
    assert (result["reply"], about["hasSummary"], result["context_usage"] == 100) == (
        "Fine.",
        not fails,
        fails,
    )


async def test_old_session_files_are_taken_over_once(engine, ollama, tmp_path, monkeypatch):
    history = [
        {"role": r, "content": c}
        for r, c in [("summary", "Gist"), ("user", "Q"), ("assistant", "A")]
    ]
    session = {"history": history, "personaName": "concise", "createdAt": 1000, "updatedAt": 2000}
    session["images"] = [{"name": "a.png", "description": "A cat"}]
    (tmp_path / "old-1.json").write_text(json.dumps(session), encoding="utf-8-sig")
    (tmp_path / "broken.json").write_text("{}")
    monkeypatch.setenv("SESSION_CACHE_DIR", str(tmp_path))
    warnings = []
    async with serving(engine, warnings.append) as api:
        about = (await api.get("/context_chat/old-1")).json()
        await turn(api, "More", uid="old-1")
        await api.delete("/context_chat/old-1")
    assert (about["createdAt"], about["hasSummary"], about["images"]) == (1000, True, ["a.png"])
    assert all(word in str(ollama.questions[0]) for word in ("shortest", "Gist", "A cat"))
    assert ["broken.json" in line for line in warnings] == [True]
    async with serving(engine) as api:
        assert (await api.get("/context_chat/old-1")).status_code == 404


@pytest.mark.parametrize("keeps", [True, False])
async def test_without_cache_a_setting_decides(api, engine, keeps):
    await engine.change_settings({"api_keeps_sessions": keeps})
    uid = (await turn(api, "One")).json()["uid"]
    assert (await api.get(f"/context_chat/{uid}")).json()["cached"] is keeps


async def test_a_tiff_of_several_pages_is_a_picture_here(api, ollama):
    ollama.models = {"eyes:4b": spec(abilities=["vision"])}
    reply = await turn(api, "Look", ("fax.tiff", (DOCUMENTS / "two-pages.tiff").read_bytes()))
    assert (reply.status_code, len(ollama.questions[0]["messages"][1]["images"])) == (200, 1)


async def streamed(api):
    lines = (await api.post("/chat/stream", json={"prompt": "Hi"})).text.split("\n\n")[:-1]
    return [json.loads(each[6:]) for each in lines if each != "data: [DONE]"]


async def test_reasoning_that_is_only_closed_never_reaches_a_stream(api, ollama):
    reasoned = ["Secret", " plan.\n", "</thi", "nk>", "\n\n", "Gar", "dens"]
    ollama.replies.extend([Reply(reasoned), Reply(), Reply(reasoned)])
    said = ["".join(each["token"] for each in await streamed(api)) for _ in range(3)]
    assert said == ["Gardens", "Fine.", "Gardens"]


async def test_a_model_streams_token_by_token_once_it_is_known(api, ollama):
    assert await streamed(api) == [{"token": "Fine."}]
    assert await streamed(api) == [{"token": "Fine"}, {"token": "."}]


async def test_a_reply_that_repeats_itself_is_ended_and_says_so(api, ollama):
    ollama.replies.extend(Reply(["It is late, and then it is early. "] * 900) for _ in range(3))
    for reply in (await api.post("/chat", json={"prompt": "Hi"}), await turn(api, "Hi")):
        assert "repeating itself" in reply.json()["notice"] and len(reply.json()["reply"]) < 1400
    assert "repeating itself" in (await streamed(api))[-1]["error"]
