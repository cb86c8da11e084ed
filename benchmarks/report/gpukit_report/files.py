"""Writing output."""

import os
from pathlib import Path

from gpukit_report.errors import InputError


def write_whole(path: Path, content: bytes) -> None:
    """Makes the folders above `path`. The file appears whole or not at all; until then an older one stays."""
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is not a regular file")
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_name(f"{path.name}.unfinished.{os.getpid()}")
    try:
        unfinished.write_bytes(content)
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)
