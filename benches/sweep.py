#!/usr/bin/env python3
"""Time `--engine auto` against the fixed engines and bgolly, over Golly's two-state patterns.

It prints the runs in which auto misses one of its aims, and then the counts. A miss is timed again
before it counts. The exit status is 1 if the engines disagree on a population.
"""

import argparse
import itertools
import json
import math
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from compare import GOLLY_COLLECTIONS, PEER_MEGABYTES, TARGET, Command

SLACK = 0.03
TRIES = 3
AIMS = ["1.3 times", "3 times", "bgolly"]


def timed(command: Command, timeout: float) -> tuple[float, str]:
    """The seconds, infinite if it fails or takes too long, and the output."""
    started = time.perf_counter()
    try:
        done = subprocess.run(
            list(map(str, command)), capture_output=True, text=True, timeout=timeout, check=True
        )
    except (subprocess.TimeoutExpired, subprocess.CalledProcessError):
        return math.inf, ""
    return time.perf_counter() - started, done.stdout


def patterns(options: argparse.Namespace) -> Iterator[tuple[Path, int]]:
    """Each file with a two-state rule of range 1 on the plane, and its first generation."""
    paths = sorted(path for path in Path(options.patterns).rglob("*.*") if path.suffix != ".zip")
    for path in paths[:: options.every]:
        _, output = timed([options.bin, "info", path, "--json"], 10)
        info = json.loads(output or "{}")
        rule = info.get("rule", "")
        if rule.startswith(("B", "MAP")) and ":" not in rule and "states" not in info:
            yield path, info["generation"]


def time_run(
    path: Path, start: int, log2: int, megabytes: int, options: argparse.Namespace
) -> dict[str, float]:
    """Each program's time. Only the best matter, so the others are stopped once they have lost."""
    times: dict[str, float] = {}
    populations = set()
    for engine in ["auto", "hash", "tiles"]:
        command = [options.bin, "run", path, "-n", f"2^{log2}", "--json", "--engine", engine]
        command += ["--memory", f"{megabytes}M"]
        limit = min([options.limit, *times.values()]) if times else 3 * options.limit + SLACK
        times[engine], output = timed(command, limit)
        populations |= {json.loads(output)["population"]} if output else set()
    if len(populations) > 1:
        sys.exit(f"error: the engines disagree on {path} after 2^{log2} generations")
    for algorithm in ["HashLife", "QuickLife"]:
        steps = ["-i", 2**log2, "-m", start + 2**log2]
        command = [options.bgolly, "-a", algorithm, "-M", megabytes, *steps, path]
        times[algorithm], _ = timed(command, min(times["auto"], options.limit))
    return times


def misses(times: dict[str, float]) -> list[str]:
    fixed, golly = min(times["hash"], times["tiles"]), min(times["HashLife"], times["QuickLife"])
    limits = [1.3 * fixed + SLACK, 3 * fixed + SLACK, golly]
    return [aim for aim, limit in zip(AIMS, limits, strict=True) if times["auto"] > limit]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--bin", default=TARGET / "release" / "sparselife", help="the sparselife to time")
    add("--bgolly", default="bgolly", help="the bgolly to time")
    add("--patterns", default=next(filter(Path.is_dir, GOLLY_COLLECTIONS), None), metavar="DIR")
    add("--lengths", type=int, nargs="+", default=[8, 12, 16, 20, 24], help="powers of two")
    add("--megabytes", type=int, nargs="+", default=[PEER_MEGABYTES, 24], help="memory limits")
    add("--limit", type=float, default=10, help="leave out runs of more seconds (default: 10)")
    add("--every", type=int, default=1, metavar="N", help="take only every Nth file")
    options = parser.parse_args()
    if options.patterns is None:
        parser.error("Golly's collection was not found; give --patterns")
    return options


def main() -> None:
    options = parse_arguments()
    runs, missed = Counter[int](), Counter[tuple[int, str]]()
    for (path, start), megabytes in itertools.product(patterns(options), options.megabytes):
        for log2 in options.lengths:
            times = time_run(path, start, log2, megabytes, options)
            if min(times.values()) > options.limit:
                break
            for _ in range(TRIES - 1):
                if misses(times):
                    again = time_run(path, start, log2, megabytes, options)
                    times = {name: min(seconds, again[name]) for name, seconds in times.items()}
            runs[megabytes] += 1
            if aims := misses(times):
                missed.update((megabytes, aim) for aim in aims)
                finished = (f"{name} {at:.4f}" for name, at in times.items() if at < math.inf)
                run = f"{path.relative_to(options.patterns)} 2^{log2} at {megabytes}M"
                print(f"{run} misses {', '.join(aims)}:", *finished, flush=True)
    for megabytes, count in runs.items():
        counts = ", ".join(f"{aim} {missed[megabytes, aim]}" for aim in AIMS)
        print(f"{count} runs at {megabytes}M; misses: {counts}")


if __name__ == "__main__":
    main()
