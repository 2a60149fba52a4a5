"""Whether a person is at the other end of a stream."""

import sys
from typing import TextIO

if sys.platform == "win32":
    import ctypes
    import msvcrt
    from ctypes import wintypes

    def is_terminal(stream: TextIO | None) -> bool:
        """Windows calls NUL a terminal too, but only a console has a mode."""
        if not (stream and stream.isatty()):
            return False
        handle = wintypes.HANDLE(msvcrt.get_osfhandle(stream.fileno()))
        return bool(ctypes.windll.kernel32.GetConsoleMode(handle, ctypes.byref(wintypes.DWORD())))

else:

    def is_terminal(stream: TextIO | None) -> bool:
        return bool(stream and stream.isatty())
