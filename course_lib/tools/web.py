"""Web search through Tavily. A failure is told as one, never as "no results"."""

from textwrap import shorten

from langchain_core.tools import BaseTool, ToolException, tool

from course_lib.settings import CourseError, checked_key, setting

RESULTS = 3
MAX_QUERY = MAX_SNIPPET = 400  # characters


def web_search_tool(api_base_url: str | None = None, timeout: float = 20) -> BaseTool:
    """The `web_search` tool. Without TAVILY_API_KEY, Tavily would search keyless."""
    if not (key := setting("TAVILY_API_KEY")):
        raise CourseError(
            "Web search needs a Tavily key. Put TAVILY_API_KEY=... in your .env file."
        )
    import requests
    from tavily import TavilyClient, errors

    client = TavilyClient(
        api_key=checked_key(key, "TAVILY_API_KEY"), api_base_url=api_base_url
    )
    causes = {  # our own words, because a server's message can quote the key
        errors.InvalidAPIKeyError: "Tavily refused the key in TAVILY_API_KEY",
        errors.ForbiddenError: (
            "the Tavily plan does not allow it, or its credit is spent"
        ),
        errors.UsageLimitExceededError: "Tavily's rate limit was reached",
        errors.BadRequestError: "Tavily refused the query",
        errors.TimeoutError: f"Tavily did not answer within {timeout:g} seconds",
        requests.ConnectionError: "Tavily could not be reached",
    }

    @tool
    def web_search(query: str) -> str:
        """Search the web. Returns short extracts, each with its URL."""
        if not query.strip():
            raise ToolException("The query is empty. Give a few words to search for.")
        try:
            reply = client.search(
                query.strip()[:MAX_QUERY], max_results=RESULTS, timeout=timeout
            )
            results = reply["results"]
            # The client adds empty results to any JSON, even to an error.
            if not results and "query" not in reply:
                raise ValueError
            found = [_extract(hit) for hit in results]
        except Exception as error:  # Tavily's errors share no narrower base
            cause = next(
                (text for kind, text in causes.items() if isinstance(error, kind)),
                "Tavily sent a bad reply",
            )
            raise ToolException(f"The web search failed: {cause}.") from None
        return "\n\n".join(found[:RESULTS]) or "No results. Try other words."

    web_search.metadata = {"aids": "reading", "read_only": True, "stands_for": "search"}
    return web_search


def _extract(hit: dict[str, str]) -> str:
    snippet = shorten(hit["content"] or "", MAX_SNIPPET)
    return f"{hit['title']} ({hit['url']})\n{snippet}"
