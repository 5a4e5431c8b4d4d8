"""Recognising a write that failed for lack of space, whichever library reports it."""

import errno
import os

DISK_IS_FULL = "The disk is full. Make room for the data folder, the database and the model cache."

# safetensors and PostgreSQL quote the system's words in errors of their own. The last are SQLite's.
_SIGNS = (os.strerror(errno.ENOSPC), os.strerror(errno.EDQUOT), "database or disk is full")


def is_disk_full(error: BaseException | None) -> bool:
    """Also looks at what led to the error: torch raises another as it closes the file."""
    while error is not None:
        if any(sign in str(error) for sign in _SIGNS):
            return True
        error = error.__context__
    return False
