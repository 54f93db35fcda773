//! Rule strings: B/S lists, with Hensel's letters or a smaller neighbourhood, MAP, and Wolfram's numbers.

use base64::{
    Engine as _, alphabet,
    engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig},
};

use super::{hensel, hexagonal};
use crate::rule::transition::{CENTRE, Neighbourhood, Transition};

/// How a rule is written, which for B/S lists is also which neighbours they count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Notation {
    Moore,
    Hexagonal,
    VonNeumann,
    Map,
    /// An elementary rule, `W22`: each row is drawn from the one above, and nothing dies.
    Wolfram,
}

impl Notation {
    pub fn neighbours(self) -> Neighbourhood {
        match self {
            Self::Moore | Self::Map | Self::Wolfram => 0b111_101_111,
            Self::Hexagonal => 0b110_101_011,
            Self::VonNeumann => 0b010_101_010,
        }
    }

    /// The letter and one arrangement of each class of `count` neighbours.
    fn classes(self, count: u32) -> Vec<(char, Neighbourhood)> {
        match self {
            Self::Moore => hensel::classes(count).collect(),
            Self::Hexagonal => hexagonal::classes(count),
            _ => Vec::new(),
        }
    }

    /// Every way that `count` of the neighbours can be live.
    fn arrangements(self, count: u32) -> impl Iterator<Item = Neighbourhood> {
        let neighbours = self.neighbours();
        (0..=neighbours)
            .filter(move |around| around & !neighbours == 0 && around.count_ones() == count)
    }
}

/// What is wrong with a rule string.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum NotationError {
    Unknown,
    /// A well-known name that is not built in.
    NeedsFile,
    Unsupported(&'static str),
    Invalid(String),
}

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &alphabet::STANDARD,
    GeneralPurposeConfig::new()
        .with_encode_padding(false)
        .with_decode_padding_mode(DecodePaddingMode::Indifferent)
        .with_decode_allow_trailing_bits(true),
);

/// What follows `MAP`, if the text starts so.
pub(crate) fn map_digits(text: &str) -> Option<&str> {
    let (start, digits) = text.split_at_checked(3)?;
    start.eq_ignore_ascii_case("map").then_some(digits)
}

/// Whether the text is as long as a MAP rule with nothing after it. Its digits can spell anything.
pub(crate) fn is_whole_map(text: &str) -> bool {
    map_digits(text).is_some_and(|digits| matches!(digits.trim_end_matches('=').len(), 6 | 22 | 86))
}

pub(crate) fn parse(
    text: &str,
    is_generations: bool,
) -> Result<(Transition, Notation), NotationError> {
    if let Some(digits) = map_digits(text) {
        // A word such as `Maple` is a name.
        let is_meant = text.starts_with("MAP") || digits.len() >= 20;
        return match parse_map(digits, is_generations) {
            Err(_) if !is_meant => Err(NotationError::Unknown),
            transition => Ok((transition?, Notation::Map)),
        };
    }
    let text = text.to_ascii_lowercase();
    if let Some(number) = text
        .strip_prefix('w')
        .and_then(|digits| digits.parse().ok())
    {
        return Ok((parse_wolfram(number)?, Notation::Wolfram));
    }
    let text = &text[..];
    let (lists, notation) = match text.as_bytes().last() {
        Some(b'h') => (&text[..text.len() - 1], Notation::Hexagonal),
        Some(b'v') => (&text[..text.len() - 1], Notation::VonNeumann),
        _ => (text, Notation::Moore),
    };
    let (birth, survival) = split_lists(lists).ok_or(NotationError::Unknown)?;
    let (birth, survival) = (
        parse_list(birth, notation)?,
        parse_list(survival, notation)?,
    );
    let transition = Transition::from_fn(|around| {
        let list = if around & CENTRE == 0 {
            &birth
        } else {
            &survival
        };
        list[usize::from(around & notation.neighbours())]
    });
    Ok((transition, notation))
}

fn parse_map(digits: &str, is_generations: bool) -> Result<Transition, NotationError> {
    let table = BASE64.decode(digits).unwrap_or_default();
    // The cells that make up an index, from its high bit, each as its bit in a neighbourhood.
    let cells: &[u8] = match table.len() {
        64 => &[8, 7, 6, 5, 4, 3, 2, 1, 0],
        16 if is_generations => &[8, 7, 5, 4, 3, 1, 0],
        // Golly's two-state engines swap the rows of the hexagonal form: S, SE, W, centre, E, NW, N.
        16 => &[1, 0, 5, 4, 3, 8, 7],
        4 => &[7, 5, 4, 3, 1],
        _ => {
            return Err(NotationError::Invalid(
                "MAP takes 86, 22 or 6 base64 characters".into(),
            ));
        }
    };
    Ok(Transition::from_fn(|around| {
        let index = (cells.iter()).fold(0, |index, bit| index << 1 | around >> bit & 1);
        table[usize::from(index / 8)] << (index % 8) >= 0x80
    }))
}

/// The three cells above are the top three bits of a neighbourhood.
const ROW_ABOVE_SHIFT: u32 = 6;

fn parse_wolfram(number: u32) -> Result<Transition, NotationError> {
    if number > 254 || number % 2 == 1 {
        return Err(NotationError::Invalid(
            "W takes an even number up to 254".into(),
        ));
    }
    Ok(Transition::from_fn(|around| {
        around & CENTRE != 0 || number >> (around >> ROW_ABOVE_SHIFT) & 1 == 1
    }))
}

/// The birth and survival lists, without their letters.
pub(super) fn halves(text: &str) -> Option<(&str, &str)> {
    let (first, second) = match text.split_once(['/', '_']) {
        Some(lists) => lists,
        None if text.contains(" s") || text.contains(",s") => text.split_once([' ', ','])?,
        None if text.starts_with('b') => text.split_at(text.find('s').unwrap_or(text.len())),
        None if text.starts_with('s') => text.split_at(text.find('b').unwrap_or(text.len())),
        None => return None,
    };
    let birth_first = first.starts_with('b') || second.starts_with('s');
    let (birth, survival) = if birth_first {
        (first, second)
    } else {
        (second, first)
    };
    let birth = birth.strip_prefix('b').unwrap_or(birth);
    let survival = survival.strip_prefix('s').unwrap_or(survival);
    Some((birth, survival))
}

/// The same, if each could be a list of counts with their letters.
fn split_lists(text: &str) -> Option<(&str, &str)> {
    let (birth, survival) = halves(text)?;
    let is_list = |list: &str| {
        list.chars()
            .next()
            .is_none_or(|first| first.is_ascii_digit())
            && list.chars().all(|c| c.is_ascii_alphanumeric() || c == '-')
    };
    (is_list(birth) && is_list(survival)).then_some((birth, survival))
}

/// Which arrangements of neighbours a list such as `2-a34q` names.
fn parse_list(mut list: &str, notation: Notation) -> Result<[bool; 512], NotationError> {
    let mut named = [false; 512];
    let mut is_negated = [None; 9];
    while let Some(count) = list.chars().next().and_then(|digit| digit.to_digit(10)) {
        let most = notation.neighbours().count_ones();
        if count > most {
            return Err(NotationError::Invalid(format!(
                "neighbour count {count}, but a cell has only {most} neighbours"
            )));
        }
        let letters;
        list = &list[1..];
        (letters, list) = list.split_at(
            list.find(|c: char| c.is_ascii_digit())
                .unwrap_or(list.len()),
        );
        let negated = letters.starts_with('-');
        if *is_negated[count as usize].get_or_insert(negated) != negated {
            return Err(NotationError::Invalid(format!(
                "one list gives the count {count} both with and without '-'; has it lost a '/S'?"
            )));
        }
        let (letters, keep) = letters
            .strip_prefix('-')
            .map_or((letters, !letters.is_empty()), |rest| (rest, false));
        let lettered = lettered_arrangements(count, letters, notation)?;
        for around in notation.arrangements(count) {
            named[usize::from(around)] |= lettered.contains(&around) == keep;
        }
    }
    Ok(named)
}

fn lettered_arrangements(
    count: u32,
    letters: &str,
    notation: Notation,
) -> Result<Vec<Neighbourhood>, NotationError> {
    let (classes, mut arrangements) = (notation.classes(count), Vec::new());
    for letter in letters.chars() {
        let Some(&(_, around)) = classes.iter().find(|&&(known, _)| known == letter) else {
            return Err(NotationError::Invalid(match notation {
                Notation::Moore => format!("Hensel notation has no '{letter}' after {count}"),
                Notation::Hexagonal => "with H, the letters are o, m and p, after 2, 3 or 4".into(),
                _ => "Hensel letters do not go with V".into(),
            }));
        };
        match notation {
            _ if arrangements.contains(&around) => {}
            Notation::Hexagonal => arrangements.extend(hexagonal::orientations(around)),
            _ => arrangements.extend(hensel::orientations(around)),
        }
    }
    Ok(arrangements)
}

/// `MAP` and a bit for each arrangement of a cell and these neighbours, in reading order.
pub(super) fn map(transition: &Transition, neighbours: Neighbourhood) -> String {
    let arrangements = (0..512).filter(|around| around & !(neighbours | CENTRE) == 0);
    let bits: Vec<_> = arrangements
        .map(|at| transition.is_alive_next(at))
        .collect();
    let byte = |bits: &[bool]| bits.iter().fold(0, |byte, &bit| byte << 1 | u8::from(bit));
    let bytes: Vec<_> = bits.chunks(8).map(byte).collect();
    format!("MAP{}", BASE64.encode(bytes))
}

/// With more than two `states`, this is the spelling of a Generations rule.
pub(crate) fn canonical(transition: &Transition, notation: Notation, states: u16) -> String {
    let count = match states {
        2 => String::new(),
        _ => format!("/{states}"),
    };
    let suffix = match notation {
        Notation::Moore => "",
        Notation::Hexagonal => "H",
        Notation::VonNeumann => "V",
        Notation::Wolfram => {
            let births = (0..8).filter(|above| transition.is_alive_next(above << ROW_ABOVE_SHIFT));
            return format!("W{}{count}", births.map(|above| 1 << above).sum::<u32>());
        }
        Notation::Map => return map(transition, notation.neighbours()) + &count,
    };
    let list = |centre| -> String {
        let item = |count| {
            canonical_item(count, notation, |around| {
                transition.is_alive_next(around | centre)
            })
        };
        (0..=notation.neighbours().count_ones()).map(item).collect()
    };
    match states {
        2 => format!("B{}/S{}{suffix}", list(0), list(CENTRE)),
        _ => format!("{}/{}{count}{suffix}", list(CENTRE), list(0)),
    }
}

/// One count of a list, with its letters; empty if it names no arrangement.
fn canonical_item(
    count: u32,
    notation: Notation,
    is_named: impl Fn(Neighbourhood) -> bool,
) -> String {
    if notation.arrangements(count).all(&is_named) {
        return count.to_string();
    }
    let letters = |named| -> String {
        let classes = notation
            .classes(count)
            .into_iter()
            .filter(|&(_, around)| is_named(around) == named);
        classes.map(|(letter, _)| letter).collect()
    };
    let (kept, dropped) = (letters(true), letters(false));
    if kept.is_empty() {
        String::new()
    } else if dropped.len() + 1 < kept.len() {
        format!("{count}-{dropped}")
    } else {
        format!("{count}{kept}")
    }
}
