//! Rules with more states or a longer range, and rule files.

mod analysis;
mod cases;
#[path = "../common/mod.rs"]
mod common;
mod files;
mod finding;
mod notations;

use sparselife::{Pattern, Rule};

/// The pattern that a multi-state RLE body draws from the origin.
fn pattern(rule: Rule, body: &str) -> Pattern {
    let (mut cells, mut x, mut y, mut count, mut base) = (Vec::new(), 0, 0, 0, 1);
    for byte in body.bytes().take_while(|&byte| byte != b'!') {
        let state = match byte {
            b'0'..=b'9' => {
                count = 10 * count + i64::from(byte - b'0');
                continue;
            }
            b'p'..=b'y' => {
                base = 25 + 24 * (byte - b'p');
                continue;
            }
            b'$' => {
                (x, y, count) = (0, y + count.max(1), 0);
                continue;
            }
            b'A'..=b'X' => base + (byte - b'A'),
            b'.' | b'b' => 0,
            b'o' => 1,
            _ => continue,
        };
        cells.extend((x..x + count.max(1)).map(|x| ((x, y), state)));
        (x, count, base) = (x + count.max(1), 0, 1);
    }
    Pattern::new().with_rule(rule).with_cell_states(cells)
}
