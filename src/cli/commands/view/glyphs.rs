//! Pixels as characters.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Glyphs {
    /// One pixel across and two down.
    HalfBlocks,
    /// Two pixels across and four down.
    Braille,
}

impl Glyphs {
    /// The pixels in a character, across and down.
    pub fn size(self) -> (u16, u16) {
        match self {
            Self::HalfBlocks => (1, 2),
            Self::Braille => (2, 4),
        }
    }

    /// The top-left pixel of a character.
    pub fn pixel_at(self, (column, row): (u16, u16)) -> (u16, u16) {
        let (across, down) = self.size();
        (column.saturating_mul(across), row.saturating_mul(down))
    }

    /// The character for some pixels, and the brightest of their shades.
    pub fn character(self, shade_at: impl Fn(u16, u16) -> u8) -> (char, u8) {
        // The pixel of each bit, from the lowest. Braille began with six dots, and gained a row.
        let pixels: &[_] = match self {
            Self::HalfBlocks => &[(0, 0), (0, 1)],
            Self::Braille => &[
                (0, 0),
                (0, 1),
                (0, 2),
                (1, 0),
                (1, 1),
                (1, 2),
                (0, 3),
                (1, 3),
            ],
        };
        let shades = pixels.iter().rev().map(|&(x, y)| shade_at(x, y));
        let (bits, brightest) = shades.fold((0, 0), |(bits, brightest), shade| {
            (bits << 1 | u32::from(shade > 0), shade.max(brightest))
        });
        let character = match self {
            Self::Braille if bits != 0 => {
                char::from_u32(u32::from('\u{2800}') + bits).unwrap_or(' ')
            }
            _ => [' ', '▀', '▄', '█'][bits as usize],
        };
        (character, brightest)
    }
}
