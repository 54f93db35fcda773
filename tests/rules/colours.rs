//! Pictures in a rule's colours.

use std::io::Cursor;

use sparselife::{format::read_rule, picture::Render};

use crate::{FUSE, pattern};

#[test]
fn each_kind_of_picture_has_the_colours_of_the_rule_file() {
    let rule = format!("{FUSE}@COLORS\n0 1 2 3\n1 200 100 0\n2 0 100 200\n");
    let wire = pattern(read_rule(rule.as_bytes()).unwrap(), "B2A!");
    let render = Render::new().cell_size(1);
    let [mut png, mut svg, mut gif] = [(); 3].map(|()| Vec::new());
    render.write_png(&wire, &mut png).unwrap();
    render.write_svg(&wire, &mut svg).unwrap();
    render.write_gif(&wire, &mut gif).unwrap();
    let drawn = |pixels: &[u8], palette: &[u8]| {
        let colours = pixels
            .iter()
            .map(|&at| palette.as_chunks::<3>().0[usize::from(at)]);
        colours
            .filter(|&colour| colour != [1, 2, 3])
            .collect::<Vec<_>>()
    };
    let expected = [[0, 100, 200], [200, 100, 0], [200, 100, 0]];

    let mut png = png::Decoder::new(Cursor::new(png)).read_info().unwrap();
    let mut pixels = vec![0; png.output_buffer_size().unwrap()];
    png.next_frame(&mut pixels).unwrap();
    assert_eq!(
        drawn(&pixels, png.info().palette.as_ref().unwrap()),
        expected
    );

    let mut gif = gif::Decoder::new(&gif[..]).unwrap();
    let palette = gif.global_palette().unwrap().to_vec();
    assert_eq!(
        drawn(&gif.read_next_frame().unwrap().unwrap().buffer, &palette),
        expected
    );

    let svg = String::from_utf8(svg).unwrap();
    assert!(
        ["#010203", "#c86400", "#0064c8"]
            .iter()
            .all(|colour| svg.contains(colour)),
        "{svg}"
    );
}
