from base64 import encodebytes

from mcp import types

from inglenook.tools.mcp.results import MAX_PICTURE_BYTES, returned


def picture(data):
    return {"type": "image", "data": encodebytes(data).decode(), "mimeType": "image/png"}


def file(data, kind):
    resource = {"uri": "file:///a", "blob": encodebytes(data).decode(), "mimeType": kind}
    return {"type": "resource", "resource": resource}


def result_of(*content):
    return returned(types.CallToolResult.model_validate({"content": content}))


def test_pictures_come_from_image_content_and_from_embedded_files():
    result = result_of(picture(b"a" * 99), file(b"b", "application/pdf"), file(b"c", "IMAGE/JPEG"))
    assert result.pictures == (b"a" * 99, b"c")
    assert result.text.splitlines() == [
        "[Picture 1]",
        "[The file file:///a came back, but cannot be read here.]",
        "[Picture 2]",
    ]


def test_a_picture_that_is_left_out_is_said_to_be():
    damaged, huge = picture(b"") | {"data": "not base64 ü"}, picture(bytes(MAX_PICTURE_BYTES + 1))
    result = result_of(damaged, huge, *(picture(bytes([n])) for n in range(5)))
    assert result.pictures == (b"\0", b"\1", b"\2", b"\3")
    first, second, *_, last = result.text.splitlines()
    assert "damaged" in first and "over 10 MB" in second and "only the first 4" in last
