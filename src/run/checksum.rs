//! A last line that holds the SHA-256 of every byte before it, as a comment.

use std::io::{self, Read, Write};

use sha2::{Digest, Sha256};

const LABEL: &str = "#C sha256 ";

/// The label, 64 hexadecimal digits and a newline.
const LENGTH: usize = LABEL.len() + 65;

fn checksum_line(hash: Sha256) -> String {
    format!("{LABEL}{:x}\n", hash.finalize())
}

pub(super) struct ChecksumWriter<W> {
    to: W,
    hash: Sha256,
}

impl<W: Write> ChecksumWriter<W> {
    pub fn new(to: W) -> Self {
        let hash = Sha256::new();
        Self { to, hash }
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.to.write_all(checksum_line(self.hash).as_bytes())
    }
}

impl<W: Write> Write for ChecksumWriter<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let count = self.to.write(bytes)?;
        self.hash.update(&bytes[..count]);
        Ok(count)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.to.flush()
    }
}

pub(super) struct ChecksumReader<R> {
    from: R,
    hash: Sha256,
    /// The last bytes read, which are not hashed while they may be the checksum.
    tail: Vec<u8>,
}

impl<R: Read> ChecksumReader<R> {
    pub fn new(from: R) -> Self {
        Self {
            from,
            hash: Sha256::new(),
            tail: Vec::new(),
        }
    }

    /// Reads to the end, and says whether the last line is the checksum of the rest.
    pub fn verify(mut self) -> bool {
        io::copy(&mut self, &mut io::sink()).is_ok()
            && self.tail == checksum_line(self.hash).as_bytes()
    }
}

impl<R: Read> Read for ChecksumReader<R> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let count = self.from.read(into)?;
        self.tail.extend(&into[..count]);
        let passed = self.tail.len().saturating_sub(LENGTH);
        self.hash.update(self.tail.drain(..passed).as_slice());
        Ok(count)
    }
}
