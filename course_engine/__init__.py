"""Installs the reference model, and serves it on this computer.

No lesson imports this package: `course_lib.models.local` starts the server as a
program of its own.
"""

import sys

CONTEXT = 8192  # tokens, of a prompt and its reply together

# Importing OpenVINO reports usage to its maker. Without this module, it cannot.
sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
