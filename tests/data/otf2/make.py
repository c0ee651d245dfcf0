"""Writes rare-records.tar.gz with Debian's python3-otf2: the records that no public trace has.

Four ranks on two hosts, a second thread on rank 0, and 1,000 ticks a second, so a tick is a millisecond.
"""

import tarfile
import tempfile
from pathlib import Path

import _otf2 as o

NONE = 2**32 - 1
THREAD = 1 << 32
WORLD, CART, INTER, SELF, TEAM = range(5)
REGIONS = [
    ("main", o.REGION_ROLE_FUNCTION, o.PARADIGM_COMPILER),
    ("MPI_Waitall", o.REGION_ROLE_POINT2POINT, o.PARADIGM_MPI),
    ("MPI_Ibcast", o.REGION_ROLE_COLL_ONE2ALL, o.PARADIGM_MPI),
    ("!$omp barrier", o.REGION_ROLE_BARRIER, o.PARADIGM_OPENMP),
    ("!$omp task", o.REGION_ROLE_TASK, o.PARADIGM_OPENMP),
    ("step", o.REGION_ROLE_FUNCTION, o.PARADIGM_COMPILER),
]
MAIN, WAITALL, IBCAST, BARRIER, TASK, STEP = range(6)
STEPS = 60_000


def write_events(archive):
    def on(location):
        writer = o.Archive_GetEvtWriter(archive, location)
        return lambda record, time, *fields: getattr(o, f"EvtWriter_{record}")(writer, None, time, *fields)

    def broadcast(event, time, region):
        event("Enter", time, region)
        event("NonBlockingCollectiveRequest", time, 9)
        event("Leave", time + 1, region)
        event("NonBlockingCollectiveComplete", time + 5, o.COLLECTIVE_OP_BCAST, CART, 0, 10, 10, 9)

    event = on(0)
    event("Enter", 0, MAIN)
    event("MpiIsend", 5, 1, WORLD, 7, 999, 1)
    event("MpiRequestCancelled", 6, 1)
    event("MpiSend", 10, 1, WORLD, 7, 100)
    event("MpiSend", 30, 1, WORLD, 7, 300)
    event("MpiSend", 31, 1, INTER, 7, 5)
    event("MpiSend", 32, 0, SELF, 7, 1)
    event("MpiRecv", 33, 0, SELF, 7, 1)
    event("OmpFork", 34, 2)
    event("OmpAcquireLock", 35, 3, 1)
    event("OmpReleaseLock", 36, 3, 1)
    event("OmpTaskCreate", 37, 1)
    event("OmpJoin", 38)
    event("ThreadCreate", 39, TEAM, 1)
    event("ThreadWait", 40, TEAM, 1)
    event("ParameterInt", 41, 0, -1)
    broadcast(event, 80, IBCAST)
    event("Leave", 100, MAIN)

    event = on(THREAD)
    event("ThreadTeamBegin", 10, TEAM)
    event("Enter", 10, BARRIER)
    event("ThreadTaskSwitch", 12, TEAM, 0, 1)
    event("Enter", 12, TASK)
    event("ThreadAcquireLock", 13, o.PARADIGM_PTHREAD, 4, 1)
    event("ThreadReleaseLock", 14, o.PARADIGM_PTHREAD, 4, 1)
    event("MpiSend", 20, 1, WORLD, 7, 200)
    event("Leave", 22, TASK)
    event("ThreadTaskComplete", 22, TEAM, 0, 1)
    event("Leave", 25, BARRIER)
    event("ThreadTeamEnd", 25, TEAM)
    event("Enter", 50, BARRIER)
    event("Leave", 51, BARRIER)

    # Its requests complete in another order than they were posted, and its regions have local numbers.
    event = on(1)
    event("Enter", 0, 2)
    for request in range(3):
        event("MpiIrecvRequest", 1 + request, request)
    event("Enter", 5, 0)
    for time, request in [(40, 2), (41, 0), (42, 1)]:
        event("MpiIrecv", time, 0, WORLD, 7, 100 * (request + 1), request)
    event("Leave", 45, 0)
    broadcast(event, 81, 1)
    event("Leave", 100, 2)

    # Its clock is 1,000 ticks ahead, and runs at twice the speed.
    event = on(2)
    event("CallingContextEnter", 1000, 0, 1)
    for time, joules, level in [(1000, 0, -2.5), (1100, 5, 0.5), (1150, 20, 1.5)]:
        values = [o.MetricValue(unsigned_int=joules), o.MetricValue(floating_point=level)]
        event("Metric", time, 0, [o.TYPE_UINT64, o.TYPE_DOUBLE], values)
    broadcast(event, 1164, 40)
    event("CallingContextLeave", 1200, 0)

    # It has more events than a chunk holds.
    event = on(3)
    event("Enter", 0, MAIN)
    event("MpiRecv", 35, 0, INTER, 7, 5)
    for _ in range(STEPS):
        event("Enter", 50, STEP)
        event("Leave", 50, STEP)
    broadcast(event, 83, IBCAST)
    event("Leave", 100, MAIN)


def write_local_definitions(archive):
    for location, mode, pairs in [
        (1, o.ID_MAP_DENSE, [(0, WAITALL), (1, IBCAST), (2, MAIN)]),
        (2, o.ID_MAP_SPARSE, [(40, IBCAST)]),
    ]:
        writer, mapping = o.Archive_GetDefWriter(archive, location), o.IdMap_Create(mode, len(pairs))
        for pair in pairs:
            o.IdMap_AddIdPair(mapping, *pair)
        o.DefWriter_WriteMappingTable(writer, o.MAPPING_REGION, mapping)
        if location == 2:
            o.DefWriter_WriteClockOffset(writer, 1020, -1010, 0.0)
            o.DefWriter_WriteClockOffset(writer, 1120, -1060, 0.0)
        o.Archive_CloseDefWriter(archive, writer)


def write_global_definitions(archive):
    writer, strings = o.Archive_GetGlobalDefWriter(archive), {}

    def define(record, *fields):
        for text in fields:
            if isinstance(text, str) and text not in strings:
                o.GlobalDefWriter_WriteString(writer, strings.setdefault(text, len(strings)), text)
        fields = [strings[field] if isinstance(field, str) else field for field in fields]
        getattr(o, f"GlobalDefWriter_Write{record}")(writer, *fields)

    define("ClockProperties", 1000, 0, 100, 0)
    define("SystemTreeNode", 0, "cluster", "machine", NONE)
    for host in (1, 2):
        define("SystemTreeNode", host, f"n{host}", "node", 0)
    for rank in range(4):
        define("LocationGroup", rank, f"MPI Rank {rank}", o.LOCATION_GROUP_TYPE_PROCESS, 1 + rank // 2, NONE)
        define("Location", rank, "Master thread", o.LOCATION_TYPE_CPU_THREAD, 1, rank)
    define("Location", THREAD, "OMP thread 1", o.LOCATION_TYPE_CPU_THREAD, 1, 0)
    for index, (name, role, paradigm) in enumerate(REGIONS):
        lines = (12, 34) if index == MAIN else (0, 0)
        define("Region", index, name, name, "", role, paradigm, o.REGION_FLAG_NONE, "heat.c", *lines)
    define("CallingContext", 0, MAIN, NONE, NONE)
    define("Parameter", 0, "depth", o.PARAMETER_TYPE_INT64)
    for index, (name, mode, kind, exponent) in enumerate([
        ("energy", o.METRIC_ACCUMULATED_START, o.TYPE_UINT64, 3),
        ("residual", o.METRIC_ABSOLUTE_POINT, o.TYPE_DOUBLE, 0),
    ]):  # fmt: skip
        define("MetricMember", index, name, "", o.METRIC_TYPE_USER, mode, kind, o.BASE_DECIMAL, exponent, "")
    define("MetricClass", 0, [0, 1], o.METRIC_ASYNCHRONOUS, o.RECORDER_KIND_CPU)

    groups = [(o.GROUP_TYPE_COMM_LOCATIONS, [0, 1, 2, 3]), (o.GROUP_TYPE_COMM_SELF, [])]
    groups += [(o.GROUP_TYPE_COMM_GROUP, ranks) for ranks in ([0, 1, 2, 3], [3, 2, 1, 0], [0, 1], [2, 3])]
    for index, (kind, members) in enumerate(groups):
        define("Group", index, "", kind, o.PARADIGM_MPI, o.GROUP_FLAG_NONE, members)
    define("Comm", WORLD, "MPI_COMM_WORLD", 2, NONE, o.COMM_FLAG_NONE)
    define("Comm", CART, "grid", 3, WORLD, o.COMM_FLAG_NONE)
    define("InterComm", INTER, "bridge", 4, 5, WORLD, o.COMM_FLAG_NONE)
    define("Comm", SELF, "MPI_COMM_SELF", 1, NONE, o.COMM_FLAG_NONE)
    define("Comm", TEAM, "team", 1, NONE, o.COMM_FLAG_NONE)
    define("CartDimension", 0, "side", 2, o.CART_PERIODIC_FALSE)
    define("CartTopology", 0, "grid", CART, [0, 0])
    for rank in range(4):
        define("CartCoordinate", 0, rank, [rank // 2, rank % 2])


def anonymous(member):
    member.uid = member.gid = member.mtime = 0
    member.uname = member.gname = ""
    return member


with tempfile.TemporaryDirectory() as folder:
    chunk = o.CHUNK_SIZE_MIN
    archive = o.Archive_Open(folder, "rare", o.FILEMODE_WRITE, chunk, chunk, o.SUBSTRATE_POSIX, o.COMPRESSION_NONE)
    flush = o.FlushCallbacks(pre_flush=lambda *_: o.FLUSH, post_flush=None)
    o.Archive_SetFlushCallbacks(archive, flush, None)
    o.Archive_SetSerialCollectiveCallbacks(archive)
    o.Archive_OpenEvtFiles(archive)
    write_events(archive)
    o.Archive_OpenDefFiles(archive)
    write_local_definitions(archive)
    write_global_definitions(archive)
    o.Archive_Close(archive)
    with tarfile.open(Path(__file__).with_name("rare-records.tar.gz"), "w:gz") as tar:
        tar.add(folder, "run", filter=anonymous)
