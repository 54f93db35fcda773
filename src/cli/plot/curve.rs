//! Samples for a plot, in bounded memory however long the run.

use sparselife::BigUint;

/// Several points for each column of pixels.
const MAX_POINTS: usize = 1 << 13;

/// Half of what the comments of a pattern file may take.
const MAX_ENCODED_BYTES: usize = 4 << 20;

/// A generation and its population.
pub type Point = (BigUint, BigUint);

/// Consecutive samples are gathered in buckets, each of which keeps its lowest and its highest: so
/// no peak or trough is lost. When there are too many buckets, they merge in pairs.
#[derive(Debug, Default)]
pub struct Curve {
    buckets: Vec<Bucket>,
    /// A bucket holds 2^`merges` samples.
    merges: u32,
    samples: u64,
    /// The first sample and the last.
    ends: Option<[Point; 2]>,
}

#[derive(Clone, Debug)]
struct Bucket {
    lowest: Point,
    highest: Point,
}

impl Bucket {
    fn absorb(&mut self, point: &Point) {
        if point.1 < self.lowest.1 {
            self.lowest.clone_from(point);
        } else if point.1 > self.highest.1 {
            self.highest.clone_from(point);
        }
    }
}

impl Curve {
    pub fn add(&mut self, generation: &BigUint, population: BigUint) {
        let point = (generation.clone(), population);
        if (self.samples >> self.merges) as usize == MAX_POINTS / 2 {
            self.merge();
        }
        match self.buckets.get_mut((self.samples >> self.merges) as usize) {
            Some(bucket) => bucket.absorb(&point),
            None => self.buckets.push(Bucket {
                lowest: point.clone(),
                highest: point.clone(),
            }),
        }
        self.samples += 1;
        match &mut self.ends {
            Some([_, last]) => *last = point,
            None => self.ends = Some([point.clone(), point]),
        }
    }

    fn merge(&mut self) {
        let merged = self.buckets.as_chunks().0.iter().map(|[first, second]| {
            let mut both = first.clone();
            both.absorb(&second.lowest);
            both.absorb(&second.highest);
            both
        });
        self.buckets = merged.collect();
        self.merges += 1;
    }

    /// The curve as one line for a checkpoint, unless it is empty or too long for one: `merges`,
    /// `samples`, then the points of `ends` and of each bucket. Stored files hold it.
    pub fn encode(&self) -> Option<String> {
        let extremes = self
            .buckets
            .iter()
            .flat_map(|bucket| [&bucket.lowest, &bucket.highest]);
        let mut text = format!("{} {}", self.merges, self.samples);
        for (generation, population) in self.ends.as_ref()?.iter().chain(extremes) {
            text += &format!(" {generation} {population}");
            if text.len() > MAX_ENCODED_BYTES {
                return None;
            }
        }
        Some(text)
    }

    pub fn decode(text: &str) -> Option<Self> {
        let mut words = text.split(' ');
        let merges: u32 = words
            .next()?
            .parse()
            .ok()
            .filter(|&merges| merges < u64::BITS)?;
        let samples: u64 = words.next()?.parse().ok()?;
        let numbers: Vec<BigUint> = words.map(|word| word.parse().ok()).collect::<Option<_>>()?;
        let mut pairs =
            (numbers.as_chunks().0.iter().cloned()).map(|[a, b, c, d]| [(a, b), (c, d)]);
        let ends = Some(pairs.next()?);
        let buckets: Vec<_> = pairs
            .map(|[lowest, highest]| Bucket { lowest, highest })
            .collect();
        let is_whole = buckets.len() as u64 == samples.div_ceil(1 << merges);
        is_whole.then_some(Self {
            buckets,
            merges,
            samples,
            ends,
        })
    }

    /// The points to join, in order.
    pub fn points(&self) -> Vec<Point> {
        let extremes = self
            .buckets
            .iter()
            .flat_map(|bucket| [&bucket.lowest, &bucket.highest]);
        let mut points: Vec<_> = extremes
            .chain(self.ends.iter().flatten())
            .cloned()
            .collect();
        points.sort();
        points.dedup();
        points
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_run_keeps_its_ends_and_a_spike_of_one_generation() {
        let mut curve = Curve::default();
        let population = |generation| {
            if generation == 77_777 {
                500
            } else {
                10 + generation % 3
            }
        };
        for generation in 1..=200_000u32 {
            curve.add(&generation.into(), population(generation).into());
        }
        let points = curve.points();
        assert!(points.len() <= MAX_POINTS + 2);
        for generation in [1, 77_777, 200_000] {
            assert!(points.contains(&(generation.into(), population(generation).into())));
        }
    }
}
