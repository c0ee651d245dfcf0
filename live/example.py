"""Reports a pool of Python workers to `tracescape live`, with a knob. MIT OR Apache-2.0.

    tracescape live -- python3 example.py [SECONDS]

`Reporter` needs only the standard library. Copy it into a program of your own.
"""

import contextlib
import os
import socket
import sys
import threading
import time
from collections.abc import Iterator


class Reporter:
    """One rank. Its methods only add to totals, which a thread sends ten times a second."""

    def __init__(self, rank: int, ranks: int) -> None:
        self.lock = threading.Lock()
        self.open = ["compute"]
        self.since = time.monotonic()
        self.seconds = {"compute": 0.0}
        self.calls = {"compute": 1}
        self.lines: dict[str, str] = {}
        self.wanted: dict[str, float] = {}
        self.has_ended = threading.Event()
        self.thread = threading.Thread(target=self._serve, args=(rank, ranks), daemon=True)
        self.thread.start()

    @contextlib.contextmanager
    def interval(self, name: str) -> Iterator[None]:
        """Times a block. Intervals nest, and a name such as "wait" sets the band."""
        with self.lock:
            self._charge()
            path = name if len(self.open) == 1 else f"{self.open[-1]}/{name}"
            self.calls[path] = self.calls.get(path, 0) + 1
            self.seconds.setdefault(path, 0.0)
            self.open.append(path)
        try:
            yield
        finally:
            with self.lock:
                self._charge()
                self.open.pop()

    def metric(self, name: str, value: float) -> None:
        with self.lock:
            self.lines[f"metric {name}"] = f"metric {value} {name}\n"

    def knob(self, name: str, low: float, high: float, initial: float) -> float:
        """Offers a knob, and returns its value. Call it where the program can take a change."""
        with self.lock:
            value = self.wanted.get(name, initial)
            self.lines[f"knob {name}"] = f"knob {low} {high} {value} {name}\n"
        return value

    def close(self) -> None:
        self.has_ended.set()
        self.thread.join(timeout=1)

    def _charge(self) -> None:
        now = time.monotonic()
        self.seconds[self.open[-1]] += now - self.since
        self.since = now

    def _report(self) -> bytes:
        with self.lock:
            self._charge()
            times = [f"time {seconds:.9f} {self.calls[path]} auto {path}\n" for path, seconds in self.seconds.items()]
            return "".join([*times, *self.lines.values(), f"report {self.since:.9f}\n"]).encode()

    def _listen(self, viewer: socket.socket) -> None:
        with contextlib.suppress(OSError):
            for line in viewer.makefile(encoding="utf-8"):
                match line.rstrip("\n").split(" ", 2):
                    case ["set", value, name]:
                        self.wanted[name] = float(value)
                    case ["error", *reason]:
                        print("tracescape:", *reason, file=sys.stderr)

    def _serve(self, rank: int, ranks: int) -> None:
        # With no viewer, or one that has gone, the program runs on.
        with contextlib.suppress(KeyError, OSError):
            token, (host, _, port) = os.environ["TRACESCAPE_TOKEN"], os.environ["TRACESCAPE_ADDRESS"].rpartition(":")
            with socket.create_connection((host.strip("[]"), int(port))) as viewer:
                viewer.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                viewer.sendall(f"hello {token} {rank} {ranks} {socket.gethostname()}\n".encode())
                listener = threading.Thread(target=self._listen, args=(viewer,), daemon=True)
                listener.start()
                while not self.has_ended.wait(0.1):
                    viewer.sendall(self._report())
                viewer.sendall(self._report() + b"bye\n")
                listener.join()


def work(rank: int, ranks: int, rounds: int, barrier: threading.Barrier) -> None:
    """Fetches its share of each batch, and waits for the others. Later ranks get more, until the knob is turned."""
    reporter = Reporter(rank, ranks)
    for _ in range(rounds):
        share = 1 + reporter.knob("skew", 0, 1, 0.8) * (2 * rank / (ranks - 1) - 1)
        reporter.metric("items", round(100 * share))
        with reporter.interval("fetch"):
            time.sleep(0.03 * share)
        with reporter.interval("wait"):
            barrier.wait()
    reporter.close()


def main() -> None:
    ranks, seconds = 12, float(sys.argv[1]) if len(sys.argv) > 1 else 120
    shared = (ranks, round(seconds / 0.05), threading.Barrier(ranks))
    for rank in range(ranks):
        threading.Thread(target=work, args=(rank, *shared)).start()


if __name__ == "__main__":
    main()
