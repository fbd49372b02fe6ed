//! Filters as bytes. `docs/formats.md` describes them, and every version must stay readable.

use xxhash_rust::xxh3::xxh3_64;

use crate::block::Block;
use crate::blocked::BLOCK_BITS;
use crate::filter::filled;
use crate::shape::MAX_BITS;
use crate::{BlockedFilter, BloomFilter, Error, Shape};

const MAGIC: &[u8; 4] = b"GWBF";
const VERSION: u8 = 1;
/// The header and the checksum.
const FRAME_LEN: usize = 24 + 8;
/// What the lowest rate needs. More would only make a loaded filter slow.
const MAX_PROBES: u16 = 100;

#[derive(Clone, Copy)]
enum Kind {
    Classic = 0,
    Blocked = 1,
}

struct Header {
    probes: u16,
    seed: u64,
    bits: u64,
}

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

/// The header, and the bits. The header's size is only ever compared with theirs, never trusted.
fn read(kind: Kind, bytes: &[u8]) -> Result<(Header, &[u8]), Error> {
    let mut rest = bytes.strip_prefix(MAGIC).ok_or(Error::NotAFilter)?;
    let [version] = take(&mut rest)?;
    if version != VERSION {
        return Err(Error::UnknownVersion(version));
    }
    let [saved_kind] = take(&mut rest)?;
    let header = Header {
        probes: u16::from_le_bytes(take(&mut rest)?),
        seed: u64::from_le_bytes(take(&mut rest)?),
        bits: u64::from_le_bytes(take(&mut rest)?),
    };
    let (bits, checksum) = rest.split_last_chunk().ok_or(Error::Damaged)?;
    intact(xxh3_64(&bytes[..bytes.len() - checksum.len()]) == u64::from_le_bytes(*checksum))?;
    intact(header.bits == bits.len() as u64 * 8)?;
    if saved_kind == kind as u8 { Ok((header, bits)) } else { Err(Error::WrongKind) }
}

fn take<const N: usize>(bytes: &mut &[u8]) -> Result<[u8; N], Error> {
    let (field, rest) = bytes.split_first_chunk().ok_or(Error::Damaged)?;
    *bytes = rest;
    Ok(*field)
}

fn intact(holds: bool) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(Error::Damaged) }
}

/// The bytes as one or more words of `N`, each read by `parse`.
fn words<const N: usize, T: Default>(
    bytes: &[u8],
    parse: impl Fn(&[u8; N]) -> T,
) -> Result<Vec<T>, Error> {
    let (chunks, rest) = bytes.as_chunks();
    intact(!chunks.is_empty() && rest.is_empty() && bytes.len() as u64 <= MAX_BITS / 8)?;
    let mut parsed = chunks.iter().map(parse);
    filled(chunks.len() as u64, || parsed.next().unwrap_or_default())
}

impl BloomFilter {
    /// The filter in a versioned, checksummed form that is the same on every platform.
    pub fn to_bytes(&self) -> Vec<u8> {
        let header =
            Header { probes: self.shape.probes as u16, seed: self.seed, bits: self.shape.bits };
        write(Kind::Classic, header, self.words.iter().map(|word| word.to_le_bytes()))
    }

    /// Loads what [`to_bytes`](Self::to_bytes) made. It allocates no more than the bytes' length.
    ///
    /// # Errors
    /// If they are not such a filter, whole and unaltered.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let (Header { probes, seed, bits }, bytes) = read(Kind::Classic, bytes)?;
        intact((1..=MAX_PROBES).contains(&probes))?;
        let words = words(bytes, |word| u64::from_le_bytes(*word))?;
        Ok(Self { shape: Shape { bits, probes: probes.into() }, seed, words })
    }
}

impl BlockedFilter {
    /// The filter in a versioned, checksummed form that is the same on every platform.
    pub fn to_bytes(&self) -> Vec<u8> {
        let header = Header { probes: 8, seed: 0, bits: self.bits() };
        write(Kind::Blocked, header, self.words().map(u32::to_le_bytes))
    }

    /// Loads what [`to_bytes`](Self::to_bytes) made. It allocates no more than the bytes' length.
    ///
    /// # Errors
    /// If they are not such a filter, whole and unaltered.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let (header, bytes) = read(Kind::Blocked, bytes)?;
        intact((header.probes, header.seed) == (8, 0))?;
        Self::from_parquet_bitset(bytes)
    }

    /// The bits as a Parquet file has them, after its Thrift header.
    pub fn to_parquet_bitset(&self) -> Vec<u8> {
        self.words().flat_map(u32::to_le_bytes).collect()
    }

    /// Loads the bits that follow the Thrift header in a Parquet file. They have no checksum.
    ///
    /// # Errors
    /// If they are not one or more whole blocks of 32 bytes.
    pub fn from_parquet_bitset(bytes: &[u8]) -> Result<Self, Error> {
        let block = |bytes: &[u8; BLOCK_BITS as usize / 8]| {
            Block(std::array::from_fn(|word| u32::from_le_bytes(bytes.as_chunks().0[word])))
        };
        Ok(Self { blocks: words(bytes, block)? })
    }
}
