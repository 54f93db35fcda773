//! The AVX-512 code on any CPU: decoded by another's decoder, and run as Intel's manual defines it.

use std::array;

use iced_x86::{Decoder, DecoderOptions, Mnemonic, OpKind, Register};
use proptest::prelude::*;

use super::*;
use crate::{
    kernel::{
        avx512::portable::ternary_logic,
        tests::{config, next_rows, noise, rules, window_rows},
    },
    rule::Rule,
};

/// Runs a program on `memory`, in which the pointers are indices.
fn emulate(program: &Program, memory: &mut Vec<u32>, pointers: [usize; 3], mut count: usize) {
    let bytes = registers::assemble(program, SLOTS).unwrap();
    let slots = memory.len();
    memory.extend(FROM_ABOVE.into_iter().chain(FROM_BELOW));
    memory.resize(slots + 16 * SLOTS, 0);
    let mut general = [0; 16];
    for (register, at) in [Register::RDI, Register::RSI, Register::RDX]
        .into_iter()
        .zip(pointers)
    {
        general[register.number()] = at;
    }
    general[Register::RCX.number()] = slots;
    let mut vectors = [[u32::MAX; 16]; 32];
    let mut decoder = Decoder::new(64, &bytes, DecoderOptions::NONE);
    loop {
        let op = decoder.decode();
        let place = || {
            let first =
                general[op.memory_base().number()] + op.memory_displacement32() as usize / 4;
            first..first + op.memory_size().size() / 4
        };
        let read = |operand: u32| -> [u32; 16] {
            let words = match op.op_kind(operand) {
                OpKind::Memory => &memory[place()],
                _ => {
                    &vectors[op.op_register(operand).number()][..op.op_register(operand).size() / 4]
                }
            };
            array::from_fn(|lane| words.get(lane).copied().unwrap_or(0))
        };
        let each = |f: fn(u32, u32) -> u32| array::from_fn(|lane| f(read(1)[lane], read(2)[lane]));
        let result: [u32; 16] = match op.mnemonic() {
            Mnemonic::Vmovdqu32 => read(1),
            Mnemonic::Vpandd => each(|a, b| a & b),
            Mnemonic::Vpandnd => each(|a, b| !a & b),
            Mnemonic::Vpord => each(|a, b| a | b),
            Mnemonic::Vpxord => each(|a, b| a ^ b),
            Mnemonic::Vpaddd => each(u32::wrapping_add),
            Mnemonic::Vpslld => read(1).map(|lane| lane << op.immediate8()),
            Mnemonic::Vpsrld => read(1).map(|lane| lane >> op.immediate8()),
            Mnemonic::Vpermd => read(1).map(|lane| read(2)[lane as usize]),
            Mnemonic::Vpternlogd => ternary_logic(op.immediate8(), [0, 1, 2].map(read)),
            Mnemonic::Vinserti64x4 if op.immediate8() == 1 => {
                array::from_fn(|lane| read(1 + lane as u32 / 8)[lane % 8])
            }
            Mnemonic::Vextracti64x4 if op.immediate8() == 1 => {
                array::from_fn(|lane| read(1)[lane | 8])
            }
            Mnemonic::Add => {
                general[op.op0_register().number()] += op.immediate32() as usize / 4;
                continue;
            }
            Mnemonic::Dec if op.op0_register() == Register::R8 => {
                count -= 1;
                continue;
            }
            Mnemonic::Jne if op.near_branch_target() == 0 => {
                if count > 0 {
                    decoder = Decoder::new(64, &bytes, DecoderOptions::NONE);
                }
                continue;
            }
            Mnemonic::Vzeroupper => continue,
            Mnemonic::Ret => return,
            other => panic!("{other:?} was not meant to be generated"),
        };
        assert!(op.op_mask() == Register::None && !op.is_broadcast());
        match (op.op0_kind(), op.op0_register()) {
            (OpKind::Memory, _) => memory[place()].copy_from_slice(&result[..place().len()]),
            (_, register) => {
                vectors[register.number()] = [0; 16];
                let lanes = register.size() / 4;
                vectors[register.number()][..lanes].copy_from_slice(&result[..lanes]);
            }
        }
    }
}

proptest! {
    #![proptest_config(config(12))]

    #[test]
    fn wide_code_steps_windows_and_strips_by_the_truth_table(rule in rules(), seed: u64) {
        let [transition, _] = rule.parse::<Rule>().unwrap().transitions();
        let circuit = search::smallest(&transition);

        let windows = noise(seed, 4 * 32);
        let mut memory = windows.clone();
        emulate(&Program::for_windows(&circuit, 16), &mut memory, [0, 64, 0], 2);
        for (before, after) in windows.chunks(32).zip(memory.chunks(32)) {
            let expected = next_rows(&transition, &window_rows(before), 1);
            assert_eq!(window_rows(after)[1..31], expected);
        }

        let pitch = 34;
        let (next, columns) = ((STRIP + 2) * pitch, (2 * STRIP + 2) * pitch);
        let before = noise(seed, columns + pitch);
        let mut memory = before.clone();
        emulate(&Program::for_strip(&circuit, 16, pitch).unwrap(), &mut memory, [0, next, columns], 2);
        for (at, cells) in next_rows(&transition, &before[..next], pitch).into_iter().enumerate() {
            let is_margin = [0, pitch - 1].contains(&(at % pitch));
            let expected = if is_margin { before[next + at] } else { cells & before[columns + at % pitch] };
            assert_eq!(memory[next + at], expected);
        }
    }
}

/// On top of the rows' sums, adders take 13 gates for the count, and testing it for one value takes 4.
#[test]
fn circuits_are_smaller_than_plain_adders_and_a_test_of_each_count() {
    for (rule, counts) in [("B3/S23", 2), ("B36/S23", 3), ("B3678/S34678", 5)] {
        let circuit = search::smallest(&rule.parse::<Rule>().unwrap().transitions()[0]);
        assert!(circuit.gates().len() < 13 + 4 * counts, "{rule}");
    }
}
