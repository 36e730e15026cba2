"""LiteRT, TFLite Micro and Vela, in a process of their own, because they abort on some models."""

import atexit
import functools
import multiprocessing
import os
import subprocess
import sys
import tempfile

from harness import driver

PATIENCE_SECONDS = 120


class OracleRefusedError(Exception):
    """The oracle rejected the model, crashed on it or gave no answer."""


class _Server:
    def __init__(self):
        self.connection, theirs = multiprocessing.Pipe()
        self.log = tempfile.TemporaryFile("a+", errors="replace")  # noqa: SIM115
        environment = {name: value for name, value in os.environ.items() if name != "LD_PRELOAD"}  # No sanitizer.
        self.process = subprocess.Popen(
            [sys.executable, driver.__file__, str(theirs.fileno())],
            pass_fds=[theirs.fileno()],
            stdout=self.log,
            stderr=self.log,
            env=environment,
        )
        theirs.close()
        atexit.register(self.stop)

    def ask(self, request):
        """The outputs, or why there are none."""
        self.log.truncate(0)
        try:
            self.connection.send(request)
            if self.connection.poll(PATIENCE_SECONDS):
                return self.connection.recv()
        except (EOFError, ConnectionError):
            pass
        except BaseException:  # The answer would otherwise be taken for that of the next request.
            self.stop()
            raise
        self.stop()
        return f"it crashed or hung, and ended with status {self.process.returncode}"

    def messages(self):
        self.log.seek(0)
        return self.log.read()[-1000:]

    def stop(self):
        self.process.kill()
        self.process.wait()


_server = functools.cache(_Server)


def run_oracle(content: bytes, calls, oracle="reference"):
    """The outputs of each call (see `drive`) on LiteRT's "reference", "optimised" or "xnnpack" kernels, or "micro".

    "micro-as-stored" is TFLite Micro on the file as it stands, with no shapes filled in.
    """
    for _ in range(2):  # LiteRT overruns its heap on some models, and may crash only on a later one.
        if _server().process.poll() is not None:
            _server.cache_clear()
        answer = _server().ask((oracle, content, calls))
        if _server().process.poll() is None:
            break
    if isinstance(answer, str):
        raise OracleRefusedError(f"the {oracle} oracle refused: {answer}\n{_server().messages()}")
    return answer
