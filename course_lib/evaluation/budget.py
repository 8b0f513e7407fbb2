"""A cap on the paid calls of one evaluation, announced before the first of them."""

import sys
from itertools import count

from course_lib.settings import CourseError


class Budget:
    def __init__(self, calls: int) -> None:
        self.calls = calls
        self.spent = count()

    def spend(self, model: str) -> None:
        spent = next(self.spent)
        if spent == 0:
            notice = (
                f"This evaluation makes at most {self.calls} paid calls to {model}."
            )
            print(notice, file=sys.stderr)
        if spent >= self.calls:
            raise CourseError(
                f"Stopped at the cap of {self.calls} paid calls."
                " Raise max_calls (--max-calls) to go further."
            )
