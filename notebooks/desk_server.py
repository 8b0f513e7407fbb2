"""Lesson 11's support desk as an MCP server, over standard input and output.

python desk_server.py DATABASE_FILE
"""

import sys

from course_lib.tasks.support_desk import Desk
from mcp.server.fastmcp import FastMCP
from mcp.types import ToolAnnotations

READS = ToolAnnotations(readOnlyHint=True)
PAYS = ToolAnnotations(destructiveHint=True)

if len(sys.argv) != 2:
    sys.exit(__doc__)

desk = Desk(sys.argv[1])
server = FastMCP("support desk", log_level="ERROR")
server.add_tool(desk.find_orders, annotations=READS)
server.add_tool(desk.refund, annotations=PAYS)
server.run()
