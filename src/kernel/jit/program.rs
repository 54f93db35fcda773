//! A circuit wired to the rows of a window or a strip: straight-line code on whole vectors.

use hashbrown::HashMap;

use super::{
    circuit::{ALL, CENTRE, Circuit, EAST, Gate, Op, ROW_SIGNALS, SIDES, WEST},
    instruction::{Address, Instruction, Value},
    ternary,
};
use crate::kernel::STRIP;

const VECTOR_BYTES: usize = 32;
pub(super) const WINDOW_BYTES: usize = 4 * VECTOR_BYTES;

/// The body of a loop.
pub(super) struct Program {
    /// 8 for AVX2, and 16 for AVX-512.
    pub lanes: usize,
    /// The bytes that each pointer moves on by.
    pub stride: i32,
    pub instructions: Vec<Instruction>,
    /// The instructions that are needed, in the order to run them.
    pub order: Vec<Value>,
}

/// The inputs that one row gives a circuit.
type Row = [Value; ROW_SIGNALS];

impl Program {
    /// One generation, in place, of the window at the first pointer and, if wide, that at the second.
    pub fn for_windows(circuit: &Circuit, lanes: usize) -> Self {
        let address = |at: usize| match lanes {
            8 => Address::Whole(0, (at * VECTOR_BYTES) as i32),
            _ => Address::Halves((at * VECTOR_BYTES) as i32),
        };
        let mut wiring = Wiring::default();
        // Every load comes first, since the stores overwrite the window.
        let loads = [0, 1, 2, 3].map(|at| wiring.add(Instruction::Load(address(at))));
        let [a, b, c, d] = loads.map(|cells| wiring.row_within_lanes(cells));
        let rows = [wiring.permuted(d, 0), a, b, c, d, wiring.permuted(a, 1)];
        let stores = [3, 2, 0, 1].map(|at| {
            let next = wiring.apply(circuit, &rows[at..at + 3]);
            wiring.add(Instruction::Store(address(at), next))
        });
        wiring.finish(&[loads, stores].concat(), lanes, WINDOW_BYTES)
    }

    /// One generation of a column of a strip, from the first pointer to the second, masked by the third.
    /// Each points at the margin. `None` if the rows are too long for 32-bit offsets.
    pub fn for_strip(circuit: &Circuit, lanes: usize, pitch: usize) -> Option<Self> {
        i32::try_from((STRIP + 2) * pitch * size_of::<u32>()).ok()?;
        let address = |pointer, row: usize, word: usize| {
            Address::Whole(pointer, ((row * pitch + word) * size_of::<u32>()) as i32)
        };
        let mut wiring = Wiring::default();
        let mut row = |row| {
            let [before, cells, after] =
                [0, 1, 2].map(|word| wiring.add(Instruction::Load(address(0, row, word))));
            let west = [
                Instruction::ShiftLeft(cells, 1),
                Instruction::ShiftRight(before, 31),
            ];
            let east = [
                Instruction::ShiftRight(cells, 1),
                Instruction::ShiftLeft(after, 31),
            ];
            let [west, east] = [west, east].map(|parts| {
                let [a, b] = parts.map(|part| wiring.add(part));
                wiring.gate(Op::Or, a, b)
            });
            wiring.row(west, cells, east)
        };
        let rows: Vec<_> = (0..STRIP + 2).map(&mut row).collect();
        let on_grid = wiring.add(Instruction::Load(address(2, 0, 1)));
        let store = |(row, rows)| {
            let next = wiring.apply(circuit, rows);
            let next = wiring.gate(Op::And, next, on_grid);
            wiring.add(Instruction::Store(address(1, row, 1), next))
        };
        let stores: Vec<_> = rows.windows(3).enumerate().map(store).collect();
        Some(wiring.finish(&stores, lanes, lanes * size_of::<u32>()))
    }
}

/// Instructions so far. None occurs twice, so rows share their sums.
#[derive(Default)]
struct Wiring {
    instructions: Vec<Instruction>,
    values: HashMap<Instruction, Value>,
}

impl Wiring {
    fn add(&mut self, instruction: Instruction) -> Value {
        *self.values.entry(instruction).or_insert_with(|| {
            self.instructions.push(instruction);
            self.instructions.len() - 1
        })
    }

    fn gate(&mut self, op: Op, a: Value, b: Value) -> Value {
        let inputs = if op == Op::AndNot {
            [a, b]
        } else {
            [a.min(b), a.max(b)]
        };
        self.add(Instruction::Binary(op, inputs))
    }

    fn row(&mut self, west: Value, centre: Value, east: Value) -> Row {
        let mut row = [0; ROW_SIGNALS];
        [row[WEST], row[CENTRE], row[EAST]] = [west, centre, east];
        let [odd, both] = [Op::Xor, Op::And].map(|op| self.gate(op, west, east));
        let [sum, carry] = [Op::Xor, Op::And].map(|op| self.gate(op, odd, centre));
        [row[SIDES[0]], row[SIDES[1]]] = [odd, both];
        [row[ALL[0]], row[ALL[1]]] = [sum, self.gate(Op::Or, both, carry)];
        row
    }

    fn row_within_lanes(&mut self, cells: Value) -> Row {
        let west = self.add(Instruction::ShiftLeft(cells, 1));
        let east = self.add(Instruction::ShiftRight(cells, 1));
        self.row(west, cells, east)
    }

    /// The row moved by one lane. Its sums cost less to move than to add again.
    fn permuted(&mut self, row: Row, slot: usize) -> Row {
        let lanes = self.add(Instruction::Permutation(slot));
        let centre = self.add(Instruction::Permute([lanes, row[CENTRE]]));
        let mut moved = self.row_within_lanes(centre);
        for bit in ALL {
            moved[bit] = self.add(Instruction::Permute([lanes, row[bit]]));
        }
        moved
    }

    /// The next generation of the middle one of three rows.
    fn apply(&mut self, circuit: &Circuit, rows: &[Row]) -> Value {
        let mut values = rows.concat();
        for &Gate(op, a, b) in circuit.gates() {
            values.push(self.gate(op, values[a], values[b]));
        }
        values[circuit.output]
    }

    fn finish(self, effects: &[Value], lanes: usize, stride: usize) -> Program {
        let mut instructions = self.instructions;
        if lanes > 8 {
            instructions = ternary::fused(&instructions, &order(&instructions, effects));
        }
        Program {
            lanes,
            stride: stride as i32,
            order: order(&instructions, effects),
            instructions,
        }
    }
}

/// The `effects` in turn, each after what it reads. Depth first keeps few values live at once.
fn order(instructions: &[Instruction], effects: &[Value]) -> Vec<Value> {
    fn visit(
        value: Value,
        instructions: &[Instruction],
        seen: &mut [bool],
        order: &mut Vec<Value>,
    ) {
        if !std::mem::replace(&mut seen[value], true) {
            for &operand in instructions[value].operands().iter().rev() {
                visit(operand, instructions, seen, order);
            }
            order.push(value);
        }
    }
    let (mut seen, mut order) = (vec![false; instructions.len()], Vec::new());
    for &effect in effects {
        visit(effect, instructions, &mut seen, &mut order);
    }
    order
}
