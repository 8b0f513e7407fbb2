"""A real MCP server, over standard input and output, with a state to keep."""

from mcp.server.fastmcp import FastMCP
from mcp.types import ToolAnnotations

server, orders = FastMCP("shop", log_level="ERROR"), ["B-2", "B-3"]


@server.tool(annotations=ToolAnnotations(readOnlyHint=True))
def list_orders() -> list[str]:
    """List the orders."""
    return orders


@server.tool(annotations=ToolAnnotations(destructiveHint=True))
def cancel(order: str) -> str:
    """Cancel an order."""
    orders.remove(order)
    return "Cancelled."


if __name__ == "__main__":
    server.run()
