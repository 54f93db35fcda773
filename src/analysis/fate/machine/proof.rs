//! The proof that a machine runs for ever.
//!
//! Cut each stream some way behind its end. The *flow* is the strays, and the streams from their cuts
//! on; the *rest* is all else. Seen from the source, a cycle brings the rest back as it was, and changes
//! the flow only at its ends. The next cycle then goes as this one did, and so does every later one, if:
//!
//! 1. objects of different velocities in the flow never come within reach of each other;
//! 2. those of one velocity do together what each does alone;
//! 3. the ends, wherever they drift, stay out of reach of all that the rest covers in a cycle.

use hashbrown::HashMap;
use num_integer::Integer;

use super::outflow::{Lane, Outflow};
use crate::{
    analysis::{
        budget::{ClockCheck, OrHalt, Runner},
        objects::survey::Placed,
        orbit::{ListRule, REACH, Shift, sorted},
    },
    base::geometry::{Cell, Extent},
    pattern::{Block, Blocks, Pattern},
};

/// The rest is looked at this often in a cycle. Between looks it can spread only at the speed of light.
const LOOKS: u64 = 16;
/// The rest is bounded a block at a time.
const BLOCK_SIDE: i64 = 8;
/// The most objects in a flow.
const LARGEST_FLOW: i64 = 1 << 18;

/// Whether the pattern, which has this outflow in its first cycle, has it in every cycle.
pub(super) fn holds(
    start: &Pattern,
    outflow: &Outflow,
    rule: &ListRule,
    runner: &Runner,
) -> OrHalt<bool> {
    let (cycle, lanes) = (outflow.cycle, &outflow.lanes);
    let stride = cycle.period.div_ceil(LOOKS);
    let drift = cycle.shift.0.abs().max(cycle.shift.1.abs()) as u64;
    // How far the rest can spread between looks: at the speed of light, plus the source's own
    // motion, plus 2 for rounding.
    let spread = (stride + drift.div_ceil(LOOKS) + 2) as i64;
    let cuts = cuts(outflow, spread);
    if cuts.iter().map(|cut| -cut).sum::<i64>() > LARGEST_FLOW {
        return Ok(false);
    }
    let flow = |rounds: i64| -> Vec<Placed> {
        let lanes = lanes.iter().zip(&cuts);
        let objects = lanes.flat_map(|(lane, &cut)| {
            (lane.filled(cut - rounds)).map(move |place| lane.at(place + rounds))
        });
        objects.collect()
    };
    let mut clock = ClockCheck::new(runner);
    let first = flow(0);
    // Streams repeat in each round, so with one more round added the flow already has every
    // neighbourhood that it will ever have.
    if !lanes_keep_apart(lanes, &cuts, &mut clock)?
        || !runs_freely(&first, rule, &mut clock)?
        || !runs_freely(&flow(1), rule, &mut clock)?
    {
        return Ok(false);
    }

    let mut ends = HashMap::<Shift, (Track, Vec<Track>)>::new();
    for lane in lanes {
        let end = Track {
            is_fed: true,
            ..Track::of(lane, 0)
        };
        let (all, each) = ends.entry(lane.step).or_insert((end, Vec::new()));
        all.ends = [all.ends[0].union(end.ends[0]).union(end.ends[1]); 2];
        each.push(end);
    }
    let mut universe = runner.load(start)?;
    for time in (0..cycle.period).step_by(stride as usize) {
        runner.advance(&mut universe, stride.min(time))?;
        let now = runner.reserving(universe.memory_used())?.copy(&universe)?;
        let flowing = cells_at(&first, time, rule).collect();
        let gone = |by: i64| (i128::from(by) * i128::from(time) / i128::from(cycle.period)) as i64;
        let (dx, dy) = (gone(cycle.shift.0), gone(cycle.shift.1));
        for block in differing(&*now.occupied().to_blocks()?, &flowing) {
            let rest = Track::at_rest(block.extent().shifted((-dx, -dy)).grown(spread));
            for (_, each) in ends.values().filter(|(all, _)| !all.keeps_clear_of(&rest)) {
                clock.spend(each.len())?;
                if !each.iter().all(|end| end.keeps_clear_of(&rest)) {
                    return Ok(false);
                }
            }
        }
    }
    Ok(true)
}

/// The first place of each lane that is in the flow.
///
/// Lanes that drift the same way are cut along one line, so that no end has the rest of another
/// beside it. The line is far enough back that no object feels both the cut and an end.
fn cuts(Outflow { lanes, cycles, .. }: &Outflow, spread: i64) -> Vec<i64> {
    let heading = |&Lane { step: (x, y), .. }: &Lane| (x / x.gcd(&y), y / x.gcd(&y));
    let mut lines = HashMap::<Shift, (i128, u64, i128)>::new();
    for lane in lanes {
        let covered = covered(&lane.object);
        let (line, size, step) = lines.entry(heading(lane)).or_insert((i128::MAX, 0, 0));
        *step = (*step).max(along(lane.step, heading(lane)) * i128::from(lane.is_stream));
        *line = span(covered, heading(lane)).0.min(*line);
        *size = (covered.right.abs_diff(covered.left))
            .max(covered.bottom.abs_diff(covered.top))
            .max(*size);
    }
    let cut = |lane: &Lane| {
        let (x, y) = heading(lane);
        let (line, size, step) = lines[&(x, y)];
        let margin = i128::from(3 * (size as i64 + REACH + 1) + spread + BLOCK_SIDE);
        // The line is set back by one cycle's drift too, since that much crosses it during the cycle.
        let line = line - margin * i128::from(x.abs() + y.abs()) - step / i128::from(*cycles);
        let distance = span(covered(&lane.object), (x, y)).0 - line;
        let places = distance / along(lane.step, (x, y));
        -(places.min(i128::from(LARGEST_FLOW) + 1) as i64)
    };
    let cut = |lane: &Lane| if lane.is_stream { cut(lane) } else { 0 };
    lanes.iter().map(cut).collect()
}

fn lanes_keep_apart(lanes: &[Lane], cuts: &[i64], clock: &mut ClockCheck) -> OrHalt<bool> {
    let tracks = lanes.iter().zip(cuts);
    let mut tracks: Vec<_> = tracks.map(|(lane, &cut)| Track::of(lane, cut)).collect();
    tracks.sort_unstable_by_key(|track| track.step);
    for track in &tracks {
        let others = &tracks[tracks.partition_point(|other| other.step <= track.step)..];
        clock.spend(others.len())?;
        if !others.iter().all(|other| track.keeps_clear_of(other)) {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Whether the objects do together what each does alone, until all are back in their first phase.
fn runs_freely(objects: &[Placed], rule: &ListRule, clock: &mut ClockCheck) -> OrHalt<bool> {
    let periods = objects.iter().map(|object| object.shape.orbit.period);
    let mut cells = sorted(cells_at(objects, 0, rule));
    for time in 0..periods.fold(1, num_integer::lcm) {
        clock.spend(cells.len())?;
        let mut alone: Vec<_> = cells_at(objects, time + 1, rule).collect();
        alone.sort_unstable();
        cells = rule.step(&cells, time);
        if cells != alone {
            return Ok(false);
        }
    }
    Ok(true)
}

fn cells_at(objects: &[Placed], time: u64, rule: &ListRule) -> impl Iterator<Item = Cell> {
    (objects.iter()).flat_map(move |object| object.at(time as i64, rule))
}

/// The blocks of the cells that are in just one of the two.
fn differing(a: &Blocks, b: &Blocks) -> impl Iterator<Item = Block> + use<> {
    let mut blocks = [a.as_slice(), b.as_slice()].concat();
    blocks.sort_by_key(|block| (block.y, block.x));
    blocks.dedup_by(|later, kept| {
        let is_same_place = (later.x, later.y) == (kept.x, kept.y);
        kept.bits ^= if is_same_place { later.bits } else { 0 };
        is_same_place
    });
    blocks.into_iter().filter(|block| block.bits != 0)
}

/// A rectangle that holds the object at all times, if it glides along at the object's mean velocity.
fn covered(Placed { shape, origin }: &Placed) -> Extent {
    let (extent, (dx, dy)) = (shape.orbit.extent, shape.orbit.shift);
    Extent {
        left: origin.0 + extent.left - dx.max(0),
        top: origin.1 + extent.top - dy.max(0),
        right: origin.0 + extent.right - dx.min(0),
        bottom: origin.1 + extent.bottom - dy.min(0),
    }
}

/// All that lies between two rectangles, gliding by `step` in each round.
#[derive(Clone, Copy, Debug)]
struct Track {
    ends: [Extent; 2],
    step: Shift,
    /// Whether more keeps coming from behind, so that it never leaves where it starts.
    is_fed: bool,
}

impl Track {
    /// The lane from that place on.
    fn of(lane: &Lane, first: i64) -> Self {
        let last = lane.places.last().copied().unwrap_or(0);
        Self {
            ends: [first, last].map(|place| covered(&lane.at(place))),
            step: lane.step,
            is_fed: lane.is_stream,
        }
    }

    fn at_rest(extent: Extent) -> Self {
        Self {
            ends: [extent; 2],
            step: (0, 0),
            is_fed: false,
        }
    }

    /// Whether, along some axis, the two are out of reach and neither gains on the other.
    fn keeps_clear_of(&self, other: &Self) -> bool {
        let [(ax, ay), (bx, by)] = [self.step, other.step];
        let axes = [(ay, -ax), (by, -bx), (ay - by, bx - ax), (1, 0), (0, 1)];
        (axes.into_iter().chain([self.step, other.step]))
            .any(|axis| self.stays_behind(other, axis) || other.stays_behind(self, axis))
    }

    fn stays_behind(&self, other: &Self, axis: Shift) -> bool {
        let [front, back] = [self, other].map(|track| track.ends.map(|end| span(end, axis)));
        let gap = back[0].0.min(back[1].0) - front[0].1.max(front[1].1);
        let [own, others] = [self, other].map(|track| along(track.step, axis));
        let fastest = if self.is_fed { own.max(0) } else { own };
        let slowest = if other.is_fed { others.min(0) } else { others };
        gap > i128::from(REACH) * i128::from(axis.0.abs() + axis.1.abs()) && fastest <= slowest
    }
}

fn along((x, y): Shift, axis: Shift) -> i128 {
    i128::from(x) * i128::from(axis.0) + i128::from(y) * i128::from(axis.1)
}

/// The least and the most that the rectangle reaches along an axis.
fn span(extent: Extent, axis: Shift) -> (i128, i128) {
    let ordered = |low, high, sign: i64| if sign < 0 { (high, low) } else { (low, high) };
    let x = ordered(extent.left, extent.right, axis.0);
    let y = ordered(extent.top, extent.bottom, axis.1);
    (along((x.0, y.0), axis), along((x.1, y.1), axis))
}
