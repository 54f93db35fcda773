//! What is left of `--memory` while boards are held.

use sparselife::{Engine, Options, board::Board};

use crate::cli::exit::Limit;

/// So little is lost among the memory that any process has.
const ALWAYS_FREE: usize = 1 << 20;

#[derive(Clone, Copy, Debug)]
pub struct Room(Option<usize>);

impl Room {
    pub fn new(limit: Option<usize>) -> Self {
        Self(limit.map(|bytes| bytes.max(ALWAYS_FREE)))
    }

    pub fn exhausted() -> Limit {
        Limit("the board does not fit in the memory limit; raise --memory".into())
    }

    pub fn bytes(self) -> usize {
        self.0.unwrap_or(usize::MAX)
    }

    /// The room that is left while that many bytes are held.
    pub fn beside(self, bytes: usize) -> Result<Self, Limit> {
        let left = self
            .0
            .map(|room| room.checked_sub(bytes).ok_or_else(Self::exhausted));
        left.transpose().map(Self)
    }

    pub fn beside_copies(self, copies: usize, board: &Board) -> Result<Self, Limit> {
        self.beside(Board::memory_for(board.height(), board.width()).saturating_mul(copies))
    }

    /// An engine gets half, since its cells are copied in and out.
    pub fn options(self, engine: Engine) -> Options {
        let options = Options::new().engine(engine);
        self.0.map_or(options, |bytes| options.memory(bytes / 2))
    }
}
