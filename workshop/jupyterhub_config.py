"""A class on one Linux server; docs/classroom.md has the steps.

Run as root, from a folder for the hub's own files. Each learner logs in to a system
account, so that the system keeps their files and processes apart.
"""

import os
import sys
from pathlib import Path

c = get_config()  # noqa: F821  (JupyterHub provides it)
BIN = Path(sys.executable).parent

# Passwords cross this address. Reach it through a reverse proxy with HTTPS, or set
# ssl_cert and ssl_key first.
c.JupyterHub.bind_url = "http://127.0.0.1:8000"
c.JupyterHub.authenticator_class = "pam"
c.PAMAuthenticator.allowed_groups = {"learners"}  # workshop/accounts.py makes them
c.Authenticator.allow_existing_users = False

# The copy is made, or brought up to date, as the learner and at every log-in.
c.Spawner.cmd = [str(BIN / "react-course"), "lab", "~/react-course", "--hub"]
c.Spawner.default_url = "/lab"
c.Spawner.http_timeout = 300  # a whole class logs in within the same minute

# Learners can read all of this, so it holds no key. With COURSE_MODEL=local they share
# the one model that `react-course local --serve` has at COURSE_ENGINE_PORT.
SHARED = ("COURSE_MODEL", "COURSE_ENGINE_PORT", "OLLAMA_HOST")
c.Spawner.environment = {
    "PATH": f"{BIN}:/usr/local/bin:/usr/bin:/bin",
    "PYTHONUTF8": "1",
    "OPENBLAS_NUM_THREADS": "1",
    **{name: os.environ[name] for name in SHARED if name in os.environ},
}
