//! Registers and machine code for a program, on x86-64.
//!
//! The function takes three pointers, the slots and a count, as in the System V convention. When
//! registers run out, the value that is needed last goes to a slot.

use super::{
    circuit::Op,
    encoding::{self as code, Assembler, Operand},
    instruction::{Address, Instruction, Value},
    program::Program,
    ternary,
};

/// `None` if the program needs more than that many slots, of which the first two are taken.
pub(super) fn assemble(program: &Program, slots: usize) -> Option<Vec<u8>> {
    let mut reads = vec![Vec::new(); program.instructions.len()];
    for (time, &value) in program.order.iter().enumerate().rev() {
        for &operand in program.instructions[value].operands() {
            reads[operand].push(time);
        }
    }
    let mut allocator = Allocator {
        assembler: Assembler::new(program.lanes),
        registers: vec![None; 2 * program.lanes],
        slots: vec![None; reads.len()],
        free_slots: (2..slots).rev().collect(),
        reads,
    };
    for &value in &program.order {
        allocator.run(value, program.instructions[value])?;
    }
    Some(allocator.assembler.into_loop(program.stride))
}

struct Allocator {
    assembler: Assembler,
    registers: Vec<Option<Value>>,
    /// By value: the slot that holds it, and the times at which it has yet to be read, last first.
    slots: Vec<Option<usize>>,
    reads: Vec<Vec<usize>>,
    free_slots: Vec<usize>,
}

impl Allocator {
    fn run(&mut self, value: Value, instruction: Instruction) -> Option<()> {
        use Operand::Register;
        if let Instruction::Permutation(slot) = instruction {
            self.slots[value] = Some(slot);
            return Some(());
        }
        let operands = instruction.operands();
        let mut from = [0; 3];
        for (register, &operand) in from.iter_mut().zip(operands) {
            *register = self.fetch(operand, operands)?;
        }
        operands
            .iter()
            .for_each(|&operand| self.finish_reading(operand));
        // Only a ternary operation, which overwrites an operand, minds where its result goes.
        let dying = from[..operands.len()]
            .iter()
            .position(|&at| self.registers[at].is_none());
        let to = match (instruction, dying) {
            (Instruction::Store(..), _) => from[0],
            (_, Some(at)) => from[at],
            (_, None) => self.free_register(operands)?,
        };
        let out = &mut self.assembler;
        match instruction {
            Instruction::Load(Address::Whole(pointer, offset)) => {
                out.emit(code::LOAD, to, 0, Operand::at(pointer, offset), None);
            }
            Instruction::Load(Address::Halves(offset)) => {
                out.emit(code::LOAD_HALF, to, 0, Operand::at(0, offset), None);
                out.emit(code::INSERT_HALF, to, to, Operand::at(1, offset), Some(1));
            }
            Instruction::Store(Address::Whole(pointer, offset), _) => {
                out.emit(code::STORE, to, 0, Operand::at(pointer, offset), None);
            }
            Instruction::Store(Address::Halves(offset), _) => {
                out.emit(code::STORE_HALF, to, 0, Operand::at(0, offset), None);
                out.emit(code::EXTRACT_HALF, to, 0, Operand::at(1, offset), Some(1));
            }
            Instruction::Permutation(_) => {}
            Instruction::Permute(_) => {
                out.emit(code::PERMUTE, to, from[0], Register(from[1]), None)
            }
            // More ports can add than shift.
            Instruction::ShiftLeft(_, 1) => {
                out.emit(code::ADD, to, from[0], Register(from[0]), None)
            }
            Instruction::ShiftLeft(_, by) => {
                out.emit(code::SHIFT, code::LEFT, to, Register(from[0]), Some(by))
            }
            Instruction::ShiftRight(_, by) => {
                out.emit(code::SHIFT, code::RIGHT, to, Register(from[0]), Some(by))
            }
            Instruction::Binary(op, _) => {
                let opcode = match op {
                    Op::And => code::AND,
                    Op::Or => code::OR,
                    Op::Xor => code::XOR,
                    Op::AndNot => code::NOT_AND,
                };
                out.emit(opcode, to, from[1], Register(from[0]), None);
            }
            Instruction::Ternary(table, _) => {
                let first = dying.unwrap_or_else(|| {
                    out.emit(code::LOAD, to, 0, Register(from[0]), None);
                    0
                });
                from.swap(0, first);
                let table = ternary::swapped(table, first);
                out.emit(code::TERNARY, to, from[1], Register(from[2]), Some(table));
            }
        }
        if !self.reads[value].is_empty() {
            self.registers[to] = Some(value);
        }
        Some(())
    }

    /// The register that holds a value, once it has been loaded from its slot if need be.
    fn fetch(&mut self, value: Value, keep: &[Value]) -> Option<usize> {
        if let Some(register) = self.registers.iter().position(|&held| held == Some(value)) {
            return Some(register);
        }
        let register = self.free_register(keep)?;
        let slot = Operand::slot(self.slots[value]?);
        self.assembler.emit(code::LOAD, register, 0, slot, None);
        self.registers[register] = Some(value);
        Some(register)
    }

    fn finish_reading(&mut self, value: Value) {
        self.reads[value].pop();
        if self.reads[value].is_empty() {
            for held in &mut self.registers {
                held.take_if(|&mut held| held == value);
            }
            // The permutations are needed again in the loop's next turn.
            self.free_slots
                .extend(self.slots[value].take().filter(|&slot| slot >= 2));
        }
    }

    /// An empty register, or one that is emptied; never one that holds a value to `keep`.
    fn free_register(&mut self, keep: &[Value]) -> Option<usize> {
        let next_read = |&register: &usize| match self.registers[register] {
            Some(value) if keep.contains(&value) => None,
            Some(value) => self.reads[value].last().copied(),
            None => Some(usize::MAX),
        };
        let register = (0..self.registers.len()).max_by_key(next_read)?;
        if let Some(value) = self.registers[register]
            .take()
            .filter(|&value| self.slots[value].is_none())
        {
            let slot = *self.slots[value].insert(self.free_slots.pop()?);
            self.assembler
                .emit(code::STORE, register, 0, Operand::slot(slot), None);
        }
        Some(register)
    }
}
