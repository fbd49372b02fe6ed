//! Reads text as people save it: gzipped or not, with any BOM and line ending.
//!
//! ```
//! let mut lines = text_input::Lines::new(&b"\xef\xbb\xbfone\r\n\r\n two \rthree"[..])?;
//! assert_eq!(lines.next_line()?.map(|line| line.text), Some(&b"one"[..]));
//! assert_eq!(lines.next_line()?.map(|line| (line.number, line.text)), Some((3, &b"two"[..])));
//! # Ok::<(), std::io::Error>(())
//! ```

#![forbid(unsafe_code)]

use std::io::{self, BufRead, BufReader, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::MultiGzDecoder;

/// The most bytes of a line that are kept.
pub const MAX_LINE: usize = 1 << 16;
const GZIP: [u8; 2] = [0x1f, 0x8b];

/// The same text without its BOM, and in UTF-8 if the BOM says that it is UTF-16.
pub fn decoded(input: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input)
}

/// A line that is not blank.
#[derive(Debug, Clone, Copy)]
pub struct Line<'a> {
    /// As an editor counts, from 1.
    pub number: u64,
    /// Without the spaces around it.
    pub text: &'a [u8],
    /// Whether it was longer than [`MAX_LINE`], and this is only its start.
    pub is_cut: bool,
}

/// The lines of a stream of any size, in fixed memory.
#[expect(missing_debug_implementations, reason = "a reader has nothing to show")]
pub struct Lines<'a> {
    input: BufReader<Box<dyn Read + 'a>>,
    line: Vec<u8>,
    number: u64,
    after_return: bool,
}

impl<'a> Lines<'a> {
    /// # Errors
    /// If the start of `input` cannot be read.
    pub fn new(input: impl Read + 'a) -> io::Result<Self> {
        let mut input = BufReader::with_capacity(MAX_LINE, input);
        let text: Box<dyn Read> = match input.fill_buf()?.starts_with(&GZIP) {
            true => Box::new(decoded(MultiGzDecoder::new(input))),
            false => Box::new(decoded(input)),
        };
        let input = BufReader::with_capacity(MAX_LINE, text);
        Ok(Self { input, line: Vec::new(), number: 0, after_return: false })
    }

    /// The next line that is not blank.
    ///
    /// # Errors
    /// If the input cannot be read, or its compression is damaged.
    pub fn next_line(&mut self) -> io::Result<Option<Line<'_>>> {
        while self.read_line()? {
            if !self.line.trim_ascii().is_empty() {
                let is_cut = self.line.len() > MAX_LINE;
                self.line.truncate(MAX_LINE);
                return Ok(Some(Line {
                    number: self.number,
                    text: self.line.trim_ascii(),
                    is_cut,
                }));
            }
        }
        Ok(None)
    }

    /// Tells whether there was one.
    fn read_line(&mut self) -> io::Result<bool> {
        self.line.clear();
        self.number += 1;
        if self.after_return && self.input.fill_buf()?.starts_with(b"\n") {
            self.input.consume(1);
        }
        loop {
            let buffer = self.input.fill_buf()?;
            if buffer.is_empty() {
                return Ok(!self.line.is_empty());
            }
            let end = memchr::memchr2(b'\n', b'\r', buffer);
            let length = end.unwrap_or(buffer.len());
            self.line.extend(&buffer[..length.min(MAX_LINE + 1 - self.line.len())]);
            self.after_return = buffer.get(length) == Some(&b'\r');
            self.input.consume(length + usize::from(end.is_some()));
            if end.is_some() {
                return Ok(true);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use flate2::Compression;
    use flate2::read::GzEncoder;

    use super::*;

    fn read(input: impl Read) -> Vec<(u64, usize, bool)> {
        let mut lines = Lines::new(input).unwrap();
        let next = || lines.next_line().unwrap().map(|it| (it.number, it.text.len(), it.is_cut));
        std::iter::from_fn(next).collect()
    }

    #[test]
    fn every_way_of_saving_gives_the_same_lines() {
        let gzip = |text: &'static str| GzEncoder::new(text.as_bytes(), Compression::fast());
        let wide: Vec<u8> = "\u{feff}a\n\nbc".encode_utf16().flat_map(u16::to_le_bytes).collect();
        let expected = [(1, 1, false), (3, 2, false)];
        for text in ["a\n\nbc\n", "a\r\n\r\nbc", "a\r\rbc\r", "\u{feff}a \n\t\n bc"] {
            assert_eq!(read(text.as_bytes()), expected, "{text:?}");
        }
        assert_eq!(read(&wide[..]), expected);
        assert_eq!(read(gzip("a\n").chain(gzip("\nbc"))), expected);
    }

    #[test]
    fn a_huge_line_is_cut_and_the_next_is_whole() {
        let input = io::repeat(b'x').take(1 << 20).chain(&b"\nab"[..]);
        assert_eq!(read(input), [(1, MAX_LINE, true), (2, 2, false)]);
    }
}
