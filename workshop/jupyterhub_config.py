"""A class on one Linux server. Run as root, from a folder for the hub's own files; docs/classroom.md has the steps.

Each learner logs in to a system account, so that the system keeps their files and processes apart.
"""

import os
import sys
from pathlib import Path

c = get_config()  # noqa: F821  (JupyterHub provides it)
BIN = Path(sys.executable).parent

# Passwords cross this address. Reach it through a reverse proxy with HTTPS, or set ssl_cert and ssl_key first.
c.JupyterHub.bind_url = "http://127.0.0.1:8000"
c.JupyterHub.authenticator_class = "pam"
c.PAMAuthenticator.allowed_groups = {"learners"}  # workshop/accounts.py makes them
c.Authenticator.allow_existing_users = False

# The copy is made as the learner, at every log-in, and never overwrites their work.
START = (
    'react-course lab "$HOME/react-course" --no-open && exec jupyterhub-singleuser "$@"'
)
c.Spawner.cmd = ["/bin/sh", "-c", START, "sh"]
c.Spawner.args = [
    "--LabApp.extension_manager=readonly",
    "--ServerApp.jpserver_extensions=jupyter_lsp=False",
]
c.Spawner.default_url = "/lab/tree/react-course/00_start_here.ipynb"
c.Spawner.http_timeout = 300  # a whole class logs in within the same minute

# Learners can read all of this, so it holds no key. With COURSE_MODEL=local they share the one Ollama at OLLAMA_HOST.
c.Spawner.environment = {
    "PATH": f"{BIN}:/usr/local/bin:/usr/bin:/bin",
    "PYTHONUTF8": "1",
    "OPENBLAS_NUM_THREADS": "1",
    **{
        name: os.environ[name]
        for name in ("COURSE_MODEL", "OLLAMA_HOST")
        if name in os.environ
    },
}
