"""Models' files from huggingface.co, one by one as the app gets them: some mirrors list none."""

import asyncio
import json
from concurrent.futures import ThreadPoolExecutor

from inglenook.common.progress import unwatched
from inglenook.gateway.install.file_downloads import fetch_from_hub

SHARDS = "model.safetensors.index.json"


def download_weights(repository, folder, *extras):
    async def download():
        wanted = ["config.json", "tokenizer.json", *extras]
        await fetch_from_hub(repository, folder, "", unwatched, wanted)
        names = ["model.safetensors"]
        if SHARDS in extras:
            names = sorted(set(json.loads((folder / SHARDS).read_bytes())["weight_map"].values()))
        await fetch_from_hub(repository, folder, "", unwatched, names)

    with ThreadPoolExecutor(1) as worker:  # the caller may have a loop running
        worker.submit(asyncio.run, download()).result()
    return folder
