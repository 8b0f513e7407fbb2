"""A text box that acts on Enter, and never on the text that it held before."""

import threading
from collections.abc import Callable

import ipywidgets as widgets

SETTLE = 0.5  # seconds


class Entry(widgets.Text):
    """The browser says that Enter was pressed, and only then sends the text, if new.

    So Enter waits for that text. If none follows, the text that we have is current.
    """

    def __init__(self, on_enter: Callable[[], None], placeholder: str) -> None:
        # With continuous updates, the last keys could arrive any time after Enter.
        super().__init__(placeholder=placeholder, continuous_update=False)
        self.on_enter = on_enter
        self.entered = threading.Semaphore(0)
        self.on_msg(self.enter)  # Enter is the only message that a text box sends
        self.observe(self.act, "value")

    def enter(self, *_: object) -> None:
        self.entered = threading.Semaphore(1)
        if self.value:
            threading.Timer(SETTLE, self.act).start()

    def act(self, *_: object) -> None:
        if self.entered.acquire(blocking=False):
            self.on_enter()
