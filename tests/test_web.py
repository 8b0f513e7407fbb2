import json
import threading
import traceback
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from langchain_core.tools import ToolException

from course_lib.settings import CourseError
from course_lib.tools.web import web_search_tool

KEY = "tvly-made-up-for-this-test"
REAL = Path(__file__).parents[2] / "shared/data/provider_replies/tavily_search.json"


class MockTavily(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.seen.append((self.headers["Authorization"], body))
        status, reply = self.server.reply
        if status == "stall":
            self.server.done.wait()
        elif status != "drop":
            self.send_response(status)
            self.end_headers()
            self.wfile.write(
                reply if isinstance(reply, bytes) else json.dumps(reply).encode()
            )


@pytest.fixture
def tavily(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TAVILY_API_KEY", KEY)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), MockTavily) as server:
        server.seen, server.done, server.url = (
            [],
            threading.Event(),
            f"http://127.0.0.1:{server.server_port}",
        )
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.done.set()
        server.shutdown()


def test_results_are_short_and_carry_their_urls(tavily):
    tavily.reply = (
        200,
        {
            "results": [
                {
                    "title": "Vael",
                    "url": "https://example.org/v",
                    "content": "river " * 999,
                }
            ]
            * 9
        },
    )
    found = web_search_tool(tavily.url).invoke("long " * 999)
    assert found.count("Vael (https://example.org/v)\nriver") == 3 and len(found) < 1400
    [(authorization, request)] = tavily.seen
    assert authorization == f"Bearer {KEY}" and len(request["query"]) == 400


def test_no_results(tavily):
    tavily.reply = 200, {"query": "Vael", "results": []}
    assert web_search_tool(tavily.url).invoke("Vael").startswith("No results")


@pytest.mark.parametrize(
    ("status", "cause"),
    [
        (400, "query"),
        (401, "key"),
        (432, "credit"),
        (429, "rate"),
        (500, "bad reply"),
        (200, "bad reply"),
    ]
    + [("drop", "reached"), ("stall", "within 0.1 seconds")],
)
def test_failures_are_named_without_the_key(tavily, status, cause):
    tavily.reply = status, {"detail": {"error": f"Bad key {KEY}"}}
    with pytest.raises(ToolException, match=f"search failed.*{cause}") as caught:
        web_search_tool(tavily.url, timeout=0.1 if status == "stall" else 20).invoke(
            "Vael"
        )
    assert KEY not in "".join(traceback.format_exception(caught.value))


def test_a_log_in_page_is_a_failure(tavily):
    tavily.reply = 200, b"<html>Log in to the Wi-Fi</html>"
    with pytest.raises(ToolException, match="bad reply"):
        web_search_tool(tavily.url).invoke("Vael")


def test_no_call_without_a_key_or_a_query(tavily, monkeypatch):
    with pytest.raises(ToolException, match="empty"):
        web_search_tool(tavily.url).invoke(" ")
    monkeypatch.delenv("TAVILY_API_KEY")
    with pytest.raises(CourseError, match="TAVILY_API_KEY"):
        web_search_tool(tavily.url)
    assert not tavily.seen


@pytest.mark.skipif(not REAL.exists(), reason="the real Tavily reply is not here")
def test_a_real_reply(tavily):
    reply = json.loads(REAL.read_bytes())["exchanges"][0]["response"]
    tavily.reply = 200, reply
    assert reply["results"][0]["url"] in web_search_tool(tavily.url).invoke(
        "Pydantic AI"
    )
