//! One key's window, with its newest bucket kept in the map's own table.
//!
//! Most hits fall in that bucket, so they follow no pointer, and a key that is seen once allocates
//! nothing. A shard's time never steps back, so no hit is late.

use crate::window::Window;

#[derive(Debug)]
pub(crate) struct Tally {
    newest: u64,
    hits: u64,
    /// The count of `earlier`, while the newest bucket is under way.
    carried: u64,
    earlier: Option<Box<Window>>,
}

impl Tally {
    #[inline]
    pub(crate) fn new(now: u64, hits: u64) -> Self {
        Self { newest: now, hits, carried: 0, earlier: None }
    }

    /// Returns the count.
    #[inline]
    pub(crate) fn add(&mut self, len: u64, now: u64, hits: u64) -> u64 {
        if now != self.newest {
            if hits == 0 {
                return self.count(len, now);
            }
            self.turn_over(len, now);
        }
        self.hits = self.hits.saturating_add(hits);
        self.carried.saturating_add(self.hits)
    }

    /// The hits that are under `span` buckets old, which is at most the window's length.
    pub(crate) fn count(&self, span: u64, now: u64) -> u64 {
        if self.is_idle(span, now) {
            return 0;
        }
        let earlier = self.earlier.as_ref().map_or(0, |earlier| earlier.count(span, now));
        earlier.saturating_add(self.hits)
    }

    pub(crate) fn is_idle(&self, len: u64, now: u64) -> bool {
        self.hits == 0 || now - self.newest >= len
    }

    pub(crate) fn to_window(&self, len: u64) -> Window {
        let mut window = self.earlier.as_deref().cloned().unwrap_or_default();
        window.add(len, self.newest, self.hits);
        window
    }

    fn turn_over(&mut self, len: u64, now: u64) {
        if self.is_idle(len, now) {
            *self = Self::new(now, 0);
            return;
        }
        let earlier = self.earlier.get_or_insert_with(|| Box::new(Window::with_room_for(1)));
        earlier.add(len, self.newest, self.hits);
        earlier.forget_old(len, now);
        (self.newest, self.hits, self.carried) = (now, 0, earlier.count(len, now));
    }
}
