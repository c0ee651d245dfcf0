"""Reads the Pajé trace of an MPI run that SimGrid recorded with sizes, for writing it in other formats."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

DEFINE_VALUE, CREATE, PUSH, POP, LINK_START, LINK_END = "5", "6", "12", "13", "15", "16"


class Span(NamedTuple):
    """One rank's visit to a region. Times are nanoseconds."""

    rank: int
    name: str
    start: int
    end: int


class Message(NamedTuple):
    """A point-to-point message. Times are nanoseconds."""

    source: int
    target: int
    sent: int
    received: int
    size: int
    tag: int


@dataclass
class Run:
    """Spans and messages, each in the order of their ends."""

    ranks: int = 0
    spans: list[Span] = field(default_factory=list)
    messages: list[Message] = field(default_factory=list)


def nanoseconds(text: str) -> int:
    return round(float(text) * 1e9)


def seconds(time: int) -> str:
    return f"{time // 10**9}.{time % 10**9:09d}"


def read(path: Path) -> Run:
    """The run in a trace, with `MPI_` in place of the `PMPI_` that SimGrid puts before its calls."""
    run = Run()
    names: dict[str, str] = {}
    ranks: dict[str, int] = {}
    stacks: dict[str, list[tuple[str, int]]] = {}
    first_ends: dict[str, list[str]] = {}
    with path.open(encoding="utf-8") as lines:
        for line in lines:
            kind, *words = line.split() or [""]
            if kind == PUSH:
                stacks[words[2]].append((names[words[3]], nanoseconds(words[0])))
            elif kind == POP:
                name, start = stacks[words[2]].pop()
                run.spans.append(Span(ranks[words[2]], name, start, nanoseconds(words[0])))
            elif kind in (LINK_START, LINK_END):
                key = words[5]
                if key not in first_ends:
                    first_ends[key] = words
                    continue
                other = first_ends.pop(key)
                send, receive = (words, other) if kind == LINK_START else (other, words)
                sent, received, tag = nanoseconds(send[0]), nanoseconds(receive[0]), int(key.split("_")[2])
                run.messages.append(Message(ranks[send[4]], ranks[receive[4]], sent, received, int(send[6]), tag))
            elif kind == DEFINE_VALUE:
                names[words[0]] = words[2].replace("PMPI_", "MPI_")
            elif kind == CREATE:
                ranks[words[1]] = int(words[4].strip('"').removeprefix("rank-"))
                stacks[words[1]] = []
    run.ranks = len(ranks)
    return run
