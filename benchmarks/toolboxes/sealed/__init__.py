"""Toolboxes for final scores only: do not read them, or runs on them, to tune."""

from benchmarks.toolboxes.base import Box
from benchmarks.toolboxes.sealed.agenda import Agenda
from benchmarks.toolboxes.sealed.house import House
from benchmarks.toolboxes.sealed.kitchen import Kitchen
from benchmarks.toolboxes.sealed.music import Music
from benchmarks.toolboxes.sealed.servers import Servers
from benchmarks.toolboxes.sealed.workspace import Workspace

SEALED: tuple[type[Box], ...] = (Agenda, House, Kitchen, Music, Servers, Workspace)
