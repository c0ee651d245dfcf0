"""Writes the run in a SimGrid trace as a PICL 2 trace, as MPICL would."""

import argparse
from collections import defaultdict, deque
from collections.abc import Iterator
from operator import itemgetter
from pathlib import Path

from simgrid import Message, Run, read, seconds

ENTRY, EXIT = -3, -4
PROGRAM, COMPUTING, ISEND, RECEIVE_AT_ONCE, RECEIVE_AFTER_WAIT = -901, 1, -27, -60, -61
# Each call's event, and the data of its entry.
EVENTS: dict[str, tuple[int, tuple[int, ...]]] = {
    "MPI_Init": (-11, ()),
    "MPI_Finalize": (-12, ()),
    "MPI_Isend": (ISEND, ()),
    "MPI_Irecv": (-57, (-1, -2)),
    "MPI_Waitall": (RECEIVE_AFTER_WAIT, ()),
    "MPI_Barrier": (-402, (-1,)),
    "MPI_Allreduce": (-782, (8, -1)),
}


def record(kind: int, event: int, time: int, rank: int, data: tuple[int, ...] = ()) -> tuple[int, str]:
    described = " ".join(map(str, (len(data), 2, *data))) if data else "0"
    return time, f"{kind} {event} {seconds(time)} {rank} 0 {described}\n"


def records(run: Run) -> Iterator[tuple[int, str]]:
    """Each rank's records in its own order. A wait for several messages becomes one call for each."""
    sends: dict[int, deque[Message]] = defaultdict(deque)
    receives: dict[int, deque[Message]] = defaultdict(deque)
    for message in sorted(run.messages, key=lambda message: message.sent):
        sends[message.source].append(message)
    for message in run.messages:
        receives[message.target].append(message)
    ends = dict.fromkeys(range(run.ranks), 0)
    yield from (record(ENTRY, PROGRAM, 0, rank) for rank in ends)
    for rank, name, start, end in run.spans:
        event, data = EVENTS.get(name, (COMPUTING, ()))
        if event == ISEND and sends[rank]:
            message = sends[rank].popleft()
            data = (message.size, message.tag, message.target)
        arrived = []
        while event == RECEIVE_AFTER_WAIT and receives[rank] and receives[rank][0].received <= end:
            message = receives[rank].popleft()
            arrived.append((message.size, message.tag, message.source))
        yield record(ENTRY, event, start, rank, data)
        yield record(EXIT, event, end, rank, arrived[0] if arrived else ())
        for request, further in enumerate(arrived[1:]):
            yield record(ENTRY, RECEIVE_AT_ONCE, end, rank, (request,))
            yield record(EXIT, RECEIVE_AT_ONCE, end, rank, further)
        ends[rank] = end
    yield from (record(EXIT, PROGRAM, end, rank) for rank, end in ends.items())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paje", type=Path)
    parser.add_argument("trf", type=Path)
    arguments = parser.parse_args()
    with arguments.trf.open("w", encoding="utf-8") as out:
        out.write(f"-5 {COMPUTING} 0.0 -1 -1 1 1 computing\n")
        out.writelines(line for _, line in sorted(records(read(arguments.paje)), key=itemgetter(0)))


if __name__ == "__main__":
    main()
