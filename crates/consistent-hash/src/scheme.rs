//! The hash functions that give keys and points (virtual nodes) their positions on the ring.
//!
//! They decide which server holds a user's data, so their results must never change.

/// The ring's default hash function: XXH3, with 64 bits and no seed.
#[inline]
pub fn hash(bytes: &[u8]) -> u64 {
    xxhash_rust::xxh3::xxh3_64(bytes)
}

/// A way to compute the positions of keys, and of nodes' points (virtual nodes), on a ring. The
/// ring uses only the top 40 bits of each position.
pub trait Scheme {
    /// The position of a key.
    fn position(key: &[u8]) -> u64;

    /// The positions of the first `count` points of the node with this name.
    fn points(name: &[u8], count: u32) -> impl Iterator<Item = u64>;
}

/// The default scheme. A key's position is its [`hash`]. The position of a node's point `i` is the
/// hash of the node's name followed by `i` as four little-endian bytes. That fixed width keeps
/// point 10 of `n1` distinct from point 0 of `n11`.
#[derive(Debug, Clone, Copy)]
pub struct Xxh3;

impl Scheme for Xxh3 {
    #[inline]
    fn position(key: &[u8]) -> u64 {
        hash(key)
    }

    fn points(name: &[u8], count: u32) -> impl Iterator<Item = u64> {
        let mut label = [name, &[0; 4]].concat();
        (0..count).map(move |number| {
            label[name.len()..].copy_from_slice(&number.to_le_bytes());
            hash(&label)
        })
    }
}

/// nginx's variant of the ketama scheme. A key's position is its CRC-32. A point's position is the
/// CRC-32 of the server's host, a zero byte, its port, and the previous point as four little-endian
/// bytes.
#[derive(Debug, Clone, Copy)]
pub struct Ketama;

impl Scheme for Ketama {
    #[inline]
    fn position(key: &[u8]) -> u64 {
        u64::from(crc32fast::hash(key)) << 32
    }

    fn points(name: &[u8], count: u32) -> impl Iterator<Item = u64> {
        let (host, port) = host_and_port(name);
        let mut server = crc32fast::Hasher::new();
        server.update(&[host, &[0], port].concat());
        (0..count).scan(0_u32, move |point, _| {
            let mut next = server.clone();
            next.update(&point.to_le_bytes());
            *point = next.finalize();
            Some(u64::from(*point) << 32)
        })
    }
}

/// Splits a server's name as nginx does. The port is empty for a Unix socket, or a name without
/// one.
fn host_and_port(name: &[u8]) -> (&[u8], &[u8]) {
    if let Some((scheme, path)) = name.split_at_checked(5)
        && scheme.eq_ignore_ascii_case(b"unix:")
    {
        return (path, b"");
    }
    match name.iter().rposition(|byte| !byte.is_ascii_digit()) {
        Some(colon) if name[colon] == b':' => (&name[..colon], &name[colon + 1..]),
        _ => (name, b""),
    }
}
