//! One line of a macrocell file: a leaf of 8×8 cells, or a node.

pub(super) fn write_leaf(mut bits: u64, line: &mut Vec<u8>) {
    while bits != 0 {
        let row = bits as u8;
        let columns = 0..8 - row.leading_zeros();
        line.extend(columns.map(|column| if row >> column & 1 == 1 { b'*' } else { b'.' }));
        line.push(b'$');
        bits >>= 8;
    }
}

pub(super) fn write_node(level: u32, children: [u32; 4], line: &mut Vec<u8>) {
    let mut digits = itoa::Buffer::new();
    line.extend(digits.format(level).bytes());
    for child in children {
        line.push(b' ');
        line.extend(digits.format(child).bytes());
    }
}
