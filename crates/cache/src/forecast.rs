//! A guess at the next eviction, made at the end of the last.
//!
//! Finding a victim's memory takes four reads, each of which waits for the one before, and often for
//! another core. With the guess they all start at once. A wrong or stale one costs only time.

use linked_slab::Slot;

use crate::policy::List;

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Forecast {
    pub(crate) victim: Slot,
    pub(crate) fingerprint: u32,
    /// The next guess will read this entry.
    runner_up: Slot,
}

impl Forecast {
    #[inline(always)]
    pub(crate) fn of<K, V>(list: &List<K, V>, victim: Slot) -> Self {
        let runner_up = list.previous(victim).unwrap_or_default();
        Self { victim, fingerprint: list.fingerprint(victim), runner_up }
    }

    /// Starts to fetch what the list needs to give the victim's slot to a newcomer.
    #[inline(always)]
    pub(crate) fn prefetch<K, V>(self, list: &List<K, V>) {
        list.prefetch_group(self.fingerprint);
        list.prefetch(self.victim);
        list.prefetch(self.runner_up);
        list.prefetch_links(list.front().unwrap_or_default());
    }
}
