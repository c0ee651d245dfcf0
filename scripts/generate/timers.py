"""Writes the spans of a SimGrid trace as a CSV table of timers."""

import argparse
from pathlib import Path

from simgrid import read, seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paje", type=Path)
    parser.add_argument("csv", type=Path)
    arguments = parser.parse_args()
    spans = read(arguments.paje).spans
    with arguments.csv.open("w", encoding="utf-8") as out:
        out.write("rank,name,start (s),end (s)\n")
        out.writelines(f"{span.rank},{span.name},{seconds(span.start)},{seconds(span.end)}\n" for span in spans)


if __name__ == "__main__":
    main()
