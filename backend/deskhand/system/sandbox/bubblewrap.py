"""bubblewrap gives a command its own view of the files, its own processes and its own loopback."""

import os
import shutil
from pathlib import Path

from deskhand.system.sandbox.confinement import Access, Confinement


def command(confinement: Confinement) -> list[str]:
    # A bwrap that a command could have written is no sandbox.
    folders = [folder for folder in os.get_exec_path() if not confinement.is_inside_writable(os.path.realpath(folder))]
    if not (program := shutil.which("bwrap", path=os.pathsep.join(folders))):
        raise FileNotFoundError("bwrap is not installed")
    # A mount needs something to stand on, and bwrap would make an empty stand-in.
    layers = [(path, access) for path, access in confinement.layers() if os.path.exists(path)]
    pins: list[tuple[str, Access]] = [(p, "writable") for p in confinement.pinned([path for path, _ in layers])]
    line = [program, "--unshare-all", "--cap-drop", "ALL", "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"]
    sealed = []
    for path, access in sorted(pins + layers, key=lambda layer: len(layer[0])):
        if access != "hidden":
            line += ["--bind" if access == "writable" else "--ro-bind", path, path]
        elif os.path.isdir(path):
            has_windows = any(Path(path) in Path(other).parents for other, _ in layers)
            line += ["--perms", "0111" if has_windows else "0000", "--tmpfs", path]
            sealed += ["--remount-ro", path]
        else:
            line += ["--ro-bind", os.devnull, path]  # mounted without devices, so opening it is refused
    return [*line, *sealed, "--"]
