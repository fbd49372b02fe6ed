//! Where keys and nodes lie on the ring. Users' data is placed by this, so it must never change.

/// XXH3 with 64 bits and no seed.
#[inline]
pub fn hash(bytes: &[u8]) -> u64 {
    xxhash_rust::xxh3::xxh3_64(bytes)
}

/// Gives keys and nodes their positions. The ring uses the top 40 bits of each.
pub trait Scheme {
    /// The position of a key.
    fn position(key: &[u8]) -> u64;

    /// The first `count` points of the node with this name.
    fn points(name: &[u8], count: u32) -> impl Iterator<Item = u64>;
}

/// The default. A key lies at its [`hash`]. Point `i` of a node lies at the hash of its name followed
/// by `i` as four little-endian bytes, whose fixed width keeps `n1` + `10` apart from `n11` + `0`.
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

/// nginx's placement. A key lies at its CRC-32. A point is the CRC-32 of the server's host, a zero
/// byte, its port, and its previous point as four little-endian bytes.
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

/// As nginx reads a `server` line: a socket's path or a name with no port has an empty port.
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
