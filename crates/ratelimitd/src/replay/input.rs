//! Reads the lines of an access log, in a fixed amount of memory.

use std::io::{self, BufRead, BufReader, Read};

use encoding_rs_io::DecodeReaderBytes;
use flate2::bufread::MultiGzDecoder;

/// The longest line that is read, in bytes, without its line ending.
const MAX_LINE_LEN: usize = 64 << 10;
/// The most bytes that are read in search of the end of a line.
const READ_LIMIT: u64 = (MAX_LINE_LEN + "\r\n".len()) as u64;
/// The first two bytes of every gzip file.
const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];

/// Calls `visit` with the number and the trimmed text of each line that is not blank.
///
/// The text is `None` if the line is too long, or has a carriage return inside it. Servers escape
/// that character, so such a line is really several lines that were saved with CR line endings.
pub fn for_each_line(log: impl Read, mut visit: impl FnMut(u64, Option<&[u8]>)) -> io::Result<()> {
    let mut text = BufReader::new(DecodeReaderBytes::new(gunzip(log)?));
    let mut line = Vec::new();
    for number in 1.. {
        line.clear();
        if text.by_ref().take(READ_LIMIT).read_until(b'\n', &mut line)? == 0 {
            break;
        }
        if !line.ends_with(b"\n") && line.len() > MAX_LINE_LEN {
            text.skip_until(b'\n')?;
            visit(number, None);
            continue;
        }
        let line = line.trim_ascii();
        if !line.is_empty() {
            visit(number, (line.len() <= MAX_LINE_LEN && !line.contains(&b'\r')).then_some(line));
        }
    }
    Ok(())
}

/// Decompresses `input` if it is gzipped. Standard input has no file name to go by.
fn gunzip<'a>(input: impl Read + 'a) -> io::Result<Box<dyn Read + 'a>> {
    let mut input = BufReader::new(input);
    let is_gzipped = input.fill_buf()?.starts_with(&GZIP_MAGIC);
    Ok(if is_gzipped { Box::new(MultiGzDecoder::new(input)) } else { Box::new(input) })
}
