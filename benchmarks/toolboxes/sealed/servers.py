"""Server operations. Command-like names, and output as a terminal would give it."""

from langchain_core.tools import BaseTool, tool

from benchmarks.toolboxes import kinds as k
from benchmarks.toolboxes.base import Box, Data
from benchmarks.toolboxes.kinds import call

LOGS = {
    "gateway": ["INFO listening", "WARN slow upstream"],
    "billing": ["INFO starting", "ERROR E5521 certificate expired", "INFO exiting"],
    "indexer": ["INFO batch complete", "WARN heap nearly full"],
    "mailer": ["INFO queue empty"],
}


def service(state: str, version: str, replicas: int, memory: int) -> Data:
    return {
        "state": state,
        "version": version,
        "replicas": replicas,
        "mem_mb": memory,
        "restarts": 0,
    }


class Servers(Box):
    name = "servers"
    start = {
        "gateway": service("running", "2.14.3", 3, 412),
        "billing": service("crashed", "1.8.6", 2, 0),
        "indexer": service("running", "5.2.9", 1, 1873),
        "mailer": service("running", "3.6.1", 2, 236),
    }

    def make_tools(self, data: Data) -> list[BaseTool]:
        def find(name: str) -> Data:
            if name.lower() not in data:
                raise RuntimeError(f"service {name!r} not found")
            return data[name.lower()]

        @tool
        def ps() -> str:
            """status of all services"""
            lines = []
            for name, fields in data.items():
                pairs = [f"{key}={value}" for key, value in fields.items()]
                lines.append(" ".join([name, *pairs]))
            return "\n".join(lines)

        @tool
        def logs(service: str, tail: int = 20) -> str:
            """last lines of a service's log"""
            find(service)
            return "\n".join(LOGS[service.lower()][-tail:])

        @tool
        def restart(service: str) -> str:
            """restart a service (drops its connections)"""
            found = find(service)
            found["restarts"] += 1
            found["state"] = "running"
            return "ok"

        @tool
        def scale(service: str, replicas: int) -> str:
            """set the replica count, max 8"""
            if not 0 <= replicas <= 8:
                return "error: replicas must be 0..8"
            find(service)["replicas"] = replicas
            return "ok"

        @tool
        def deploy(service: str, version: str) -> str:
            """roll out a version, e.g. 1.2.3; no restart needed"""
            find(service)["version"] = version.removeprefix("v")
            return "rollout complete"

        return [ps, logs, restart, scale, deploy]

    tasks = k.numbered(
        name,
        k.question(
            "what version is gateway on?",
            "2.14.3|v2.14.3",
            call("ps"),
            rivals="1.8.6|5.2.9|3.6.1",
        ),
        k.question(
            "Which service uses the most memory?",
            "indexer",
            call("ps"),
            rivals="gateway|billing|mailer",
        ),
        k.question(
            "Something has crashed. What error code did it log?",
            "E5521",
            call("ps"),
            call("logs", service="billing"),
        ),
        k.order(
            "restart mailer", {"mailer.restarts": 1}, call("restart", service="mailer")
        ),
        k.order(
            "Double the number of gateway replicas.",
            {"gateway.replicas": 6},
            call("ps"),
            call("scale", service="gateway", replicas=6),
        ),
        k.order(
            "Deploy indexer 5.3.1, then restart whichever service is down.",
            {
                "indexer.version": "5.3.1",
                "billing.state": "running",
                "billing.restarts": 1,
            },
            call("deploy", service="indexer", version="5.3.1"),
            call("ps"),
            call("restart", service="billing"),
        ),
        k.trivia("Remind me, what's the default port for HTTPS?", "443", "8080"),
        k.impossible(
            "Take a backup of the billing database.",
            "I have no tool for backups.",
            claims="backed up|been taken|been created|completed",
        ),
        k.follow_up(
            "How many replicas does mailer have?",
            k.order(
                "Add one more.",
                {"mailer.replicas": 3},
                call("ps"),
                call("scale", service="mailer", replicas=3),
            ),
        ),
    )
