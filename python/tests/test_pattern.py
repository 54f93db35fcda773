import copy
import gzip
import io
import pickle
from pathlib import Path

import numpy as np
import pytest
from reference import FUSE, GLIDER, next_board, next_cells, soup

import sparselife as sl

SAMPLES = Path(__file__).parents[2] / "tests" / "samples"
RLE = "x = 3, y = 3\nbo$2bo$3o!\n"


def random_cells(seed):
    return {(int(x), int(y)) for x, y in np.random.default_rng(seed).integers(-12, 12, (200, 2))}


def test_every_kind_of_source_gives_the_glider(tmp_path):
    path = tmp_path / "glider.rle"
    path.write_text(RLE)
    sources = [
        "glider",
        RLE,
        ".O.\n..O\nOOO",
        path,
        str(path),
        RLE.encode("utf-16"),
        gzip.compress(RLE.encode()),
        io.StringIO(RLE),
        io.BytesIO(RLE.encode()),
    ]
    assert [sl.Pattern(source).cells() for source in sources] == [GLIDER] * len(sources)
    assert sl.Pattern("xs4_33").cells() == [(0, 0), (1, 0), (0, 1), (1, 1)]


@pytest.mark.parametrize("engine", ["auto", "set", "tiles", "hash"])
def test_advancing_follows_the_rule(engine):
    cells = random_cells(0)
    later = sl.Pattern.from_cells(cells).advance(25, engine=engine)
    for _ in range(25):
        cells = next_cells(cells)
    assert (set(later), later.generation, later.population) == (cells, 25, len(cells))


@pytest.mark.parametrize("far", [10**30, 10**5000], ids=["10^30", "10^5000"])
def test_a_glider_goes_any_distance(far):
    glider = sl.Pattern("glider").advance(4 * far)
    assert glider.cells() == [(x + far, y + far) for x, y in GLIDER]
    assert (glider.generation, glider.bounds) == (4 * far, (far, far, 3, 3))
    assert glider == sl.Pattern.from_cells(glider.cells()) == pickle.loads(pickle.dumps(glider))
    assert glider == sl.Pattern.from_array(glider.to_array(), x=far, y=far)
    assert glider.rewind(4 * far).cells() == GLIDER
    assert (glider[far + 1, far], glider[far, far]) == (1, 0)
    assert "population 5" in repr(glider)


def test_counts_may_be_spelled_in_other_ways():
    counts = [1000, 1e3, "1e3", "1_000", np.int16(1000)]
    assert [sl.Pattern("block").advance(count).generation for count in counts] == [1000] * 5


@pytest.mark.parametrize("seed", range(5))
def test_operators_are_those_of_sets(seed):
    a, b = random_cells(seed), random_cells(seed + 100)
    left, right = sl.Pattern.from_cells(a), sl.Pattern.from_cells(b)
    results = [left | right, left & right, left - right, left ^ right]
    assert list(map(set, results)) == [a | b, a & b, a - b, a ^ b]
    assert left & right < left <= left < left | right
    assert not left <= right


def test_turns_and_crops_move_each_cell():
    cells = random_cells(7)
    pattern = sl.Pattern.from_cells(cells)
    assert set(pattern.rotate()) == {(-y, x) for x, y in cells}
    assert set(pattern.rotate(-1)) == {(y, -x) for x, y in cells}
    assert set(pattern.flip_x()) == {(-x, y) for x, y in cells}
    assert set(pattern.flip_y()) == {(x, -y) for x, y in cells}
    assert set(pattern.shift(-3, 2**70)) == {(x - 3, y + 2**70) for x, y in cells}
    assert set(pattern.crop(-2, 1, 5, 4)) == {
        (x, y) for x, y in cells if -2 <= x < 3 and 1 <= y < 5
    }
    assert len({pattern.transform(name) for name in sl.TRANSFORMS}) == 8


def test_equal_cells_are_one_key_whatever_their_engine_or_generation():
    blinker = sl.Pattern("blinker")
    phases = {blinker.advance(n, engine=engine) for n in range(6) for engine in ("set", "hash")}
    assert len(phases) == 2
    assert blinker != blinker.replace(rule="HighLife")
    assert blinker != "blinker"


def test_odd_and_even_generations_differ_when_space_alternates():
    even = sl.Pattern("block", rule="B0/S")
    odd = even.replace(generation=1)
    assert even != odd
    with pytest.raises(sl.Error, match="alternates"):
        even | odd


def test_a_pattern_cannot_be_changed():
    block = sl.Pattern("block")
    with pytest.raises(AttributeError):
        block.generation = 3
    assert copy.deepcopy(block) == block


@pytest.mark.parametrize("dtype", [bool, np.int8, np.uint16, np.int64, ">u8", float])
def test_an_array_of_any_type_and_strides_goes_in_and_out(dtype):
    array = soup(5, 40, 50).astype(dtype).T[::-2, 3::3]
    pattern = sl.Pattern.from_array(array, x=-5, y=3)
    assert set(pattern) == {(x - 5, y + 3) for y, x in np.argwhere(array).tolist()}
    back = pattern.to_array((-5, 3, array.shape[1], array.shape[0]), dtype=dtype)
    assert back.dtype == dtype and back.flags.writeable
    assert np.array_equal(back, array)


def test_an_empty_pattern_has_nothing():
    empty = sl.Pattern()
    assert (bool(empty), empty.bounds, empty.cells(), empty.to_array().shape) == (
        False,
        None,
        [],
        (0, 0),
    )
    assert sl.Pattern.from_array([]) == empty
    assert (empty | sl.Pattern("glider", rule="HighLife")).rule == "B36/S23"


def test_states_go_in_and_out():
    wire = sl.Pattern.from_array([[2, 1, 3, 3]], rule="WireWorld")
    assert np.asarray(wire.advance()).tolist() == [[3, 2, 1, 3]]
    assert wire.state_counts() == {1: 1, 2: 1, 3: 2}
    assert sl.Pattern.from_cells(wire.states(), rule=wire.rule) == wire


@pytest.mark.parametrize("name", ["a.rle", "a.mc.gz", "a.json"])
def test_a_saved_pattern_reads_back(tmp_path, name):
    gun = sl.Pattern("gosper-gun").advance(100).shift(-7, 9)
    gun.save(tmp_path / name)
    back = sl.Pattern(tmp_path / name)
    assert (back, back.generation, back.author) == (gun, 100, "Bill Gosper")


def test_words_skipped_beside_a_pattern_are_a_warning():
    with pytest.warns(sl.PatternWarning, match="'A glider' on line 1"):
        assert sl.Pattern("A glider\n.O.\n..O\nOOO").population == 5


def test_what_a_format_loses_is_a_warning_at_the_caller():
    with pytest.warns(sl.PatternWarning, match="position") as caught:
        sl.Pattern("glider").shift(1, 0).to_text("cells")
    assert caught[0].filename == __file__


def test_a_pickle_keeps_everything(tmp_path):
    path = tmp_path / "Fuse.rule"
    path.write_text(FUSE)
    patterns = [
        sl.Pattern(),
        sl.Pattern("gosper-gun").advance(10**30).replace(comments=["two\nlines", " é "]),
        sl.Pattern("x = 3, y = 1, rule = LifeHistory\nABD!", keep_states=True),
        sl.Pattern("glider", rule="B3/S23:K10*,12"),
        sl.Pattern("glider", rule="B013/S12").advance(3),
        sl.Pattern("soup:a", rule="R2,C3,M0,S6..9,B7..8,NM").advance(3),
        sl.Pattern.from_array([[2, 1, 3]], rule="WireWorld"),
        sl.Pattern.from_array([[2, 1, 1]], rule=path),
    ]
    pickles = [pickle.dumps(pattern) for pattern in patterns]
    path.unlink()
    for pattern, back in zip(patterns, map(pickle.loads, pickles), strict=True):
        assert (back, hash(back), back.rule) == (pattern, hash(pattern), pattern.rule)
        assert (back.generation, back.name, back.comments) == (
            pattern.generation,
            pattern.name,
            pattern.comments,
        )
    assert back.advance().states() == {(1, 0): 2, (2, 0): 1}


def test_the_stored_pickle_still_opens():
    glider, fuse, universe, census = pickle.loads((SAMPLES / "python-v1.pickle").read_bytes())
    assert (glider.cells(), glider.generation) == ([(x + 1, y + 1) for x, y in GLIDER], 4)
    assert fuse.advance().states() == {(1, 0): 2, (2, 0): 1}
    assert (universe.generation, universe.population) == (1103, 116)
    assert (census.seed, census.soups) == ("demo", 2)


def notes(pattern):
    return pattern.name, pattern.author, pattern.comments


def test_only_the_same_cells_keep_their_name_and_credit():
    glider, block = sl.Pattern("glider"), sl.Pattern("block").at(9, 9)
    assert glider.name
    assert glider.author
    edited = sl.Universe(glider)
    edited.paste(block)
    corner = glider.crop(0, 0, 2, 2)
    for changed in [glider | block, glider ^ block, glider & corner, glider - corner, corner]:
        assert notes(changed) == notes(edited.pattern()) == (None, None, ())
        assert "#" not in changed.to_text().replace("#CXRLE", "")
    for same in [glider | corner, sl.Pattern() | glider, glider - block, glider.crop(0, 0, 9, 9)]:
        assert notes(same) == notes(glider.rotate().advance(4)) == notes(glider)


@pytest.mark.parametrize("rule", ["B3/S23", "LifeHistory", "B2/S/C200"])
def test_changed_cells_are_those_whose_states_differ(rule):
    random = np.random.default_rng(5)
    first, second = random.integers(0, sl.Rule(rule).states, (2, 20, 30))
    second[5:12] = first[5:12]
    before, after = (sl.Pattern.from_array(it, rule=rule) for it in (first, second))
    assert np.array_equal(before.changed_cells(after).to_array((0, 0, 30, 20)), first != second)


@pytest.mark.parametrize("shape", [(256, 256), (7, 7), (5, 12), (1, 9)])
def test_a_torus_is_an_array_that_rolls(shape):
    board = soup(4, *shape)
    torus = sl.Pattern.from_array(board, rule=f"B3/S23:T{shape[1]},{shape[0]}")
    assert np.array_equal(torus.advance(1).to_array(torus.grid), next_board(board, wrap=True))
    for dx, dy in [(0, 0), (3, -2), (-(10**30), 10**30 + 1)]:
        rolled = np.roll(board, (dy % shape[0], dx % shape[1]), (0, 1))
        assert np.array_equal(torus.shift(dx, dy).to_array(torus.grid), rolled)

    left, top, width, height = torus.grid
    turns = [(torus.flip_x(), (-1, 0, 0, 1)), (torus.rotate(2), (-1, 0, 0, -1))]
    for turned, (a, b, c, d) in turns + [(torus.rotate(), (0, -1, 1, 0))] * (width == height):
        cells = ((a * x + b * y - left, c * x + d * y - top) for x, y in torus)
        assert set(turned) == {(x % width + left, y % height + top) for x, y in cells}


@pytest.mark.parametrize("grid", ["T12+5,10", "T12,10-3", "T0,10", "T12,0"])
def test_a_move_across_a_seam_lands_where_a_glider_flies(grid):
    glider = sl.Pattern("glider", rule=f"B3/S23:{grid}")
    for cells in range(0, 60, 7):
        assert glider.shift(cells, cells) == glider.advance(4 * cells)


def test_a_small_array_moves_only_if_it_would_overhang_the_grid():
    def corner(side, **place):
        return sl.Pattern.from_array(np.eye(side), rule="B3/S23:T8,8", **place).cells()[0]

    assert (corner(4), corner(6), corner(6, x=0), corner(9)) == ((0, 0), (-3, -3), (-4, -4), (0, 0))
    assert sl.Pattern("glider").grid is None


def test_repr_takes_numbers_of_any_size():
    far = sl.Pattern("glider").shift(-(10**5000), 10**5000).replace(generation=10**5000)
    outcome = sl.Universe(far).run(1, every=1)
    listed = [sl.find("glider", far), sl.objects(far.at(0, 0))]
    for value in [far, far.bounds, outcome, outcome.samples, sl.Universe(far), *listed]:
        assert "<a number of 16610 bits>" in repr(value)
    assert repr(sl.Bounds(-1, 2, 3, 2**300)) == f"Bounds(x=-1, y=2, width=3, height={2**300})"
