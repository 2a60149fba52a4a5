"""Seatbelt, through macOS's sandbox-exec. In a profile, the last rule that matches decides."""

from deskhand.system.sandbox.confinement import Confinement

_BASE = """(version 1)
(deny default)
(allow file-read* process-exec process-fork sysctl-read ipc-posix-sem ipc-posix-shm pseudo-tty)
(allow signal process-info* (target same-sandbox))
(allow file-write-data file-ioctl (literal "/dev/null") (literal "/dev/ptmx") (subpath "/dev/fd"))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))"""
_RULES = {
    "writable": "(allow file-read* file-write* (subpath {0}))",
    "readable": "(allow file-read* (subpath {0})) (deny file-write* (subpath {0}))",
    "hidden": "(deny file-read-data file-write* (subpath {0}))",
    "pinned": "(deny file-write-unlink (literal {0}))",
}


def command(confinement: Confinement) -> list[str]:
    layers = confinement.layers()
    rules = [*layers, *((path, "pinned") for path in confinement.pinned([path for path, _ in layers]))]
    # Paths go in as parameters, so that none can be read as part of the profile.
    profile = [_BASE, *(_RULES[rule].format(f'(param "P{number}")') for number, (_, rule) in enumerate(rules))]
    parameters = [f"-DP{number}={path}" for number, (path, _) in enumerate(rules)]
    return ["/usr/bin/sandbox-exec", "-p", "\n".join(profile), *parameters, "--"]
