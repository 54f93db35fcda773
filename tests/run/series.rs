//! `--series`, `--every` and frames.

use std::{
    io::{BufRead, BufReader},
    process::Stdio,
};

use serde_json::{Value, json};
use sparselife::Pattern;

use crate::{common::Ran, scratch::Scratch};

#[test]
fn a_csv_series_has_each_sample_and_the_last_generation() {
    let here = Scratch::new();
    here.report("glider -n 20 --every 8 --series s.csv");
    assert_eq!(
        here.text("s.csv"),
        "generation,population,x,y,width,height\n0,5,0,0,3,3\n8,5,2,2,3,3\n16,5,4,4,3,3\n20,5,5,5,3,3\n"
    );
}

#[test]
fn a_json_lines_series_can_double_its_steps() {
    let here = Scratch::new();
    here.report("diehard -n 256 --every log --series s.jsonl");
    let text = here.text("s.jsonl");
    let rows: Vec<Value> = text.lines().map(|row| row.parse().unwrap()).collect();
    let generations: Vec<_> = rows.iter().map(|row| &row["generation"]).collect();
    assert_eq!(generations, [0, 1, 2, 4, 8, 16, 32, 64, 128, 256]);
    assert_eq!(
        rows[0]["bounds"],
        json!({"x": 0, "y": 0, "width": 8, "height": 3})
    );
    assert_eq!(
        rows[9],
        json!({"generation": 256, "population": 0, "bounds": null})
    );
}

#[test]
fn a_series_on_standard_output_is_alone_there() {
    let here = Scratch::new();
    assert_eq!(
        here.run("blinker -n 1 --series -").success(),
        "generation,population,x,y,width,height\n0,3,0,0,3,1\n1,3,1,-1,1,3\n"
    );
    assert_eq!(here.report("blinker -n 0 --series -")["bounds"]["width"], 3);
}

#[test]
fn rows_stream_from_an_endless_run_until_their_reader_leaves() {
    let here = Scratch::new();
    let mut command = here.command(None, "blinker --until died --series -");
    let mut child = command
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let row = BufReader::new(child.stdout.take().unwrap())
        .lines()
        .nth(101);
    assert_eq!(row.unwrap().unwrap(), "100,3,0,0,3,1");
    let ran = Ran::from(child.wait_with_output().unwrap());
    assert_eq!((ran.status, &*ran.stderr), (Some(0), ""));
}

#[test]
fn each_sample_is_saved_as_a_frame() {
    let here = Scratch::new();
    here.report("glider -n 12 --every 8 -o frames/{generation}.rle");
    assert_eq!(here.names("frames"), ["0.rle", "12.rle", "8.rle"]);
    for generation in [0u8, 8, 12] {
        let moved = Pattern::builtin("glider")
            .unwrap()
            .shifted(generation / 4, generation / 4);
        let frame = here.pattern(&format!("frames/{generation}.rle"));
        assert_eq!(frame, moved.with_generation(generation.into()));
    }
}

#[test]
fn frames_can_each_have_a_directory() {
    let here = Scratch::new();
    here.report("glider -n 1 --every 1 -o at-{generation}/glider.rle");
    assert_eq!(here.names("."), ["at-0", "at-1"]);
}
