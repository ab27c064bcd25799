"""Receipts, and a scripted model that copies their lines."""

import json
import re

from tests.support.ollama.scripted import Reply

REQUEST = "date, vendor and amount of each, and the total"


def receipt(vendor, date, amount):
    return f"Receipt\nVendor: {vendor}\nDate: {date}\nVAT: 1.00\nAmount: {amount}\n"


def receipts(folder, count=3):
    folder.mkdir(parents=True, exist_ok=True)
    for n in range(count):
        text = receipt(f"Shop {chr(65 + n % 26)}", f"{13 + n % 15}/04/2030", f"€{10 + n}.50")
        (folder / f"r{n:03}.txt").write_text(text, "utf-8")
    return folder


def script_reading(ollama, columns=("date", "vendor", "amount"), instead=lambda document: None):
    """Returns the documents that it is sent. `instead` may give other rows, or a Reply."""
    sent = []

    def reply(_last_paragraph):
        request = ollama.requests[-1]
        fields = request.get("format", {}).get("properties", {})
        if "columns" in fields:
            return Reply([json.dumps({"columns": list(columns)})])
        if not fields:
            return Reply(["?"])
        sent.append(document := request["messages"][-1]["content"].partition("Document:\n")[2])
        if isinstance(rows := instead(document), Reply):
            return rows
        names = fields["rows"]["items"]["properties"] if "rows" in fields else fields
        row = {n: "".join(re.findall(rf"(?im)^{n}: (.*)", document)[:1]) for n in names}
        return Reply([json.dumps({"rows": rows or [row]} if "rows" in fields else row)])

    ollama.helper = reply
    return sent


async def attach_folder(engine, folder, thread_id=""):
    return (await engine.attachments.add_many(thread_id, [folder], 2000, print)).attachments
