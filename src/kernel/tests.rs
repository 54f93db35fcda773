//! Every form of the kernel against the rule's truth table, read a cell at a time.

use std::{array, iter};

use fearless_simd::prelude::*;
use proptest::{prelude::*, test_runner::RngSeed};

use super::*;

pub(crate) fn config(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1103),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

fn counts(most: u32) -> impl Strategy<Value = String> {
    let digits = move |set: u32| {
        (0..=most)
            .filter(|count| set >> count & 1 == 1)
            .map(|count| count.to_string())
            .collect()
    };
    any::<u32>().prop_map(digits)
}

/// Rules of every family, B0 among them.
pub(crate) fn rules() -> impl Strategy<Value = String> {
    let lists = |most, suffix| {
        (counts(most), counts(most)).prop_map(move |(b, s)| format!("B{b}/S{s}{suffix}"))
    };
    let hensel = "0?(1-?[ce])?(2-?[aceikn]{1,3})?(3-?[aceijknqry]{1,4})?(4-?[aceijknqrtwyz]{1,6})?(5-?[aceijknqry]{1,4})?(6-?[aceikn])?(7[ce])?8?";
    prop_oneof![
        3 => Just("B3/S23".to_owned()),
        2 => lists(8, ""),
        1 => lists(6, "H"),
        1 => lists(4, "V"),
        1 => (hensel, hensel).prop_map(|(b, s)| format!("B{b}/S{s}")),
        1 => "B0?(2[aceikn])?3(-[aiy])?(6[ce])?/S2(-[in])?3(4[qz])?(5[ai])?(7c)?",
        1 => "MAP[A-Za-z0-9+/]{86}",
    ]
}

impl Kernel {
    /// The rule on each vector level of this CPU and then, on the best, with generated code at once.
    pub fn on_every_path(rule: &Rule) -> Vec<Self> {
        let levels = Level::all().into_iter();
        let kernels = levels.map(|level| Self::at_level(rule, level));
        #[cfg(all(target_arch = "x86_64", feature = "jit"))]
        let kernels = kernels.chain(Level::all().into_iter().skip(1).map(|level| {
            let kernel = Self::at_level(rule, level);
            kernel.steps.iter().for_each(|step| step.jit.skip_warm_up());
            kernel
        }));
        kernels.collect()
    }
}

/// Random words. A few hundred hold each of the 512 neighbourhoods many times over.
pub(crate) fn noise(mut seed: u64, words: usize) -> Vec<u32> {
    let word = || {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (seed >> 32) as u32
    };
    iter::repeat_with(word).take(words).collect()
}

/// A window's words, as rows from the top.
pub(super) fn window_rows(words: &[u32]) -> [u32; 32] {
    array::from_fn(|row| words[row % 4 * 8 + row / 4])
}

/// The next generation of all rows but the first and the last, with dead cells to either side.
pub(super) fn next_rows(transition: &Transition, rows: &[u32], pitch: usize) -> Vec<u32> {
    let cell = |x: usize, y: usize| x < 32 * pitch && rows[y * pitch + x / 32] >> (x % 32) & 1 == 1;
    let is_alive_next = |x: usize, y: usize| {
        let block = (0..9).map(|at| cell((x + at % 3).wrapping_sub(1), y + at / 3));
        transition.is_alive_next(block.fold(0, |around, cell| 2 * around + u16::from(cell)))
    };
    let word = |at: usize| {
        let bits =
            (0..32).map(|bit| u32::from(is_alive_next(at % pitch * 32 + bit, at / pitch)) << bit);
        bits.sum()
    };
    (0..rows.len() - 2 * pitch).map(word).collect()
}

/// Checks a way of advancing an odd number of windows two generations from an even one.
fn assert_advances<S: Simd>(simd: S, rule: &Rule, seed: u64, advance: impl Fn(&mut [Window<S>])) {
    let words = noise(seed, 7 * 32);
    let window =
        |words: &[u32]| array::from_fn(|at| u32x8::from_slice(simd, &words[8 * at..][..8]));
    let mut windows: Vec<Window<S>> = words.chunks(32).map(window).collect();
    advance(&mut windows);
    let [even, odd] = rule.transitions();
    for (before, after) in words.chunks(32).zip(windows) {
        let expected = next_rows(&odd, &next_rows(&even, &window_rows(before), 1), 1);
        let after = after.map(|rows| rows.to_array());
        assert_eq!(window_rows(after.as_flattened())[2..30], expected);
    }
}

proptest! {
    #![proptest_config(config(32))]

    #[test]
    fn windows_follow_the_truth_table(rule in rules(), seed: u64) {
        let rule = rule.parse().unwrap();
        for kernel in Kernel::on_every_path(&rule) {
            dispatch!(kernel.level, simd => assert_advances(simd, &rule, seed, |windows| kernel.advance(simd, windows, 2, false)));
        }
    }

    #[test]
    fn strips_follow_the_truth_table(rule in rules(), seed: u64, odd: bool) {
        let (rule, pitch): (Rule, _) = (rule.parse().unwrap(), 34);
        let (now, columns) = (noise(seed, (STRIP + 2) * pitch), noise(!seed, pitch));
        let expected = next_rows(&rule.transitions()[usize::from(odd)], &now, pitch);
        for kernel in Kernel::on_every_path(&rule) {
            let mut next = vec![0; STRIP * pitch];
            RowKernel::new(kernel, columns.clone()).step(&now, &mut next, odd);
            for at in (0..next.len()).filter(|at| (1..pitch - 1).contains(&(at % pitch))) {
                assert_eq!(next[at], expected[at] & columns[at % pitch]);
            }
        }
    }
}

#[cfg(target_arch = "x86_64")]
#[test]
fn life_on_512_bits_follows_the_truth_table_in_portable_code() {
    for seed in 0..4 {
        dispatch!(Level::Baseline, simd => {
            let advance = |windows: &mut [_]| avx512::portable::advance_life(simd, windows, 2);
            assert_advances(simd, &Rule::LIFE, seed, advance);
        });
    }
}
