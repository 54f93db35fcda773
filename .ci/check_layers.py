"""Fails if a module of the library uses one that is listed after it in LAYERS.

Comments, unit tests and `pub use`, which keeps released paths in place, do not count.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

# In the order of the map in docs/architecture.md. The modules of one layer may use each other.
LAYERS = [
    "sys",
    "base",
    "rule",
    "pattern",
    "kernel",
    "format",
    "engine",
    "universe",
    "board",
    "analysis",
    "census",
    "library resolve",
    "run",
    "picture",
    "editor",
]
HEIGHT = {name: height for height, layer in enumerate(LAYERS) for name in layer.split()}
SOURCE = Path(__file__).resolve().parent.parent / "src"


def shipped_code(file: Path) -> str:
    code = re.sub(r"//.*", "", file.read_text())
    code = re.sub(r"(?ms)^#\[cfg\(test\)\]\nmod \w+ \{.*?^\}", "", code)
    return re.sub(r"\bpub use [^;]*;", "", code)


def first_names(path: str) -> Iterator[str]:
    """`a` of `a::b`; `a` and `d` of `{a::{b, c}, d}`. Whatever follows the path is ignored."""
    depth, is_first = 0, True
    for token in re.finditer(r"\w+|[{},]", path):
        word = token[0]
        depth += (word == "{") - (word == "}")
        if is_first and word.isidentifier():
            yield word
        if depth == 0:
            return
        is_first = depth == 1 and word in "{,"


def main() -> None:
    exports = re.findall(r"pub use (\w+)::([^;]*);", (SOURCE / "lib.rs").read_text())
    home = {name: module for module, names in exports for name in re.findall(r"\w+", names)}
    faults = set()
    for file in SOURCE.rglob("*.rs"):
        parts = [part for part in file.relative_to(SOURCE).with_suffix("").parts if part != "mod"]
        module = parts[0]
        if module in ("lib", "main", "cli") or "tests" in parts:
            continue
        if module not in HEIGHT:
            faults.add(f"{module} is in no layer; add it to {Path(__file__).name}")
            continue
        code = shipped_code(file)
        for root in re.finditer(rf"\b(crate::|(super::){{{len(parts)}}})", code):
            for name in first_names(code[root.end() :]):
                used = name if name in HEIGHT else home.get(name, name)
                if HEIGHT.get(used, 0) > HEIGHT[module]:
                    path = file.relative_to(SOURCE)
                    faults.add(f"src/{path} uses {used}, which is listed after it")
    if faults:
        sys.exit("\n".join(sorted(faults)))
    print(f"{len(HEIGHT)} modules use only those listed before them")


if __name__ == "__main__":
    main()
