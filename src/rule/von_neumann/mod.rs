//! Von Neumann's 29-state rule, and Renato Nobili's and Tim Hutton's of 32, in Golly's numbering.
//!
//! Arrows carry signals, ordinary or special, and each kind destroys the other. Confluent cells
//! join and split signals. A signal into empty space sensitizes it, and the next few choose what it
//! becomes. Nobili adds crossings. Hutton makes a wire extend and retract by itself as it builds.

#[cfg(test)]
mod tests;

use super::diagram::{CENTRE_FIRST, Diagram};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Variant {
    Original,
    Nobili,
    Hutton,
}

const GROUND: u8 = 0;
/// The sensitized states, named by the bits received so far.
const S: u8 = 1;
const S0: u8 = 2;
const S1: u8 = 3;
const S00: u8 = 4;
const S01: u8 = 5;
const S10: u8 = 6;
const S11: u8 = 7;
const S000: u8 = 8;
/// The first arrow of each kind. To it are added the heading and [`EXCITED`].
const ORDINARY: u8 = 9;
const SPECIAL: u8 = 17;
const EXCITED: u8 = 4;
/// To this are added 1 if the cell will signal next, and 2 if it signals now.
const CONFLUENT: u8 = 25;
/// To this are added 1 for a signal along the row, and 2 for one along the column.
const CROSSING: u8 = 28;

/// East, north, west or south: each is a left turn from the last.
type Heading = u8;

#[derive(Clone, Copy)]
struct Arrow {
    heading: Heading,
    is_special: bool,
    is_excited: bool,
}

impl Arrow {
    fn of(state: u8) -> Option<Self> {
        (ORDINARY..CONFLUENT).contains(&state).then(|| Self {
            heading: (state - ORDINARY) % 4,
            is_special: state >= SPECIAL,
            is_excited: (state - ORDINARY) & EXCITED != 0,
        })
    }

    fn state(self, is_special: bool, is_excited: bool) -> u8 {
        let first = if is_special { SPECIAL } else { ORDINARY };
        first + self.heading + EXCITED * u8::from(is_excited)
    }
}

/// As much of a neighbour as matters to the centre.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Seen {
    Nothing,
    /// Arrows that point at the centre.
    Ordinary,
    Special,
    QuietOrdinary,
    QuietSpecial,
    /// An arrow that points elsewhere, and so takes a confluent centre's signal.
    Outlet,
    /// A confluent cell that signals to the centre.
    Confluent,
    /// The state, or one like it, of the cell that the centre is building.
    Site(u8),
}

use Seen::{Confluent, Nothing, Ordinary, Outlet, QuietOrdinary, QuietSpecial, Site, Special};

/// The neighbours, by the heading with which their signals arrive.
type Around = [Seen; 4];

impl Variant {
    pub fn diagram(self) -> Option<Diagram> {
        let states = if self == Self::Original { 29 } else { 32 };
        let read = |&(centre, mut around): &(u8, Around), input: usize, state: u8| {
            let heading = match CENTRE_FIRST[input] {
                (0, 0) => return (state, around),
                (-1, _) => 0,
                (_, 1) => 1,
                (1, _) => 2,
                _ => 3,
            };
            around[usize::from(heading)] = self.see(centre, heading, state);
            (centre, around)
        };
        let next = |&(centre, around): &(u8, Around)| match (Arrow::of(centre), self) {
            (Some(arrow), Self::Hutton) => huttons_arrow(arrow, around),
            (Some(arrow), _) => transmitted(arrow, around),
            (None, Self::Hutton) if centre < CONFLUENT => huttons_construction(centre, around),
            (None, _) if centre < CONFLUENT => {
                constructed(centre, count(around, &[Ordinary, Special]) > 0)
            }
            _ if around.contains(&Special) => GROUND,
            (None, Self::Original) => confluent(centre, around),
            (None, Self::Nobili) => nobilis_confluent(centre, around),
            (None, Self::Hutton) => huttons_confluent(centre, around),
        };
        Diagram::build(
            states,
            &CENTRE_FIRST[..5],
            (GROUND, [Nothing; 4]),
            read,
            next,
        )
    }

    fn see(self, centre: u8, heading: Heading, state: u8) -> Seen {
        let seen = match Arrow::of(state) {
            Some(arrow) if arrow.heading != heading => Outlet,
            Some(arrow) => match (arrow.is_special, arrow.is_excited) {
                (false, true) => Ordinary,
                (true, true) => Special,
                (false, false) => QuietOrdinary,
                (true, false) => QuietSpecial,
            },
            None if state > CROSSING && (state - CROSSING) & axis(heading) == 0 => Nothing,
            None if state >= CONFLUENT + 2 => Confluent,
            None => Nothing,
        };
        let is_hutton = self == Self::Hutton;
        match (Arrow::of(centre), seen) {
            // From the cell that it points at, an arrow takes only destruction.
            (Some(arrow), _) if arrow.heading == heading ^ 2 => match state {
                _ if seen == destroyer(arrow) => seen,
                S..=S1 if is_hutton => Site(S),
                GROUND..=S000 if is_hutton => Site(state),
                _ if is_hutton && (SPECIAL..SPECIAL + EXCITED).contains(&state) => Site(SPECIAL),
                _ => Nothing,
            },
            (_, Ordinary | Special) | (Some(_), Confluent) => seen,
            (Some(arrow), QuietOrdinary) if is_hutton && arrow.is_special && arrow.is_excited => {
                seen
            }
            (None, QuietOrdinary | QuietSpecial | Outlet) if centre >= CONFLUENT => seen,
            _ => Nothing,
        }
    }
}

/// A crossing's bit for signals with this heading.
fn axis(heading: Heading) -> u8 {
    1 << (heading % 2)
}

/// The axes along which a neighbour is `seen` so.
fn axes(around: Around, seen: Seen) -> u8 {
    let headings = (0..4).filter(|&heading| around[usize::from(heading)] == seen);
    headings.fold(0, |axes, heading| axes | axis(heading))
}

fn count(around: Around, kinds: &[Seen]) -> usize {
    around.iter().filter(|seen| kinds.contains(seen)).count()
}

fn destroyer(arrow: Arrow) -> Seen {
    if arrow.is_special { Ordinary } else { Special }
}

fn transmitted(arrow: Arrow, around: Around) -> u8 {
    match around.contains(&destroyer(arrow)) {
        true => GROUND,
        false => arrow.state(
            arrow.is_special,
            count(around, &[Ordinary, Special, Confluent]) > 0,
        ),
    }
}

fn constructed(state: u8, bit: bool) -> u8 {
    let [without, with] = match state {
        GROUND => [GROUND, S],
        S => [S0, S1],
        S0 => [S00, S01],
        S1 => [S10, S11],
        S00 => [S000, ORDINARY + 2],
        S01 => [ORDINARY + 3, SPECIAL],
        S10 => [SPECIAL + 1, SPECIAL + 2],
        S11 => [SPECIAL + 3, CONFLUENT],
        _ => [ORDINARY, ORDINARY + 1],
    };
    if bit { with } else { without }
}

/// Whether a confluent cell has ordinary inputs, and all of them are excited.
fn fires(around: Around) -> bool {
    around.contains(&Ordinary) && !around.contains(&QuietOrdinary)
}

fn confluent(state: u8, around: Around) -> u8 {
    let signals_next = state <= CROSSING && (state - CONFLUENT) % 2 == 1;
    CONFLUENT + 2 * u8::from(signals_next) + u8::from(fires(around))
}

/// A crossing with the signals that arrive.
fn crossing(around: Around) -> u8 {
    match axes(around, Ordinary) {
        0 => CONFLUENT,
        axes => CROSSING + axes,
    }
}

/// Two wires cross at a cell with an input and an outlet along each axis. With no outlet, a cell
/// keeps its signals.
fn nobilis_confluent(state: u8, around: Around) -> u8 {
    let outlets = axes(around, Outlet);
    if outlets == 3 && axes(around, Ordinary) | axes(around, QuietOrdinary) == 3 {
        crossing(around)
    } else if outlets == 0 && !fires(around) && state <= CROSSING {
        state
    } else {
        confluent(state, around)
    }
}

/// Any two inputs and two outlets make a crossing, which lasts while signals arrive.
fn huttons_confluent(state: u8, around: Around) -> u8 {
    let inputs = count(around, &[Ordinary, QuietOrdinary, QuietSpecial]);
    let is_crossed = state == CONFLUENT && inputs == 2 && count(around, &[Outlet]) == 2;
    match is_crossed || state > CROSSING {
        true => crossing(around),
        false => confluent(state, around),
    }
}

/// The last arrow of a wire steps back when what it builds is finished. While building, it turns
/// special for each 0, so that the site always knows which way it is fed.
fn huttons_arrow(arrow: Arrow, around: Around) -> u8 {
    let is_fed = count(around, &[Ordinary, Confluent]) > 0;
    let site = around[usize::from(arrow.heading ^ 2)];
    match (arrow.is_special, arrow.is_excited, site) {
        (false, ..) if around.contains(&Special) => GROUND,
        (false, _, Site(S000 | SPECIAL)) | (false, true, Site(S00)) | (false, false, Site(S01))
            if is_fed =>
        {
            GROUND
        }
        (false, true, Site(S11)) => {
            if is_fed {
                S
            } else {
                GROUND
            }
        }
        (false, true, Site(GROUND | S)) if !is_fed => arrow.state(true, true),
        (true, true, Site(GROUND)) => arrow.state(true, around.contains(&Special)),
        (true, true, Site(site @ S..=S000)) if count(around, &[Ordinary, QuietOrdinary]) > 0 => {
            let bit = around.contains(&Ordinary);
            match (site <= S00, bit) {
                (true, _) => arrow.state(!bit, true),
                (false, true) => GROUND,
                (false, false) => arrow.state(false, false),
            }
        }
        _ => transmitted(arrow, around),
    }
}

/// An ordinary signal is a 1, and a new arrow's heading is relative to that of the signal.
fn huttons_construction(state: u8, around: Around) -> u8 {
    let bit = around.contains(&Ordinary);
    let first = around
        .iter()
        .position(|seen| matches!(seen, Ordinary | Special));
    let Some(heading) = first else {
        // No wire leaves a site without a signal; these are the states that Golly gives there.
        return match state {
            S01 => S11,
            S10 => SPECIAL,
            S11 => ORDINARY + EXCITED + 2,
            S000 => S000,
            _ => constructed(state, false),
        };
    };
    match (state, bit) {
        (GROUND, false) => ORDINARY + heading as u8,
        // Likewise where both kinds of signal arrive at once.
        (S01, true) if around[heading] == Special => CONFLUENT + heading as u8,
        _ => {
            let built = constructed(state, bit);
            Arrow::of(built).map_or(built, |arrow| {
                let heading = (arrow.heading + heading as u8) % 4;
                Arrow { heading, ..arrow }.state(arrow.is_special, false)
            })
        }
    }
}
