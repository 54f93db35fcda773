//! Rule files: what they mean, how people save them, and what is refused.

use std::fs;

use sparselife::{
    Rule, Universe,
    format::{ReadError, ReadErrorKind, ReadOptions, load_rule, read_rule},
    resolve,
};

use crate::{common, pattern};

pub const WIRES: &str = "@RULE Wires
Electrons on wires.
@TABLE
n_states:4
neighborhood:Moore
symmetries:permute
var a={0,1,2,3}
var b={a}
var c={a}
var d={a}
var e={a}
var f={a}
var g={a}
var h={a}
var i={0,2,3}
var j={i}
var k={i}
var l={i}
var m={i}
var n={i}
1,a,b,c,d,e,f,g,h,2
2,a,b,c,d,e,f,g,h,3
3,1,a,i,j,k,l,m,n,1
@COLORS
1 10 20 30
";

fn read(text: &str) -> Result<Rule, ReadError> {
    read_rule(text.as_bytes())
}

fn table(states: u16, neighbourhood: &str, symmetries: &str, lines: &str) -> String {
    format!(
        "@RULE T\n@TABLE\nn_states:{states}\nneighborhood:{neighbourhood}\nsymmetries:{symmetries}\n{lines}"
    )
}

#[test]
fn the_fingerprint_follows_the_transitions_alone() {
    let built_in = "WireWorld".parse::<Rule>().unwrap().table_fingerprint();
    assert_eq!(read(WIRES).unwrap().table_fingerprint(), built_in);
    // Checkpoints hold this number.
    assert_eq!(built_in, Some(0x184a_63d5_af89_13f2));
    let changed = WIRES.replace("1,a,b,", "1,0,1,2,3,0,1,2,3,3\n1,a,b,");
    assert_ne!(read(&changed).unwrap().table_fingerprint(), built_in);
}

#[test]
fn a_file_means_the_same_however_it_was_saved() {
    let utf16 = WIRES.encode_utf16().flat_map(u16::to_le_bytes);
    let retyped = [
        WIRES.replace('\n', "\r\n"),
        WIRES.replace('\n', "\r"),
        WIRES.replace('\n', " \t# so\n\n    "),
        WIRES
            .replace(',', ",\u{a0}")
            .replace(':', " : ")
            .replace('=', " = "),
        WIRES
            .replace(',', " ")
            .replace("Moore", "moore (all eight)"),
        WIRES.replace(",1\n", ",1, a new head\nsymmetries:Permute\n"),
        format!("\u{feff}# From a friend\n{WIRES}@ICONS\nXPM\n@TREE\nnot the first\n@RULE Next\n"),
    ];
    let others = [
        [0xff, 0xfe].into_iter().chain(utf16).collect(),
        [b"Caf\xe9\n", WIRES.trim_end().as_bytes()].concat(),
    ];
    for bytes in retyped.map(String::into_bytes).into_iter().chain(others) {
        assert_eq!(read_rule(&bytes[..]).unwrap(), read(WIRES).unwrap());
    }
    let [bare, spaced] =
        ["010021", "0,1,0,0,2,1"].map(|line| read(&table(3, "vonNeumann", "none", line)));
    assert_eq!(bare.unwrap(), spaced.unwrap());
}

#[test]
fn bound_variables_are_tried_in_gollys_order() {
    // Both images match. Golly tries b's values in turn, and all of a's for each.
    for (values, expected) in [("1,2", 2), ("2,1", 1)] {
        let lines = format!("var b={{{values}}}\nvar a={{1,2}}\n3,a,a,b,b,a");
        let rule = read(&table(4, "vonNeumann", "rotate4", &lines)).unwrap();
        let mut universe = Universe::new(&pattern(rule, ".A$BCA$.B")).unwrap();
        universe.advance(1).unwrap();
        assert_eq!(universe.state((1, 1)), expected);
    }
}

#[test]
fn colours_are_listed_or_lie_along_a_gradient() {
    let colours = |lines: &str| {
        let rule = read(&table(4, "Moore", "none", &format!("@COLORS\n{lines}"))).unwrap();
        [0, 1, 2, 3, 4].map(|state| rule.colour(state))
    };
    assert_eq!(
        colours("0 1 2 3 black\n0 0 200 100 0 0\n3 7 8 9 # 1 2\n4 1 1 1\nno colour"),
        [
            Some([1, 2, 3]),
            Some([0, 0, 200]),
            Some([50, 0, 100]),
            Some([7, 8, 9]),
            None
        ]
    );
    assert_eq!(
        colours("")[..3],
        [None, Some([255, 0, 0]), Some([255, 128, 0])]
    );
    assert_eq!(Rule::LIFE.colour(1), None);
    for name in [
        "JvN29",
        "Hutton32",
        "WireWorld",
        "LifeSuper",
        "ModernArt",
        "/2/256",
    ] {
        let rule = Rule::parse_keeping_states(name).unwrap();
        assert!((1..rule.states()).all(|state| rule.colour(state as u8).is_some()));
    }
}

#[test]
fn a_fault_is_given_with_its_line() {
    let small = |lines| table(3, "vonNeumann", "none", lines);
    let tree =
        |nodes| format!("@RULE T\n@TREE\nnum_states=2\nnum_neighbors=4\nnum_nodes=5\n{nodes}");
    for (text, line, cause) in [
        (small("0,1,1,0,0,1\n0,1,2,1"), 7, "4 entries, not 6"),
        (small("0,1,0,0,0,0,0,0,0,1"), 6, "10 entries, not 6"),
        (small("0101"), 6, "4 entries, not 6"),
        (small("0,1,3,0,0,1"), 6, "no state '3'"),
        (small("0,1,a,0,0,1"), 6, "'a' is neither"),
        (small("var a={1,2}\n0,1,0,0,0,a"), 7, "not among the inputs"),
        (small("var a={}"), 6, "needs a name and states"),
        (small("var a={0,1}\n\n0,a,0,0,0,1"), 8, "must stay 0"),
        (small("0,1,0,0,0,1\nsymmetries:rotate4"), 7, "cannot change"),
        (table(257, "Moore", "none", ""), 3, "2 to 256"),
        (table(3, "Margolus", "none", ""), 4, "not 'Margolus'"),
        (table(3, "hexagonal", "rotate4", ""), 5, "rotate6reflect"),
        (
            "@RULE T\n@TABLE\nn_states:2\n0,1,1,1".into(),
            4,
            "neighborhood",
        ),
        ("\n@RULE ../T\n".into(), 2, "cannot be a rule's name"),
        (tree("1 0 2"), 6, "no state 2"),
        (tree("1 0"), 6, "2 more numbers"),
        (tree("1 0 1\n2 0 1"), 7, "node 1 is not an earlier node"),
        (tree("1 0 1\n3 0 0"), 7, "of depth 2"),
        (tree("1 0 1\n2 0 0"), 7, "after 2 of its 5"),
        (tree("1 0 1\n2 0 0\n3 1 1\n4 2 2\n4 2 2"), 10, "root"),
        (tree("1 1 1\n2 0 0\n3 1 1\n4 2 2\n5 3 3"), 10, "must stay 0"),
    ] {
        let error = read(&text).unwrap_err();
        assert_eq!(
            (error.kind(), error.line()),
            (ReadErrorKind::Malformed, Some(line)),
            "{error}"
        );
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn a_tree_past_the_limit_is_refused() {
    let error = read("@RULE T\n@TREE\nnum_states=256\nnum_nodes=999999999999").unwrap_err();
    assert_eq!(error.kind(), ReadErrorKind::TooLarge, "{error}");
    assert!(error.to_string().contains("branches"), "{error}");
}

#[test]
fn a_word_that_starts_with_digits_is_that_number_with_a_warning() {
    let small = |lines| read(&table(3, "vonNeumann", "none", lines)).unwrap();
    let sound = small("var 2x={1}\nvar a={1,2}\n0,a,2x,0,0,1");
    let slipped = small("var 2x={1}\nvar a={1,2]\n0,a,2x,0,0,1;");
    assert_eq!((&sound, sound.file_warning()), (&slipped, None));
    let options = ReadOptions::new().rule(slipped);
    for source in ["glider", "3o!"] {
        assert_eq!(
            resolve(source, &options).unwrap().warnings[0].to_string(),
            "the table of T has '2]' on line 7, which is no variable and was read as 2; it has 2 such words"
        );
    }
}

#[test]
#[ignore = "needs Golly's rules, beside $GOLLY_PATTERNS or in /usr/share/golly/Rules"]
fn gollys_rule_files_load_and_their_tables_agree_with_their_trees() {
    let (mut loaded, mut compared) = (0, 0);
    for entry in fs::read_dir(common::golly_patterns().join("../Rules")).unwrap() {
        let path = entry.unwrap().path();
        if path.is_file() {
            let rule = load_rule(&path).unwrap();
            loaded += 1;
            let text = String::from_utf8_lossy(&fs::read(&path).unwrap()).into_owned();
            if text.contains("\n@TABLE") && text.contains("\n@TREE") {
                let tree = read(&text.replace("@TABLE", "@UNUSED")).unwrap();
                assert_eq!(rule.table_fingerprint(), tree.table_fingerprint(), "{rule}");
                compared += 1;
            }
        }
    }
    assert!(loaded >= 50 && compared >= 5, "{loaded}, {compared}");
}
