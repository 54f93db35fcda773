//! One generation of Life on a bounded board, in O(mn) time and O(1) extra space.
//!
//! Every cell must see its neighbours as they *were*, yet there is no second board to write to. So
//! a cell that changes takes a mark that holds both of its states:
//!
//! | value | was  | will be |
//! |------:|------|---------|
//! |     0 | dead | dead    |
//! |     1 | live | live    |
//! |    -1 | live | dead    |
//! |     2 | dead | live    |
//!
//! Marked or not, a cell was live exactly when its absolute value is 1.

use super::{
    Error, Visit,
    check::check,
    marks::{BORN, DEAD, DYING, LIVE},
};

/// The algorithm. `watch` sees each cell just after the first pass has been there.
pub(super) fn mark_and_decode<Row>(board: &mut [Row], mut watch: impl FnMut(Visit, &[Row]))
where
    Row: AsRef<[i32]> + AsMut<[i32]>,
{
    // First pass: mark the cells that change.
    for row in 0..board.len() {
        for column in 0..board[row].as_ref().len() {
            let neighbours = live_neighbours(board, row, column);
            let cell = &mut board[row].as_mut()[column];
            *cell = match (*cell, neighbours) {
                (LIVE, 2 | 3) => LIVE,
                (LIVE, _) => DYING,
                (DEAD, 3) => BORN,
                _ => DEAD,
            };
            watch(Visit::new(row, column, neighbours, *cell), board);
        }
    }

    // Second pass: turn the marks into the new states.
    for cell in board.iter_mut().flat_map(Row::as_mut) {
        *cell = match *cell {
            DYING => DEAD,
            BORN => LIVE,
            unchanged => unchanged,
        };
    }
}

/// How many of the eight cells around this one were live. Beyond the edges, nothing is.
fn live_neighbours(board: &[impl AsRef<[i32]>], row: usize, column: usize) -> usize {
    let was_live = |cell: &i32| cell.abs() == LIVE;
    let block = around(board, row)
        .iter()
        .flat_map(|cells| around(cells.as_ref(), column));
    let itself = &board[row].as_ref()[column];
    block.filter(|cell| was_live(cell)).count() - usize::from(was_live(itself))
}

/// The item at `index` with those on either side of it, if there are any.
fn around<T>(items: &[T], index: usize) -> &[T] {
    &items[index.saturating_sub(1)..items.len().min(index + 2)]
}

/// Advances a board of 0s and 1s by one generation, in place and without allocating.
///
/// Everything outside the board is dead. The rows may be vectors, arrays or slices.
///
/// ```
/// let mut board = vec![vec![0, 1, 0], vec![0, 0, 1], vec![1, 1, 1], vec![0, 0, 0]];
/// sparselife::board::step(&mut board)?;
/// assert_eq!(board, [[0, 0, 0], [1, 0, 1], [0, 1, 1], [0, 1, 0]]);
/// # Ok::<(), sparselife::board::Error>(())
/// ```
///
/// # Errors
/// The board is empty or ragged, or holds a value other than 0 or 1. It is then left untouched.
pub fn step<Row>(board: &mut [Row]) -> Result<(), Error>
where
    Row: AsRef<[i32]> + AsMut<[i32]>,
{
    check(board)?;
    mark_and_decode(board, |_, _| {});
    Ok(())
}
