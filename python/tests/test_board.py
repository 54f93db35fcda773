import itertools

import numpy as np
import pytest
from reference import next_board, soup

import sparselife as sl

INTEGERS = [np.int8, np.uint8, np.int16, np.uint16, np.int32, np.uint32, np.int64, np.uint64]


def after(board, generations, **rule):
    for _ in range(generations):
        board = next_board(board, **rule)
    return board


@pytest.mark.parametrize("wrap", [False, True])
@pytest.mark.parametrize("shape", [(1, 1), (1, 9), (9, 1), (2, 2), (3, 2), (17, 65), (130, 75)])
def test_a_board_of_any_shape_follows_the_rule(shape, wrap):
    for seed in range(4):
        start = soup(seed, *shape)
        array, rows = start.copy(), start.tolist()
        sl.step_board(array, 1 + 3 * seed, wrap=wrap)
        sl.step_board(rows, 1 + 3 * seed, wrap=wrap)
        assert array.tolist() == rows == after(start, 1 + 3 * seed, wrap=wrap).tolist()


@pytest.mark.parametrize("dtype", [*INTEGERS, bool, float, ">i4"])
def test_an_array_keeps_its_type(dtype):
    array = soup(1, 12, 20).astype(dtype)
    sl.step_board(array)
    assert array.dtype == dtype
    assert np.array_equal(array, next_board(soup(1, 12, 20)))


@pytest.mark.parametrize(
    "view", [np.transpose, lambda a: a[::-1, ::-1], lambda a: a[1::3, ::2], lambda a: a[4:9, 5:20]]
)
def test_a_view_is_stepped_and_the_rest_is_left(view):
    array, expected = soup(2, 30, 40), soup(2, 30, 40)
    view(expected)[...] = after(view(expected), 2)
    sl.step_board(view(array), 2)
    assert np.array_equal(array, expected)


@pytest.mark.parametrize("wrap", [False, True])
@pytest.mark.parametrize(
    ("rule", "definition"),
    [
        ("HighLife", {"birth": (3, 6)}),
        ("B013/S12", {"birth": (0, 1, 3), "survival": (1, 2)}),
        ("B03/S238", {"birth": (0, 3), "survival": (2, 3, 8)}),
        ("Star Wars", {"birth": (2,), "survival": (3, 4, 5), "states": 4}),
        ("R2,C2,S6-9,B0-2", {"birth": (0, 1, 2), "survival": (6, 7, 8, 9), "reach": 2}),
        ("R2,C0,M0,S6..9,B7..8,NM", {"birth": (7, 8), "survival": (6, 7, 8, 9), "reach": 2}),
    ],
)
def test_a_board_runs_every_family(rule, definition, wrap):
    for shape in [(21, 34), (1, 3), (70, 300)]:
        batch = np.array([soup(seed, *shape) for seed in range(3)])
        expected = [[after(it, n, wrap=wrap, **definition) for it in batch] for n in (0, 2, 4, 5)]
        assert np.array_equal(sl.trajectory(batch, 5, every=2, rule=rule, wrap=wrap), expected[:3])
        sl.step_board(batch, 5, rule=rule, wrap=wrap)
        assert np.array_equal(batch, expected[3])


@pytest.mark.parametrize("seed", range(40))
def test_any_view_of_a_batch_is_stepped_board_by_board(seed):
    random = np.random.default_rng(seed)
    shape = (*random.integers(1, 6, random.integers(3)), *random.integers(1, 70, 2))
    whole = random.integers(0, 2, shape).astype(random.choice(["uint8", "bool", "int8", "float32"]))
    cuts = tuple(slice(None, None, random.choice([1, 1, 1, -1, 2])) for _ in shape)
    axes = random.permutation(len(shape)) if seed % 3 == 0 else range(len(shape))
    expected, wrap = whole.copy(), seed % 2 == 1
    view, its_future = (it[cuts].transpose(axes) for it in (whole, expected))
    for board in np.ndindex(view.shape[:-2]):
        its_future[board] = next_board(its_future[board], wrap=wrap)

    frames = sl.trajectory(view, 1, wrap=wrap)
    assert frames.dtype == view.dtype
    assert np.array_equal(frames, [view, its_future])
    sl.step_board(view, wrap=wrap)
    assert np.array_equal(whole, expected)


@pytest.mark.parametrize("threads", [None, 1])
def test_a_large_batch_is_its_boards(threads):
    kinds = np.array([soup(seed, 25, 25) for seed in range(7)], np.uint8)
    batch = np.tile(kinds, (3000, 1, 1))
    sl.step_board(batch, 3, wrap=True, threads=threads)
    assert (batch.reshape(-1, 7, 25, 25) == [after(it, 3, wrap=True) for it in kinds]).all()


@pytest.mark.parametrize("shape", [(0, 4, 4), (3, 0, 4), (3, 4, 0), (2, 0, 5, 5)])
def test_a_batch_without_cells_keeps_its_shape(shape):
    batch = np.zeros(shape, np.uint8)
    sl.step_board(batch, 10**30)
    assert sl.trajectory(batch, 4, every=2).shape == (3, *shape)


def test_any_byte_of_a_boolean_but_zero_is_live():
    board = np.array([[2, 255], [1, 0]], np.uint8).view(bool)
    sl.step_board(board)
    assert board.view(np.uint8).tolist() == [[1, 1], [1, 1]]


def test_a_trajectory_reads_what_cannot_be_written_and_skips_periods():
    blinker = np.broadcast_to([0, 1, 0], (3, 3))
    frames = sl.trajectory(blinker, 3 * 10**30, every=10**30 + 1)
    assert np.array_equal(frames, [blinker, blinker.T, blinker])
    assert sl.trajectory(blinker.tolist(), 0).dtype == np.uint8


def test_a_trajectory_past_its_limits_is_refused():
    with pytest.raises(sl.OutOfMemoryError, match="raise every"):
        sl.trajectory([[1]], 10**30)
    with pytest.raises(sl.Error, match="at least 1"):
        sl.trajectory([[1]], 5, every=0)


def test_boards_of_a_batch_may_not_overlap():
    windows = np.lib.stride_tricks.sliding_window_view(soup(0, 5, 4), (2, 4), writeable=True)
    with pytest.raises(sl.Error, match="share their memory"):
        sl.step_board(windows)


def test_lists_keep_their_rows_and_their_booleans():
    row = [True, True, True]
    board = [[False] * 3, row, [False] * 3]
    sl.step_board(board)
    assert board[1] is row
    assert repr(row) == "[False, True, False]"


@pytest.mark.parametrize("board", [[], [[]], [[], []]])
def test_an_empty_board_stays_empty(board):
    array, before = np.array(board), repr(board)
    sl.step_board(board)
    sl.step_board(array)
    assert repr(board) == repr(array.tolist()) == before


@pytest.mark.parametrize(
    ("board", "message"),
    [
        ([[0, 1], [1]], "row 1, column 1: the board is ragged"),
        ([[0, 1], [1, 2]], "row 1, column 1: a cell must be 0 or 1, not 2"),
        ([[0, -1]], "row 0, column 1: .* not -1"),
        ([[0, "1"]], "row 0, column 1: .* not '1'"),
        ([[0.5, 1]], "row 0, column 0: .* not 0.5"),
        ([[1, 1, 1]] * 3, "two rows are one list"),
        ([(0, 1)], "each row of a board is a list"),
        (np.array([[0, 0, 0], [0, 0, 257]]), "row 1, column 2: .* not 257"),
        (np.array([[0, 255]], np.uint8), "row 0, column 1: .* not 255"),
        (np.array([[np.nan]]), "row 0, column 0: .* not nan"),
        (np.ones(3), "two dimensions, not 1"),
        (np.eye(3, 4, 1, np.uint8).T * np.uint8(2), "row 1, column 0: .* not 2"),
        (np.arange(8, dtype=np.uint8).reshape(2, 2, 1, 2) // 3, r"board \[1, 1\], row 0, column 0"),
        (np.broadcast_to(1, (3, 3)), "read-only"),
    ],
)
def test_a_bad_board_is_refused_and_left_as_it_is(board, message):
    before = repr(board)
    with pytest.raises(sl.Error, match=message):
        sl.step_board(board)
    assert repr(board) == before


def test_booleans_cannot_hold_three_states():
    with pytest.raises(sl.Error, match="cannot hold the rule's 3 states"):
        sl.step_board(np.ones((3, 3), bool), rule="Brian's Brain")


def test_a_rule_may_not_bring_its_own_grid():
    with pytest.raises(sl.Error, match="wrap=True"):
        sl.step_board([[1]], rule="B3/S23:T5,5")


@pytest.mark.parametrize("dtype", ["uint8", "int32"])
def test_an_array_is_refused_exactly_when_its_cells_overlap(dtype):
    size = np.dtype(dtype).itemsize
    for down, across in itertools.product(range(-14, 15), repeat=2):
        board = np.ndarray((3, 4), dtype, bytearray(200), 100, (down, across))
        places = itertools.product(range(3), range(4), range(size))
        if len({y * down + x * across + byte for y, x, byte in places}) < 12 * size:
            with pytest.raises(sl.Error, match="share their memory"):
                sl.step_board(board)
        else:
            board[1, :3] = 1
            sl.step_board(board)
            assert board.tolist() == [[0, 1, 0, 0]] * 3


def test_masked_cells_are_refused_by_every_reader_of_arrays():
    masked = np.ma.array([[1, 1], [1, 0]], mask=[[0, 1], [0, 0]])
    for read in [sl.step_board, sl.Pattern.from_array, sl.Pattern.from_cells]:
        with pytest.raises(sl.Error, match="masked"):
            read(masked)
    for read in [sl.Pattern.from_array, sl.Pattern.from_cells]:
        with pytest.raises(sl.Error, match="masked"):
            read(list(masked))
    masked.mask = False
    sl.step_board(masked)
    assert masked.tolist() == [[1, 1], [1, 1]]


def test_an_elementary_rule_on_one_row_says_why_nothing_changes():
    with pytest.warns(sl.PatternWarning, match="row below") as caught:
        sl.step_board([[0, 1, 0]], rule="W30")
    assert caught[0].filename == __file__
