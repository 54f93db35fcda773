//! Finds a small circuit for a rule, the same on every run.
//!
//! A decision tree over the neighbour count and other symmetric features gives a first circuit. A
//! random walk then swaps one gate at a time for another that the output cannot tell from it, which
//! now and then leaves some gates unread.

use std::iter;

use super::circuit::{
    ALL, CENTRE, Circuit, EAST, Gate, INPUTS, Op, ROW_SIGNALS, SIDES, Signal, Truth, WEST,
};
use crate::rule::Transition;

/// The trees that are tried, and the swaps after them, both times the signals in the circuit.
const TREE_EFFORT: usize = 400;
const SWAP_EFFORT: usize = 40_000;

/// Random gates that a swap may read, which lets it change two at once.
const SPARE_GATES: usize = 12;

pub(super) fn smallest(transition: &Transition) -> Circuit {
    let rule = Truth::from_fn(|around| transition.is_alive_next(around));
    let features = features(transition.counts().is_none());
    let mut random = Random(1);
    let mut tree = || {
        let mut circuit = features.clone();
        circuit.output = match rule.is_empty() {
            true => circuit.add(Gate(Op::Xor, CENTRE, CENTRE)),
            false => decide(&mut circuit, rule, !rule, &mut random).signal,
        };
        circuit.pruned(None)
    };
    let first = tree();
    let others = iter::repeat_with(tree).take(TREE_EFFORT / first.truths().len());
    let fewer = |a: Circuit, b: Circuit| {
        if b.gates().len() < a.gates().len() {
            b
        } else {
            a
        }
    };
    let mut circuit = others.fold(first, fewer);
    for _ in 0..SWAP_EFFORT / circuit.truths().len() {
        if let Some(swapped) = swap(circuit.clone(), &mut random) {
            circuit = fewer(swapped, circuit);
        }
    }
    assert_eq!(circuit.truths()[circuit.output], rule);
    circuit
}

/// The bits of the neighbour count and, if `arrangements` matter, what tells Hensel's letters apart.
fn features(arrangements: bool) -> Circuit {
    let mut circuit = Circuit::new();
    let c = &mut circuit;
    let (middle, below) = (ROW_SIGNALS, 2 * ROW_SIGNALS);
    for own_row in [SIDES, ALL] {
        let [_, carry] = full_adder(c, ALL[0], below + ALL[0], middle + own_row[0]);
        let [twos, four] = full_adder(c, ALL[1], below + ALL[1], middle + own_row[1]);
        let [_, another_four] = half_adder(c, twos, carry);
        half_adder(c, four, another_four);
    }
    if arrangements {
        let [nw, n, ne, w, e] = [WEST, CENTRE, EAST, middle + WEST, middle + EAST];
        let [sw, s, se] = [nw, n, ne].map(|cell| below + cell);
        let (sides, top, bottom) = (
            SIDES.map(|bit| middle + bit),
            SIDES,
            SIDES.map(|bit| below + bit),
        );
        let ends = half_adder(c, n, s);
        for [a, b] in [[ends, sides], [top, bottom]] {
            let [_, carry] = half_adder(c, a[0], b[0]);
            full_adder(c, a[1], b[1], carry);
        }
        let mut any = |pairs: &[[Signal; 2]]| {
            let both: Vec<_> = pairs
                .iter()
                .map(|&[a, b]| c.add(Gate(Op::And, a, b)))
                .collect();
            both.into_iter()
                .reduce(|a, b| c.add(Gate(Op::Or, a, b)))
                .unwrap_or(0)
        };
        // Opposite edges, opposite corners, a corner between two edges, and an edge between two corners.
        any(&[[n, s], [w, e]]);
        any(&[[nw, se], [ne, sw]]);
        let (north, south) = (any(&[[nw, w], [ne, e]]), any(&[[sw, w], [se, e]]));
        any(&[[north, n], [south, s]]);
        let (west, east) = (any(&[[nw, sw]]), any(&[[ne, se]]));
        any(&[[top[1], n], [bottom[1], s], [west, w], [east, e]]);
        // A corner beside an edge.
        let beside = any(&[[top[0], n], [top[1], n], [bottom[0], s], [bottom[1], s]]);
        let beside = c.add(Gate(Op::Or, beside, north));
        c.add(Gate(Op::Or, beside, south));
    }
    circuit
}

fn half_adder(circuit: &mut Circuit, a: Signal, b: Signal) -> [Signal; 2] {
    [Op::Xor, Op::And].map(|op| circuit.add(Gate(op, a, b)))
}

fn full_adder(circuit: &mut Circuit, a: Signal, b: Signal, c: Signal) -> [Signal; 2] {
    let [odd, both] = half_adder(circuit, a, b);
    let [sum, carry] = half_adder(circuit, odd, c);
    [sum, circuit.add(Gate(Op::Or, both, carry))]
}

/// A signal or its inverse.
#[derive(Clone, Copy)]
struct Literal {
    signal: Signal,
    inverted: bool,
}

impl Literal {
    fn truth(self, circuit: &Circuit) -> Truth {
        let truth = circuit.truths()[self.signal];
        if self.inverted { !truth } else { truth }
    }

    fn inverse(self) -> Self {
        Self {
            inverted: !self.inverted,
            ..self
        }
    }

    fn and(self, other: Self, circuit: &mut Circuit) -> Self {
        let (a, b) = (self.signal, other.signal);
        let signal = circuit.add(match (self.inverted, other.inverted) {
            (false, false) => Gate(Op::And, a, b),
            (false, true) => Gate(Op::AndNot, a, b),
            (true, false) => Gate(Op::AndNot, b, a),
            (true, true) => Gate(Op::Or, a, b),
        });
        Self {
            signal,
            inverted: self.inverted && other.inverted,
        }
    }

    fn xor(self, other: Self, circuit: &mut Circuit) -> Self {
        Self {
            signal: circuit.add(Gate(Op::Xor, self.signal, other.signal)),
            inverted: self.inverted != other.inverted,
        }
    }
}

/// A literal that is one on all of `ones` and zero on all of `zeros`. Neither is empty.
fn decide(circuit: &mut Circuit, ones: Truth, zeros: Truth, random: &mut Random) -> Literal {
    let signals: Vec<_> = (0..circuit.truths().len()).collect();
    for (inverted, ones, zeros) in [(false, ones, zeros), (true, zeros, ones)] {
        if let Some(signal) = find(circuit, &signals, ones, zeros, random) {
            return Literal { signal, inverted };
        }
    }
    let side_of = |signal, inverted| Literal { signal, inverted };
    let splits = signals.into_iter().filter_map(|signal| {
        let truth = circuit.truths()[signal];
        let divides = !((ones | zeros) & truth).is_empty() && !((ones | zeros) & !truth).is_empty();
        let [on, off] = [truth, !truth].map(|side| entropy(ones & side, zeros & side));
        let noise = 1.0 + random.below(64) as f32 / 256.0;
        divides.then_some(((on + off) * noise, side_of(signal, on < off)))
    });
    // The cells alone divide any two neighbourhoods.
    let (_, harder) = splits.min_by(|a, b| a.0.total_cmp(&b.0)).expect("a split");
    let side = harder.truth(circuit);
    if (ones & !side).is_empty() {
        return harder.and(decide(circuit, ones, zeros & side, random), circuit);
    } else if (zeros & !side).is_empty() {
        return harder
            .and(decide(circuit, zeros, ones & side, random), circuit)
            .inverse();
    }
    let easier = decide(circuit, ones & !side, zeros & !side, random);
    let (ones, zeros) = (ones & side, zeros & side);
    let wrong = (ones | zeros) & (easier.truth(circuit) ^ ones);
    let right = (ones | zeros) & !wrong;
    let correction = if wrong.is_empty() {
        return easier;
    } else if right.is_empty() {
        return easier.xor(harder, circuit);
    } else if entropy(wrong, right) < entropy(ones, zeros) {
        decide(circuit, wrong, right, random)
    } else {
        decide(circuit, ones, zeros, random).xor(easier, circuit)
    };
    harder.and(correction, circuit).xor(easier, circuit)
}

/// The bits that it takes to say which neighbourhoods are in which set.
fn entropy(ones: Truth, zeros: Truth) -> f32 {
    let bits = |count: u32| count as f32 * (count.max(1) as f32).log2();
    let (ones, zeros) = (ones.len(), zeros.len());
    bits(ones + zeros) - bits(ones) - bits(zeros)
}

/// One of `signals` that is one on `ones` and zero on `zeros`, or else a new gate of two that is.
fn find(
    circuit: &mut Circuit,
    signals: &[Signal],
    ones: Truth,
    zeros: Truth,
    random: &mut Random,
) -> Option<Signal> {
    let truths = circuit.truths();
    let fits = |truth: Truth| (ones & !truth | zeros & truth).is_empty();
    // A digest is linear, so those of two signals give that of their XOR.
    let digest = |truth: Truth| {
        let words = (truth & (ones | zeros)).0.into_iter();
        words.fold(0, |digest: u64, word| digest.rotate_left(11) ^ word)
    };
    let (mut wider, mut narrower, mut apart) = (Vec::new(), Vec::new(), Vec::new());
    let mut digests = Vec::with_capacity(signals.len());
    for &signal in signals {
        let truth = truths[signal];
        if fits(truth) {
            return Some(signal);
        }
        wider.extend((ones & !truth).is_empty().then_some(signal));
        narrower.extend((zeros & truth).is_empty().then_some(signal));
        apart.extend((ones & truth).is_empty().then_some(signal));
        digests.push(digest(truth));
    }
    let mut gates = Vec::new();
    let mut try_gate = |op: Op, a: Signal, b: Signal| {
        gates.extend(fits(op.apply(truths[a], truths[b])).then_some(Gate(op, a, b)));
    };
    for (op, firsts, seconds) in [
        (Op::And, &wider, &wider),
        (Op::Or, &narrower, &narrower),
        (Op::AndNot, &wider, &apart),
    ] {
        for &a in firsts {
            let seconds = seconds.iter().filter(|&&b| op == Op::AndNot || b < a);
            seconds.for_each(|&b| try_gate(op, a, b));
        }
    }
    let wanted = digest(ones);
    for (at, first) in digests.iter().enumerate() {
        if digests[..at].contains(&(first ^ wanted)) {
            signals[..at]
                .iter()
                .for_each(|&b| try_gate(Op::Xor, signals[at], b));
        }
    }
    (!gates.is_empty()).then(|| circuit.add(gates[random.below(gates.len())]))
}

/// The circuit with one gate, picked at random, replaced.
fn swap(mut circuit: Circuit, random: &mut Random) -> Option<Circuit> {
    let at = random.below(circuit.gates().len().max(1));
    let old = INPUTS + at;
    // What each signal would be if that gate gave the opposite, for those that depend on it.
    let truth = *circuit.truths().get(old)?;
    let mut flipped = vec![None; circuit.truths().len()];
    flipped[old] = Some(!truth);
    for (signal, &Gate(op, a, b)) in (INPUTS..).zip(circuit.gates()).skip(at + 1) {
        if flipped[a].is_some() || flipped[b].is_some() {
            let [a, b] = [a, b].map(|input| flipped[input].unwrap_or(circuit.truths()[input]));
            flipped[signal] = Some(op.apply(a, b));
        }
    }
    let matters = flipped[circuit.output]? ^ circuit.truths()[circuit.output];
    let mut signals: Vec<_> = (0..flipped.len())
        .filter(|&at| flipped[at].is_none())
        .collect();
    let Gate(_, a, b) = circuit.gates()[at];
    for _ in 0..SPARE_GATES {
        // What the old gate reads, or what that reads, is the likeliest to be of use.
        let mut near = [a, b][random.below(2)];
        if let Some(&Gate(_, a, b)) = near.checked_sub(INPUTS).map(|at| &circuit.gates()[at]) {
            near = [a, b, near][random.below(3)];
        }
        let mut inputs = [near, signals[random.below(signals.len())]];
        inputs.rotate_left(random.below(2));
        signals.push(circuit.add(Gate(Op::ALL[random.below(4)], inputs[0], inputs[1])));
    }
    let new = find(
        &mut circuit,
        &signals,
        truth & matters,
        !truth & matters,
        random,
    )?;
    Some(circuit.pruned(Some((old, new))))
}

/// A linear congruential generator.
struct Random(u64);

impl Random {
    fn below(&mut self, limit: usize) -> usize {
        self.0 = self
            .0
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1);
        (((self.0 >> 32) * limit as u64) >> 32) as usize
    }
}
