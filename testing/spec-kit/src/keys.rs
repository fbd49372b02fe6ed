//! Keys that show what a map does with them.

use std::cell::Cell;
use std::fmt;
use std::hash::{Hash, Hasher};

thread_local! {
    static TOUCHES: Cell<u64> = const { Cell::new(0) };
}

/// A key that counts each time it is hashed, compared or cloned.
#[derive(Debug, Eq)]
pub struct Counted(pub usize);

impl Counted {
    /// How often keys were hashed, compared or cloned on this thread while `work` ran.
    pub fn touches(work: impl FnOnce()) -> u64 {
        let before = TOUCHES.get();
        work();
        TOUCHES.get() - before
    }

    fn touch(&self) -> usize {
        TOUCHES.set(TOUCHES.get() + 1);
        self.0
    }
}

impl PartialEq for Counted {
    fn eq(&self, other: &Self) -> bool {
        self.touch() == other.0
    }
}

impl Hash for Counted {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.touch().hash(hasher);
    }
}

impl Clone for Counted {
    fn clone(&self) -> Self {
        Self(self.touch())
    }
}

/// A key that has the same hash as one other key: 0 collides with 1, 2 with 3, and so on.
///
/// Code that takes equal hashes for equal keys confuses the two. They also share a shard, however
/// shards are chosen.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Colliding(pub usize);

impl Hash for Colliding {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (self.0 / 2).hash(hasher);
    }
}

impl fmt::Debug for Colliding {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(out)
    }
}

/// Pairs of distinct names that careless code takes for the same name: by ignoring case or spaces,
/// by cutting them short, or by reading them as numbers.
pub fn similar_names() -> Vec<[String; 2]> {
    let short = [
        ["a", "A"],
        ["a", "a "],
        ["a", " a"],
        ["a", "a\0"],
        ["a", "aa"],
        ["ab", "ba"],
        ["a-b", "ab"],
        ["1", "01"],
        ["é", "e"],
        ["é", "è"],
        ["host:1", "host:2"],
        ["a.x", "b.x"],
    ];
    let long = [7, 8, 16, 32, 64, 128, 240].into_iter().flat_map(|length| {
        let common = "x".repeat(length);
        [
            ["1", "2"].map(|end| common.clone() + end),
            ["1", "2"].map(|start| format!("{start}{common}")),
        ]
    });
    short.into_iter().map(|pair| pair.map(String::from)).chain(long).collect()
}

/// The texts that code may put between two names to join them: none, each ASCII character that is
/// not a letter or a digit, and each of those twice.
pub fn separators() -> impl Iterator<Item = String> {
    let characters = (0..128_u8).map(char::from).filter(|it| !it.is_ascii_alphanumeric());
    let single_and_double =
        characters.flat_map(|it| [1, 2].map(|count| it.to_string().repeat(count)));
    let others =
        ["", "->", "=>", ", ", ": ", " | ", "\r\n", "\u{241f}", "\u{ffff}"].map(String::from);
    others.into_iter().chain(single_and_double)
}
