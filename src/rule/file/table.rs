//! `@TABLE`: settings, variables and transitions.

use std::sync::Arc;

use hashbrown::HashMap;

use super::{
    FILLS_SPACE, Line, RuleFileError, RuleFileErrorKind, Search, Slip, compile,
    list::{Bound, List, Listed, SetId},
    malformed, number_of_states, setting,
    state_set::StateSet,
    symmetry::NeighbourhoodKind,
};
use crate::{base::quote::quoted, rule::Diagram, sys::memory};

const MAX_VARIABLES: usize = 250_000;
const MAX_TRANSITIONS: usize = 4_000_000;

/// The steps that compiling may take before the table is searched instead: about a hundredth of a
/// second, and a few times what it took to read each transition.
const STEPS: usize = 1 << 22;
const STEPS_A_TRANSITION: usize = 1 << 10;

/// Reads the lines that follow the `heading` line.
pub(super) fn parse(
    heading: u64,
    lines: &mut dyn Iterator<Item = Line>,
) -> Result<Diagram, RuleFileError> {
    let (list, slip) = read(heading, lines)?;
    let steps = STEPS_A_TRANSITION.saturating_mul(list.transitions.len());
    let diagram = match compile::diagram(&list, STEPS + steps.min(compile::MAX_STEPS)) {
        Some(diagram) => diagram,
        None => searched(list).map_err(|kind| kind.at(heading))?,
    };
    Ok(diagram.with_slip(slip))
}

pub(super) fn searched(list: List) -> Result<Diagram, RuleFileErrorKind> {
    Ok(Diagram::searched(
        list.states,
        list.inputs,
        Search::new(list)?,
    ))
}

pub(super) fn read(
    heading: u64,
    lines: &mut dyn Iterator<Item = Line>,
) -> Result<(List, Option<Slip>), RuleFileError> {
    let (mut settings, mut table) = (Settings::default(), None);
    for (number, line) in lines {
        let at = |kind: RuleFileErrorKind| kind.at(number);
        let variable = line.split_once(char::is_whitespace);
        let variable = variable.filter(|(word, _)| word.eq_ignore_ascii_case("var"));
        if let (None, Some((keyword, value))) = (variable, setting(line)) {
            let before = settings.values();
            settings.set(&keyword, value, number).map_err(at)?;
            if table.is_some() && settings.values() != before {
                let message = format!("{keyword} cannot change after a variable or a transition");
                return malformed(message).map_err(at);
            }
            continue;
        }
        let table = match &mut table {
            Some(table) => table,
            None => table.insert(settings.start(number)?),
        };
        table.line = number;
        match variable {
            Some((_, definition)) => table.define(definition).map_err(at)?,
            None => table.add(line).map_err(at)?,
        }
    }
    let table = table.map_or_else(|| settings.start(heading), Ok)?;
    Ok((table.list, table.slip))
}

#[derive(Default)]
struct Settings<'a> {
    states: Option<u16>,
    neighbourhood: Option<&'static NeighbourhoodKind>,
    /// With its line: it can be checked only once the neighbourhood is known.
    symmetries: Option<Line<'a>>,
}

impl<'a> Settings<'a> {
    fn values(
        &self,
    ) -> (
        Option<u16>,
        Option<&'static NeighbourhoodKind>,
        Option<String>,
    ) {
        let symmetries = self.symmetries.map(|(_, name)| name.to_ascii_lowercase());
        (self.states, self.neighbourhood, symmetries)
    }

    fn set(&mut self, keyword: &str, value: &'a str, line: u64) -> Result<(), RuleFileErrorKind> {
        // Golly ignores whatever follows the first word.
        let value = value.split_whitespace().next().unwrap_or_default();
        match keyword {
            "n_states" => self.states = Some(number_of_states(value)?),
            "neighborhood" | "neighbourhood" => {
                self.neighbourhood = Some(NeighbourhoodKind::named(value)?)
            }
            "symmetries" => self.symmetries = Some((line, value)),
            _ => {
                return malformed(format!(
                    "expected n_states, neighborhood, symmetries, var or a transition, found {}",
                    quoted(keyword)
                ));
            }
        }
        Ok(())
    }

    /// The table that starts at this line.
    fn start(&self, line: u64) -> Result<Table<'a>, RuleFileError> {
        let missing = |keyword| {
            let message = format!("the table must first give its {keyword}");
            RuleFileErrorKind::Malformed(message).at(line)
        };
        let states = self.states.ok_or_else(|| missing("n_states"))?;
        let neighbourhood = self.neighbourhood.ok_or_else(|| missing("neighborhood"))?;
        let (line, name) = self.symmetries.ok_or_else(|| missing("symmetries"))?;
        let symmetry = neighbourhood.symmetry(name).map_err(|kind| kind.at(line))?;
        let list = List::new(states, neighbourhood.inputs(), symmetry);
        Ok(Table {
            cells: list.inputs.len(),
            variables: HashMap::new(),
            set_ids: list.sets.iter().copied().zip(0..).collect(),
            list,
            has_matched_empty_space: false,
            line,
            slip: None,
        })
    }
}

struct Table<'a> {
    /// The centre and its neighbours.
    cells: usize,
    variables: HashMap<&'a str, Variable>,
    set_ids: HashMap<StateSet, SetId>,
    list: List,
    has_matched_empty_space: bool,
    /// The one that is being read.
    line: u64,
    slip: Option<Slip>,
}

struct Variable {
    /// In the order written, which decides between a bound variable's transitions.
    values: Arc<[u8]>,
    set: SetId,
}

fn words(text: &str, is_mark: fn(char) -> bool) -> impl Iterator<Item = &str> {
    let words = text.split(move |c: char| is_mark(c) || c.is_whitespace());
    words.filter(|word| !word.is_empty())
}

impl<'a> Table<'a> {
    /// As in Golly, a word that only starts with digits means that number.
    fn state(&mut self, word: &str) -> Result<u8, RuleFileErrorKind> {
        let number = word.strip_prefix('+').unwrap_or(word);
        let rest = number.trim_start_matches(|c: char| c.is_ascii_digit());
        let digits = &number[..number.len() - rest.len()];
        match digits.parse::<u8>() {
            Ok(state) if u16::from(state) < self.list.states => {
                if !rest.is_empty() {
                    let first = || Slip {
                        line: self.line,
                        word: quoted(word),
                        state,
                        count: 0,
                    };
                    self.slip.get_or_insert_with(first).count += 1;
                }
                Ok(state)
            }
            _ if rest.is_empty() => malformed(format!(
                "there is no state {}: the states are 0 to {}",
                quoted(word),
                self.list.states - 1
            )),
            _ => malformed(format!(
                "{} is neither a state nor a variable defined above",
                quoted(word)
            )),
        }
    }

    /// Reads `a={1,2,b}`.
    fn define(&mut self, definition: &'a str) -> Result<(), RuleFileErrorKind> {
        let mut words = words(definition, |c| matches!(c, '=' | '{' | '}' | ','));
        let name = words.next().unwrap_or_default();
        let (mut values, mut set) = (Vec::new(), StateSet::default());
        for word in words {
            let more = match self.variables.get(word) {
                Some(other) if self.list.set(other.set).split(&set).1.is_empty() => continue,
                Some(other) => &other.values[..],
                None => &[self.state(word)?],
            };
            values.extend(more.iter().filter(|&&state| !set.contains(state)));
            more.iter().for_each(|&state| set.insert(state));
        }
        if values.is_empty() {
            return malformed("a variable needs a name and states, as in var a={0,1}");
        }
        if self.variables.len() == MAX_VARIABLES {
            let message = format!("a table may have at most {MAX_VARIABLES} variables");
            return Err(RuleFileErrorKind::TooLarge(message));
        }
        let sets = &mut self.list.sets;
        memory::reserve(sets, 1).map_err(|_| RuleFileErrorKind::OutOfMemory)?;
        let set = *self.set_ids.entry(set).or_insert_with(|| {
            sets.push(set);
            sets.len() as SetId - 1
        });
        let values = values.into();
        self.variables.insert(name, Variable { values, set });
        Ok(())
    }

    /// The words of a transition: its inputs and its output.
    fn entries<'l>(&self, line: &'l str) -> Result<Vec<&'l str>, RuleFileErrorKind> {
        let needed = self.cells + 1;
        let mut entries: Vec<_> = words(line, |c| c == ',').take(needed + 1).collect();
        let is_digits = |word: &str| word.bytes().all(|byte| byte.is_ascii_digit());
        let mut found = entries.len();
        match entries[..] {
            [digits, ..]
                if self.list.states <= 10
                    && !line.contains(',')
                    && digits.len() > 1
                    && is_digits(digits) =>
            {
                found = digits.len();
                entries = (0..found.min(needed)).map(|at| &digits[at..=at]).collect();
            }
            // Golly ignores what follows the output. More states are a slip, but words are a remark.
            _ if found > needed => {
                let is_entry = |word| is_digits(word) || self.variables.contains_key(word);
                let more = || words(line, |c| c == ',').skip(needed);
                found = needed
                    + if more().all(is_entry) {
                        more().count()
                    } else {
                        0
                    };
            }
            _ => {}
        }
        if found != needed {
            return malformed(format!(
                "a transition lists the cell, its {} neighbours and its next state, but this has {found} entries, not {needed}",
                self.cells - 1
            ));
        }
        entries.truncate(needed);
        Ok(entries)
    }

    fn add(&mut self, line: &str) -> Result<(), RuleFileErrorKind> {
        let entries = self.entries(line)?;
        let (mut places, mut bound) = ([0; 10], Vec::new());
        for (place, &word) in entries.iter().enumerate() {
            let Some(Variable { values, set }) = self.variables.get(word) else {
                places[place] = self.state(word)?.into();
                continue;
            };
            places[place] = *set;
            let same = (0..entries.len()).filter(|&other| entries[other] == word);
            let places: u16 = same.map(|other| 1 << other).sum();
            if values.len() == 1 || places.trailing_zeros() as usize != place {
                continue;
            } else if place == self.cells {
                return malformed(format!(
                    "the next state {} has no one value, as it is not among the inputs",
                    quoted(word)
                ));
            } else if places.count_ones() > 1 {
                let values = values.clone();
                bound.push((word, Bound { places, values }));
            }
        }
        bound.sort_unstable_by_key(|&(word, _)| word);
        let bound = bound.into_iter().map(|(_, bound)| bound).collect();
        let (transition, list) = (Listed { places, bound }, &mut self.list);
        let mut is_empty =
            |it: &[SetId; 10]| it[..self.cells].iter().all(|&it| list.set(it).contains(0));
        if !self.has_matched_empty_space
            && let Some(places) = transition.find_choice(&|_, value| value == 0, &mut is_empty)
        {
            if list.output(&places) != 0 {
                return malformed(FILLS_SPACE);
            }
            self.has_matched_empty_space = true;
        }
        if list.transitions.len() == MAX_TRANSITIONS {
            let message = format!("a table may have at most {MAX_TRANSITIONS} transitions");
            return Err(RuleFileErrorKind::TooLarge(message));
        }
        memory::reserve(&mut list.transitions, 1).map_err(|_| RuleFileErrorKind::OutOfMemory)?;
        list.transitions.push(transition);
        Ok(())
    }
}
