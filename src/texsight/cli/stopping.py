"""Ctrl-C, in the middle of work that Python cannot interrupt."""

import signal
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Thread

from texsight.imaging.outputs import abandon

_GRACE_S = 1.0
STOPPED = 130
_STOPS = signal.SIGINT, signal.SIGTERM


@contextmanager
def stopping_promptly() -> Iterator[None]:
    """A stop unwinds the command, or ends it if a codec or another thread holds that up.

    Python acts on a signal only between two steps of the main thread, but notes it at once.
    """
    heard, noted = socket.socketpair()
    noted.setblocking(False)

    def watch() -> None:
        with heard:
            try:
                while number := heard.recv(1):
                    if number[0] in _STOPS:
                        heard.settimeout(_GRACE_S)
            except TimeoutError:
                abandon(STOPPED)

    Thread(target=watch, daemon=True).start()
    handler = signal.signal(signal.SIGTERM, signal.default_int_handler)
    earlier = signal.set_wakeup_fd(noted.fileno())
    try:
        yield
    finally:
        signal.set_wakeup_fd(earlier)
        signal.signal(signal.SIGTERM, handler)
        noted.close()
