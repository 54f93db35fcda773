//! LifeWiki's pattern collection, against the populations that `bgolly` gives it.

use std::fs;

use sparselife::{Engine, format};

use crate::{
    advanced,
    common::{lifewiki, shared},
};

#[test]
#[ignore = "needs LifeWiki's collection in $SPARSELIFE_SHARED"]
fn lifewiki_patterns_have_their_populations_at_generations_0_and_256() {
    let directory = lifewiki();
    let table = fs::read_to_string(shared("lifewiki/populations.csv")).unwrap();
    assert_eq!(table.lines().count(), 1 + 3535);
    let is_right = |row: &&str| {
        let (file, _) = row.split_once(',').unwrap();
        let pattern = format::load(directory.path().join(file)).unwrap().pattern;
        let later = advanced(&pattern, Engine::Auto, 256);
        *row == format!("{file},{},{}", pattern.population(), later.population())
    };
    let wrong: Vec<_> = table.lines().skip(1).filter(|row| !is_right(row)).collect();
    assert_eq!(wrong, [""; 0]);
}

#[test]
#[ignore = "needs LifeWiki's collection in $SPARSELIFE_SHARED"]
fn lifewiki_patterns_that_bgolly_cannot_run_load_too() {
    let directory = lifewiki();
    let load = |file| format::load(directory.path().join(file));
    for file in [
        "figure8on22p36.rle",
        "lifehistoryexample.rle",
        "ttetrominotlife.rle",
        "pseudobarberpole_synth.rle",
    ] {
        assert!(!load(file).unwrap().pattern.is_empty(), "{file}");
    }
    assert_eq!(
        load("briansbrainp3.rle").unwrap().pattern.rule().states(),
        3
    );
}
