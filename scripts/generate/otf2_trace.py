"""Writes a SimGrid trace of non-blocking messages as OUT/traces.otf2, with the OTF2 library of python3-otf2."""

import argparse
from collections import defaultdict
from pathlib import Path
from typing import Any

import _otf2 as o
from simgrid import Run, read

UNDEFINED = 2**32 - 1
WORLD = 0

# A time, a key that orders equal times, the record's name and its fields.
Event = tuple[int, int, str, tuple[Any, ...]]


def events_by_rank(run: Run, regions: dict[str, int]) -> dict[int, list[Event]]:
    events: dict[int, list[Event]] = defaultdict(list)
    for request, (source, target, sent, received, size, tag) in enumerate(run.messages):
        events[source] += [(sent, 0, "MpiIsend", (target, WORLD, tag, size, 2 * request))]
        events[source] += [(received, 0, "MpiIsendComplete", (2 * request,))]
        events[target] += [(sent, 0, "MpiIrecvRequest", (2 * request + 1,))]
        events[target] += [(received, 0, "MpiIrecv", (source, WORLD, tag, size, 2 * request + 1))]
    for rank, name, start, end in run.spans:
        region = regions.setdefault(name, len(regions))
        events[rank].append((start, 1, "Enter", (region,)))
        if name == "MPI_Allreduce":
            events[rank].append((start, 1, "MpiCollectiveBegin", ()))
            events[rank].append((end, 1, "MpiCollectiveEnd", (o.COLLECTIVE_OP_ALLREDUCE, WORLD, UNDEFINED, 8, 8)))
        events[rank].append((end, 1, "Leave", (region,)))
    return events


def write_definitions(writer: Any, run: Run, regions: dict[str, int], counts: list[int]) -> None:
    ranks = list(range(run.ranks))
    o.GlobalDefWriter_WriteClockProperties(writer, 10**9, 0, run.spans[-1].end, 0)
    for index, text in enumerate([*regions, *(f"rank {rank}" for rank in ranks), ""]):
        o.GlobalDefWriter_WriteString(writer, index, text)
    empty = len(regions) + run.ranks
    for region in regions.values():
        kind = (o.REGION_ROLE_FUNCTION, o.PARADIGM_USER, o.REGION_FLAG_NONE)
        o.GlobalDefWriter_WriteRegion(writer, region, region, region, empty, *kind, empty, 0, 0)
    o.GlobalDefWriter_WriteSystemTreeNode(writer, 0, empty, empty, UNDEFINED)
    for rank in ranks:
        name = len(regions) + rank
        o.GlobalDefWriter_WriteLocationGroup(writer, rank, name, o.LOCATION_GROUP_TYPE_PROCESS, 0, UNDEFINED)
        o.GlobalDefWriter_WriteLocation(writer, rank, empty, o.LOCATION_TYPE_CPU_THREAD, counts[rank], rank)
    for group, group_type in enumerate([o.GROUP_TYPE_COMM_LOCATIONS, o.GROUP_TYPE_COMM_GROUP]):
        o.GlobalDefWriter_WriteGroup(writer, group, empty, group_type, o.PARADIGM_MPI, o.GROUP_FLAG_NONE, ranks)
    o.GlobalDefWriter_WriteComm(writer, WORLD, empty, 1, UNDEFINED, o.COMM_FLAG_NONE)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paje", type=Path)
    parser.add_argument("out")
    arguments = parser.parse_args()
    run, chunk = read(arguments.paje), o.CHUNK_SIZE_MIN
    regions: dict[str, int] = {}
    events = events_by_rank(run, regions)
    storage = (o.FILEMODE_WRITE, chunk, chunk, o.SUBSTRATE_POSIX, o.COMPRESSION_NONE)
    archive = o.Archive_Open(arguments.out, "traces", *storage)
    flush = o.FlushCallbacks(pre_flush=lambda *_: o.FLUSH, post_flush=None)
    o.Archive_SetFlushCallbacks(archive, flush, None)
    o.Archive_SetSerialCollectiveCallbacks(archive)
    o.Archive_OpenEvtFiles(archive)
    o.Archive_OpenDefFiles(archive)
    for rank in range(run.ranks):
        writer = o.Archive_GetEvtWriter(archive, rank)
        for time, _, record, fields in sorted(events[rank], key=lambda event: event[:2]):
            getattr(o, f"EvtWriter_{record}")(writer, None, time, *fields)
        o.Archive_CloseEvtWriter(archive, writer)
        o.Archive_CloseDefWriter(archive, o.Archive_GetDefWriter(archive, rank))
    counts = [len(events[rank]) for rank in range(run.ranks)]
    write_definitions(o.Archive_GetGlobalDefWriter(archive), run, regions, counts)
    o.Archive_Close(archive)


if __name__ == "__main__":
    main()
