//! Lifespans against plain running, where the final objects overlap when they are wound back.

use proptest::prelude::*;
use sparselife::{
    Cell, Engine, Options, Pattern, Universe,
    analysis::{Transform, analyze_within},
    format::ReadOptions,
    resolve,
};

use crate::{common::seeded, fate, untimed};

type Cells = Vec<(Cell, u8)>;

/// By this generation the ships of a settled pattern are far apart.
const LATE: usize = 200;
/// Ships with a tail of sparks or of dying cells, which two of them can share.
const SHIPS: [&str; 5] = [
    "xq3_w27_275_27_w5/g6b28s1",
    "xq1_03_3/g3b2s",
    "xq4_6frc/b3s23",
    "xq4_27dee6/b3s23",
    "xq4_6frc/R1,C2,S2-3,B3",
];

fn pattern(source: &str) -> Pattern {
    resolve(source, &ReadOptions::new()).unwrap().pattern
}

fn generations(pattern: &Pattern) -> impl Iterator<Item = Cells> + use<> {
    let mut universe = Universe::with_options(pattern, Options::new().engine(Engine::Set)).unwrap();
    std::iter::repeat_with(move || {
        let cells = universe.snapshot().cell_states().unwrap();
        universe.advance(1).unwrap();
        cells
    })
}

fn moved(cells: &Cells, dx: i64, dy: i64) -> Cells {
    let moved = |&(at, state): &(Cell, u8)| (Cell::new(at.x + dx, at.y + dy), state);
    cells.iter().map(moved).collect()
}

/// Groups of cells with wide gaps between them.
fn far_apart(cells: &Cells) -> Vec<Cells> {
    let mut groups: Vec<Cells> = Vec::new();
    for &(cell, state) in cells {
        let is_near = |&(at, _): &(Cell, u8)| (at.x - cell.x).abs().max((at.y - cell.y).abs()) < 8;
        let near = groups.extract_if(.., |group| group.iter().any(is_near));
        let joined = near.flatten().chain([(cell, state)]).collect();
        groups.push(joined);
    }
    groups
}

/// The lifespan and the population then, unless some group of the late generation does not soon repeat.
fn by_running(start: &Pattern) -> Option<(u64, u64)> {
    let history: Vec<_> = generations(start).take(LATE + 1).collect();
    // A cell that two groups both claim is listed twice, and so never matches.
    let mut wound_back = vec![Cells::new(); LATE + 1];
    for group in far_apart(&history[LATE]) {
        let alone = start.clone().with_cell_states(group);
        let phases: Vec<_> = generations(&alone).take(31).collect();
        let (period, dx, dy) = (1..31).find_map(|period| {
            let (from, to) = (phases[0][0].0, phases[period].first()?.0);
            let (dx, dy) = (to.x - from.x, to.y - from.y);
            (moved(&phases[0], dx, dy) == phases[period]).then_some((period as i64, dx, dy))
        })?;
        for (time, cells) in (-(LATE as i64)..).zip(&mut wound_back) {
            let (periods, phase) = (time.div_euclid(period), time.rem_euclid(period) as usize);
            cells.extend(moved(&phases[phase], periods * dx, periods * dy));
        }
    }
    wound_back.iter_mut().for_each(|cells| cells.sort());
    let differs = (0..LATE).rfind(|&time| history[time] != wound_back[time]);
    let lifespan = differs.map_or(0, |time| time + 1);
    Some((lifespan as u64, history[lifespan].len() as u64))
}

#[test]
fn ships_that_share_dying_cells_have_not_yet_settled() {
    let start = pattern("x = 0, y = 0, rule = 1/28/6\nA$2A$2A$.A7$.A$2A$2A$A!");
    let found = fate(&start);
    assert_eq!(
        (found.lifespan, found.final_population),
        (Some(5), Some(40))
    );
    assert_eq!(by_running(&start), Some((5, 40)));
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn two_ships_that_part_have_the_lifespan_that_running_shows(
        code in prop::sample::select(&SHIPS),
        phase in 0..4usize,
        is_turned in any::<bool>(),
        (overlap, aside) in (0..3i64, -4..5i64),
    ) {
        // One ship heads west with its tail in column 0, and its image heads east.
        let is_westward = |ship: &Pattern| fate(ship).dx.unwrap() < 0;
        let ship = Transform::ALL.map(|turn| turn.apply_to(pattern(code))).into_iter().find(is_westward).unwrap();
        let cells = generations(&ship).nth(phase).unwrap();
        let tail = cells.iter().map(|it| it.0.x).max().unwrap();
        let middle = (cells[0].0.y + cells[cells.len() - 1].0.y) / 2;
        let west = ship.with_cell_states(moved(&cells, -tail, -middle));
        let turn = if is_turned { Transform::Half } else { Transform::FlipX };
        let start = turn.apply_to(west.clone()).shifted(1 - overlap, aside).union(&west);

        let found = analyze_within(&start, &untimed().max_generations(100).max_population(200)).unwrap();
        prop_assume!(found.lifespan.is_some());
        let expected = by_running(&start);
        prop_assume!(expected.is_some());
        prop_assert_eq!(found.lifespan.zip(found.final_population), expected);
    }
}
