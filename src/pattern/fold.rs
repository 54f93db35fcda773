//! Going through the quadtree of some leaves without building it: two rows of each level at a time.

use super::tree::LEAF_LEVEL;

/// A square that is not empty: a leaf, or a level and the values of those children that are not.
pub(crate) enum Finished<L, T> {
    Leaf(L),
    Node(u32, [Option<T>; 4]),
}

/// Works out a value for each square, children first, and returns that of the root, which is of that
/// `level`. The `leaves` come in reading order, each with its column and row in the root. Equal
/// squares are not shared.
pub(crate) fn fold_squares<L, T: Copy, E>(
    leaves: impl Iterator<Item = (i64, i64, L)>,
    level: u32,
    value: &mut dyn FnMut(Finished<L, T>) -> Result<T, E>,
) -> Result<Option<T>, E> {
    // By height above the leaves: the squares whose row of parents is not yet complete.
    let mut waiting = vec![Vec::<(i64, i64, T)>::new(); (level - LEAF_LEVEL) as usize + 1];
    for leaf in leaves.map(Some).chain([None]) {
        for height in 1..waiting.len() {
            let (below, above) = waiting.split_at_mut(height);
            let (children, row) = (&mut below[height - 1], leaf.as_ref().map(|leaf| leaf.1));
            match children.first() {
                None => continue,
                Some(&(_, y, _)) if row.is_some_and(|row| row >> height == y / 2) => break,
                Some(_) => children.sort_by_key(|&(x, ..)| x / 2),
            }
            for family in children.chunk_by(|a, b| a.0 / 2 == b.0 / 2) {
                let mut quarters = [None; 4];
                for &(x, y, child) in family {
                    quarters[(y % 2 * 2 + x % 2) as usize] = Some(child);
                }
                let parent = value(Finished::Node(LEAF_LEVEL + height as u32, quarters))?;
                above[0].push((family[0].0 / 2, family[0].1 / 2, parent));
            }
            children.clear();
        }
        if let Some((x, y, leaf)) = leaf {
            waiting[0].push((x, y, value(Finished::Leaf(leaf))?));
        }
    }
    Ok(waiting.pop().and_then(|root| Some(root.first()?.2)))
}
