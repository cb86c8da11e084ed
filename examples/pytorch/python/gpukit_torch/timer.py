"""A timer for a running program."""

import torch

from . import _native


class Timer:
    """Times what a `with` block enqueues in the stream that is current at its start."""

    def __init__(self) -> None:
        self._timer: _native.EventTimer | None = None

    def __enter__(self) -> "Timer":
        stream = torch.cuda.current_stream()
        self._timer = _native.EventTimer()  # its events belong to the device that is current now
        self._timer.start(stream.cuda_stream)
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        if failure is None and self._timer is not None:
            self._timer.stop()

    @property
    def milliseconds(self) -> float:
        """Waits for the timed work. Raises unless the block has run to its end."""
        if self._timer is None:
            raise RuntimeError("gpukit_torch.Timer: no `with` block has started the timer")
        return self._timer.milliseconds()
