//! Reading a trace. A key is any text, and is replaced by a number.

use std::collections::HashMap;
use std::io::Read;

use anyhow::{Result, ensure};
use foldhash::fast::RandomState;
use text_input::Lines;

/// Each takes 8 bytes while the simulation runs.
const MAX_REQUESTS: usize = 1_000_000_000;

pub struct Trace {
    /// Numbered from 0, as they first appear.
    pub keys: Vec<u32>,
    pub distinct: u64,
}

pub fn read(input: impl Read) -> Result<Trace> {
    let (mut lines, mut keys) = (Lines::new(input)?, Vec::new());
    let mut numbers: HashMap<Box<[u8]>, u32, RandomState> = HashMap::default();
    while let Some(line) = lines.next_line()? {
        let is_text = !line.is_cut && !line.text.contains(&0);
        ensure!(is_text, "line {} is no key: a trace is text, with one key a line", line.number);
        ensure!(keys.len() < MAX_REQUESTS, "a trace has at most {MAX_REQUESTS} requests");
        keys.push(numbers.get(line.text).copied().unwrap_or_else(|| {
            let number = numbers.len() as u32;
            numbers.insert(line.text.into(), number);
            number
        }));
    }
    ensure!(!keys.is_empty(), "there are no keys");
    Ok(Trace { keys, distinct: numbers.len() as u64 })
}
