"""The child process: it reads pickled units from its parent, runs them, and writes back what they give.

It is started as a script, so that it can lower its priority and watch its parent before it loads JAX.
"""

import os
import pickle
import queue
import signal
import sys
import threading
import traceback
from typing import BinaryIO

NICENESS = 10


def _listen(requests: BinaryIO, inbox: "queue.SimpleQueue[bytes]") -> None:
    """The pipe closes when the parent ends, however it ends. This process then ends too, even in mid-unit."""
    try:
        while True:
            inbox.put(pickle.load(requests))
    finally:
        os._exit(0)


def main() -> None:
    if sys.platform != "win32":  # On Windows the parent sets the priority.
        os.nice(NICENESS)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent.

    # Move the pipes aside, so that nothing a library prints or reads can get into them.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nothing = os.open(os.devnull, os.O_RDWR)
    os.dup2(nothing, 0)
    os.dup2(nothing, 1)
    inbox: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(requests, inbox), daemon=True).start()

    from bayeslab import InputError, runtime

    runtime.keep_compiled_code()
    while True:
        try:
            reply = pickle.dumps((pickle.loads(inbox.get()).run(), None))
        except InputError as error:
            reply = pickle.dumps((None, str(error)))
        except Exception:
            traceback.print_exc()  # For the server's log. The visitor gets a sentence.
            reply = pickle.dumps((None, "The study met an error that it did not expect. Try other settings."))
        replies.write(reply)
        replies.flush()


if __name__ == "__main__":
    main()
