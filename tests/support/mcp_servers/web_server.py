"""An MCP server over streamable HTTP, made with the SDK. python web_server.py PORT KEY"""

import sys

import uvicorn
from mcp.server.mcpserver import MCPServer
from starlette.responses import Response, StreamingResponse

server = MCPServer("sums", log_level="CRITICAL")


@server.tool()
def add(a: int, b: int) -> int:
    """Adds two numbers."""
    return a + b


async def endless():
    while True:
        yield b" " * 2**20


async def guarded(scope, receive, send):
    chosen = app
    if scope["type"] == "http":
        if scope["path"] == "/flood":
            chosen = StreamingResponse(endless(), media_type="application/json")
        elif dict(scope["headers"]).get(b"authorization") != f"Bearer {sys.argv[2]}".encode():
            chosen = Response(status_code=401)
    await chosen(scope, receive, send)


app = server.streamable_http_app()
uvicorn.run(guarded, port=int(sys.argv[1]), log_level="critical")
