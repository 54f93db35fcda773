//! `render` and `run --plot`, as a user runs them.

use std::fs;

use sparselife::picture::Rendered;
use tempfile::TempDir;

use crate::{
    after, builtin,
    common::{Ran, sparselife},
    decode::{Gif, Image},
};

struct Desk(TempDir);

impl Desk {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn run(&self, line: &str) -> Ran {
        sparselife()
            .current_dir(&self.0)
            .args(line.split(' '))
            .output()
            .unwrap()
            .into()
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.0.path().join(name)).unwrap()
    }

    /// The texts of an SVG plot, and the points of its longest line.
    fn plot(&self, line: &str) -> (Vec<String>, Vec<(f64, f64)>) {
        self.run(&format!("{line} --plot plot.svg")).success();
        let svg = String::from_utf8(self.read("plot.svg")).unwrap();
        let document = roxmltree::Document::parse(&svg).unwrap();
        let texts = document
            .descendants()
            .filter(|node| node.has_tag_name("text"));
        let lines = document
            .descendants()
            .filter_map(|node| node.attribute("points"));
        let points = lines
            .max_by_key(|points| points.len())
            .unwrap()
            .split_whitespace();
        let points = points.filter_map(|point| point.split_once(','));
        (
            texts
                .filter_map(|node| Some(node.text()?.trim().into()))
                .collect(),
            points
                .map(|(x, y)| (x.parse().unwrap(), y.parse().unwrap()))
                .collect(),
        )
    }
}

#[test]
fn render_advances_and_reports_what_it_drew() {
    let desk = Desk::new();
    let report =
        desk.run("render acorn -n 100 -o a.PNG --region -20,-10,50,30 --cell-size 3 --json");
    let rendered: Rendered = serde_json::from_str(&report.success()).unwrap();
    let image = Image::from_png(&desk.read("a.PNG"));
    assert_eq!(image.size(), (150, 90));
    let expected = after(&builtin("acorn"), 100).cells_in(sparselife::Rect::new(-20, -10, 50, 30));
    assert_eq!(image.cells(&rendered), expected.unwrap());
}

#[test]
fn the_extension_or_the_flag_picks_the_format() {
    let desk = Desk::new();
    desk.run("render glider -o g.gif --size 64x48 --frames 3 --fps 5")
        .success();
    let gif = Gif::new(&desk.read("g.gif"));
    assert_eq!(
        (gif.frames.len(), gif.frames[0].size(), gif.delay),
        (3, (64, 48), 20)
    );
    let svg = desk
        .run("render glider -o - --format svg --size 64x48")
        .success();
    assert_eq!(Image::from_svg(&svg).size(), (64, 48));
}

#[test]
fn what_cannot_work_is_refused_before_an_endless_run() {
    let desk = Desk::new();
    for (flags, status, cause) in [
        ("render acorn -o a.png --size 100000x100000", 2, "too large"),
        (
            "render acorn -o a.png --region 0,0,1e9,1e9 --cell-size 2",
            2,
            "too large",
        ),
        ("render acorn -o a.gif --frames 1e9", 2, "frames"),
        (
            "render acorn -o a.gif --frames 1e5 --size 8000x8000",
            2,
            "too large",
        ),
        ("render acorn -o a.png --frames 2", 2, ".gif"),
        ("render acorn -o a.jpg", 2, ".png, .svg or .gif"),
        ("render acorn -o missing/a.png", 1, "missing/a.png"),
        ("run acorn --plot a.gif", 2, ".png or .svg"),
        ("run acorn --plot missing/a.png", 1, "missing/a.png"),
    ] {
        let complaint = desk
            .run(&format!("{flags} -n 2^60 --engine set"))
            .failure(status);
        assert!(complaint.contains(cause), "{flags}: {complaint}");
    }
    assert_eq!(fs::read_dir(&desk.0).unwrap().count(), 0);
}

#[test]
fn a_failed_render_leaves_the_old_picture() {
    let desk = Desk::new();
    fs::write(desk.0.path().join("a.png"), "old").unwrap();
    desk.run("render gosper-gun -o a.png --cell-size 5000")
        .failure(1);
    assert_eq!(desk.read("a.png"), b"old");
    assert_eq!(fs::read_dir(&desk.0).unwrap().count(), 1);
}

#[test]
fn a_plot_has_labelled_axes_and_a_point_for_each_generation() {
    let (texts, points) = Desk::new().plot("run r-pentomino -n 4");
    for label in ["generation", "population", "r-pentomino, B3/S23", "0", "9"] {
        assert!(
            texts.iter().any(|text| text == label),
            "{label} in {texts:?}"
        );
    }
    // The populations are 5, 6, 7, 9 and 8.
    let one_cell = (points[0].1 - points[3].1) / 4.0;
    let gains = points
        .iter()
        .map(|point| ((points[0].1 - point.1) / one_cell).round());
    assert_eq!(gains.collect::<Vec<_>>(), [0.0, 1.0, 2.0, 4.0, 3.0]);
}

#[test]
fn a_plot_is_titled_with_a_whole_soup_but_only_the_name_of_a_file() {
    let desk = Desk::new();
    desk.run("convert glider ./a.rle").success();
    let soup = "soup:1/C1/8x8/0.375";
    for (source, name) in [(soup, soup), ("./a.rle", "a.rle")] {
        let (texts, _) = desk.plot(&format!("run {source} -n 4"));
        assert!(texts.contains(&format!("{name}, B3/S23")), "{texts:?}");
    }
}

#[test]
fn render_reports_a_zoom_that_is_no_power_of_two() {
    for zoom in ["--size 100x100", "--cells-per-pixel 30"] {
        let said = Desk::new().run(&format!(
            "render block -o a.png --region 0,0,3000,3000 {zoom}"
        ));
        assert!(
            said.success()
                .ends_with("3000×3000 cells from (0, 0) at 1:30\n")
        );
    }
}

#[test]
fn doubling_samples_are_evenly_spaced_on_logarithmic_axes() {
    let (texts, points) = Desk::new().plot("run gosper-gun -n 2^10 --every log");
    assert!(texts.iter().any(|text| text == "10,000"), "{texts:?}");
    assert_eq!(points.len(), 11);
    let gap = (points[10].0 - points[0].0) / 10.0;
    assert!(
        points
            .windows(2)
            .all(|pair| (pair[1].0 - pair[0].0 - gap).abs() <= 1.0)
    );
}

#[test]
fn a_png_plot_has_lettering_beside_both_axes() {
    let desk = Desk::new();
    desk.run("run diehard --until died --plot p.png").success();
    let image = Image::from_png(&desk.read("p.png"));
    let (width, height) = image.size();
    let ink = (0..width * height).map(|at| (at % width, at / width));
    let ink: Vec<_> = ink.filter(|&(x, y)| image.at(x, y)[2] < 128).collect();
    assert!(ink.iter().filter(|&&(x, _)| x < 40).count() > 100);
    assert!(ink.iter().filter(|&&(_, y)| y > height - 40).count() > 100);
}

#[test]
fn the_screens_explain_themselves_without_a_terminal() {
    for line in ["view glider", "board [[1]] --explain --interactive"] {
        assert!(
            Desk::new()
                .run(line)
                .failure(1)
                .contains("needs a terminal")
        );
    }
}
