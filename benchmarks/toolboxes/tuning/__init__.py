"""Toolboxes that may be read, and tuned on."""

from benchmarks.toolboxes.base import Box
from benchmarks.toolboxes.tuning.bank import Bank
from benchmarks.toolboxes.tuning.database import Database
from benchmarks.toolboxes.tuning.mail import Mail
from benchmarks.toolboxes.tuning.shop import Shop
from benchmarks.toolboxes.tuning.tracker import Tracker
from benchmarks.toolboxes.tuning.travel import Travel

TUNING: tuple[type[Box], ...] = (Bank, Database, Mail, Shop, Tracker, Travel)
