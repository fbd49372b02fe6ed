//! The types that can be inserted into a filter, and how they are hashed.

/// A value that can be inserted into a filter. Its bytes are the same on every platform, which
/// `std::hash::Hash` does not promise.
///
/// A string's bytes are its UTF-8. An integer's are its value as eight little-endian bytes,
/// whatever its type, so looking up `7_u32` finds `7_u64`. A 128-bit integer that does not fit
/// takes sixteen.
pub trait Item {
    /// Calls `read` with the item's bytes, and returns its result.
    fn with_bytes<R>(&self, read: impl FnOnce(&[u8]) -> R) -> R;

    /// Returns the two independent hashes that double hashing needs: the low and high halves of the
    /// XXH3-128 of the item's bytes.
    #[inline]
    fn hashes(&self, seed: u64) -> [u64; 2] {
        let hash = self.with_bytes(|bytes| xxhash_rust::xxh3::xxh3_128_with_seed(bytes, seed));
        [hash as u64, (hash >> 64) as u64]
    }
}

impl<T: Item + ?Sized> Item for &T {
    #[inline]
    fn with_bytes<R>(&self, read: impl FnOnce(&[u8]) -> R) -> R {
        T::with_bytes(self, read)
    }

    #[inline]
    fn hashes(&self, seed: u64) -> [u64; 2] {
        T::hashes(self, seed)
    }
}

impl<const N: usize> Item for [u8; N] {
    #[inline]
    fn with_bytes<R>(&self, read: impl FnOnce(&[u8]) -> R) -> R {
        read(self)
    }
}

/// Implements `Item` for each listed type, with the given body for `with_bytes`.
macro_rules! items {
    ($($type:ty),+ => |$item:ident, $read:ident| $body:expr) => {$(
        #[allow(clippy::useless_asref, clippy::unnecessary_cast, reason = "one body, many types")]
        impl Item for $type {
            #[inline]
            fn with_bytes<R>(&self, $read: impl FnOnce(&[u8]) -> R) -> R {
                let $item = self;
                $body
            }
        }
    )+};
}

items!(str, String, [u8], Vec<u8> => |item, read| read(item.as_ref()));
items!(u8, u16, u32, u64, usize => |item, read| read(&(*item as u64).to_le_bytes()));
items!(i8, i16, i32, i64, isize => |item, read| read(&(*item as i64).to_le_bytes()));
items!(u128, i128 => |item, read| {
    let fits = u64::try_from(*item).is_ok() || i64::try_from(*item).is_ok();
    read(&item.to_le_bytes()[..if fits { 8 } else { 16 }])
});
