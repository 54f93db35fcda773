"""Fail if a package in `cargo metadata`, on standard input, needs a newer Rust than argv[1]."""

import json
import sys


def minor(version: str) -> list[int]:
    return [int(part) for part in version.split(".")[:2]]


too_new = [
    f"{package['name']} {package['version']} needs Rust {package['rust_version']}"
    for package in json.load(sys.stdin)["packages"]
    if package["rust_version"] and minor(package["rust_version"]) > minor(sys.argv[1])
]
if too_new:
    sys.exit("\n".join(too_new))
