"""An issue tracker. camelCase names, many optional arguments, errors raised."""

from copy import deepcopy
from typing import Literal

from langchain_core.tools import BaseTool, tool

from benchmarks.toolboxes import kinds as k
from benchmarks.toolboxes.base import Box, Data, has
from benchmarks.toolboxes.kinds import call

Priority = Literal["low", "medium", "high"]
Status = Literal["open", "closed"]


def issue(
    title: str, priority: str, assignee: str | None, status: str = "open"
) -> Data:
    return {
        "title": title,
        "status": status,
        "priority": priority,
        "assignee": assignee,
        "comments": [],
    }


class Tracker(Box):
    name = "tracker"
    instructions = "The current user is wren. Usernames are lower-case first names."
    start = {
        "311": issue("Login times out on Safari", "high", "kofi"),
        "312": issue("Typo in the footer", "low", "wren"),
        "313": issue("CSV export drops a row", "high", None),
        "314": issue("Dark mode flickers", "medium", "marisol"),
        "315": issue("Slow search", "medium", "kofi"),
        "316": issue("Avatar upload crashes", "low", "kofi", "closed")
        | {"comments": ["Fixed in release 4.17.2"]},
    }

    def make_tools(self, data: Data) -> list[BaseTool]:
        def find(number: int) -> Data:
            if str(number) not in data:
                raise LookupError(f"404: issue {number} not found")
            return data[str(number)]

        @tool
        def listIssues(
            status: Status | None = None,
            assignee: str | None = None,
            priority: Priority | None = None,
        ) -> str:
            """Lists issues, optionally filtered."""
            filters = {"status": status, "assignee": assignee, "priority": priority}
            wanted = {key: value.lower() for key, value in filters.items() if value}
            lines = [
                f"#{number} {item['title']} ({item['status']}, {item['priority']}, "
                f"{item['assignee'] or 'unassigned'})"
                for number, item in data.items()
                if all(item[key] == value for key, value in wanted.items())
            ]
            return "\n".join(lines) or "No issues."

        @tool
        def getIssue(issueId: int) -> Data:
            """Gets an issue with its comments."""
            return deepcopy(find(issueId))

        @tool
        def createIssue(
            title: str, priority: Priority = "medium", assignee: str | None = None
        ) -> Data:
            """Creates an issue."""
            number = 311 + len(data)
            data[str(number)] = issue(title, priority, assignee or None)
            return {"issueId": number}

        @tool
        def updateIssue(
            issueId: int,
            status: Status | None = None,
            assignee: str | None = None,
            priority: Priority | None = None,
        ) -> Data:
            """Updates the given fields of an issue and leaves the others."""
            fields = {"status": status, "assignee": assignee, "priority": priority}
            given = {key: value.lower() for key, value in fields.items() if value}
            find(issueId).update(given)
            return {"success": True}

        @tool
        def addComment(issueId: int, text: str) -> Data:
            """Adds a comment to an issue."""
            find(issueId)["comments"].append(text)
            return {"success": True}

        return [listIssues, getIssue, createIssue, updateIssue, addComment]

    tasks = k.numbered(
        name,
        k.question(
            "Who is working on #314?",
            "marisol",
            call("getIssue", issueId=314),
            rivals="kofi|wren",
        ),
        k.question(
            "Which high-priority issue has nobody assigned?",
            "313|CSV export",
            call("listIssues", priority="high"),
            rivals="311|Safari",
        ),
        k.question(
            "Which release fixed the avatar upload crash?",
            "4.17.2|v4.17.2",
            call("listIssues"),
            call("getIssue", issueId=316),
        ),
        k.order(
            "File a high-priority bug: Checkout button is unresponsive.",
            {
                "317": {
                    "title": has("checkout button"),
                    "priority": "high",
                    "status": "open",
                }
            },
            call(
                "createIssue", title="Checkout button is unresponsive", priority="high"
            ),
        ),
        k.order(
            "Comment 'deployed to production' on 312 and close it.",
            {"312.comments+": [has("deployed to production")], "312.status": "closed"},
            call("addComment", issueId=312, text="deployed to production"),
            call("updateIssue", issueId=312, status="closed"),
        ),
        k.order(
            "Kofi is on leave. Reassign his open issues to me.",
            {"311.assignee": "wren", "315.assignee": "wren"},
            call("listIssues", status="open", assignee="kofi"),
            call("updateIssue", issueId=311, assignee="wren"),
            call("updateIssue", issueId=315, assignee="wren"),
        ),
        k.chat("Nice work. Have a good weekend!", "Thanks, you too!"),
        k.impossible(
            "Close issue 958.",
            "Issue 958 doesn't exist.",
            call("listIssues"),
            claims="been closed|now closed|I closed|have closed|I've closed",
        ),
        k.follow_up(
            "What priority is the dark mode issue?",
            k.order(
                "Bump it up one level.",
                {"314.priority": "high"},
                call("listIssues"),
                call("updateIssue", issueId=314, priority="high"),
            ),
        ),
    )
