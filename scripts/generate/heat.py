"""Writes a modelled run of samples/heat.c on 16 ranks as OUT/traces.otf2, for pictures of the views of code."""

import argparse
import random
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import otf2

SOURCE = Path(__file__).parents[2] / "samples" / "heat.c"
RANKS = range(16)
UNDER_THE_FLAME = (5, 6)


class Model:
    """All ranks go through the program together, each with its own clock in microseconds."""

    def __init__(self, trace: Any) -> None:
        self.definitions = trace.definitions
        node = self.definitions.system_tree_node("plate")
        groups = [self.definitions.location_group(f"rank {rank}", system_tree_parent=node) for rank in RANKS]
        self.writers = [trace.event_writer("main thread", group=group) for group in groups]
        self.clocks = [0] * len(RANKS)
        self.random = random.Random(1)

    def region(self, name: str) -> Any:
        lines = enumerate(SOURCE.read_text().splitlines(), 1)
        line = next((number for number, text in lines if re.match(rf"\w.* {name}\(", text)), 0)
        return self.definitions.region(name, source_file=SOURCE.name if line else "", begin_line_number=line)

    @contextmanager
    def call(self, name: str) -> Iterator[None]:
        for writer, time in zip(self.writers, self.clocks):
            writer.enter(time, self.region(name))
        yield
        for writer, time in zip(self.writers, self.clocks):
            writer.leave(time, self.region(name))

    def work(self, usual: int, under_the_flame: int = 0) -> None:
        for rank in RANKS:
            length = under_the_flame if under_the_flame and rank in UNDER_THE_FLAME else usual
            self.clocks[rank] += round(length * self.random.uniform(0.97, 1.03))

    def step(self) -> None:
        with self.call("exchange"):
            with self.call("MPI_Isend"):
                self.work(150)
            with self.call("MPI_Waitall"):
                self.work(500)
        with self.call("relax"):
            self.work(6000)
        with self.call("melt"):
            self.work(900, 7000)
        with self.call("residual"):
            self.work(1800)
            with self.call("MPI_Allreduce"):
                self.clocks = [max(self.clocks) + 120] * len(RANKS)
        self.work(600)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out")
    with otf2.writer.open(parser.parse_args().out, timer_resolution=10**6) as trace:
        model = Model(trace)
        with model.call("main"):
            with model.call("MPI_Init"):
                model.work(9000)
            with model.call("set_up"):
                model.work(4000)
                with model.call("MPI_Cart_create"):
                    model.work(2000)
            for _ in range(20):
                with model.call("step"):
                    model.step()


if __name__ == "__main__":
    main()
