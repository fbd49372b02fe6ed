//! Saving filters as bytes, and loading them. `docs/formats.md` describes the format. Users store
//! these bytes, so every version of it must stay readable.

use xxhash_rust::xxh3::xxh3_64;

use crate::block::Block;
use crate::blocked::BLOCK_BITS;
use crate::filter::try_filled_vec;
use crate::shape::MAX_BITS;
use crate::{BlockedFilter, BloomFilter, Error, Shape};

const MAGIC: &[u8; 4] = b"GWBF";
const VERSION: u8 = 1;
/// The length in bytes of the header and the checksum together.
const FRAME_LEN: usize = 24 + 8;
/// The number of probes that the lowest allowed rate needs. A header that claims more is rejected,
/// since it would make every lookup slow.
const MAX_PROBES: u16 = 100;

/// Which filter the bytes hold. The number is what is stored.
#[derive(Clone, Copy)]
enum Kind {
    Classic = 0,
    Blocked = 1,
}

/// The filter's parameters, as they are stored before its bits.
struct Header {
    probes: u16,
    seed: u64,
    bits: u64,
}

/// Serialises the header, the words and a checksum of both.
fn write<const N: usize>(
    kind: Kind,
    header: Header,
    words: impl Iterator<Item = [u8; N]>,
) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(FRAME_LEN + (header.bits / 8) as usize);
    bytes.extend(MAGIC);
    bytes.extend([VERSION, kind as u8]);
    bytes.extend(header.probes.to_le_bytes());
    bytes.extend(header.seed.to_le_bytes());
    bytes.extend(header.bits.to_le_bytes());
    words.for_each(|word| bytes.extend(word));
    bytes.extend(xxh3_64(&bytes).to_le_bytes());
    bytes
}

/// Checks the bytes, and splits them into the header and the bits. The size that the header claims
/// is only compared with the real size, so a forged header cannot cause a large allocation.
fn read(kind: Kind, bytes: &[u8]) -> Result<(Header, &[u8]), Error> {
    let mut rest = bytes.strip_prefix(MAGIC).ok_or(Error::NotAFilter)?;
    let [version] = read_field(&mut rest)?;
    if version != VERSION {
        return Err(Error::UnknownVersion(version));
    }
    let [saved_kind] = read_field(&mut rest)?;
    let header = Header {
        probes: u16::from_le_bytes(read_field(&mut rest)?),
        seed: u64::from_le_bytes(read_field(&mut rest)?),
        bits: u64::from_le_bytes(read_field(&mut rest)?),
    };
    let (bits, checksum) = rest.split_last_chunk().ok_or(Error::Damaged)?;
    check_intact(xxh3_64(&bytes[..bytes.len() - checksum.len()]) == u64::from_le_bytes(*checksum))?;
    check_intact(header.bits == bits.len() as u64 * 8)?;
    if saved_kind == kind as u8 { Ok((header, bits)) } else { Err(Error::WrongKind) }
}

/// Removes the first `N` bytes from `bytes`, and returns them.
fn read_field<const N: usize>(bytes: &mut &[u8]) -> Result<[u8; N], Error> {
    let (field, rest) = bytes.split_first_chunk().ok_or(Error::Damaged)?;
    *bytes = rest;
    Ok(*field)
}

/// Returns `Error::Damaged` unless the condition holds.
fn check_intact(holds: bool) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(Error::Damaged) }
}

/// Splits the bytes into one or more words of `N` bytes, and converts each with `parse`.
fn parse_words<const N: usize, T: Default>(
    bytes: &[u8],
    parse: impl Fn(&[u8; N]) -> T,
) -> Result<Vec<T>, Error> {
    let (chunks, rest) = bytes.as_chunks();
    check_intact(!chunks.is_empty() && rest.is_empty() && bytes.len() as u64 <= MAX_BITS / 8)?;
    let mut parsed = chunks.iter().map(parse);
    try_filled_vec(chunks.len() as u64, || parsed.next().unwrap_or_default())
}

impl BloomFilter {
    /// Saves the filter in a versioned, checksummed format that is the same on every platform.
    pub fn to_bytes(&self) -> Vec<u8> {
        let header =
            Header { probes: self.shape.probes as u16, seed: self.seed, bits: self.shape.bits };
        write(Kind::Classic, header, self.words.iter().map(|word| word.to_le_bytes()))
    }

    /// Loads a filter that [`to_bytes`](Self::to_bytes) saved. It allocates at most `bytes.len()`
    /// bytes.
    ///
    /// # Errors
    /// If the bytes are not a complete, unaltered filter of this kind.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let (Header { probes, seed, bits }, bytes) = read(Kind::Classic, bytes)?;
        check_intact((1..=MAX_PROBES).contains(&probes))?;
        let words = parse_words(bytes, |word| u64::from_le_bytes(*word))?;
        Ok(Self { shape: Shape { bits, probes: probes.into() }, seed, words })
    }
}

impl BlockedFilter {
    /// Saves the filter in a versioned, checksummed format that is the same on every platform.
    pub fn to_bytes(&self) -> Vec<u8> {
        let header = Header { probes: 8, seed: 0, bits: self.bits() };
        write(Kind::Blocked, header, self.words().map(u32::to_le_bytes))
    }

    /// Loads a filter that [`to_bytes`](Self::to_bytes) saved. It allocates at most `bytes.len()`
    /// bytes.
    ///
    /// # Errors
    /// If the bytes are not a complete, unaltered filter of this kind.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let (header, bytes) = read(Kind::Blocked, bytes)?;
        check_intact((header.probes, header.seed) == (8, 0))?;
        Self::from_parquet_bitset(bytes)
    }

    /// Returns the bits as a Parquet file stores them, without the Thrift header that comes first.
    pub fn to_parquet_bitset(&self) -> Vec<u8> {
        self.words().flat_map(u32::to_le_bytes).collect()
    }

    /// Loads the bits that follow the Thrift header in a Parquet file. They have no checksum.
    ///
    /// # Errors
    /// If the bytes are not one or more complete blocks of 32 bytes.
    pub fn from_parquet_bitset(bytes: &[u8]) -> Result<Self, Error> {
        let block = |bytes: &[u8; BLOCK_BITS as usize / 8]| {
            Block(std::array::from_fn(|word| u32::from_le_bytes(bytes.as_chunks().0[word])))
        };
        Ok(Self { blocks: parse_words(bytes, block)? })
    }
}
