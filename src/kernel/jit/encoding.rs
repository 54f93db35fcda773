//! The bytes of the few x86-64 instructions that generated code uses: VEX for AVX2, EVEX for AVX-512.

/// The general registers that hold the three pointers (rdi, rsi, rdx), and the slots (rcx).
const POINTERS: [u8; 3] = [7, 6, 2];
const SLOTS: u8 = 1;
const SLOT_BYTES: usize = 64;

/// An instruction's implied prefix (1 is 66, 2 is F3), its map (1 is 0F, 2 is 0F38, 3 is 0F3A) and its byte.
#[derive(Clone, Copy)]
pub(super) struct Opcode {
    prefix: u8,
    map: u8,
    byte: u8,
    /// The W bit.
    quadwords: bool,
    /// Whether it takes 256 bits, whatever the vectors' width.
    half: bool,
}

const fn opcode(prefix: u8, map: u8, byte: u8) -> Opcode {
    Opcode {
        prefix,
        map,
        byte,
        quadwords: false,
        half: false,
    }
}

/// vmovdqu
pub(super) const LOAD: Opcode = opcode(2, 1, 0x6f);
pub(super) const STORE: Opcode = opcode(2, 1, 0x7f);
pub(super) const LOAD_HALF: Opcode = Opcode { half: true, ..LOAD };
pub(super) const STORE_HALF: Opcode = Opcode {
    half: true,
    ..STORE
};
/// vinserti64x4 and vextracti64x4
pub(super) const INSERT_HALF: Opcode = Opcode {
    quadwords: true,
    ..opcode(1, 3, 0x3a)
};
pub(super) const EXTRACT_HALF: Opcode = Opcode {
    quadwords: true,
    ..opcode(1, 3, 0x3b)
};
/// vpand, vpandn, vpor, vpxor, vpaddd, vpermd and vpternlogd
pub(super) const AND: Opcode = opcode(1, 1, 0xdb);
pub(super) const NOT_AND: Opcode = opcode(1, 1, 0xdf);
pub(super) const OR: Opcode = opcode(1, 1, 0xeb);
pub(super) const XOR: Opcode = opcode(1, 1, 0xef);
pub(super) const ADD: Opcode = opcode(1, 1, 0xfe);
pub(super) const PERMUTE: Opcode = opcode(1, 2, 0x36);
pub(super) const TERNARY: Opcode = opcode(1, 3, 0x25);
/// vpslld and vpsrld, which have the direction in place of their first register.
pub(super) const SHIFT: Opcode = opcode(1, 1, 0x72);
pub(super) const LEFT: usize = 6;
pub(super) const RIGHT: usize = 2;

#[derive(Clone, Copy)]
pub(super) enum Operand {
    Register(usize),
    /// A general register and an offset.
    Memory(u8, i32),
}

impl Operand {
    pub fn at(pointer: usize, offset: i32) -> Self {
        Self::Memory(POINTERS[pointer], offset)
    }

    pub fn slot(slot: usize) -> Self {
        Self::Memory(SLOTS, (slot * SLOT_BYTES) as i32)
    }
}

pub(super) struct Assembler {
    is_wide: bool,
    bytes: Vec<u8>,
}

impl Assembler {
    pub fn new(lanes: usize) -> Self {
        Self {
            is_wide: lanes > 8,
            bytes: Vec::new(),
        }
    }

    /// The operands are Intel's ModRM.reg, vvvv (0 if there is none) and ModRM.r/m.
    pub fn emit(
        &mut self,
        opcode: Opcode,
        reg: usize,
        vvvv: usize,
        rm: Operand,
        immediate: Option<u8>,
    ) {
        let (mode, rm, offset) = match rm {
            Operand::Register(register) => (0b11, register as u8, None),
            Operand::Memory(base, offset) => (0b10, base, Some(offset)),
        };
        let (reg, vvvv) = (reg as u8, vvvv as u8);
        // Both prefixes hold the registers' high bits inverted.
        let inverted = |register: u8, bit: u8| !register >> bit & 1;
        let high = inverted(reg, 3) << 7 | inverted(rm, 4) << 6 | inverted(rm, 3) << 5 | opcode.map;
        let second = u8::from(opcode.quadwords) << 7 | (!vvvv & 15) << 3 | 1 << 2 | opcode.prefix;
        if self.is_wide {
            let length = if opcode.half { 0b01 } else { 0b10 };
            let third = length << 5 | inverted(vvvv, 4) << 3;
            self.bytes
                .extend([0x62, high | inverted(reg, 4) << 4, second, third]);
        } else {
            self.bytes.extend([0xc4, high, second]);
        }
        self.bytes
            .extend([opcode.byte, mode << 6 | (reg & 7) << 3 | rm & 7]);
        self.bytes
            .extend(offset.into_iter().flat_map(i32::to_le_bytes));
        self.bytes.extend(immediate);
    }

    /// Makes all so far the body of a function's loop, which runs r8 times.
    pub fn into_loop(self, stride: i32) -> Vec<u8> {
        const DECREMENT_R8: [u8; 3] = [0x49, 0xff, 0xc8];
        const JUMP_IF_NOT_ZERO: [u8; 2] = [0x0f, 0x85];
        const VZEROUPPER_AND_RETURN: [u8; 4] = [0xc5, 0xf8, 0x77, 0xc3];
        let mut bytes = self.bytes;
        for pointer in POINTERS {
            let add_to_pointer = [0x48, 0x81, 0xc0 | pointer];
            bytes.extend(add_to_pointer.into_iter().chain(stride.to_le_bytes()));
        }
        bytes.extend(DECREMENT_R8.into_iter().chain(JUMP_IF_NOT_ZERO));
        let to_the_start = -(bytes.len() as i32 + 4);
        bytes.extend(
            to_the_start
                .to_le_bytes()
                .into_iter()
                .chain(VZEROUPPER_AND_RETURN),
        );
        bytes
    }
}
