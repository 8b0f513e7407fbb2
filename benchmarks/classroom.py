"""Run the workshop's JupyterHub on loopback, with learners who replay a lesson at once.

Needs Linux, root, the `hub` extra, configurable-http-proxy on PATH, and a Python that
other users can run. It makes a temporary system account for each learner, and removes
them at the end.
"""

import argparse
import json
import os
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

import httpx2
import psutil
import websocket
from jupyter_client.session import Session

ROOT = Path(__file__).resolve().parent.parent


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_for(what: str, ready: Callable[[], object], seconds: float = 300) -> None:
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(httpx2.TransportError):
            if ready():
                return
        time.sleep(0.25)
    raise TimeoutError(f"{what} did not start within {seconds} s")


def megabytes(processes: list[psutil.Process]) -> int:
    """Proportional set size: a shared library is split, so that the figures add up."""
    return round(sum(process.memory_full_info().pss for process in processes) / 1e6)


@contextmanager
def running_hub(group: str) -> Iterator[tuple[str, psutil.Process]]:
    url, internal, proxy = (f"http://127.0.0.1:{free_port()}" for _ in range(3))
    command = [
        sys.executable,
        "-m",
        "jupyterhub",
        "-f",
        str(ROOT / "workshop/jupyterhub_config.py"),
    ]
    command += [f"--JupyterHub.bind_url={url}", f"--JupyterHub.hub_bind_url={internal}"]
    command += [
        f"--ConfigurableHTTPProxy.api_url={proxy}",
        f"--PAMAuthenticator.allowed_groups={group}",
    ]
    with (
        tempfile.TemporaryDirectory() as folder,
        open(Path(folder, "log"), "wb") as log,
    ):
        hub = psutil.Popen(
            command,
            cwd=folder,
            env=os.environ | {"COURSE_MODEL": "replay"},
            stdout=log,
            stderr=log,
        )
        try:
            wait_for(
                "The hub",
                lambda: httpx2.get(f"{url}/hub/health", trust_env=False).is_success,
                90,
            )
            yield url, hub
        except Exception:
            print(Path(log.name).read_text(encoding="utf-8")[-10_000:], file=sys.stderr)
            raise
        finally:
            started = hub.children(recursive=True)
            hub.terminate()
            for survivor in psutil.wait_procs([hub, *started], timeout=60)[1]:
                survivor.kill()


class Learner:
    def __init__(self, url: str, name: str, password: str) -> None:
        self.name, self.password = name, password
        self.http = httpx2.Client(base_url=url, timeout=300, trust_env=False)

    def log_in(self) -> bool:
        """Fill in the hub's log-in form, as a browser would."""
        self.http.get("/hub/login")
        form = {
            "username": self.name,
            "password": self.password,
            "_xsrf": self.http.cookies["_xsrf"],
        }
        return self.http.post("/hub/login", data=form).is_redirect

    def start(self) -> float:
        began, api = time.perf_counter(), f"/hub/api/users/{self.name}"
        if not self.log_in():
            raise PermissionError(f"{self.name} could not log in")
        self.http.cookies.clear()
        reply = self.http.post(
            f"{api}/tokens",
            json={"auth": {"username": self.name, "password": self.password}},
        )
        self.http.headers["Authorization"] = (
            f"token {reply.raise_for_status().json()['token']}"
        )
        self.http.post(f"{api}/server").raise_for_status()
        wait_for(f"{self.name}'s server", lambda: self.http.get(api).json()["server"])
        return time.perf_counter() - began

    def run_all(self, lesson: str) -> float:
        """Execute the learner's own copy. The kernel stays, to be weighed."""
        began = time.perf_counter()
        api = f"/user/{self.name}/api"
        cells = (
            self.http.get(f"{api}/contents/{lesson}")
            .raise_for_status()
            .json()["content"]["cells"]
        )
        opened = {"path": lesson, "type": "notebook", "kernel": {"name": "python3"}}
        kernel = (
            self.http.post(f"{api}/sessions", json=opened)
            .raise_for_status()
            .json()["kernel"]["id"]
        )
        url = str(
            self.http.base_url.copy_with(
                scheme="ws", path=f"{api}/kernels/{kernel}/channels"
            )
        )
        header = {"Authorization": self.http.headers["Authorization"]}
        with closing(
            websocket.create_connection(url, header=header, timeout=600)
        ) as channel:
            for source in (
                cell["source"] for cell in cells if cell["cell_type"] == "code"
            ):
                request = Session().msg(
                    "execute_request",
                    {"code": source, "silent": False, "allow_stdin": False},
                )
                channel.send(json.dumps(request | {"channel": "shell"}, default=str))
                reply = self.execute_reply(channel)
                if reply["status"] != "ok":
                    error = f"{reply.get('ename')}: {reply.get('evalue')}"
                    raise RuntimeError(f"{self.name}: {error}\n{source}")
        return time.perf_counter() - began

    @staticmethod
    def execute_reply(channel: websocket.WebSocket) -> dict:
        while True:
            frame = channel.recv()  # widgets also send binary frames
            if (
                isinstance(frame, str)
                and (message := json.loads(frame))["msg_type"] == "execute_reply"
            ):
                return message["content"]


def check_doors(url: str, first: Learner, last: Learner) -> None:
    if Learner(url, first.name, "not the password").log_in():
        raise AssertionError("A wrong password was accepted.")
    if first.http.get(f"/user/{last.name}/api/contents").is_success:
        raise AssertionError("One learner can read another's files.")


def measure(count: int, lesson: str) -> dict:
    group = f"trial{secrets.token_hex(3)}"
    names = [f"{group}-{number:02}" for number in range(1, count + 1)]
    with ExitStack() as cleanup, ThreadPoolExecutor(count) as pool:
        cleanup.callback(subprocess.run, ["groupdel", group])
        passwords = {}
        for name in names:
            command = [
                sys.executable,
                str(ROOT / "workshop/accounts.py"),
                f"--group={group}",
                name,
            ]
            passwords[name] = subprocess.check_output(
                command, encoding="utf-8"
            ).split()[1]
            cleanup.callback(
                subprocess.run, ["userdel", "--remove", name], stderr=subprocess.DEVNULL
            )
        url, hub = cleanup.enter_context(running_hub(group))
        learners = [
            Learner(url, name, password) for name, password in passwords.items()
        ]
        starts = list(pool.map(Learner.start, learners))
        runs = list(pool.map(lambda learner: learner.run_all(lesson), learners))
        check_doors(url, learners[0], learners[-1])
        processes = [hub, *hub.children(recursive=True)]
        memory = {
            user: megabytes([p for p in processes if p.username() == user])
            for user in ("root", *names)
        }
    rows = [
        {
            "log_in_seconds": round(start, 1),
            "run_all_seconds": round(run, 1),
            "megabytes": memory[name],
        }
        for name, start, run in zip(names, starts, runs, strict=True)
    ]
    return {
        "lesson": lesson,
        "cores": os.cpu_count(),
        "hub_megabytes": memory["root"],
        "learners": rows,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--learners", type=int, default=10, choices=range(2, 101), metavar="N"
    )
    parser.add_argument("--lesson", default="04_guaranteed_thought.ipynb")
    parser.add_argument(
        "--out", type=Path, help="also write the figures to this JSON file"
    )
    options = parser.parse_args()
    if (
        sys.platform != "linux"
        or os.geteuid()
        or not shutil.which("configurable-http-proxy")
    ):
        parser.error("this needs Linux, root, and configurable-http-proxy on PATH")
    result = measure(options.learners, options.lesson)
    print("Learner  Log-in to ready  Run All   Memory")
    for number, row in enumerate(result["learners"], 1):
        log_in, run_all = row["log_in_seconds"], row["run_all_seconds"]
        print(f"{number:7} {log_in:14} s {run_all:6} s {row['megabytes']:5} MB")
    print(f"Hub and proxy: {result['hub_megabytes']} MB.")
    print("A wrong password and a neighbour's token were refused.")
    if options.out:
        options.out.write_text(json.dumps(result, indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
