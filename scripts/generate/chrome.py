"""Writes a SimGrid trace as Chrome JSON, with a slice for each span and a flow for each message."""

import argparse
import heapq
from collections.abc import Iterator
from pathlib import Path

from simgrid import Run, read


def micros(time: int) -> str:
    return f"{time // 1000}.{time % 1000:03d}"


def slices(run: Run) -> Iterator[tuple[int, str]]:
    for rank, name, start, end in run.spans:
        times = f'"ts":{micros(start)},"dur":{micros(end - start)}'
        yield end, f'{{"ph":"X","name":"{name}","pid":{rank},"tid":{rank},{times}}}'


def flows(run: Run) -> Iterator[tuple[int, str]]:
    for number, message in enumerate(run.messages):
        ends = [
            (f'"s","args":{{"bytes":{message.size}}}', message.source, message.sent),
            ('"f","bp":"e"', message.target, message.received),
        ]
        for phase, rank, time in ends:
            place = f'"pid":{rank},"tid":{rank},"ts":{micros(time)}'
            yield message.received, f'{{"ph":{phase},"name":"message","cat":"mpi","id":{number},{place}}}'


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paje", type=Path)
    parser.add_argument("json", type=Path)
    arguments = parser.parse_args()
    run = read(arguments.paje)
    events = heapq.merge(slices(run), flows(run), key=lambda event: event[0])
    with arguments.json.open("w", encoding="utf-8") as out:
        out.write('{"traceEvents":[\n' + next(events)[1])
        out.writelines(f",\n{text}" for _, text in events)
        out.write("\n]}\n")


if __name__ == "__main__":
    main()
