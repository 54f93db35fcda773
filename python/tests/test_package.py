import doctest
import importlib
import pkgutil
import subprocess
import sys
from pathlib import Path

import pytest

import sparselife as sl

MODULES = ["sparselife", *(it.name for it in pkgutil.iter_modules(sl.__path__, "sparselife."))]


def test_the_examples_in_docstrings_run():
    results = [doctest.testmod(importlib.import_module(name)) for name in MODULES]
    assert sum(result.failed for result in results) == 0
    assert sum(result.attempted for result in results) > 40


@pytest.mark.parametrize("page", ["docs/python.md", "python/README.md"])
def test_the_examples_in_the_manual_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = (Path(__file__).parents[2] / page).read_text().replace("```", "")
    test = doctest.DocTestParser().get_doctest(text, {}, page, page, 0)
    result = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(test)
    assert result.failed == 0 < result.attempted


def test_every_public_name_is_there_with_a_docstring():
    assert set(sl.__all__) <= set(dir(sl))
    assert all(getattr(sl, name).__doc__ for name in sl.__all__)


def test_numpy_is_not_loaded_until_an_array_is_wanted():
    script = """if True:
        import sys, sparselife as sl
        sl.step_board([[1]]), sl.analyze(sl.Pattern("glider").advance(9)), sl.census("a", 1)
        print([name for name in ("numpy", "tqdm") if name in sys.modules])
    """
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n"
