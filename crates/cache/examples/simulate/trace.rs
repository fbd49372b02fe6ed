//! Reads a trace: a text file with one requested key per line.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Read};

use anyhow::{Result, ensure};
use encoding_rs_io::DecodeReaderBytes;
use flate2::bufread::MultiGzDecoder;
use foldhash::fast::RandomState;

/// The longest trace. Each request takes 8 bytes of memory while the simulation runs.
const MAX_REQUESTS: usize = 1_000_000_000;
/// The longest key, in bytes.
const MAX_KEY_LEN: usize = 64 << 10;
/// The most bytes that are read in search of the end of a line.
const READ_LIMIT: u64 = (MAX_KEY_LEN + "\r\n".len()) as u64;
/// The first two bytes of every gzip file.
const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];

pub struct Trace {
    /// The key of each request. To save memory, keys are replaced by numbers, which count from 0
    /// in the order in which the keys first appear.
    pub keys: Vec<u32>,
    /// How many different keys there are.
    pub distinct: u64,
}

/// Reads a trace, which may be gzipped. Blank lines, and spaces around a key, are ignored.
pub fn read(input: impl Read) -> Result<Trace> {
    let mut text = BufReader::new(DecodeReaderBytes::new(gunzip(input)?));
    let mut line = Vec::new();
    let mut keys = Vec::new();
    let mut ids: HashMap<Box<[u8]>, u32, RandomState> = HashMap::default();
    for line_number in 1_u64.. {
        line.clear();
        // The read is bounded, so that a file with no line feeds cannot exhaust memory.
        if text.by_ref().take(READ_LIMIT).read_until(b'\n', &mut line)? == 0 {
            break;
        }
        let key = line.trim_ascii();
        let is_too_long = line.len() > MAX_KEY_LEN && !line.ends_with(b"\n");
        ensure!(
            !is_too_long && !key.contains(&0) && !key.contains(&b'\r'),
            "line {line_number} is not a key: a trace is text with one key of up to 64 KiB per \
             line, and its lines end with LF or CRLF"
        );
        if key.is_empty() {
            continue;
        }
        ensure!(keys.len() < MAX_REQUESTS, "a trace has at most {MAX_REQUESTS} requests");
        keys.push(ids.get(key).copied().unwrap_or_else(|| {
            let id = ids.len() as u32;
            ids.insert(key.into(), id);
            id
        }));
    }
    ensure!(!keys.is_empty(), "there are no keys");
    Ok(Trace { keys, distinct: ids.len() as u64 })
}

/// Decompresses `input` if it is gzipped. It goes by the first bytes, since standard input has no extension.
fn gunzip<'a>(input: impl Read + 'a) -> io::Result<Box<dyn Read + 'a>> {
    let mut input = BufReader::new(input);
    let is_gzipped = input.fill_buf()?.starts_with(&GZIP_MAGIC);
    Ok(if is_gzipped { Box::new(MultiGzDecoder::new(input)) } else { Box::new(input) })
}
