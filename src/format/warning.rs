//! What a user should know about a file that was read or written all the same.

use std::fmt;

use super::Format;

/// Something that was left out in reading or writing.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Warning {
    /// An RLE file holds several patterns, and no index chose one, so the first was read.
    #[non_exhaustive]
    MorePatterns {
        /// How many it holds in all.
        count: usize,
    },
    /// Words beside the pattern were passed over. None of them could be its cells.
    #[non_exhaustive]
    Skipped {
        /// The first line with such words, from 1.
        line: u64,
        /// The start of them, in quotation marks and fit for printing.
        text: String,
        /// How many lines have any.
        count: u64,
    },
    /// A History or Super file has cells in state 6, which were read as dead under a plain rule.
    Walls,
    /// The format cannot hold these details of the pattern.
    #[non_exhaustive]
    Lost {
        /// The format written.
        format: Format,
        /// What the file lacks.
        details: Vec<Detail>,
    },
    /// A comment was split at its line breaks, or its control characters were spelled out.
    CommentsEscaped,
    /// A History or Super file has states above 1, of which only life and death were kept.
    Markings,
    /// A file has text before or after its pattern, which was not kept.
    TextAround,
    /// The file is sound, but Golly would refuse it or misread it.
    #[non_exhaustive]
    BeyondGolly {
        /// The format written.
        format: Format,
        /// What Golly cannot do.
        limit: GollyLimit,
        /// A format in which Golly opens this pattern, if there is one.
        instead: Option<Format>,
    },
    /// The file holds only the name of its rule, and no rule file of that name is where it would be found.
    RuleFile,
    /// The file holds only the name of its rule, and that name finds another rule.
    #[non_exhaustive]
    OtherRule {
        /// The name.
        name: String,
    },
    /// RLE under the name of a two-state rule has `B` but no `O`, as if a rule file were missing.
    StateTwo,
    /// A word in a rule's table is no variable, and was read as the number that it starts with.
    #[non_exhaustive]
    LenientNumber {
        /// The rule's name.
        name: String,
        /// The line of the first such word, in the file that holds the table.
        line: u64,
        /// That word, in quotation marks and fit for printing.
        text: String,
        /// What it was read as.
        state: u8,
        /// How many such words there are.
        count: u64,
    },
    /// The rule that replaces the file's own has a grid on which every triangle points the other way.
    Triangles,
}

/// What Golly cannot read in some formats.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum GollyLimit {
    /// Coordinates or sizes past 32 bits.
    Coordinates,
    /// Rows of 20,000 cells or more.
    RowLength,
    /// A B0 rule under which empty space alternates.
    AlternatingRule,
    /// A rule that Golly 3.3 lacks, such as HROT or an isotropic hexagonal one.
    Rule,
    /// A rule's table within the pattern's file.
    EmbeddedRule,
    /// Larger than Life.
    LongRange,
    /// Larger than Life on more than 10^8 cells.
    Area,
    /// A grid other than a plane or a torus with no shift.
    Grid,
    /// A comment of about 20,000 bytes on one line, or 10,000 in macrocell.
    CommentLength,
}

/// What a pattern has besides the shape of its cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Detail {
    /// Where it lies.
    Position,
    /// Its generation number.
    Generation,
    /// Its rule and grid.
    Rule,
    /// Its name, author and comments.
    Comments,
    /// The states above 1 of its cells.
    States,
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::MorePatterns { count } => {
                write!(f, "the file holds {count} patterns; the first was read")
            }
            Self::Skipped { line, text, count } => {
                write!(f, "skipped text beside the pattern: {text} on line {line}")?;
                match count {
                    ..=1 => Ok(()),
                    2 => f.write_str(", and 1 more line"),
                    _ => write!(f, ", and {} more lines", count - 1),
                }
            }
            Self::Walls => f.write_str(
                "cells in state 6 were read as dead; in Golly they are walls that kill their neighbours",
            ),
            Self::Lost { format, details } => {
                write!(f, "{format} cannot hold the pattern's")?;
                for (at, detail) in details.iter().enumerate() {
                    let separator = match at {
                        0 => "",
                        _ if at + 1 == details.len() => " or",
                        _ => ",",
                    };
                    write!(f, "{separator} {detail}")?;
                }
                Ok(())
            }
            Self::Markings => f.write_str(
                "the History or Super markings were dropped; only live and dead cells are kept",
            ),
            Self::RuleFile => f.write_str(
                "only the name of its rule is kept; put the rule's file beside the result",
            ),
            Self::OtherRule { name } => write!(
                f,
                "only the name of its rule is kept, and {name} will be read as another rule; rename the rule, or save it as RLE, macrocell or JSON"
            ),
            Self::StateTwo => f.write_str(
                "'B' was read as a dead cell, since the rule of that name has two states; if it is state 2, supply the rule's file",
            ),
            Self::LenientNumber { name, line, text, state, count } => {
                write!(f, "the table of {name} has {text} on line {line}, which is no variable and was read as {state}")?;
                match count {
                    ..=1 => Ok(()),
                    _ => write!(f, "; it has {count} such words"),
                }
            }
            Self::Triangles => f.write_str(
                "every triangle points the other way under this rule, since a grid's top-left cell points down",
            ),
            Self::TextAround => {
                f.write_str("the comments or other text after '!' or around the pattern were dropped")
            }
            Self::BeyondGolly { format, limit, instead } => {
                let what = match limit {
                    GollyLimit::Coordinates => "coordinates past 32 bits",
                    GollyLimit::RowLength => "rows of 20,000 cells or more",
                    GollyLimit::AlternatingRule => "this B0 rule",
                    GollyLimit::LongRange => "Larger than Life",
                    GollyLimit::Area => "Larger than Life on over 10^8 cells",
                    GollyLimit::Grid => "this grid",
                    GollyLimit::CommentLength => "so long a comment on one line",
                    GollyLimit::Rule => {
                        return f.write_str("Golly 3.3 lacks this rule, so it cannot open the file");
                    }
                    GollyLimit::EmbeddedRule => {
                        return f.write_str("the rule's table is saved within the file, where Golly 3.3 does not look for it");
                    }
                };
                write!(f, "Golly cannot read {format} with {what}; ")?;
                match instead {
                    Some(Format::Macrocell) => f.write_str("it opens this pattern as macrocell (.mc)"),
                    Some(_) => f.write_str("it opens this pattern as RLE (.rle)"),
                    None => f.write_str("it opens this pattern in no other format either"),
                }
            }
            Self::CommentsEscaped => f.write_str(
                "line breaks or control characters in the comments were written as plain text",
            ),
        }
    }
}

impl fmt::Display for Detail {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Position => "position",
            Self::Generation => "generation",
            Self::Rule => "rule",
            Self::Comments => "comments",
            Self::States => "cell states",
        })
    }
}
