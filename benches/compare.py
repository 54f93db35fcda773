#!/usr/bin/env python3
"""Time sparselife beside Golly's bgolly, lifelib and gol_engines, and print a Markdown table.

Every program reads the same file, and a time is the best of several whole processes, loading
included. A ratio is the fastest peer's time over sparselife's. The exit status is 1 if any
population differs. It needs Python 3.11, bgolly and GNU time; lifelib also needs pip and g++.
gol_engines takes part if `gol_engines_cli` is on the PATH.
"""

import argparse
import hashlib
import itertools
import json
import os
import platform
import shutil
import signal
import statistics
import subprocess
import sys
import textwrap
import threading
import time
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
TARGET = Path(os.environ.get("CARGO_TARGET_DIR", HERE.parent / "target"))
WORK = TARGET / "compare"
GOLLY_COLLECTIONS = [
    Path("/usr/share/golly/Patterns"),
    Path("/usr/share/games/golly/Patterns"),
    Path("/usr/local/share/golly/Patterns"),
]
LIFELIB = "python-lifelib==2.5.6"
LIFELIB_MODULUS = 2**30 + 3
PEER_MEGABYTES = 4000
GOLLY_ALGORITHMS = {
    "golly-quick": "QuickLife",
    "golly-hash": "HashLife",
    "golly-generations": "Generations",
    "golly-ltl": "Larger than Life",
    "golly-table": "RuleLoader",
}
GOL_ENGINES = {
    "gol-hash": ["--engine", "hashlife-st"],
    "gol-parallel": ["--engine", "hashlife", "--workers", str(os.cpu_count())],
    "gol-stream": ["--engine", "streamlife-st"],
}
# A command that has used this many seconds is not repeated.
REPEAT_BUDGET = 8

Command = Sequence[str | int | Path]


@dataclass(frozen=True)
class Workload:
    """One entry of workloads.toml."""

    name: str
    group: str
    log2: int
    peers: list[str]
    builtin: str | None = None
    soup: int | None = None
    rule: str = "B3/S23"
    golly: str | None = None
    large: str | None = None
    lifelib_rule: str = "b3s23"
    lifelib_planes: int = 1
    gol_gibibytes: int = 1
    megabytes: int | None = None
    in_mean: bool = True


@dataclass(frozen=True, order=True)
class Measurement:
    seconds: float
    megabytes: float
    output: str

    def __str__(self) -> str:
        return f"{self.seconds:.3f} s, {self.megabytes:.0f} MB"


def note(message: str) -> None:
    print(message, file=sys.stderr)


def output_of(command: Command) -> str:
    return subprocess.run(
        list(map(str, command)), check=True, stdout=subprocess.PIPE, text=True
    ).stdout


def measure_once(command: Command, timeout: float) -> Measurement | None:
    """Run the command to its end; None if it fails or takes too long."""
    # A child of this process would count Python's own memory in its peak; a child of `time` won't.
    peak = WORK / f"peak-{os.getpid()}"
    timed = list(map(str, ["time", "--format=%M", f"--output={peak}", *command]))
    started = time.perf_counter()
    with subprocess.Popen(timed, stdout=subprocess.PIPE, text=True, process_group=0) as process:
        alarm = threading.Timer(timeout, os.killpg, (process.pid, signal.SIGKILL))
        alarm.start()
        try:
            output, _ = process.communicate()
        finally:
            alarm.cancel()
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
    seconds = time.perf_counter() - started
    kilobytes = peak.read_text()
    peak.unlink()
    return None if process.returncode else Measurement(seconds, int(kilobytes) / 1024, output)


def measure(command: Command, options: argparse.Namespace) -> Measurement | None:
    runs: list[Measurement] = []
    while len(runs) < options.runs and sum(run.seconds for run in runs) < REPEAT_BUDGET:
        run = measure_once(command, options.timeout)
        if run is None:
            return None
        runs.append(run)
    return min(runs)


def soup_rle(seed: str, side: int, rule: str) -> str:
    """A square whose cells, in reading order, are the bits of SHAKE-128(seed)."""
    digest = hashlib.shake_128(seed.encode()).digest(side * side // 8)
    cells = "".join(f"{byte:08b}" for byte in digest).translate(str.maketrans("01", "bo"))
    rows = (cells[start : start + side] for start in range(0, len(cells), side))
    lines = itertools.chain.from_iterable(textwrap.wrap(row + "$", 70) for row in rows)
    return f"x = {side}, y = {side}, rule = {rule}\n" + "\n".join(lines)[:-1] + "!\n"


def source_of(work: Workload, options: argparse.Namespace) -> str | Path | None:
    """Something that sparselife can load, or None if this machine lacks it."""
    if work.soup:
        path = WORK / f"{work.name}.soup"
        path.write_text(soup_rle(work.name, work.soup, work.rule))
        return path
    for directory, name in [(options.golly_patterns, work.golly), (options.large, work.large)]:
        if directory and name and Path(directory, name).exists():
            return Path(directory, name)
    return work.builtin


def input_file(work: Workload, options: argparse.Namespace) -> Path | None:
    """The workload as a file that all its peers read: macrocell for HashLife, otherwise RLE."""
    is_tree = {"golly-hash", "golly-table", *GOL_ENGINES} & set(work.peers)
    path = WORK / f"{work.name}.{'mc' if is_tree else 'rle'}"
    if not path.exists():
        source = source_of(work, options)
        if source is None:
            return None
        output_of([options.bin, "run", source, "-n", 0, "--quiet", "-o", path])
    return path


def build_lifelib(rule: str, planes: int) -> Path | None:
    """lifelib generates its code for one rule at a time, so each rule has a driver of its own."""
    driver, source = WORK / f"lifelib-{rule}", HERE / "lifelib_driver.cpp"
    if driver.exists() and driver.stat().st_mtime > source.stat().st_mtime:
        return driver
    note(f"building {LIFELIB} for {rule}")
    package = WORK / f"python-lifelib-{rule}"
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--upgrade"]
    generate = f"from lifelib.autocompile import generate_code; generate_code([{rule!r}])"
    flags = ["-std=c++11", "-O3", "-march=native", "-w", f"-DPLANES={planes}"]
    try:
        output_of([*pip, "--target", package, LIFELIB])
        output_of(["env", f"PYTHONPATH={package}", sys.executable, "-c", generate])
        output_of(["g++", *flags, "-I", package / "lifelib", source, "-o", driver])
    except (OSError, subprocess.CalledProcessError) as error:
        note(f"going on without lifelib: {error}")
        return None
    return driver


def bgolly_command(peer: str, work: Workload, path: Path, options: argparse.Namespace) -> Command:
    # bgolly counts to an absolute generation, and a few of Golly's patterns do not start at 0.
    start = json.loads(output_of([options.bin, "info", path, "--json"]))["generation"]
    rules = (
        ["-s", f"{Path(options.golly_patterns).parent}/Rules/"] if options.golly_patterns else []
    )
    steps: Command = ["-i", 2**work.log2, "-m", start + 2**work.log2]
    memory: Command = ["-M", work.megabytes or PEER_MEGABYTES]
    return [options.bgolly, "-a", GOLLY_ALGORITHMS[peer], *rules, *memory, *steps, path]


def gol_command(peer: str, work: Workload, path: Path) -> Command:
    # It takes the whole of its limit at the start, so more than it needs only slows it.
    limits = ["--mem-limit-gib", str(work.gol_gibibytes), "--gens-log2", str(work.log2)]
    output = ["--population", "--output", str(WORK / "result.mc")]
    return ["gol_engines_cli", "update", path, *GOL_ENGINES[peer], *limits, *output]


def peer_commands(work: Workload, path: Path, options: argparse.Namespace) -> dict[str, Command]:
    commands: dict[str, Command] = {}
    for peer in work.peers:
        if peer in GOLLY_ALGORITHMS:
            commands[peer] = bgolly_command(peer, work, path, options)
        elif peer in GOL_ENGINES:
            if shutil.which("gol_engines_cli"):
                commands[peer] = gol_command(peer, work, path)
        elif not options.no_lifelib and (
            driver := build_lifelib(work.lifelib_rule, work.lifelib_planes)
        ):
            commands[peer] = [driver, peer.removeprefix("lifelib-"), path, 2**work.log2]
    return commands


def agrees(peer: str, output: str, population: int) -> bool:
    """The peers print the population last."""
    expected = population % LIFELIB_MODULUS if peer.startswith("lifelib") else population
    return output.replace(",", "").replace("_", "").split()[-1:] == [str(expected)]


def compare(work: Workload, path: Path, options: argparse.Namespace) -> list[float]:
    """Print the workload's row, and return its two ratios if a peer finished."""
    command = [options.bin, "run", path, "-n", f"2^{work.log2}", "--json"]
    command += ["--memory", f"{work.megabytes}M"] if work.megabytes else []
    threaded, single = measure(command, options), measure([*command, "--threads", 1], options)
    if threaded is None or single is None:
        sys.exit(f"error: sparselife failed or timed out on {work.name}")
    population = json.loads(threaded.output)["population"]
    if json.loads(single.output)["population"] != population:
        sys.exit(f"error: the population of {work.name} depends on the number of threads")

    finished = []
    for peer, peer_command in peer_commands(work, path, options).items():
        theirs = measure(peer_command, options)
        if theirs is None:
            note(f"{peer} failed or timed out on {work.name}")
        elif agrees(peer, theirs.output, population):
            finished.append((theirs, peer))
        else:
            sys.exit(
                f"error: {work.name} has {population} cells, but {peer} says:\n{theirs.output}"
            )

    row: list[object] = [work.name, f"2^{work.log2}", f"{population:,}"]
    if not finished:
        print_row([*row, "none finished", "", threaded, "", single, ""])
        return []
    theirs, peer = min(finished)
    ratios = [theirs.seconds / ours.seconds for ours in (threaded, single)]
    print_row([*row, peer, theirs, threaded, f"{ratios[0]:.2f}×", single, f"{ratios[1]:.2f}×"])
    return ratios


def print_row(cells: Sequence[object]) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def processor() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    lines = cpuinfo.read_text().splitlines() if cpuinfo.exists() else []
    names = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return f"{next(names, platform.machine())}, {os.cpu_count()} logical cores"


def parse_arguments() -> tuple[argparse.Namespace, list[Workload]]:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--only", metavar="NAMES", help="workloads or groups, separated by commas")
    add("--runs", type=int, default=5, help="take the best of this many (default: 5)")
    add("--timeout", type=float, default=120, help="seconds for one process (default: 120)")
    add("--bin", help="the sparselife to time (default: build this checkout's)")
    add("--bgolly", default="bgolly", help="the bgolly to time")
    add("--no-lifelib", action="store_true", help="neither fetch nor time lifelib")
    add(
        "--golly-patterns",
        metavar="DIR",
        default=next(filter(Path.is_dir, GOLLY_COLLECTIONS), None),
        help="Golly's Patterns directory (default: the installed one)",
    )
    add("--large", metavar="DIR", help="where the large files named in workloads.toml are")
    options = parser.parse_args()

    entries = tomllib.loads((HERE / "workloads.toml").read_text())
    workloads = [Workload(name, **fields) for name, fields in entries.items()]
    if options.only:
        wanted = set(options.only.split(","))
        if unknown := wanted - entries.keys() - {work.group for work in workloads}:
            parser.error(f"no such workload or group: {', '.join(sorted(unknown))}")
        workloads = [work for work in workloads if wanted & {work.name, work.group}]
    if options.runs < 1:
        parser.error("--runs must be at least 1")
    for program in [options.bgolly, "time", options.bin or "cargo"]:
        if not shutil.which(program):
            parser.error(f"cannot find the program {program}")
    return options, workloads


def main() -> None:
    options, workloads = parse_arguments()
    WORK.mkdir(parents=True, exist_ok=True)
    if not options.bin:
        manifest = HERE.parent / "Cargo.toml"
        output_of(["cargo", "build", "--release", "--locked", "--manifest-path", manifest])
        options.bin = TARGET / "release" / "sparselife"

    print(f"{processor()}; the best of up to {options.runs} runs.\n")
    columns = ["Workload", "Generations", "Population", "Fastest peer", "Its time, memory"]
    columns += ["sparselife", "Ratio", "With `--threads 1`", "Ratio"]
    print_row(columns)
    print_row(["---"] * len(columns))
    results = []
    for work in workloads:
        path = input_file(work, options)
        if path is None:
            flag = "--large" if work.large else "--golly-patterns"
            note(f"skipping {work.name}: {work.large or work.golly} is not there; see {flag}")
        elif (ratios := compare(work, path, options)) and work.in_mean:
            results.append(ratios)
    if results:
        threaded, single = map(statistics.geometric_mean, zip(*results, strict=True))
        print(
            f"\nGeometric mean of {len(results)}: {threaded:.2f}×, or {single:.2f}× on one thread."
        )


if __name__ == "__main__":
    main()
