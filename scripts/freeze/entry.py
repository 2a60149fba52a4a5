"""The frozen program: the command itself, or one of the modules that it starts as processes."""

import os
import runpy
import sys

from deskhand.cli.main import main
from deskhand.system.own_programs import FLAG, MODULES

# The loader has read it by now, and the programs that we start must not get our libraries.
os.environ.pop("LD_LIBRARY_PATH", None)
if users_own := os.environ.pop("LD_LIBRARY_PATH_ORIG", None):
    os.environ["LD_LIBRARY_PATH"] = users_own
os.environ["PYINSTALLER_RESET_ENVIRONMENT"] = "1"  # so that our own children set theirs up afresh

if len(sys.argv) > 2 and sys.argv[1] == FLAG and sys.argv[2] in MODULES:
    del sys.argv[:2]
    runpy.run_module(sys.argv[0], run_name="__main__")
else:
    main()
