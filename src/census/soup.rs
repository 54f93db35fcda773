//! From a seed to its soup.

use std::{fmt, str::FromStr};

use sha2::{Digest, Sha256};

use super::{error::SoupError, symmetry::Symmetry};
use crate::{
    base::geometry::{Cell, Extent},
    pattern::{Block, Blocks, Pattern, ones},
    rule::Rule,
};

const MAX_SIDE: u32 = 1024;
/// Densities are kept in millionths.
const FULL: u32 = 1_000_000;

/// The 16×16 soup that Catagolue makes from this seed, under symmetry C1.
///
/// ```
/// use sparselife::{analysis::analyze, census::soup};
///
/// assert_eq!(soup("abc").population(), 120u32.into());
/// assert_eq!(analyze(&soup("abc"))?.lifespan, Some(142));
/// # Ok::<(), sparselife::Error>(())
/// ```
pub fn soup(seed: &str) -> Pattern {
    SoupKind::new().soup(seed, &Rule::LIFE)
}

/// How a seed is made into a soup: a random rectangle, and the symmetry that repeats it.
///
/// At 16×16 and a density of 0.5 the soups are Catagolue's. As text, it is what follows the seed in
/// `soup:SEED/D8_1` or `soup:SEED/C1/32x20/0.3`.
///
/// ```
/// use sparselife::{Rule, census::SoupKind};
///
/// let kind = SoupKind::new().with_symmetry("D2_+2".parse()?).with_size(3, 2)?.with_density(1.0)?;
/// assert_eq!(kind.to_string(), "D2_+2/3x2/1");
/// assert_eq!(kind.soup("any", &Rule::LIFE).population(), 12u32.into());
/// # Ok::<(), sparselife::census::SoupError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[must_use]
pub struct SoupKind {
    symmetry: Symmetry,
    size: (u32, u32),
    millionths: u32,
}

impl SoupKind {
    /// C1, 16×16, at a density of 0.5.
    pub const fn new() -> Self {
        Self {
            symmetry: Symmetry::C1,
            size: (16, 16),
            millionths: FULL / 2,
        }
    }

    /// The same with this symmetry. A strip, such as `8x32`, also puts the size back to 16×16.
    pub const fn with_symmetry(self, symmetry: Symmetry) -> Self {
        let size = if symmetry.is_strip() {
            Self::new().size
        } else {
            self.size
        };
        Self {
            symmetry,
            size,
            ..self
        }
    }

    /// The same with a random rectangle of this size, before the symmetry repeats it.
    ///
    /// # Errors
    /// A side is not from 1 to 1024, or the soup is a strip and the size is not 16×16.
    pub fn with_size(self, width: u32, height: u32) -> Result<Self, SoupError> {
        if self.symmetry.is_strip() && (width, height) != self.size {
            let reason = format!(
                "{} has a size of its own; give C1 with any other",
                self.symmetry
            );
            return Err(SoupError::new("size", &format!("{width}x{height}"), reason));
        }
        match [width, height]
            .iter()
            .all(|side| (1..=MAX_SIDE).contains(side))
        {
            true => Ok(Self {
                size: (width, height),
                ..self
            }),
            false => Err(size_error(&format!("{width}x{height}"))),
        }
    }

    /// The same with this chance that a cell lives, to six decimal places.
    ///
    /// # Errors
    /// It is not above 0 and at most 1.
    pub fn with_density(self, density: f64) -> Result<Self, SoupError> {
        let millionths = (density * f64::from(FULL)).round() as u32;
        match millionths > 0 && density <= 1.0 {
            true => Ok(Self { millionths, ..self }),
            false => Err(density_error(&density.to_string())),
        }
    }

    /// Reads a size: `32x20`, or `32` for a square.
    ///
    /// # Errors
    /// It is not one that [`with_size`](Self::with_size) takes.
    pub fn parse_size(text: &str) -> Result<(u32, u32), SoupError> {
        let (width, height) = text
            .split_once(['x', 'X', '×', ','])
            .unwrap_or((text, text));
        let [width, height] = [width, height].map(|side| side.trim().parse().unwrap_or(0));
        let kind = Self::new().with_size(width, height);
        kind.map(Self::size).map_err(|_| size_error(text))
    }

    /// Reads a density: `0.3`, or `30%`.
    ///
    /// # Errors
    /// It is not one that [`with_density`](Self::with_density) takes.
    pub fn parse_density(text: &str) -> Result<f64, SoupError> {
        let percent = text.trim().strip_suffix('%');
        let (number, whole) = percent.map_or((text, 1.0), |number| (number, 100.0));
        let kind = Self::new().with_density(number.trim().parse().unwrap_or(0.0) / whole);
        kind.map(Self::density).map_err(|_| density_error(text))
    }

    /// The symmetry.
    pub const fn symmetry(self) -> Symmetry {
        self.symmetry
    }

    /// The width and height of the random rectangle.
    pub const fn size(self) -> (u32, u32) {
        self.size
    }

    /// The chance that a cell lives.
    pub fn density(self) -> f64 {
        f64::from(self.millionths) / f64::from(FULL)
    }

    /// The soup of this seed under a rule. The random rectangle starts at (0, 0), unless the soup
    /// would then pass the edge of a bounded grid: it is then centred.
    pub fn soup(self, seed: &str, rule: &Rule) -> Pattern {
        let ((dx, dy), mut blocks) = (
            self.shift_onto(rule).unwrap_or_default(),
            Vec::<Block>::new(),
        );
        self.visit_cells(seed, |x, y| {
            // A cell nearly always shares its block with the last one's image of the same kind.
            let new = Block::of(Cell::new(x + dx, y + dy));
            let mut recent = blocks.iter_mut().rev().take(8);
            match recent.find(|block| (block.x, block.y) == (new.x, new.y)) {
                Some(block) => block.bits |= new.bits,
                None => blocks.push(new),
            }
        });
        let name = match self == Self::new() {
            true => format!("soup:{seed}"),
            false => format!("soup:{seed}/{self}"),
        };
        let pattern = Pattern::new().with_cells(Blocks::new(blocks));
        pattern.with_rule(rule.clone()).with_name(name)
    }

    /// Splits `SEED` or `SEED/KIND`. A seed may hold slashes: the kind starts at the last part that
    /// looks like a symmetry, or else at the name of a strip, which after a symmetry is a size.
    pub(crate) fn split(text: &str) -> Result<(&str, Option<Self>), SoupError> {
        let last_part = |is_wanted: fn(&str) -> bool| {
            let part = |at: usize| text[at + 1..].split('/').next().unwrap_or_default();
            (text.rmatch_indices('/').take(3)).find(|&(at, _)| is_wanted(part(at)))
        };
        let symmetry = last_part(|part| {
            matches!(
                part.as_bytes(),
                [b'C' | b'D' | b'c' | b'd', b'0'..=b'9', ..]
            )
        });
        let strip = || last_part(|part| part.parse().is_ok_and(Symmetry::is_strip));
        Ok(match symmetry.or_else(strip) {
            Some((at, _)) => (&text[..at], Some(text[at + 1..].parse()?)),
            None => (text, None),
        })
    }

    /// The rectangle that every soup of this kind lies in.
    pub(super) fn extent(self) -> Extent {
        let (right, bottom) = (i64::from(self.size.0 - 1), i64::from(self.size.1 - 1));
        let (diagonal, mut extent) = (right.min(bottom), Extent::from(Cell::new(0, 0)));
        for (x, y) in [
            (right, 0),
            (0, bottom),
            (right, bottom),
            (diagonal, diagonal),
        ] {
            let mut widen = |x, y| extent = extent.union(Cell::new(x, y).into());
            self.symmetry.visit_images(x, y, &mut widen);
        }
        extent
    }

    /// The shift that puts the middle of the extent at (0, 0).
    pub(super) fn shift_to_centre(self) -> (i64, i64) {
        let extent = self.extent();
        let (width, height) = extent.size();
        (
            -extent.left - width as i64 / 2,
            -extent.top - height as i64 / 2,
        )
    }

    /// The shift that puts every soup on the rule's grid, if there is one.
    pub(super) fn shift_onto(self, rule: &Rule) -> Option<(i64, i64)> {
        let grid = rule.grid().map_or(Extent::EVERYWHERE, |grid| grid.extent());
        let fits = |&shift: &(i64, i64)| grid.covers(&self.extent().shifted(shift));
        [(0, 0), self.shift_to_centre()].into_iter().find(fits)
    }

    /// Visits the soup's live cells, some more than once.
    pub(super) fn visit_cells(self, seed: &str, mut visit: impl FnMut(i64, i64)) {
        let (digest, symmetry) = (Sha256::digest(seed), self.symmetry);
        if self == Self::new().with_symmetry(symmetry) {
            // Row y is bytes 2y and 2y + 1, with the highest bit leftmost.
            let is_transposed = symmetry.is_transposed(seed);
            for (&rows, last) in digest.as_chunks().0.iter().zip([63, 127, 191, 255]) {
                for at in ones(u64::from_be_bytes(rows)).map(|bit| last - i64::from(bit)) {
                    let (x, y) = if is_transposed {
                        (at >> 4, at & 15)
                    } else {
                        (at & 15, at >> 4)
                    };
                    symmetry.visit_images(x, y, &mut visit);
                }
            }
            return;
        }
        // Each cell in reading order takes 32 bits of the hashes of the digest and a counter.
        let threshold = (u64::from(self.millionths) << 32) / u64::from(FULL);
        let words = (0u32..).flat_map(|counter| {
            let hash = Sha256::new_with_prefix(digest).chain_update(counter.to_be_bytes());
            bytemuck::cast::<[u8; 32], [[u8; 4]; 8]>(hash.finalize().into()).map(u32::from_be_bytes)
        });
        let places = (0..self.size.1).flat_map(|y| (0..self.size.0).map(move |x| (x, y)));
        for ((x, y), word) in places.zip(words) {
            if u64::from(word) < threshold {
                symmetry.visit_images(x.into(), y.into(), &mut visit);
            }
        }
    }
}

fn size_error(text: &str) -> SoupError {
    SoupError::new(
        "size",
        text,
        format!("give WxH, such as 32x20, with sides from 1 to {MAX_SIDE}"),
    )
}

fn density_error(text: &str) -> SoupError {
    SoupError::new(
        "density",
        text,
        "give a number above 0 and up to 1, such as 0.3, or 30%",
    )
}

impl Default for SoupKind {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Display for SoupKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (symmetry, (width, height)) = (self.symmetry, self.size);
        match *self == Self::new().with_symmetry(symmetry) {
            true => write!(f, "{symmetry}"),
            false => write!(f, "{symmetry}/{width}x{height}/{}", self.density()),
        }
    }
}

impl FromStr for SoupKind {
    type Err = SoupError;

    fn from_str(text: &str) -> Result<Self, SoupError> {
        let mut parts = text.splitn(3, '/');
        let kind = Self::new().with_symmetry(parts.next().unwrap_or_default().parse()?);
        let (width, height) = parts.next().map_or(Ok(kind.size), Self::parse_size)?;
        let density = parts
            .next()
            .map_or(Ok(kind.density()), Self::parse_density)?;
        kind.with_size(width, height)?.with_density(density)
    }
}
