//! Rows of cells as people draw or export them: `.O.`, `#.#`, `0,1,0` or `0.0e+00 1.0e+00`.

use crate::format::{ReadError, ReadOptions, input::text::words};

/// Unseparated rows are made of these.
pub(crate) const DEAD: &[u8] = b".0";
pub(crate) const LIVE: &[u8] = b"O*oXx#1";

/// How the rows of one grid are written. It is judged from all of them, or the first of many.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Style {
    /// A space stands for any white space.
    separator: Option<u8>,
    /// The empty columns that a spreadsheet has on the left.
    margin: usize,
    /// No dead cell is spelled out, so the empty fields are the dead cells.
    pub(super) empty_is_dead: bool,
    has_decimal_commas: bool,
    pub(super) has_digits: bool,
    /// Its empty lines only set the rows apart, though its style could have made them rows.
    is_spaced_out: bool,
    /// How many states there are besides dead and live. They are written as numbers.
    pub extra_states: u8,
}

impl Style {
    /// Any cells of the rule that the caller gives, as the fields of a matrix are written.
    pub fn under(options: &ReadOptions) -> Self {
        Self::with_extra_states((options.rule.as_ref()).map_or(0, |rule| (rule.states() - 2) as u8))
    }

    pub(super) fn with_extra_states(extra_states: u8) -> Self {
        Self {
            separator: Some(b' '),
            extra_states,
            ..Self::default()
        }
    }

    /// The style of these rows, with the same states. Fails, with the reason, if they can be read in two ways.
    pub fn of(self, rows: &[&[u8]]) -> Result<Self, &'static str> {
        let holds = |bytes: &[u8]| rows.iter().any(|row| row.iter().any(|b| bytes.contains(b)));
        let separator = rows.iter().find_map(|row| separator(row));
        let mut style = Self {
            separator,
            has_decimal_commas: rows.len() > 1,
            has_digits: holds(b"0123456789"),
            ..self
        };
        let spells_dead = rows.iter().any(|row| {
            let mut fields = style.fields(row);
            fields.any(|field| style.state(field) == Some(0))
        });
        if !spells_dead && separator == Some(b' ') && !style.has_digits && holds(LIVE) {
            return Err(
                "the spaces could part the cells or be dead cells; write dead cells as '.'",
            );
        }
        if !spells_dead && holds(b"Xx") && holds(b"Oo") {
            return Err("either X or O could be the live cells; write dead cells as '.'");
        }
        if holds(b"1") && holds(b"Oo") {
            return Err("beside 1, the letter O could be a live cell or a mistyped 0");
        }
        let is_letter = |field: &[u8]| matches!(field, b"X" | b"x" | b"*" | b"#");
        if holds(b"1") && rows.iter().any(|row| style.fields(row).any(is_letter)) {
            return Err("beside 1, an X, * or # could be a live cell or a remark");
        }
        if let Some(separator) = separator.filter(|&separator| separator != b' ') {
            if let [line] = rows
                && holds_rows(line, separator)
            {
                return Err("this line could be one row or several; put each row on its own line");
            }
            let columns = |row: &[u8]| row.split(|&byte| byte == separator).count();
            style.empty_is_dead = !spells_dead
                && rows.len() > 1
                && rows.iter().all(|row| columns(row) == columns(rows[0]))
                && rows
                    .iter()
                    .any(|row| style.fields(row).any(<[u8]>::is_empty));
            if !style.empty_is_dead {
                let margin = |row: &&[u8]| style.fields(row).position(|field| !field.is_empty());
                style.margin = rows.iter().filter_map(margin).min().unwrap_or(0);
            }
        }
        Ok(style)
    }

    /// Judges the empty lines among these, which start at the first row. They are spacing where a
    /// dead row would have been spelled out, but never in a drawing that a `!` comment has
    /// declared to be plaintext.
    pub fn spaced_as(mut self, lines: &[&[u8]], is_declared: bool) -> Self {
        let is_empty = |line: &[u8]| line.trim_ascii().is_empty();
        let rows = || {
            lines
                .iter()
                .map(|line| line.trim_ascii())
                .filter(|row| !row.is_empty())
        };
        self.is_spaced_out = if self.is_drawing() {
            // In plaintext's own letters an empty line is a row, unless every row has one.
            let is_plaintext = rows().flatten().any(|byte| b"Oo*".contains(byte));
            let is_double_spaced = rows().count() > 2
                && lines
                    .windows(2)
                    .all(|pair| is_empty(pair[0]) || is_empty(pair[1]));
            is_spelled_out(&rows().collect::<Vec<_>>())
                && !is_declared
                && (is_double_spaced || !is_plaintext)
        } else {
            // A dead row of a table with tabs is white space too.
            self.separator != Some(b'\t')
                || lines.iter().any(|line| line.is_empty())
                    && !lines
                        .iter()
                        .any(|line| is_empty(line) && line.contains(&b'\t'))
        };
        self
    }

    /// Whether the cells are drawn side by side, and not numbers or fields.
    pub fn is_drawing(&self) -> bool {
        self.separator.is_none() && !self.has_digits
    }

    /// Whether an empty line is a row of dead cells.
    pub fn has_blank_rows(&self) -> bool {
        (self.empty_is_dead || self.is_drawing()) && !self.is_spaced_out
    }

    pub fn is_separated(&self) -> bool {
        self.separator.is_some()
    }

    /// Whether a line holds no cell, like the `,,,` of a spreadsheet's empty row.
    pub fn is_blank(&self, line: &[u8]) -> bool {
        !self.empty_is_dead && is_blank(line)
    }

    /// The text of each cell of a row.
    pub fn fields<'a>(&self, row: &'a [u8]) -> Box<dyn Iterator<Item = &'a [u8]> + 'a> {
        let row = match self.empty_is_dead {
            true => row,
            false => without_trailing_separators(row),
        };
        let Some(separator) = self.separator else {
            let cells = unquoted(row.trim_ascii());
            return match is_one_number(cells) {
                true => Box::new([cells].into_iter()),
                false => Box::new(cells.chunk_by(|_, next| is_utf8_continuation(*next))),
            };
        };
        let fields = row.split(move |&byte| byte == separator).skip(self.margin);
        Box::new(fields.map(<[u8]>::trim_ascii).flat_map(move |field| {
            let words = field.split(u8::is_ascii_whitespace);
            words.filter(move |word| !word.is_empty() || field.is_empty() && separator != b' ')
        }))
    }

    /// The state of a field, if it is a cell.
    pub fn state(&self, field: &[u8]) -> Option<u8> {
        match unquoted(field) {
            [] => self.empty_is_dead.then_some(0),
            [cell] if LIVE.contains(cell) || DEAD.contains(cell) => {
                Some(LIVE.contains(cell).into())
            }
            word if word.eq_ignore_ascii_case(b"true") => Some(1),
            word if word.eq_ignore_ascii_case(b"false") => Some(0),
            // `01` is two cells that have lost their separator, not a number.
            [b'0', digits @ ..] if digits.iter().all(u8::is_ascii_digit) => None,
            number => {
                let number = str::from_utf8(number).ok()?;
                let value: f64 = match self.has_decimal_commas && number.contains(',') {
                    true => number.replace(',', ".").parse().ok()?,
                    false => number.parse().ok()?,
                };
                let state = value as u8;
                (f64::from(state) == value && state <= 1 + self.extra_states).then_some(state)
            }
        }
    }

    /// The cells of a line taken alone, if it is a row of some grid with these states.
    pub(super) fn row(self, line: &[u8]) -> Option<Vec<u8>> {
        let style = Self {
            separator: separator(line),
            has_decimal_commas: true,
            ..self
        };
        let fields = style.fields(line).filter(|field| !field.is_empty());
        let cells: Vec<_> = fields
            .map(|field| style.state(field))
            .collect::<Option<_>>()?;
        (!cells.is_empty()).then_some(cells)
    }

    /// The error for a field that has no state.
    pub fn not_a_cell(&self, field: &[u8]) -> ReadError {
        let last = 1 + self.extra_states;
        match Self::with_extra_states(u8::MAX - 1).state(field) {
            Some(_) => {
                ReadError::expected(&format!("one of the rule's states, 0 to {last}"), field)
            }
            None => ReadError::expected("a cell such as 0 or 1", field),
        }
    }
}

/// Whether a drawing plainly spells out its dead cells: its rows are of one length, and one ends in `.`.
pub(super) fn is_spelled_out(rows: &[&[u8]]) -> bool {
    rows.iter().all(|row| row.len() == rows[0].len()) && rows.iter().any(|row| row.ends_with(b"."))
}

/// What parts the cells of a row. Beside a semicolon or a tab, a comma may be a decimal point.
pub(super) fn separator(row: &[u8]) -> Option<u8> {
    let row = without_trailing_separators(row).trim_ascii_start();
    let has_spaced_commas = || row.windows(2).any(|pair| pair == b",\t");
    b";\t,| ".iter().copied().find(|&byte| {
        memchr::memchr(byte, row).is_some() && !(byte == b'\t' && has_spaced_commas())
    })
}

/// Whether a line is like `0 1; 1 0`: two or more of its fields hold several cells.
fn holds_rows(line: &[u8], separator: u8) -> bool {
    let fields = line.split(|&byte| byte == separator);
    let mut rows = fields.filter(|field| words(field).nth(1).is_some() && is_row(field));
    rows.nth(1).is_some()
}

fn is_padding(byte: &u8) -> bool {
    byte.is_ascii_whitespace() || b",;|".contains(byte)
}

/// Whether a line holds nothing but separators.
pub(crate) fn is_blank(line: &[u8]) -> bool {
    line.iter().all(is_padding)
}

fn without_trailing_separators(row: &[u8]) -> &[u8] {
    let last = row.iter().rposition(|byte| !is_padding(byte));
    &row[..last.map_or(0, |last| last + 1)]
}

fn unquoted(field: &[u8]) -> &[u8] {
    match field {
        [b'"', inner @ .., b'"'] | [b'\'', inner @ .., b'\''] => inner,
        _ => field,
    }
}

fn is_utf8_continuation(byte: u8) -> bool {
    byte & 0xc0 == 0x80
}

/// A grid of one column has no separator, yet its `1.0` is not three cells.
pub(crate) fn is_one_number(row: &[u8]) -> bool {
    match row {
        [b'0'..=b'9', b'.', b'0'..=b'9', rest @ ..] => !rest.contains(&b'.') && row.contains(&b'0'),
        [b'0'..=b'9', b'e' | b'E', ..] => true,
        _ => false,
    }
}

/// Whether a line taken alone is a row of dead and live cells.
pub(super) fn is_row(line: &[u8]) -> bool {
    Style::default().row(line).is_some()
}

/// Whether a line is a row, or was meant as one. Such a line must be refused, and never be passed
/// over as a title or a comment.
pub(crate) fn resembles_row(line: &[u8]) -> bool {
    let count = |is: fn(&u8) -> bool| line.iter().filter(|byte| is(byte)).count();
    let cells = count(|byte| byte.is_ascii_digit() || b".*#$oOxX".contains(byte));
    let others = count(|byte| !is_padding(byte)) - cells;
    let is_word = line.trim_ascii().iter().all(u8::is_ascii_alphabetic);
    let is_number = |field: &&[u8]| {
        field.first().is_some_and(u8::is_ascii_digit) && Style::default().state(field).is_some()
            || field.eq_ignore_ascii_case(b"nan")
    };
    let has_a_number = |separator: u8| {
        let mut fields = line.split(|&byte| byte == separator);
        line.contains(&separator) && fields.any(|field| is_number(&field.trim_ascii()))
    };
    let is_mostly_numbers = || 2 * words(line).filter(is_number).count() > words(line).count();
    if is_date(line) {
        return false;
    }
    // A title has a word in it. Six bytes are two or three letters of another script.
    let is_wordless = count(|byte| byte.is_ascii_alphabetic() && !b"OX".contains(byte)) == 0
        && count(|byte| !byte.is_ascii()) < 6;
    is_wordless && count(u8::is_ascii_alphanumeric) > 0
        || cells > 0 && cells >= if is_word { 3 } else { 2 } * others
        || b",;\t".iter().copied().any(has_a_number)
        || is_mostly_numbers()
        || is_row(line)
}

/// A `!` line, or a `#` line that is not a row of cells.
pub(crate) fn is_comment(line: &[u8]) -> bool {
    let is_drawn = |byte: &u8| b".#".contains(byte);
    match line.trim_ascii_start() {
        [b'!', ..] => true,
        [b'#', rest @ ..] if !rest.iter().all(is_drawn) => {
            let mistyped = rest.first().is_some_and(is_drawn) && resembles_row(line);
            !mistyped && !is_spreadsheet_error(rest) && !is_row(line)
        }
        _ => false,
    }
}

/// What follows the `#` of `#N/A`, `#DIV/0!` or `#NAME?`.
fn is_spreadsheet_error(text: &[u8]) -> bool {
    match text.split(is_padding).next().unwrap_or_default() {
        [name @ .., b'!' | b'?'] => name.len() > 2 && !name.iter().any(u8::is_ascii_lowercase),
        name => name == b"N/A",
    }
}

fn is_date(line: &[u8]) -> bool {
    let date = line
        .trim_ascii()
        .split(is_padding)
        .next()
        .unwrap_or_default();
    let parts = date.split(|byte| b"-/".contains(byte));
    parts
        .map(|part| !part.is_empty() && part.iter().all(u8::is_ascii_digit))
        .eq([true; 3])
}
