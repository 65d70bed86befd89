"""A site that answers a hub from a background thread."""

import atexit
import logging
import threading
import time
from typing import Any, Self

from confero import _native
from confero._panel import FittedSite
from confero._types import Floats, Path

POLL_SECONDS = 0.02
INTERRUPT_SECONDS = 0.25


class Service:
    """What a site's `serve` returns. The site answers until `stop`, the end of a `with` block, or Python's exit."""

    def __init__(
        self, member: FittedSite, state: Path, ca: Path | None, keywords: dict[str, Any], timeout: float | None
    ) -> None:
        self._site = member
        self._control = _native.Control()
        self._error: Exception | None = None
        self._ended = threading.Event()
        self._thread = threading.Thread(target=self._run, args=(state, ca, keywords), name="confero site", daemon=True)
        self._thread.start()
        atexit.register(self.stop)
        try:
            self._await_welcome(timeout)
        except BaseException:
            self.stop()
            raise

    @property
    def online(self) -> bool:
        """Whether the last call to the hub went through."""
        return self._control.is_online

    def wait(self) -> None:
        """Block until the site stops, and raise what stopped it, such as a revoked credential."""
        # On Windows, Ctrl-C does not interrupt a wait that has no timeout.
        while not self._ended.wait(INTERRUPT_SECONDS):
            pass
        if self._error is not None:
            raise self._error

    def stop(self) -> None:
        """Send the replies under way, and leave the hub."""
        atexit.unregister(self.stop)
        # It is not alive in a forked child, which leaves its parent's site alone.
        if self._thread.is_alive():
            self._control.stop()
            self._ended.wait()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def _await_welcome(self, timeout: float | None) -> None:
        start = time.monotonic()
        while not self.online:
            if self._ended.wait(POLL_SECONDS):
                self.wait()
                return
            if timeout is not None and time.monotonic() - start > timeout:
                raise TimeoutError(f"the hub gave no welcome within {timeout} s: `confero site check` finds out why")

    def _run(self, state: Path, ca: Path | None, keywords: dict[str, Any]) -> None:
        try:
            self._control.serve(self._site._replace(predictor=self._means), state, ca, keywords)
        except Exception as error:
            self._error = error
        finally:
            self._ended.set()

    def _means(self, table: _native.Table) -> Floats | None:
        """The hub hears only that the model failed, since an exception may quote the site's rows."""
        try:
            return self._site.predictor(table) if self._site.predictor else None
        except Exception:
            logging.getLogger("confero").exception("the estimator of site %r failed", self._site.name)
            return None
