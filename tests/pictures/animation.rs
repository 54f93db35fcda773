//! GIF.

use sparselife::{
    CancelToken, Pattern,
    picture::{Error, Render, Rendered},
};

use crate::{after, builtin, decode::Gif, region};

fn gif(render: Render, pattern: &Pattern) -> (Gif, Rendered) {
    let mut bytes = Vec::new();
    let rendered = render.write_gif(pattern, &mut bytes).unwrap();
    (Gif::new(&bytes), rendered)
}

fn small() -> Render {
    Render::new().cell_size(2)
}

#[test]
fn each_frame_shows_its_generation() {
    let acorn = builtin("acorn");
    let (gif, rendered) = gif(small().frames(9).step(7u8).fps(10.0), &acorn);
    assert_eq!((gif.frames.len(), gif.delay, gif.loops), (9, 10, true));
    for (image, frame) in gif.frames.iter().zip(0..) {
        assert_eq!(
            image.cells(&rendered),
            after(&acorn, 7 * frame).cells().unwrap()
        );
    }
}

#[test]
fn an_oscillator_loops_over_exactly_one_period() {
    for (name, period) in [
        ("block", 1),
        ("blinker", 2),
        ("pulsar", 3),
        ("pentadecathlon", 15),
        ("queen-bee-shuttle", 30),
    ] {
        let (gif, rendered) = gif(small(), &builtin(name));
        assert_eq!(gif.frames.len(), period, "{name}");
        for (image, generation) in gif.frames.iter().zip(0..) {
            assert_eq!(
                image.cells(&rendered),
                after(&builtin(name), generation).cells().unwrap()
            );
        }
    }
}

#[test]
fn a_step_that_does_not_divide_the_period_still_closes_the_loop() {
    let (gif, _) = gif(small().step(6u8), &builtin("pentadecathlon"));
    assert_eq!(gif.frames.len(), 5);
}

#[test]
fn a_ship_loops_without_a_seam() {
    for (name, period) in [
        ("glider", 4),
        ("lwss", 4),
        ("loafer", 7),
        ("copperhead", 10),
    ] {
        let (once, _) = gif(Render::new(), &builtin(name));
        let (twice, _) = gif(
            Render::new().follow(true).frames(2 * period),
            &builtin(name),
        );
        assert!(
            twice.frames == [&once.frames[..], &once.frames[..]].concat(),
            "{name}"
        );
    }
}

#[test]
fn a_gun_loops_with_its_stream_across_the_picture() {
    for (name, period) in [("gosper-gun", 30), ("simkin-gun", 120)] {
        let (gif, rendered) = gif(small(), &builtin(name));
        assert_eq!(gif.frames.len(), period as usize, "{name}");
        let start = after(
            &builtin(name),
            rendered.generation.clone().try_into().unwrap(),
        );
        let window = rendered.region.to_rect().unwrap();
        for periods in 0..3 {
            let cells = after(&start, periods * period).cells_in(window).unwrap();
            assert_eq!(gif.frames[0].cells(&rendered), cells, "{name}");
        }
        assert!(start.population() >= builtin(name).population() + 5u8);
    }
}

#[test]
fn a_puffer_loops_with_the_camera_on_its_source() {
    for (name, period) in [("block-layer", 288), ("puffer-train", 140)] {
        let (once, rendered) = gif(small(), &builtin(name));
        assert_eq!(once.frames.len(), period as usize, "{name}");
        let (twice, _) = gif(small().follow(true).frames(2 * period), &builtin(name));
        assert!(
            twice.frames == [&once.frames[..], &once.frames[..]].concat(),
            "{name}"
        );
        // Ash alone would be back in place after two generations.
        let start = after(
            &builtin(name),
            rendered.generation.clone().try_into().unwrap(),
        );
        let window = rendered.region.to_rect().unwrap();
        assert_eq!(
            once.frames[0].cells(&rendered),
            start.cells_in(window).unwrap()
        );
        assert_ne!(after(&start, 2).cells_in(window), start.cells_in(window));
    }
}

#[test]
fn a_gun_starts_where_it_is_told_to_and_loops_if_its_stream_is_out() {
    let (_, rendered) = gif(small().warm_up(false), &builtin("gosper-gun"));
    assert_eq!(rendered.generation, 0u8.into());
    let (_, rendered) = gif(small().warm_up(false), &after(&builtin("gosper-gun"), 307));
    assert_eq!((rendered.generation, rendered.frames), (307u16.into(), 30));
}

#[test]
fn a_pattern_that_dies_is_shown_to_its_end() {
    let (gif, rendered) = gif(small(), &builtin("diehard"));
    assert!(!gif.frames[129].cells(&rendered).is_empty());
    assert!(gif.frames[130].cells(&rendered).is_empty());
}

#[test]
fn following_keeps_pace_and_a_region_alone_does_not() {
    // The lone cell dies at once, so this is not a ship from the start.
    let pattern = builtin("glider").union(&Pattern::from_iter([(-3, 5)]));
    let render = small().region(region(-8, -8, 20, 20)).frames(5).step(100u8);
    for follow in [false, true] {
        let (gif, rendered) = gif(render.clone().follow(follow), &pattern);
        assert_eq!(
            gif.frames[4].cells(&rendered).len(),
            if follow { 5 } else { 0 }
        );
    }
}

#[test]
fn a_cancelled_animation_says_so() {
    let token = CancelToken::new();
    token.cancel();
    let outcome = Render::new()
        .cancel_on(&token)
        .write_gif(&builtin("acorn"), Vec::new());
    assert!(matches!(outcome, Err(Error::Cancelled)));
}
