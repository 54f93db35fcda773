//! No text panics the board's parser, and whatever it reads is a sound board that prints as itself.

#![no_main]

use sparselife::board::Board;

libfuzzer_sys::fuzz_target!(|text: &str| {
    match Board::parse_within(text.as_bytes(), 1 << 16) {
        Ok(board) => assert_eq!(board.to_string().parse(), Ok(board)),
        Err(error) => assert!(!error.to_string().contains(['\x1b', '\r', '\n'])),
    }
});
