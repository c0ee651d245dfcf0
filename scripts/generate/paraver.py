"""Writes the run in a SimGrid trace as a Paraver trace with its .pcf and .row, as Extrae would."""

import argparse
import random
from collections.abc import Iterator
from operator import itemgetter
from pathlib import Path

from simgrid import Run, read

RANKS_PER_NODE = 64
RUNNING = 1
POINT_TO_POINT, COLLECTIVE, OTHER = 50000001, 50000002, 50000003
TYPES = {POINT_TO_POINT: "MPI Point-to-point", COLLECTIVE: "MPI Collective Comm", OTHER: "MPI Other"}
STATES = {
    RUNNING: "Running",
    5: "Synchronization",
    8: "Wait/WaitAll",
    10: "Immediate Send",
    11: "Immediate Receive",
    13: "Group Communication",
    15: "Others",
}
# Each call's state, type of event and value.
CALLS = {
    "MPI_Isend": (10, POINT_TO_POINT, 3),
    "MPI_Irecv": (11, POINT_TO_POINT, 4),
    "MPI_Waitall": (8, POINT_TO_POINT, 6),
    "MPI_Barrier": (5, COLLECTIVE, 8),
    "MPI_Allreduce": (13, COLLECTIVE, 10),
    "MPI_Init": (15, OTHER, 31),
    "MPI_Finalize": (15, OTHER, 32),
}
# Each counter's name, and its greatest amount in a short call.
COUNTERS = {
    42000050: ("PAPI_TOT_INS", 30000),
    42000059: ("PAPI_TOT_CYC", 30000),
    42000000: ("PAPI_L1_DCM", 2000),
    42000002: ("PAPI_L2_DCM", 500),
    42000008: ("PAPI_L3_TCM", 100),
    42000055: ("PAPI_BR_INS", 6000),
    42000046: ("PAPI_BR_MSP", 50),
    42001047: ("RESOURCE_STALLS", 7000),
}
EVENT = "2"


def thread(rank: int) -> str:
    return f"{rank + 1}:1:{rank + 1}:1"


def records(run: Run) -> Iterator[tuple[int, str]]:
    for rank, name, start, end in run.spans:
        state, event_type, value = CALLS.get(name, (RUNNING, 0, 0))
        yield start, f"1:{thread(rank)}:{start}:{end}:{state}"
        if event_type:
            facts = ":50100001:8:50100002:8:50100004:1" if event_type == COLLECTIVE else ""
            yield start, f"{EVENT}:{thread(rank)}:{start}:{event_type}:{value}{facts}"
            yield end, f"{EVENT}:{thread(rank)}:{end}:{event_type}:0"
    for source, target, sent, received, size, tag in run.messages:
        yield sent, f"3:{thread(source)}:{sent}:{sent}:{thread(target)}:{received}:{received}:{size}:{tag}"


def nodes(run: Run) -> list[range]:
    return [range(first, min(first + RANKS_PER_NODE, run.ranks)) for first in range(0, run.ranks, RANKS_PER_NODE)]


def header(run: Run) -> str:
    length = max(span.end for span in run.spans)
    cpus = ",".join(str(len(node)) for node in nodes(run))
    tasks = ",".join(f"1:{rank // RANKS_PER_NODE + 1}" for rank in range(run.ranks))
    world = ":".join(str(rank + 1) for rank in range(run.ranks))
    layout = f"{len(nodes(run))}({cpus}):1:{run.ranks}({tasks}),1"
    return f"#Paraver (01/01/2025 at 12:00):{length}_ns:{layout}\nc:1:1:{run.ranks}:{world}\n"


def labels() -> Iterator[str]:
    yield "STATES"
    yield from (f"{state}    {name}" for state, name in STATES.items())
    for event_type, label in TYPES.items():
        yield f"\nEVENT_TYPE\n9   {event_type}    {label}\nVALUES\n0   Outside MPI"
        yield from (f"{value}   {name}" for name, (_, own_type, value) in CALLS.items() if own_type == event_type)
    yield "\nEVENT_TYPE"
    yield from (f"7  {event_type} {name}" for event_type, (name, _) in COUNTERS.items())


def row_names(run: Run) -> Iterator[str]:
    yield f"LEVEL NODE SIZE {len(nodes(run))}"
    yield from (f"node{index}" for index in range(len(nodes(run))))
    yield f"\nLEVEL THREAD SIZE {run.ranks}"
    yield from (f"THREAD 1.{rank + 1}.1" for rank in range(run.ranks))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paje", type=Path)
    parser.add_argument("prv", type=Path)
    parser.add_argument("--counters", action="store_true", help="add eight made-up hardware counters to each event")
    arguments = parser.parse_args()
    run = read(arguments.paje)
    chance = random.Random(1)
    counters = COUNTERS if arguments.counters else {}
    readings = ["".join(f":{key}:{chance.randrange(most)}" for key, (_, most) in counters.items()) for _ in range(9973)]
    with arguments.prv.open("w", encoding="utf-8") as out:
        out.write(header(run))
        for _, line in sorted(records(run), key=itemgetter(0)):
            out.write(f"{line}{chance.choice(readings)}\n" if line.startswith(EVENT) else f"{line}\n")
    for suffix, lines in ((".pcf", labels()), (".row", row_names(run))):
        arguments.prv.with_suffix(suffix).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")


if __name__ == "__main__":
    main()
