use proptest::{
    collection::vec,
    prelude::*,
    test_runner::{Config, RngSeed},
};

use super::*;
use crate::rule::{Rule, fingerprint::fingerprint};

/// Name, neighbours as a transition lists them, and each symmetry's step round that ring.
type Layout = (
    &'static str,
    &'static [(i64, i64)],
    &'static [(&'static str, usize)],
);

#[rustfmt::skip]
const LAYOUTS: [Layout; 4] = [
    ("vonNeumann", &[(0, -1), (1, 0), (0, 1), (-1, 0)],
        &[("none", 4), ("rotate4", 1), ("rotate4reflect", 1), ("reflect_horizontal", 4), ("permute", 1)]),
    ("Moore", &[(0, -1), (1, -1), (1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1)],
        &[("none", 8), ("rotate4", 2), ("rotate8", 1), ("rotate4reflect", 2), ("rotate8reflect", 1),
          ("reflect_horizontal", 8), ("permute", 1)]),
    ("hexagonal", &[(0, -1), (1, 0), (1, 1), (0, 1), (-1, 0), (-1, -1)],
        &[("none", 6), ("rotate2", 3), ("rotate3", 2), ("rotate6", 1), ("rotate6reflect", 1), ("permute", 1)]),
    ("oneDimensional", &[(-1, 0), (1, 0)], &[("none", 2), ("reflect", 1), ("permute", 1)]),
];

/// Whether the cells can be dealt to the sets, a bit for each state, one to each.
fn can_deal(cells: &[u8], sets: &[u8]) -> bool {
    let Some((cell, cells)) = cells.split_first() else {
        return true;
    };
    let mut fitting = (0..sets.len()).filter(|&at| sets[at] >> cell & 1 == 1);
    fitting.any(|at| can_deal(cells, &[&sets[..at], &sets[at + 1..]].concat()))
}

fn matches(cells: &[u8], sets: &[u8], (symmetry, step): (&str, usize)) -> bool {
    let size = cells.len();
    let fits = |place: &dyn Fn(usize) -> usize| {
        (0..size).all(|at| sets[at] >> cells[place(at) % size] & 1 == 1)
    };
    let is_reflected = |turn| symmetry.contains("reflect") && fits(&|at| size + turn - at);
    match symmetry {
        "permute" => can_deal(cells, sets),
        _ => (0..size)
            .step_by(step)
            .any(|turn| fits(&|at| at + turn) || is_reflected(turn)),
    }
}

fn compiled_and_searched(text: &str) -> [Diagram; 2] {
    let (list, _) = table::read(1, &mut lines(text, 1).skip(1)).unwrap();
    let compiled = compile::diagram(&list, compile::MAX_STEPS).unwrap();
    [compiled, table::searched(list).unwrap()]
}

proptest! {
    #![proptest_config(Config {
        cases: 200,
        rng_seed: RngSeed::Fixed(0x11fe),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn a_table_gives_what_its_first_matching_transition_says(
        (layout, symmetry) in (0..4usize, 0..105usize),
        transitions in vec((vec(prop_oneof![1..16u8, Just(15)], 9), 0..4u8), 0..8),
        squares in vec(any::<[[u8; 3]; 3]>(), 100),
    ) {
        let (name, ring, symmetries) = LAYOUTS[layout];
        let symmetry = symmetries[symmetry % symmetries.len()];
        let mut text = format!("@TABLE\nn_states:4\nneighborhood:{name}\nsymmetries:{}\n", symmetry.0);
        let empty_stays = (vec![1; 9], 0);
        let transitions: Vec<_> = [empty_stays].into_iter().chain(transitions).collect();
        for (sets, output) in &transitions {
            let mut line = String::new();
            for (place, set) in sets[..=ring.len()].iter().enumerate() {
                let states: Vec<_> = (0..4).filter(|state| set >> state & 1 == 1).collect();
                text += &format!("var v{place}={states:?}\n").replace('[', "{").replace(']', "}");
                line += &format!("v{place},");
            }
            text += &format!("{line}{output}\n");
        }
        let diagrams = compiled_and_searched(&text);
        for (square, diagram) in squares.into_iter().zip(diagrams.iter().cycle()) {
            let rows = square.map(|row| row.map(|state| state % 4));
            let state_at = |dx: i64, dy: i64| rows[(dy + 1) as usize][(dx + 1) as usize];
            let cells: Vec<_> = ring.iter().map(|&(dx, dy)| state_at(dx, dy)).collect();
            let first = transitions.iter().find(|(sets, _)| {
                sets[0] >> rows[1][1] & 1 == 1 && matches(&cells, &sets[1..=ring.len()], symmetry)
            });
            let (expected, mut stepped) = (first.map_or(rows[1][1], |first| first.1), [0]);
            diagram.step_row([&rows[0], &rows[1], &rows[2]], &mut stepped);
            prop_assert_eq!([diagram.next_state(&state_at), stepped[0]], [expected; 2], "{}", text);
        }
    }

    /// Each square comes twice, and so from the cache too.
    #[test]
    fn a_search_binds_variables_as_compiling_does(
        (layout, symmetry) in (0..4usize, 0..105usize),
        transitions in vec(("[abcxyz12]", vec("[abcxxyyzz0]", 8), 0..9usize), 1..5),
        squares in vec(any::<[[u8; 3]; 3]>(), 100),
        padding in prop_oneof![Just(0), 60..70usize],
    ) {
        let (name, ring, symmetries) = LAYOUTS[layout];
        let mut text = format!(
            "@TABLE\nn_states:3\nneighborhood:{name}\nsymmetries:{}\nvar c={{2,1}}\nvar a={{1,0}}\n\
             var b={{0,2}}\nvar z={{2,0,1}}\nvar x={{0,1,2}}\nvar y={{1,2,0}}\n{}",
            symmetries[symmetry % symmetries.len()].0,
            ("0,".repeat(ring.len() + 1) + "0\n").repeat(1 + padding),
        );
        for (centre, neighbours, output) in transitions {
            let inputs = [&[centre], &neighbours[..ring.len()]].concat();
            text += &format!("{},{}\n", inputs.join(","), inputs[output % inputs.len()]);
        }
        let [compiled, searched] = compiled_and_searched(&text);
        for square in squares.iter().chain(&squares) {
            let state_at = |dx: i64, dy: i64| square[(dy + 1) as usize][(dx + 1) as usize] % 3;
            prop_assert_eq!(searched.next_state(&state_at), compiled.next_state(&state_at), "{}", text);
        }
    }
}

#[test]
fn life_as_a_table_is_life() {
    let any = "abcdefgh"
        .chars()
        .map(|name| format!("var {name}={{0,1}}\n"));
    let text = format!(
        "@TABLE\nn_states:2\nneighborhood:Moore\nsymmetries:permute\n{}\
         a,1,1,1,0,0,0,0,0,1\n1,1,1,0,0,0,0,0,0,1\n1,a,b,c,d,e,f,g,h,0",
        any.collect::<String>()
    );
    let diagram = RuleFile::parse(&text, 1).unwrap().diagram.unwrap();
    assert_eq!(
        fingerprint(&diagram),
        fingerprint(&Rule::LIFE.diagram().unwrap())
    );
    let rule = Rule::from_table("Table".into(), diagram, Colours::default());
    assert!(rule.is_plain());
    assert_eq!(rule.transitions(), Rule::LIFE.transitions());
}
