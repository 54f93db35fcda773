//! Every command under every family of rules keeps to the limit, and a run always saves its result.

use serde_json::Value;
use sparselife::{
    Pattern,
    format::{ReadOptions, RuleFinder},
};

use super::harness::{ends, random_square, within};
use crate::scratch::Scratch;

/// Seeds with a third state, in which dead cells linger. It spreads for ever.
const SPREADING: &str = "@RULE Spreading
@TABLE
n_states:3
neighborhood:Moore
symmetries:permute
var a={0,1,2}
var b={a}
var c={a}
var d={a}
var e={a}
var f={a}
var g={a}
var h={a}
var i={0,2}
var j={i}
var k={i}
var l={i}
var m={i}
var n={i}
var o={i}
o,1,1,i,j,k,l,m,n,1
1,a,b,c,d,e,f,g,h,2
2,a,b,c,d,e,f,g,h,0
";

/// A directory with two random squares under the rule: `small.rle`, and `large.rle`.
fn with_squares(rule: &str, states: u64) -> Scratch {
    let here = Scratch::new();
    here.write("Spreading.rule", SPREADING);
    // Its last line changes nothing, but is too many transitions to compile.
    let all = Vec::from_iter((3..60).map(|state| state.to_string())).join(",");
    let more = String::from_iter("pqrst".chars().map(|it| format!("var {it}={{{all}}}\n")));
    let searched = SPREADING
        .replace("Spreading", "Searched")
        .replace("n_states:3", "n_states:60");
    here.write(
        "Searched.rule",
        &format!("{searched}{more}p,q,q,r,r,s,s,t,t,p\n"),
    );
    // The same as Spreading, from MCell's game.
    let game = "#MCell 4.20\n#GAME Rules table\n#RULE 1,0,0,0,0,1,0,0,0,0,0,0,0,2,2,2,2,2,2,2,2,2,0,0,0,1\n";
    let game: Pattern = game.parse().unwrap();
    let text = game.rule().file_text().unwrap();
    here.write("Game.rule", &text.replace(&game.rule().to_string(), "Game"));
    here.write("small.rle", &random_square(32, rule, states.min(3)));
    here.write("large.rle", &random_square(1500, rule, states));
    here
}

fn load(here: &Scratch, name: &str) -> Pattern {
    let options = ReadOptions::new().rules(RuleFinder::new().keep_states(true));
    options.load(here.path(name)).unwrap().pattern
}

/// Each engine stops at the limit, and saves the generation that it reports.
fn runs_are_saved(here: &Scratch, engines: &[&str]) {
    let formats = ["rle", "mc.gz", "json", "mcl"];
    for (engine, format) in engines.iter().zip(formats) {
        let words = format!(
            "run small.rle --keep-states -n 1e9 --engine {engine} --json -o end.{format} \
             --checkpoint {engine}.mc --checkpoint-every 0.5s"
        );
        let report: Value = serde_json::from_str(&ends(3, here, 12, &words)).unwrap();
        assert_eq!(report["stopped"], "memory", "{words}");
        let saved = load(here, &format!("{engine}.mc"));
        assert_eq!(
            saved.generation().to_string(),
            report["generation"].to_string()
        );
        assert!(*saved.generation() > 0u8.into(), "{words}");
        let end = load(here, &format!("end.{format}"));
        assert_eq!(end.population(), saved.population(), "{words}");
        // Resuming loads a checkpoint that fills the limit.
        ends(3, here, 12, &words);
    }
    for words in [
        "run small.rle -n 1e9 --until died -o end.cells",
        "run small.rle -n 1e9 --until settled -o end.lif",
        "run small.rle -n 1e9 --every log -o {generation}.mc --series s.csv --plot p.png",
    ] {
        ends(3, here, 12, &format!("{words} --keep-states"));
    }
}

/// A pattern that can be loaded can be written in any format.
fn files_are_converted(here: &Scratch) {
    for format in ["rle.gz", "mc", "json", "mcl", "cells", "lif"] {
        ends(
            0,
            here,
            16,
            &format!("convert large.rle copy.{format} --keep-states"),
        );
    }
    ends(0, here, 16, "info large.rle --keep-states");
    assert!(load(here, "copy.mc") == load(here, "large.rle"));
}

/// The rest finish, stop with status 3, or refuse the rule.
fn other_work_keeps_to_the_limit(here: &Scratch, rule: &str) {
    let census =
        format!("census --seed s --soups 3 --max-generations 300 --rule-dir . --rule {rule}");
    for (mebibytes, words) in [
        (8, "info large.rle"),
        (16, "info copy.mc"),
        (16, "info copy.json"),
        (16, "info copy.mcl"),
        (16, "info copy.cells"),
        (16, "convert copy.mc part.rle --region 9,9,1400,1400"),
        (24, "run large.rle -n 2 -o next.rle"),
        (24, "run large.rle -n 2 --engine hash -o next.mc"),
        (16, "analyze small.rle --time-limit 2s"),
        (24, "analyze large.rle --time-limit 2s"),
        (24, "objects large.rle"),
        (16, "objects small.rle -n 1e9"),
        (24, "find glider large.rle"),
        (
            24,
            "compose large.rle@0,0 large.rle@701,3,cw,+1 -o both.rle",
        ),
        (16, "render large.rle -o a.png"),
        (16, "render copy.mc -o a.svg"),
        (24, "render large.rle --frames 3 -o a.gif"),
        (16, &census),
    ] {
        let flag = if words == census { "" } else { "--keep-states" };
        let ran = within(here, mebibytes, &format!("{words} {flag}"));
        let is_refused = ran.status == Some(1) && REFUSALS.iter().any(|it| ran.stderr.contains(it));
        assert!(
            matches!(ran.status, Some(0 | 3)) || is_refused,
            "{words}: {ran:?}"
        );
    }
}

/// What a command says of a rule or a pattern that it does not take.
const REFUSALS: [&str; 7] = [
    "the hash engine cannot run",
    "needs a two-state rule",
    "objects are listed only",
    "cannot name the objects",
    "needs square cells",
    "cannot take cw",
    "take turns",
];

const ALL: &[&str] = &["auto", "tiles", "set", "hash"];
const NO_HASH: &[&str] = &["auto", "tiles", "set"];

macro_rules! families {
    ($($name:ident: $rule:literal, $states:literal, $engines:ident;)*) => {$(
        #[test]
        #[ignore = "slow, and needs GNU time and a release build"]
        fn $name() {
            let here = with_squares($rule, $states);
            runs_are_saved(&here, $engines);
            files_are_converted(&here);
            other_work_keeps_to_the_limit(&here, $rule);
        }
    )*};
}

// All of these spread for ever, and chaotically, so that even HashLife soon fills the limit.
families! {
    two_states: "B2/S", 2, ALL;
    isotropic: "B2-i34/S13", 2, ALL;
    two_states_on_a_torus: "B2/S:T100000,100000", 2, NO_HASH;
    generations: "12/2/3", 3, ALL;
    generations_with_many_states: "12/2/24", 24, ALL;
    generations_on_a_klein_bottle: "12/2/3:K100000*,100000", 3, NO_HASH;
    larger_than_life_as_bits: "R2,C0,M0,S5..9,B3..6,NM", 2, NO_HASH;
    larger_than_life_as_bytes: "R3,C3,M0,S5..9,B3..6,NC", 3, NO_HASH;
    gaussian_weights: "R2,C2,S20-30,B6-14,NG", 2, NO_HASH;
    state_weights: "R1,C3,S2-3,B4,NW111101111,021", 3, NO_HASH;
    triangular: "B2/S13L", 2, NO_HASH;
    alternating: "B2/S|B2/S13", 2, ALL;
    weighted_life: "NN2,HI3,RS1,RS2,RB2", 3, ALL;
    weighted_generations: "WeightedGen,C3,SW0;2;1,PW1;1;1;1;1;1;1;1,RS2;3,RB4;5", 3, ALL;
    rule_file: "Spreading", 3, ALL;
    searched_table: "Searched", 3, ALL;
    rules_table: "Game", 3, ALL;
    history: "B2/SHistory", 6, ALL;
    super_states: "B2/SSuper", 25, ALL;
    investigator: "B2/SInvestigator", 21, ALL;
}
