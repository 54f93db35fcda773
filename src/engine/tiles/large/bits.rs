//! A bit a cell, for two-state rules that count a small square.

use super::{plane::Part, visit::Method};
use crate::{
    base::interrupt::Interrupt,
    kernel::{LANES, Parity, SquareKernel, SquareWindow},
};

pub(super) struct Window(SquareWindow);

impl Default for Window {
    fn default() -> Self {
        Self([[0; _]; 2])
    }
}

impl Method for SquareKernel {
    type Word = u64;
    type Window = Window;

    fn side(&self) -> usize {
        LANES
    }

    fn window_bytes(&self) -> usize {
        size_of::<Window>()
    }

    fn row_work(&self) -> u64 {
        10
    }

    fn alternates(&self) -> bool {
        self.alternates()
    }

    #[inline(always)]
    fn clear(&self, window: &mut Window, _: usize) {
        *window = Window::default();
    }

    #[inline(always)]
    fn copy(&self, part: Part<u64>, Window(window): &mut Window) {
        let mask = u64::MAX >> (LANES - part.width) << part.column;
        for (half, left) in window.iter_mut().zip([0, LANES]) {
            if part.x < left + LANES && left < part.x + part.width {
                let (from, to) = (left + part.column, part.x);
                let (up, down) = (to.saturating_sub(from), from.saturating_sub(to));
                for (row, word) in half[part.y..].iter_mut().zip(part.rows) {
                    *row |= (word & mask) << up >> down;
                }
            }
        }
    }

    fn step(&self, Window(window): &mut Window, next: &mut [u64], odd: Parity, _: &Interrupt) {
        self.step(window, next, odd.generation);
    }
}
