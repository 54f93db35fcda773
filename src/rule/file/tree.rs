//! `@TREE`: a decision diagram, a node to a line.

use super::{
    FILLS_SPACE, Line, RuleFileError, RuleFileErrorKind, malformed, number_of_states, setting,
};
use crate::{
    base::quote::quoted,
    rule::diagram::{Diagram, MAX_BRANCHES, MOORE, VON_NEUMANN},
};

/// Reads the lines that follow the `heading` line.
pub(super) fn parse(
    heading: u64,
    lines: &mut dyn Iterator<Item = Line>,
) -> Result<Diagram, RuleFileError> {
    let (mut tree, mut last) = (Tree::default(), heading);
    for (number, line) in lines {
        let read = match setting(line) {
            Some((keyword, value)) => tree.set(&keyword, value),
            None => tree.add(line),
        };
        read.map_err(|kind| kind.at(number))?;
        last = number;
    }
    tree.finish().map_err(|kind| kind.at(last))
}

#[derive(Default)]
struct Tree {
    states: Option<u16>,
    inputs: Option<&'static [(i64, i64)]>,
    nodes: Option<usize>,
    /// How many cells each node has still to read.
    depths: Vec<u8>,
    branches: Vec<u32>,
}

fn number(word: &str) -> Result<usize, RuleFileErrorKind> {
    word.parse()
        .or_else(|_| malformed(format!("expected a number, found {}", quoted(word))))
}

impl Tree {
    fn set(&mut self, keyword: &str, value: &str) -> Result<(), RuleFileErrorKind> {
        match (keyword, value) {
            _ if !self.depths.is_empty() => {
                return malformed("settings come before the first node");
            }
            ("num_states", _) => self.states = Some(number_of_states(value)?),
            ("num_neighbors", "4") => self.inputs = Some(&VON_NEUMANN),
            ("num_neighbors", "8") => self.inputs = Some(&MOORE),
            ("num_neighbors", _) => return malformed("num_neighbors is 4 or 8"),
            ("num_nodes", _) => self.nodes = Some(number(value)?),
            _ => {
                return malformed(format!(
                    "expected num_states, num_neighbors, num_nodes or a node, found {}",
                    quoted(keyword)
                ));
            }
        }
        match self.nodes.zip(self.states) {
            Some((nodes, states)) if nodes > MAX_BRANCHES / usize::from(states) => {
                Err(RuleFileErrorKind::TooLarge(format!(
                    "the tree passes the limit of {MAX_BRANCHES} branches, which is nodes times states"
                )))
            }
            _ => Ok(()),
        }
    }

    /// The number of states, the greatest depth and the number of nodes.
    fn sizes(&self) -> Result<(usize, usize, usize), RuleFileErrorKind> {
        match (self.states, self.inputs, self.nodes) {
            (Some(states), Some(inputs), Some(nodes)) => Ok((states.into(), inputs.len(), nodes)),
            _ => malformed("the tree must first give num_states, num_neighbors and num_nodes"),
        }
    }

    fn add(&mut self, line: &str) -> Result<(), RuleFileErrorKind> {
        let (states, deepest, nodes) = self.sizes()?;
        if self.depths.len() == nodes {
            return malformed(format!("there are more nodes than num_nodes, {nodes}"));
        }
        if line.split_whitespace().count() != states + 1 {
            return malformed(format!("a node is its depth and {states} more numbers"));
        }
        let mut numbers = line.split_whitespace().map(number);
        let depth = numbers.next().unwrap_or(Ok(0))?;
        if !(1..=deepest).contains(&depth) {
            return malformed(format!("a node's depth is 1 to {deepest}, not {depth}"));
        }
        for child in numbers {
            let child = child?;
            let below = self.depths.get(child).map(|&depth| usize::from(depth));
            let branch = match depth {
                1 if child < states => child,
                1 => {
                    return malformed(format!(
                        "there is no state {child}: the states are 0 to {}",
                        states - 1
                    ));
                }
                _ if below == Some(depth - 1) => child * states,
                _ => {
                    return malformed(format!(
                        "node {child} is not an earlier node of depth {}",
                        depth - 1
                    ));
                }
            };
            self.branches.push(branch as u32);
        }
        self.depths.push(depth as u8);
        Ok(())
    }

    fn finish(self) -> Result<Diagram, RuleFileErrorKind> {
        let ((states, deepest, nodes), found) = (self.sizes()?, self.depths.len());
        if found < nodes {
            return malformed(format!("the tree stops after {found} of its {nodes} nodes"));
        }
        if self.depths.last() != Some(&(deepest as u8)) {
            return malformed(format!(
                "the last node is the root, and must have depth {deepest}"
            ));
        }
        let (inputs, root) = (self.inputs.unwrap_or_default(), (nodes - 1) * states);
        let diagram = Diagram::new(states as u16, inputs, self.branches, root as u32);
        match diagram.next_state(&|_, _| 0) {
            0 => Ok(diagram),
            _ => malformed(FILLS_SPACE),
        }
    }
}
