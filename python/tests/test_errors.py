import pickle
from pathlib import Path

import numpy as np
import pytest

import sparselife as sl

GLIDER = sl.Pattern("glider")
HUGE = sl.Pattern("gosper-gun").advance(10**30)

REFUSALS = {
    "unknown rule": (lambda: sl.Pattern("glider", rule="B9/S"), sl.RuleError),
    "empty rule": (lambda: sl.Pattern("glider", rule=""), sl.RuleError),
    "no second pattern": (lambda: sl.Pattern("3o!", index=2), sl.ReadError),
    "prose": (lambda: sl.Pattern("Dear all,\nno pattern today."), sl.ReadError),
    "negative count": (lambda: GLIDER.advance(-1), sl.Error),
    "inexact count": (lambda: GLIDER.advance(1e30), sl.Error),
    "fraction": (lambda: GLIDER.advance(1.5), sl.Error),
    "words": (lambda: GLIDER.advance("many"), sl.Error),
    "no count": (lambda: GLIDER.advance(None), TypeError),
    "vast count": (lambda: GLIDER.advance(2**70000), sl.TooLargeError),
    "vast shift": (lambda: GLIDER.shift(2**70000, 0), sl.TooLargeError),
    "engine": (lambda: GLIDER.advance(engine="quick"), sl.Error),
    "threads": (lambda: GLIDER.advance(threads=-1), sl.Error),
    "transform": (lambda: GLIDER.transform("sideways"), sl.Error),
    "format": (lambda: GLIDER.to_text("doc"), sl.Error),
    "extension": (lambda: GLIDER.save("glider.doc"), sl.Error),
    "two rules": (lambda: GLIDER | GLIDER.replace(rule="HighLife"), sl.Error),
    "off the grid": (lambda: GLIDER.replace(rule="B3/S23:T2,2").advance(), sl.Error),
    "rewound gun": (lambda: sl.Pattern("gosper-gun").rewind(1), sl.Error),
    "list": (lambda: sl.Pattern([[0, 1]]), TypeError),
    "state": (lambda: sl.Pattern.from_cells([(0, 0, 300)]), sl.Error),
    "four numbers": (lambda: sl.Pattern.from_cells([(0, 0, 1, 1)]), sl.Error),
    "lost state": (
        lambda: sl.Pattern.from_array([[2]], rule="WireWorld").replace(rule="Life"),
        sl.Error,
    ),
    "ragged": (lambda: sl.Pattern.from_array([[0, 1], [1]]), sl.Error),
    "text array": (lambda: sl.Pattern.from_array([["o"]]), sl.Error),
    "vast array in": (
        lambda: sl.Pattern.from_array(np.broadcast_to(1, (10**6, 10**6))),
        sl.TooLargeError,
    ),
    "vast array out": (HUGE.to_array, sl.TooLargeError),
    "wide array out": ((GLIDER | GLIDER.shift(10**5, 10**5)).to_array, sl.TooLargeError),
    "vast list": (HUGE.cells, sl.TooLargeError),
    "vast picture": (lambda: GLIDER.picture(size=(10**6, 10**6)), sl.TooLargeError),
    "theme": (lambda: GLIDER.picture(theme="pink"), sl.Error),
    "condition": (lambda: sl.Universe().run(until="bored"), sl.Error),
    "endless run": (lambda: sl.Universe().run(), sl.Error),
    "past target": (lambda: sl.Universe(GLIDER.advance(4)).run(to=2), sl.Error),
    "no interval": (lambda: sl.Universe().run(5, every=0), sl.Error),
    "time": (lambda: sl.Universe().run(time_limit=float("nan")), sl.Error),
    "memory": (lambda: sl.Pattern("soup:a", rule="B2/S").advance(10**6, memory=2**20), MemoryError),
    "pasted state": (lambda: sl.Universe().paste("x = 1, y = 1, rule = WireWorld\nC!"), sl.Error),
    "pasted parity": (lambda: sl.Universe(rule="B0/S").paste(GLIDER.advance(1)), sl.Error),
    "no pattern": (lambda: sl.analyze(None), TypeError),
    "one index": (lambda: GLIDER[4], TypeError),
    "scattered list": ((GLIDER | GLIDER.shift(2**70, 0)).cells, sl.TooLargeError),
    "zoom": (lambda: GLIDER.picture(cells_per_pixel=0), sl.Error),
    "symmetry": (lambda: sl.census("a", 1, symmetry="C7"), sl.Error),
    "shard": (lambda: sl.census("a", 1, shard=(0, 2)), sl.Error),
    "empty part": (lambda: sl.find(sl.Pattern(), GLIDER), sl.Error),
}


@pytest.mark.parametrize("case", REFUSALS)
def test_bad_input_is_refused(case):
    call, kind = REFUSALS[case]
    with pytest.raises(kind) as caught:
        call()
    assert not isinstance(caught.value, FileNotFoundError)


def test_a_bad_file_is_a_value_error_with_its_name_and_line(tmp_path):
    path = tmp_path / "cut.rle"
    path.write_text("x = 3, y = 9\nbo$2bo$3o")
    with pytest.raises(ValueError, match=r"cut\.rle:2: .*no final '!'") as caught:
        sl.Pattern(path)
    assert caught.value.line == pickle.loads(pickle.dumps(caught.value)).line == 2


@pytest.mark.parametrize("source", ["missing.rle", "no/such/file.rle", Path("glider")])
def test_a_missing_file_is_not_found(source):
    with pytest.raises(FileNotFoundError, match=str(source)) as caught:
        sl.Pattern(source)
    assert caught.value.filename == pickle.loads(pickle.dumps(caught.value)).filename == str(source)


def test_a_failed_save_names_the_file(tmp_path):
    with pytest.raises(FileNotFoundError) as caught:
        GLIDER.save(tmp_path / "nowhere" / "a.rle")
    assert caught.value.filename == str(tmp_path / "nowhere" / "a.rle")
