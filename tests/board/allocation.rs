//! A step takes O(1) extra space: it never calls the allocator.

use std::{
    alloc::{GlobalAlloc, Layout, System},
    cell::Cell,
    hint::black_box,
};

use sparselife::board::{self, Board};

thread_local! {
    /// Counted for each thread, because other tests run beside this one.
    static ALLOCATIONS: Cell<u64> = const { Cell::new(0) };
}

struct Counting;

// SAFETY: every request goes to the system allocator unchanged, and counting allocates nothing.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's promises about `layout` are the ones that `System` needs.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: `pointer` came from `alloc` above, and so from `System`, with this layout.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn allocations_in(work: impl FnOnce()) -> u64 {
    let before = ALLOCATIONS.get();
    work();
    ALLOCATIONS.get() - before
}

#[test]
fn the_counter_sees_a_copy_of_a_board() {
    let rows = vec![vec![0; 25]; 25];
    assert_eq!(allocations_in(|| drop(black_box(rows.clone()))), 26);
}

#[test]
fn a_step_allocates_nothing() {
    for side in [1, 2, 25, 300] {
        let row = |y| (0..side).map(|x| i32::from((x * x + y) % 3 == 0)).collect();
        let start: Vec<Vec<i32>> = (0..side).map(row).collect();
        let mut rows = start.clone();
        let mut board = Board::new(start.clone()).unwrap();

        assert_eq!(allocations_in(|| board::step(&mut rows).unwrap()), 0);
        assert_eq!(allocations_in(|| board.step()), 0);
        assert_ne!(rows, start);
        assert_eq!(board.rows(), rows);
    }
}
