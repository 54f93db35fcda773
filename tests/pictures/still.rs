//! PNG and SVG.

use proptest::{collection::btree_set, prelude::*};
use sparselife::{
    BigInt, Bounds, Pattern, Rule,
    picture::{Error, Render, Rendered, Theme},
};

use crate::{after, builtin, common::seeded, decode::Image, region};

fn png(render: Render, pattern: &Pattern) -> (Image, Rendered) {
    let mut bytes = Vec::new();
    let rendered = render.write_png(pattern, &mut bytes).unwrap();
    (Image::from_png(&bytes), rendered)
}

fn svg(render: Render, pattern: &Pattern) -> String {
    let mut bytes = Vec::new();
    render.write_svg(pattern, &mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

#[test]
fn a_png_shows_exactly_the_live_cells() {
    for name in Pattern::builtin_names() {
        let pattern = after(&builtin(name), 30);
        let (image, rendered) = png(Render::new(), &pattern);
        assert_eq!(image.cells(&rendered), pattern.cells().unwrap(), "{name}");
    }
}

#[test]
fn every_pixel_of_a_region_belongs_to_its_cell() {
    let glider = [(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)];
    let render = Render::new().region(region(1, -1, 4, 5)).cell_size(7);
    for grid in [false, true] {
        let (image, _) = png(render.clone().grid(grid), &Pattern::from_iter(glider));
        assert_eq!(image.size(), (28, 35));
        for (x, y) in (0..35).flat_map(|y| (0..28).map(move |x| (x, y))) {
            let is_line = grid && (x % 7 == 6 || y % 7 == 6);
            let is_live = glider.contains(&(x as i64 / 7 + 1, y as i64 / 7 - 1));
            assert_eq!(image.is_lit(x, y), is_live && !is_line);
            assert_eq!(image.at(x, y) == image.at(0, 0), !is_live && !is_line);
        }
    }
}

#[test]
fn an_svg_paints_the_same_pixels_as_a_png() {
    let pattern = after(&builtin("acorn"), 700);
    for render in [
        Render::new().cell_size(6),
        Render::new().size(31, 17),
        Render::new().size(333, 222).theme(Theme::Light),
    ] {
        assert!(Image::from_svg(&svg(render.clone(), &pattern)) == png(render, &pattern).0);
    }
}

proptest! {
    #![proptest_config(seeded(150))]

    /// Each pixel's cells are given one state, so its colour must be that state's.
    #[test]
    fn at_any_zoom_a_pixel_shows_just_its_own_cells_in_their_colour(
        places in btree_set((-20..120i64, -20..120i64), 1..400),
        side in prop_oneof![1..20i64, prop::sample::select(&[24, 63, 100, 1000][..])],
        (x, y) in (-9..9i64, -9..9i64),
        is_far in any::<bool>(),
    ) {
        let rule: Rule = "WireWorld".parse().unwrap();
        let spread = side / 10 + 1;
        let pixel_of = |(cx, cy): (i64, i64)| ((cx - x).div_euclid(side), (cy - y).div_euclid(side));
        let state_of = |(column, row): (i64, i64)| 1 + (column + 2 * row).rem_euclid(3) as u8;
        let cells: Vec<_> = places.into_iter().map(|(x, y)| (x * spread, y * spread)).collect();
        let states = cells.iter().map(|&cell| (cell, state_of(pixel_of(cell))));
        let coloured = Pattern::new().with_rule(rule.clone()).with_cell_states(states);

        // Far out, a pattern is a quadtree.
        let far = BigInt::from(u8::from(is_far)) << 70u8;
        let window = Bounds { x: &far + x, ..region(0, y, 9 * side as u64, 7 * side as u64) };
        let render = Render::new().region(window).cells_per_pixel(side as u64);
        let [plain, coloured] = [Pattern::from_iter(cells.clone()), coloured]
            .map(|pattern| png(render.clone(), &pattern.shifted(far.clone(), 0)).0);
        let blank = |rule| png(render.clone(), &Pattern::new().with_rule(rule)).0.at(0, 0);
        let (dead, empty) = (blank(Rule::LIFE), blank(rule.clone()));
        prop_assert_eq!(coloured.size(), (9, 7));
        for pixel @ (column, row) in (0..63).map(|at| (at % 9, at / 9)) {
            let is_lit = cells.iter().any(|&cell| pixel_of(cell) == pixel);
            let colour = rule.colour(state_of(pixel)).filter(|_| is_lit).unwrap_or(empty);
            prop_assert_eq!(plain.at(column as usize, row as usize) != dead, is_lit);
            prop_assert_eq!(coloured.at(column as usize, row as usize), colour);
        }
    }
}

#[test]
fn zoomed_out_a_full_square_is_as_bright_as_a_cell_and_a_live_cell_outshines_marks() {
    let square = (0..21 * 21).map(|at| (at % 21, at / 21));
    let one_pixel = |side, pattern: &Pattern| {
        png(
            Render::new().region(region(0, 0, side, side)).size(1, 1),
            pattern,
        )
        .0
        .at(0, 0)
    };
    let full = Pattern::from_iter(square.clone());
    assert!(
        one_pixel(21, &full)
            .iter()
            .zip(one_pixel(1, &full))
            .all(|(a, b)| a.abs_diff(b) < 16)
    );

    let history = Rule::parse_keeping_states("LifeHistory").unwrap();
    let marks = square.map(|cell| (cell, if cell == (9, 9) { 1 } else { 2 }));
    let marked = Pattern::new()
        .with_rule(history.clone())
        .with_cell_states(marks);
    assert_eq!(Some(one_pixel(21, &marked)), history.colour(1));
}

#[test]
fn the_light_theme_is_dark_on_white() {
    let render = Render::new().region(region(-1, 0, 2, 1)).cell_size(1);
    let (image, _) = png(render.theme(Theme::Light), &builtin("block"));
    assert_eq!(image.at(0, 0), [255; 3]);
    assert!(image.at(1, 0).iter().all(|&channel| channel < 64));
}

#[test]
fn a_name_stays_text_in_an_svg() {
    let name = "</title><script>alert('&amp;')</script>]]>";
    let svg = svg(
        Render::new(),
        &builtin("block").with_name(format!("{name}\0\u{ffff}")),
    );
    let document = roxmltree::Document::parse(&svg).unwrap();
    let title = document.root_element().first_element_child().unwrap();
    assert_eq!(title.text().map(str::trim_end), Some(name));
    assert!(
        !document
            .descendants()
            .any(|node| node.has_tag_name("script"))
    );
}

#[test]
fn escaped_gliders_are_left_out_unless_asked_for() {
    // At 1103 the R-pentomino has 116 cells, 30 of them in six gliders that span 501 × 525.
    let pattern = after(&builtin("r-pentomino"), 1103);
    let (image, rendered) = png(Render::new(), &pattern);
    assert_eq!(image.cells(&rendered).len(), 86);
    let (image, rendered) = png(Render::new().whole(true), &pattern);
    assert_eq!(image.cells(&rendered).len(), 116);
}

#[test]
fn a_glider_on_its_way_in_stays_in_the_picture() {
    let pattern = builtin("block").union(&builtin("glider").shifted(-300, -300));
    let (image, rendered) = png(Render::new(), &pattern);
    assert_eq!(image.cells(&rendered).len(), 9);
}

#[test]
fn two_cells_a_googol_apart_are_both_visible() {
    let (cell, googol) = (Pattern::from_iter([(0, 0)]), BigInt::from(10).pow(100));
    let pair = cell.clone().shifted(googol.clone(), -googol).union(&cell);
    let (image, _) = png(Render::new(), &pair);
    let (width, height) = image.size();
    let lit = (0..width * height).filter(|at| image.is_lit(at % width, at / width));
    assert_eq!(lit.count(), 2);
}

#[test]
fn a_quadtree_of_2_to_the_82_cells_is_drawn_without_listing_them() {
    let mut pattern = builtin("block");
    for doubling in 0..40 {
        let distance = BigInt::from(4u64 << doubling);
        pattern = pattern.clone().shifted(distance.clone(), 0).union(&pattern);
        pattern = pattern.clone().shifted(0, distance).union(&pattern);
    }
    let render = Render::new().region(region(-1 << 42, 0, 1 << 43, 1 << 42));
    let (image, _) = png(render.size(64, 32), &pattern);
    assert!((0..64 * 32).all(|at| image.is_lit(at % 64, at / 64) == (at % 64 >= 32)));
}

#[test]
fn a_finite_grid_is_shown_to_its_edges_and_nothing_is_a_blank_picture() {
    let torus = builtin("glider").with_rule("B3/S23:T30,20".parse().unwrap());
    assert_eq!(
        png(Render::new(), &torus).1.region,
        region(-15, -10, 30, 20)
    );
    let (image, rendered) = png(Render::new(), &Pattern::new());
    assert_eq!(image.cells(&rendered), []);
}

#[test]
fn absurd_sizes_are_refused_and_nothing_is_written() {
    let mut bytes = Vec::new();
    let far_apart = Pattern::from_iter([(0, 0), (1 << 50, 0)]);
    for render in [
        Render::new().size(60_000, 60_000),
        Render::new().size(u32::MAX, 1),
        Render::new().cell_size(1),
    ] {
        assert!(matches!(
            render.write_png(&far_apart, &mut bytes),
            Err(Error::TooLarge { .. })
        ));
    }
    for render in [
        Render::new().size(0, 5),
        Render::new().cell_size(0),
        Render::new().region(region(0, 0, 0, 1)),
        Render::new().frames(0),
        Render::new().step(0u8),
        Render::new().fps(f64::NAN),
    ] {
        assert!(matches!(
            render.write_gif(&far_apart, &mut bytes),
            Err(Error::Invalid { .. })
        ));
    }
    assert!(bytes.is_empty());
}

#[test]
fn a_memory_limit_changes_no_pixel() {
    let ash = crate::after(&crate::builtin("acorn"), 900);
    for (width, height) in [(3000, 2000), (90, 700)] {
        let draw = |options| {
            let mut png = Vec::new();
            let render = Render::new()
                .whole(true)
                .size(width, height)
                .options(options);
            render.write_png(&ash, &mut png).unwrap();
            png
        };
        let options = sparselife::Options::new();
        assert!(draw(options) == draw(options.memory(100_000)));
    }
}

#[test]
fn triangles_are_equilateral_and_point_as_their_cells_do() {
    let cells = Pattern::from_iter([(0, 0), (3, 0)]);
    let render = Render::new()
        .region(region(0, 0, 4, 1))
        .cell_size(15)
        .grid(false);
    for (rule, widths) in [("B4/S456L", [30, 0]), ("B4/S456L:T10,8", [0, 30])] {
        let pattern = cells.clone().with_rule(rule.parse().unwrap());
        let (image, _) = png(render.clone(), &pattern);
        assert_eq!(image.size(), (75, 26));
        let lit = |xs: std::ops::Range<usize>, y| xs.filter(|&x| image.is_lit(x, y)).count();
        for (y, [first, second]) in [(0, widths), (25, [widths[1], widths[0]])] {
            assert!(lit(0..35, y).abs_diff(first) <= 1 && lit(40..75, y).abs_diff(second) <= 1);
        }
    }
    let drawn = svg(render, &cells.with_rule("B4/S456L".parse().unwrap()));
    assert!(
        drawn.contains(r#"d="M-0.5 0h30l-15 26zM44.5 26h30l-15 -26z""#),
        "{drawn}"
    );
}
