//! Fuses gates into functions of three values, each of which AVX-512 does in one instruction.

use super::instruction::{Instruction, Value};

/// The truth tables of a function's first, second and third operand.
const OPERANDS: [u8; 3] = [0xf0, 0xcc, 0xaa];

/// The instructions, with each gate that is `needed` reading the three values that cost the least.
/// A value's cost is that of all behind it, shared among its readers.
pub(super) fn fused(instructions: &[Instruction], needed: &[Value]) -> Vec<Instruction> {
    let mut readers = vec![0u32; instructions.len()];
    for &operand in needed
        .iter()
        .flat_map(|&value| instructions[value].operands())
    {
        readers[operand] += 1;
    }
    let mut fused = instructions.to_vec();
    let mut costs = vec![0.0f32; instructions.len()];
    // For each value, the sets of up to three that decide it.
    let mut cuts: Vec<_> = (0..instructions.len())
        .map(|value| vec![vec![value]])
        .collect();
    for &value in needed {
        let Instruction::Binary(_, [a, b]) = instructions[value] else {
            continue;
        };
        let mut own = Vec::new();
        for (first, second) in cuts[a]
            .iter()
            .flat_map(|a| cuts[b].iter().map(move |b| (a, b)))
        {
            let mut cut = [&first[..], second].concat();
            cut.sort_unstable();
            cut.dedup();
            if cut.len() <= 3 && !own.contains(&cut) {
                own.push(cut);
            }
        }
        let cost = |cut: &[Value]| cut.iter().map(|&value| costs[value]).sum::<f32>();
        let best = own
            .iter()
            .min_by(|a, b| cost(a).total_cmp(&cost(b)))
            .expect("its two operands");
        let operands = [0, 1, 2].map(|at| best[at % best.len()]);
        if operands.iter().any(|operand| ![a, b].contains(operand)) {
            fused[value] = Instruction::Ternary(table(instructions, value, operands), operands);
        }
        costs[value] = (1.0 + cost(best)) / readers[value].max(1) as f32;
        cuts[value].extend(own);
    }
    fused
}

/// The truth table of `value` over the operands, which decide it.
fn table(instructions: &[Instruction], value: Value, operands: [Value; 3]) -> u8 {
    match (
        operands.iter().position(|&operand| operand == value),
        instructions[value],
    ) {
        (Some(at), _) => OPERANDS[at],
        (None, Instruction::Binary(op, [a, b])) => op.apply(
            table(instructions, a, operands),
            table(instructions, b, operands),
        ),
        _ => unreachable!("a cut holds every value that is no gate"),
    }
}

/// The same function, with its first operand and the one at `other` changing places.
pub(super) fn swapped(table: u8, other: usize) -> u8 {
    let mut operands = OPERANDS;
    operands.swap(0, other);
    let row = |bit: u8| {
        operands
            .iter()
            .fold(0, |row, operand| 2 * row + (operand >> bit & 1))
    };
    (0..8).map(|bit| (table >> row(bit) & 1) << bit).sum()
}
