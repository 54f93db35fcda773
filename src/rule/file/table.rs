//! `@TABLE`: settings, variables and transitions.

use hashbrown::HashMap;

use super::{
    FILLS_SPACE, Line, RuleFileError, RuleFileErrorKind,
    compile::{self, SetId, Transitions},
    malformed, number_of_states, setting,
    state_set::StateSet,
    symmetry::{NeighbourhoodKind, Symmetry},
};
use crate::{base::quote::quoted, rule::Diagram};

const MAX_VARIABLES: usize = 250_000;

/// Reads the lines that follow the `heading` line.
pub(super) fn parse(
    heading: u64,
    lines: &mut dyn Iterator<Item = Line>,
) -> Result<Diagram, RuleFileError> {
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
        match variable {
            Some((_, definition)) => table.define(definition).map_err(at)?,
            None => table.add(line).map_err(at)?,
        }
    }
    let table = table.map_or_else(|| settings.start(heading), Ok)?;
    let diagram = table.transitions.into_diagram();
    diagram.map_err(|kind| kind.at(heading))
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
        Ok(Table {
            states,
            cells: neighbourhood.inputs().len(),
            symmetry: neighbourhood.symmetry(name).map_err(|kind| kind.at(line))?,
            variables: HashMap::new(),
            transitions: Transitions::new(states, neighbourhood.inputs()),
            has_matched_empty_space: false,
        })
    }
}

struct Table<'a> {
    states: u16,
    /// The centre and its neighbours.
    cells: usize,
    symmetry: Symmetry,
    variables: HashMap<&'a str, Variable>,
    transitions: Transitions,
    has_matched_empty_space: bool,
}

struct Variable {
    /// In the order written, which decides between a bound variable's transitions.
    values: Vec<u8>,
    set: SetId,
}

/// What stands at one place of a transition.
#[derive(Clone, Copy)]
enum Term {
    State(u8),
    Free(SetId),
    /// The index of a variable that is repeated.
    Bound(usize),
}

fn words(text: &str, is_mark: fn(char) -> bool) -> impl Iterator<Item = &str> {
    let words = text.split(move |c: char| is_mark(c) || c.is_whitespace());
    words.filter(|word| !word.is_empty())
}

impl<'a> Table<'a> {
    fn state(&self, word: &str) -> Result<u8, RuleFileErrorKind> {
        match word.parse::<u8>() {
            Ok(state) if u16::from(state) < self.states => Ok(state),
            _ if word.bytes().all(|byte| byte.is_ascii_digit()) => malformed(format!(
                "there is no state {}: the states are 0 to {}",
                quoted(word),
                self.states - 1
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
                Some(other) if self.transitions.set(other.set).split(&set).1.is_empty() => continue,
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
        let set = self.transitions.set_id(set)?;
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
                if self.states <= 10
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

    /// Adds a transition for each choice of the bound variables' values.
    fn add(&mut self, line: &str) -> Result<(), RuleFileErrorKind> {
        let entries = self.entries(line)?;
        let is_repeated = |word| entries.iter().filter(|&&other| other == word).count() > 1;
        let mut bound = entries.clone();
        bound.retain(|&word| is_repeated(word) && self.variables.contains_key(word));
        // As in Golly, the first in alphabetical order changes fastest.
        bound.sort_unstable();
        bound.dedup();
        let term = |(place, word): (usize, &&str)| match self.variables.get(word) {
            None => self.state(word).map(Term::State),
            Some(variable) => match (bound.binary_search(word), &variable.values[..]) {
                (_, &[state]) => Ok(Term::State(state)),
                (Ok(index), _) => Ok(Term::Bound(index)),
                _ if place < self.cells => Ok(Term::Free(variable.set)),
                _ => malformed(format!(
                    "the next state {} has no one value, as it is not among the inputs",
                    quoted(word)
                )),
            },
        };
        let terms = entries.iter().enumerate().map(term);
        let terms = terms.collect::<Result<Vec<_>, _>>()?;
        let values = bound.iter().map(|word| &self.variables[word].values[..]);
        let values: Vec<_> = values.collect();
        let choices: u64 = values.iter().map(|values| values.len() as u64).product();
        self.transitions.make_room(choices)?;
        let (mut chosen, mut sets) = (vec![0; values.len()], vec![0; self.cells]);
        for mut choice in 0..choices as usize {
            for (chosen, values) in chosen.iter_mut().zip(&values) {
                *chosen = values[choice % values.len()];
                choice /= values.len();
            }
            let set = |term: Term| match term {
                Term::State(state) => compile::only(state),
                Term::Bound(index) => compile::only(chosen[index]),
                Term::Free(set) => set,
            };
            sets.iter_mut()
                .zip(&terms)
                .for_each(|(to, &term)| *to = set(term));
            let output = compile::sole_state(set(terms[self.cells]));
            if sets
                .iter()
                .all(|&set| self.transitions.set(set).contains(0))
            {
                if output != 0 && !self.has_matched_empty_space {
                    return malformed(FILLS_SPACE);
                }
                self.has_matched_empty_space = true;
            }
            self.transitions.add(&sets, &self.symmetry, output)?;
        }
        Ok(())
    }
}
