import multiprocessing
import os
import pickle
import shutil
import signal
import threading
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from reference import GLIDER, next_cells, soup

import sparselife as sl

SAMPLES = Path(__file__).parents[2] / "tests" / "samples"
# It grows chaotically for ever, so no engine can finish with it.
CHAOS = sl.Pattern("soup:a", rule="B2/S")


@contextmanager
def ctrl_c_after(seconds):
    """The signal comes from a Python thread, which runs only if the work has let go of the GIL."""
    timer = threading.Timer(seconds, os.kill, (os.getpid(), signal.SIGINT))
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    timer.start()
    try:
        with pytest.raises(KeyboardInterrupt):
            yield
    finally:
        timer.cancel()
        signal.signal(signal.SIGINT, previous)


def test_samples_are_the_generations_asked_for():
    cells, populations = {(1, 0), (2, 0), (0, 1), (1, 1), (1, 2)}, []
    universe = sl.Universe(sl.Pattern.from_cells(cells))
    for _ in range(33):
        populations.append(len(cells))
        cells = next_cells(cells)
    table = pd.DataFrame(universe.run(32, every="log").samples)
    assert list(table) == ["generation", "population", "x", "y", "width", "height"]
    assert table.generation.tolist() == [0, 1, 2, 4, 8, 16, 32]
    assert table.population.tolist() == [populations[at] for at in table.generation]


def test_a_run_says_what_stopped_it():
    assert sl.Universe("diehard").run(1000, until=["died"]).stopped == "died"
    grown = sl.Universe("r-pentomino").run(until="population >= 9")
    assert (grown.stopped, grown.generation) == ("population", 3)
    assert sl.Universe("glider").run(to=8).stopped == "generations"
    assert sl.Universe(CHAOS).run(time_limit=0.05).stopped == "time-limit"
    assert sl.Universe(CHAOS, memory=2**20).run(10**6).stopped == "memory"


def test_edits_show_in_the_pattern():
    universe = sl.Universe()
    universe.paste("glider")
    universe[-4, 7] = True
    universe.clear(0, 0, 3, 1)
    assert universe.pattern().cells() == [*GLIDER[1:], (-4, 7)]
    assert pickle.loads(pickle.dumps(universe)).pattern() == universe.pattern()


@pytest.mark.parametrize("engine", ["auto", "set", "tiles", "hash"])
def test_ctrl_c_leaves_a_whole_generation(engine):
    universe = sl.Universe(CHAOS, engine=engine)
    with ctrl_c_after(0.2):
        universe.advance(10**9)
    assert 0 < universe.generation < 10**9
    universe.advance(2)
    assert universe.pattern() == CHAOS.advance(universe.generation, engine="tiles")


@pytest.mark.parametrize(
    "work",
    [
        lambda: CHAOS.advance(10**9),
        lambda: sl.analyze(CHAOS.replace(rule="B2/S:T200,200"), time_limit=None),
        lambda: sl.census("a", 10**12),
        lambda: CHAOS.animate(1000, step=10**6),
        lambda: sl.step_board(soup(0, 200, 200), 10**12, rule="B2/S", wrap=True),
        lambda: sl.step_board(soup(0, 200, 200), 10**12, rule="B0246/S135", wrap=True),
        lambda: sl.trajectory(soup(0, 300, 300), 10**12, every=10**11, rule="B2/S", wrap=True),
    ],
)
def test_all_long_work_stops_at_ctrl_c(work):
    with ctrl_c_after(0.2):
        work()


def test_ctrl_c_leaves_a_batch_as_it_was():
    batch = soup(0, 4000, 100).astype("uint8").reshape(40, 100, 100)
    batch[:20] = 0
    batch[:20, 5, 5] = 1  # These die at once, and the others never.
    before = batch.copy()
    with ctrl_c_after(0.2):
        sl.step_board(batch, 10**12, rule="B2/S", wrap=True)
    assert (batch == before).all()


def test_ctrl_c_keeps_the_samples_and_writes_the_checkpoint(tmp_path):
    universe = sl.Universe(CHAOS, checkpoint=tmp_path / "run.mc")
    with ctrl_c_after(0.3):
        universe.run(10**9, every=10)
    assert [it.generation for it in universe.samples] == list(range(0, universe.generation + 1, 10))
    resumed = sl.Universe(CHAOS, checkpoint=tmp_path / "run.mc")
    assert (resumed.generation, resumed.pattern()) == (universe.generation, universe.pattern())
    assert os.listdir(tmp_path) == ["run.mc"]


def test_the_checkpoint_of_another_pattern_is_refused_and_kept(tmp_path):
    path = Path(shutil.copy(SAMPLES / "checkpoint-v1.mc", tmp_path))
    with pytest.raises(sl.CheckpointError, match="another pattern"):
        sl.Universe("block", checkpoint=path)
    assert path.read_bytes() == (SAMPLES / "checkpoint-v1.mc").read_bytes()


def test_a_running_universe_and_its_checkpoint_are_busy(tmp_path):
    first, second = (sl.Universe(CHAOS, checkpoint=tmp_path / "run.mc") for _ in range(2))

    def meddle(number, frame):
        while not (tmp_path / ".run.mc.lock").exists():
            time.sleep(0.01)
        with pytest.raises(RuntimeError, match="busy"):
            first.advance()
        with pytest.raises(BlockingIOError, match="another run is using it"):
            second.advance()
        raise KeyboardInterrupt

    with ctrl_c_after(0.3):
        signal.signal(signal.SIGINT, meddle)
        first.advance(10**9)


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_universe_runs_on_in_a_forked_process():
    start = sl.Pattern.from_array(soup(0, 1500, 1500))
    universe = sl.Universe(start, engine="tiles", threads=2)
    universe.advance(8)
    context = multiprocessing.get_context("fork")
    answers = context.Queue()
    child = context.Process(target=lambda: answers.put(universe.run(8).population), daemon=True)
    child.start()
    assert answers.get(timeout=60) == np.sum(start.advance(16).to_array())


@pytest.mark.parametrize(("progress", "is_shown"), [(True, True), (False, False), (None, False)])
def test_a_pipe_gets_a_progress_bar_only_on_request(capsys, progress, is_shown):
    sl.Universe(CHAOS).run(10**9, time_limit=0.8, progress=progress)
    assert ("generations" in capsys.readouterr().err) == is_shown


def test_a_lifespan_counts_from_the_start_across_sittings(tmp_path):
    sl.Universe("acorn", checkpoint=tmp_path / "run.mc").advance(3000)
    for _ in range(2):
        resumed = sl.Universe("acorn", checkpoint=tmp_path / "run.mc")
        assert resumed.run(to=10**6, until="settled").lifespan == 5206


def test_a_checkpoint_never_loses_another_runs_work(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    first, stale = (sl.Universe("acorn", checkpoint="run.mc") for _ in range(2))
    (tmp_path / "elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    first.advance(1000)
    with pytest.raises(sl.CheckpointError, match="another run has written it"):
        stale.advance(1)
    with pytest.raises(sl.Error, match="cannot be edited"):
        first.paste("block")
    assert sl.Pattern(tmp_path / "run.mc").generation == 1000


def test_a_checkpoint_with_a_series_is_read_but_not_written(tmp_path):
    universe = sl.Universe(
        "r-pentomino", checkpoint=shutil.copy(SAMPLES / "checkpoint-v1.mc", tmp_path)
    )
    assert universe.generation == 100
    with pytest.raises(sl.CheckpointError, match="keeps a series"):
        universe.advance()


def test_a_refused_run_keeps_the_last_samples():
    universe = sl.Universe("glider", rule="HighLife")
    universe.run(100, every=50)
    with pytest.raises(sl.Error, match="bored"):
        universe.run(10, until="bored")
    assert [sample.generation for sample in universe.samples] == [0, 50, 100]
    assert (26, 25) in universe
