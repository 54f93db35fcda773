//! Reads an MCell file.

use super::{RulesTable, centred};
use crate::{
    base::quote::quoted,
    format::{
        Format, Loaded, ReadError, ReadErrorKind, ReadOptions,
        codecs::metadata::Metadata,
        error::ReadResult,
        input::text::{self, Text},
        runs::{
            reader::{Letters, RunReader, StateReader},
            triplet::Alphabet,
        },
    },
    pattern::Pattern,
    rule::RuleText,
};

/// Under a two-state rule the states are only colours, so the prefixes say nothing.
static COLOURS: Alphabet = Alphabet::new(b".", b"ABCDEFGHIJKLMNOPQRSTUVWX")
    .counted()
    .ignoring(b"abcdefghij");

/// Its `#RULE` is a table of MCell's own, which gives way to a `#GOLLY` before the cells.
const TABLE_GAME: &str = "Rules table";
const GAMES: [&str; 3] = ["Life", "Generations", "Larger than Life"];
/// The games whose rule may fill several lines.
const LONG_GAMES: [&str; 3] = ["Weighted Life", "Weighted Generations", TABLE_GAME];
/// The games in which a state is never just a colour of the live cells.
const COLOURLESS_GAMES: [&str; 2] = [LONG_GAMES[1], TABLE_GAME];

/// The `#RULE` lines of a game whose rule may fill several. They are cut anywhere, even in a number.
#[derive(Default)]
struct LongRule {
    text: Vec<u8>,
    /// The first of them, until they have been read as a rule.
    line: Option<u64>,
}

impl LongRule {
    fn add(&mut self, text: &[u8], line: u64) -> ReadResult<()> {
        const LONGEST: usize = 1 << 20;
        self.line.get_or_insert(line);
        self.text.extend(text);
        match self.text.len() {
            ..=LONGEST => Ok(()),
            _ => Err(ReadError::malformed("the #RULE lines hold more than 1 MiB")),
        }
    }

    /// Returns whether there were any lines to make the rule from.
    fn finish(&mut self, game: &str, metadata: &mut Metadata) -> ReadResult<bool> {
        let Some(line) = self.line.take() else {
            return Ok(false);
        };
        if game != TABLE_GAME {
            // Without a comma, a single field would be the name of a rule.
            let comma = (!self.text.contains(&b',')).then_some(b',');
            self.text.extend(comma);
            (metadata.set_rule(&self.text, Some(line))).map_err(|error| error.at(line))?;
            return Ok(true);
        }
        let table = RulesTable::parse(&self.text).map_err(|error| error.at(line))?;
        let (name, file) = table.rule_file();
        metadata.rule.look_in(file.as_bytes(), line)?;
        metadata.rule.name(&name, Some(line))?;
        Ok(true)
    }
}

pub(crate) fn read(text: &mut Text<'_>, options: &ReadOptions) -> ReadResult<Loaded> {
    let mut metadata = Metadata::new(options);
    let mut runs = StateReader::new(RunReader::new(Default::default(), options)?, options);
    let (mut board, mut wraps, mut game) = (None, false, (GAMES[0], 0));
    let (mut has_rule, mut has_colours, mut prefix) = (false, false, None);
    let (mut long_rule, mut is_gollys) = (LongRule::default(), false);
    text.for_each_line(|line| {
        let plain = text::with_plain_spaces(line.text);
        let key = text::words(&plain).next().unwrap_or_default();
        let rest = &plain[key.len()..];
        let value = rest.trim_ascii();
        let has_states =
            |metadata: &Metadata| metadata.rule.may_have_states() || metadata.rule.is_history();
        let key = &key.to_ascii_uppercase()[..];
        match key {
            b"#GOLLY" if game.0 == TABLE_GAME => long_rule.line = None,
            b"#L" | b"#GOLLY" => has_rule |= long_rule.finish(game.0, &mut metadata)?,
            _ => {}
        }
        match key {
            b"#GAME" => game = (known_game(value)?, line.number),
            b"#RULE" if game.0 == TABLE_GAME && (is_gollys || options.rule.is_some()) => {}
            b"#RULE" if LONG_GAMES.contains(&game.0) && !is_gollys => {
                if has_rule || has_colours {
                    let message =
                        "this game's #RULE lines must all lie between #GAME and the cells";
                    return Err(ReadError::malformed(message));
                }
                long_rule.add(value, line.number)?;
            }
            b"#RULE" | b"#GOLLY" if !has_rule => {
                metadata.set_rule(value, Some(line.number))?;
                (has_rule, is_gollys) = (true, key == b"#GOLLY");
                if has_colours && has_states(&metadata) {
                    let message = "a rule with more than two states must come before the cells";
                    return Err(ReadError::malformed(message));
                }
            }
            b"#BOARD" => board = Some((board_size(value)?, line.number)),
            b"#WRAP" => wraps = value == b"1",
            b"#D" => metadata.add_titled(rest.trim_ascii_end(), b" ")?,
            b"#L" if has_states(&metadata) || COLOURLESS_GAMES.contains(&game.0) => {
                // A line may be wrapped after a prefix.
                let data = [prefix.take().as_slice(), value].concat();
                let mut data = &data[..];
                while let Some(state) = runs.read(&mut data, Letters::MCell)? {
                    metadata.rule.note_state(state, Some(line.number));
                }
                match *data {
                    [] => {}
                    [last] if Letters::MCell.is_prefix(last) => prefix = Some(last),
                    _ => return Err(ReadError::unexpected(data, "in the MCell data")),
                }
            }
            b"#L" => {
                read_data(value, &mut runs.occupied)?;
                has_colours = true;
            }
            [b'#', ..] => {}
            _ => {
                return Err(ReadError::expected(
                    "a line that starts with '#'",
                    line.text,
                ));
            }
        }
        Ok(())
    })?;
    has_rule |= long_rule.finish(game.0, &mut metadata)?;
    if runs.occupied.is_in_count() || prefix.is_some() {
        return Err(ReadError::cut_off("the pattern stops in a run count"));
    }
    if game.0 != GAMES[0] && !has_rule && options.rule.is_none() {
        let message = format!(
            "the MCell game {} needs a #RULE line to name its rule",
            quoted(game.0)
        );
        return Err(ReadError::new(ReadErrorKind::Rule, message).at(game.1));
    }
    let mut loaded = metadata.finish(Format::MCell, runs.finish()?)?;
    if let Some((size, line)) = board {
        let pattern = on_board(loaded.pattern, size, wraps, options);
        loaded.pattern = pattern.map_err(|error| error.at(line))?;
    }
    Ok(loaded)
}

fn known_game(name: &[u8]) -> ReadResult<&'static str> {
    let games = [GAMES, LONG_GAMES].concat();
    let game = games.iter().copied().find(|game| {
        text::words(&name.to_ascii_lowercase()).eq(text::words(game.to_lowercase().as_bytes()))
    });
    game.ok_or_else(|| {
        let games = games.join(", ");
        let message = format!(
            "unsupported MCell game {}; those read are {games}",
            quoted(name)
        );
        ReadError::new(ReadErrorKind::Rule, message)
    })
}

fn board_size(text: &[u8]) -> ReadResult<[u64; 2]> {
    let mut sides = text
        .split(|&byte| byte.eq_ignore_ascii_case(&b'x'))
        .map(|side| text::number(side.trim_ascii()));
    match [sides.next(), sides.next(), sides.next()] {
        [Some(Some(width)), Some(Some(height)), None] => Ok([width, height]),
        _ => Err(ReadError::expected("a board size such as 100x80", text)),
    }
}

fn read_data(mut data: &[u8], runs: &mut RunReader) -> ReadResult<()> {
    loop {
        runs.read(&mut data, &COLOURS)?;
        match data {
            [] => return Ok(()),
            [b'$', rest @ ..] => data = rest,
            _ => return Err(ReadError::unexpected(data, "in the MCell data")),
        }
        runs.end_row()?;
    }
}

/// Gives the pattern the board as its grid, and centres it there, less any blank rows and columns
/// that lead it.
fn on_board(
    mut pattern: Pattern,
    [mut width, mut height]: [u64; 2],
    wraps: bool,
    options: &ReadOptions,
) -> ReadResult<Pattern> {
    // As in Golly, a grid that the rule names wins.
    if !pattern.rule().is_bounded() && options.rule.is_none() {
        let surface = if wraps { 'T' } else { 'P' };
        let text = format!("{}:{surface}{width},{height}", pattern.rule());
        let rule = RuleText::new(&text, true).with_grid_on(pattern.rule().clone())?;
        // A long range may have enlarged it.
        (width, height) = rule.grid().map_or((width, height), |grid| grid.size());
        pattern = pattern.with_rule(rule);
    }
    let Some(bounds) = pattern.bounds() else {
        return Ok(pattern);
    };
    let [x, y] = centred([width, height], &bounds);
    Ok(pattern.shifted(x, y))
}
