"""A process that passes orders on to a host, and ends all below it once either side has gone.

It runs none of the user's code, so it still acts if surrolab is killed or the host hangs.
"""

import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress

from surrolab.core.simulator import processes


def main() -> None:
    processes.adopt_orphans()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    host = subprocess.Popen(sys.argv[1:], stdin=subprocess.PIPE)
    is_over = threading.Event()

    def relay() -> None:
        assert host.stdin is not None
        with suppress(OSError):
            for order in sys.stdin.buffer:
                host.stdin.write(order)
                host.stdin.flush()
        is_over.set()

    def watch() -> None:
        host.wait()
        is_over.set()

    for duty in (relay, watch):
        threading.Thread(target=duty, daemon=True).start()
    try:
        is_over.wait()
        code = host.returncode or 0
    except KeyboardInterrupt:
        code = -signal.SIGTERM
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    processes.end_descendants()
    os._exit(128 - code if code < 0 else code)  # as a shell reports a signal


if __name__ == "__main__":
    main()
