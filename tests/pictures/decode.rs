//! Pictures back to pixels, and pixels back to cells.

use std::io::Cursor;

use sparselife::{Cell, picture::Rendered};

pub type Rgb = [u8; 3];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Image {
    pub width: usize,
    pub pixels: Vec<Rgb>,
}

impl Image {
    pub fn from_png(bytes: &[u8]) -> Self {
        let mut decoder = png::Decoder::new(Cursor::new(bytes));
        decoder.set_transformations(png::Transformations::EXPAND);
        let mut reader = decoder.read_info().unwrap();
        let mut rgb = vec![0; reader.output_buffer_size().unwrap()];
        let width = reader.next_frame(&mut rgb).unwrap().width as usize;
        Self {
            width,
            pixels: rgb.as_chunks().0.to_vec(),
        }
    }

    /// Paints the paths of an SVG, which are all made of rectangles.
    pub fn from_svg(svg: &str) -> Self {
        let document = roxmltree::Document::parse(svg).unwrap();
        let root = document.root_element();
        let [width, height]: [usize; 2] =
            ["width", "height"].map(|side| root.attribute(side).unwrap().parse().unwrap());
        let mut pixels = vec![[0; 3]; width * height];
        for path in root.children().filter(|node| node.has_tag_name("path")) {
            let fill = u32::from_str_radix(&path.attribute("fill").unwrap()[1..], 16);
            let [_, colour @ ..] = fill.unwrap().to_be_bytes();
            for rectangle in path.attribute("d").unwrap().split_terminator('z') {
                let numbers: Vec<usize> = rectangle
                    .split(['M', ' ', 'h', 'v'])
                    .flat_map(str::parse)
                    .collect();
                let [x, y, columns, rows] = numbers.try_into().unwrap();
                (y..y + rows).for_each(|y| pixels[y * width + x..][..columns].fill(colour));
            }
        }
        Self { width, pixels }
    }

    pub fn size(&self) -> (usize, usize) {
        (self.width, self.pixels.len() / self.width)
    }

    pub fn at(&self, x: usize, y: usize) -> Rgb {
        self.pixels[y * self.width + x]
    }

    /// Whether the pixel is clearly lighter than the dark theme's background and grid.
    pub fn is_lit(&self, x: usize, y: usize) -> bool {
        self.at(x, y)[2] > 128
    }

    /// The lit cells of a picture whose corner is the corner of a cell.
    pub fn cells(&self, rendered: &Rendered) -> Vec<Cell> {
        let (region, side) = (
            rendered.region.to_rect().unwrap(),
            rendered.cell_size as usize,
        );
        let places = (0..region.height as usize)
            .flat_map(|y| (0..region.width as usize).map(move |x| (x, y)));
        places
            .filter(|(x, y)| self.is_lit(x * side, y * side))
            .map(|(x, y)| Cell::new(region.x + x as i64, region.y + y as i64))
            .collect()
    }
}

pub struct Gif {
    /// As a player shows them, each laid over the one before.
    pub frames: Vec<Image>,
    /// In hundredths of a second.
    pub delay: u16,
    pub loops: bool,
}

impl Gif {
    pub fn new(bytes: &[u8]) -> Self {
        let mut options = gif::DecodeOptions::new();
        options.set_color_output(gif::ColorOutput::RGBA);
        let mut decoder = options.read_info(bytes).unwrap();
        let width = decoder.width().into();
        let mut pixels = vec![[0; 3]; width * usize::from(decoder.height())];
        let (mut frames, mut delay) = (Vec::new(), 0);
        while let Some(frame) = decoder.read_next_frame().unwrap() {
            for (pixel, &[colour @ .., alpha]) in
                pixels.iter_mut().zip(frame.buffer.as_chunks::<4>().0)
            {
                if alpha != 0 {
                    *pixel = colour;
                }
            }
            delay = frame.delay;
            frames.push(Image {
                width,
                pixels: pixels.clone(),
            });
        }
        Self {
            frames,
            delay,
            loops: decoder.repeat() == gif::Repeat::Infinite,
        }
    }
}
