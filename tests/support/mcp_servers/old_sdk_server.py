"""An MCP server on version 1 of the SDK, which is loaded from FOLDER.

python -I -S old_sdk_server.py FOLDER [PORT]
"""

import site
import sys

site.addsitedir(sys.argv[1])

from mcp.server.fastmcp import FastMCP

server = FastMCP("old", log_level="CRITICAL", stateless_http=True)


@server.tool()
def add(a: int, b: int) -> int:
    """Adds two numbers."""
    return a + b


if sys.argv[2:]:
    server.settings.port = int(sys.argv[2])
    server.run("streamable-http")
else:
    server.run()
