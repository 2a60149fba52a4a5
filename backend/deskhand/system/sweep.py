"""What the watchdog runs when Deskhand has died without tidying up. Its argument is the mark on Deskhand's trees."""

import sys

from deskhand.system.processes import end_marked
from deskhand.system.scratch import remove_stale

if __name__ == "__main__":
    end_marked({sys.argv[1]})
    remove_stale()
