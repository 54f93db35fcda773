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
        ("R2,C0,M0,S6..9,B7..8,NM", {"birth": (7, 8), "survival": (6, 7, 8, 9), "reach": 2}),
    ],
)
def test_a_board_runs_every_family(rule, definition, wrap):
    board = soup(3, 21, 34)
    sl.step_board(board, 5, rule=rule, wrap=wrap)
    assert np.array_equal(board, after(soup(3, 21, 34), 5, wrap=wrap, **definition))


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
        (np.ones((2, 2, 2)), "two dimensions, not 3"),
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
