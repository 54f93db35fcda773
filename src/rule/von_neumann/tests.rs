use std::{fs, iter::repeat_n, process::Command};

use super::CONFLUENT;
use crate::rule::Rule;

/// Each with the fingerprint that it had when it agreed with Golly on every neighbourhood.
const RULES: [(&str, u64); 3] = [
    ("JvN29", 0x18d3_7aa8_d205_43a8),
    ("Nobili32", 0x03bd_e919_bff2_2c24),
    ("Hutton32", 0x04bb_e117_df6e_b41e),
];

#[test]
fn the_rules_are_as_they_were_checked() {
    for (name, fingerprint) in RULES {
        assert_eq!(
            name.parse::<Rule>().unwrap().table_fingerprint(),
            Some(fingerprint)
        );
    }
}

/// A de Bruijn sequence, in which every `length` states in a row occur once.
fn every_word(states: u8, length: usize) -> Vec<u8> {
    let (mut sequence, mut word) = (Vec::new(), vec![0]);
    loop {
        if length.is_multiple_of(word.len()) {
            sequence.extend(&word);
        }
        word = word.iter().copied().cycle().take(length).collect();
        while word.pop_if(|last| *last == states - 1).is_some() {}
        let Some(last) = word.last_mut() else {
            sequence.extend_from_within(..length - 1);
            return sequence;
        };
        *last += 1;
    }
}

/// The rows after a generation in `bgolly`. A still cell far above and to the left holds their place.
fn stepped_by_golly(name: &str, rows: &[Vec<u8>]) -> Vec<Vec<u8>> {
    const MARGIN: usize = 4;
    let letters = |state: u8| match state {
        0 => vec![b'.'],
        1..=24 => vec![b'A' + state - 1],
        _ => vec![b'p', b'A' + state - 25],
    };
    let mut rle = format!("x = 0, y = 0, rule = {name}\n").into_bytes();
    rle.extend(letters(CONFLUENT).into_iter().chain([b'$'; MARGIN]));
    for row in rows {
        rle.extend([b'.'; MARGIN]);
        for line in row.chunks(32) {
            rle.extend(line.iter().flat_map(|&state| letters(state)).chain([b'\n']));
        }
        rle.push(b'$');
    }
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("before.rle"), rle).unwrap();
    let mut bgolly = Command::new("bgolly");
    bgolly.args("-a JvN -q -q -m 1 -o after.rle before.rle".split(' '));
    assert!(
        bgolly
            .current_dir(&folder)
            .output()
            .unwrap()
            .status
            .success()
    );

    let after = fs::read_to_string(folder.path().join("after.rle")).unwrap();
    let lines = after.lines().filter(|line| !line.starts_with(['#', 'x']));
    let (mut stepped, mut count, mut base) = (vec![Vec::new()], 0, 1);
    for byte in lines.flat_map(str::bytes) {
        let row = stepped.last_mut().unwrap();
        match byte {
            b'0'..=b'9' => count = 10 * count + usize::from(byte - b'0'),
            b'p' => base = 25,
            b'$' => stepped.extend(repeat_n(Vec::new(), count.max(1))),
            b'A'..=b'X' => row.extend(repeat_n(base + byte - b'A', count.max(1))),
            _ => row.extend(repeat_n(0, count.max(1))),
        }
        if !matches!(byte, b'0'..=b'9' | b'p') {
            (count, base) = (0, 1);
        }
    }
    let within = |mut row: Vec<u8>| {
        row.resize(MARGIN + rows[0].len(), 0);
        row.split_off(MARGIN)
    };
    stepped.into_iter().skip(MARGIN).map(within).collect()
}

/// Rows with every west, centre and east lie between rows of one state, in every pair.
#[test]
#[ignore = "needs bgolly, and takes two minutes"]
fn every_neighbourhood_gives_what_golly_gives() {
    for (name, _) in RULES {
        let rule: Rule = name.parse().unwrap();
        let (diagram, states) = (rule.diagram().unwrap(), rule.states() as u8);
        let (across, down) = (every_word(states, 3), every_word(states, 2));
        let mut compared = 0;
        for start in (0..down.len() - 1).step_by(64) {
            let pair = |&state| [vec![state; across.len()], across.clone()];
            let rows: Vec<_> = down[start..].iter().take(65).flat_map(pair).collect();
            let expected = stepped_by_golly(name, &rows);
            for y in (1..rows.len() - 1).step_by(2) {
                let mut next = vec![0; across.len() - 2];
                diagram.step_row([&rows[y - 1], &rows[y], &rows[y + 1]], &mut next);
                let wrong = (0..next.len()).find(|&x| next[x] != expected[y][x + 1]);
                let around = |x: usize| (rows[y - 1][0], &across[x..x + 3], rows[y + 1][0]);
                assert_eq!(wrong.map(around), None, "{name}");
                compared += next.len();
            }
        }
        assert_eq!(compared, usize::from(states).pow(5));
    }
}
