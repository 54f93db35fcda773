//! Squares in fours, and the squares that overlap them.

use crate::pattern::NodeId;

/// Four squares of one level: north-west, north-east, south-west, south-east.
pub(crate) type Quad = [NodeId; 4];

/// The middle of the square that four nodes make, from their children.
#[inline(always)]
pub(crate) fn middle([nw, ne, sw, se]: [Quad; 4]) -> Quad {
    [nw[3], ne[2], sw[1], se[0]]
}

/// The squares that lie between four nodes, from their children: north, west, middle, east, south.
#[inline(always)]
pub(crate) fn between(four @ [nw, ne, sw, se]: [Quad; 4]) -> [Quad; 5] {
    [
        [nw[1], ne[0], nw[3], ne[2]],
        [nw[2], nw[3], sw[0], sw[1]],
        middle(four),
        [ne[2], ne[3], se[0], se[1]],
        [sw[1], se[0], sw[3], se[2]],
    ]
}

/// The four overlapping quads in three by three squares.
#[inline(always)]
pub(crate) fn four<T: Copy>([nw, n, ne, w, c, e, sw, s, se]: [T; 9]) -> [[T; 4]; 4] {
    [[nw, n, w, c], [n, ne, c, e], [w, c, sw, s], [c, e, s, se]]
}
