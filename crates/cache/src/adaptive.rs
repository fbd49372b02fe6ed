//! The default policy: a window for what is recent, a main queue for what has proved itself.
//!
//! **The idea.** A new key waits in the window, and leaves from there unless it is used again, so a
//! scan flushes only the window (as in S3-FIFO). A key that returns after leaving enters the main
//! queue only if it came back sooner than the main queue's victim has (as in LIRS), so a loop that is
//! too long keeps a fixed part of itself. Each use buys an entry one more round of the main queue, so
//! a hit changes a counter and relinks nothing.
//!
//! **How it adapts.** A miss on a key that has only just left either queue would have been a hit
//! with a little more room there, and moves the border that way. It also counts its hits that LRU
//! would have missed, and the reverse. While LRU is ahead the window grows, and a large window is
//! kept in exact order of use, so it becomes LRU. A clear lead shrinks the window again.
//!
//! **Where it fails.** It learns from misses, so after each sudden change it trails LRU for a turn or
//! two. A sweep forward and back over more keys than fit makes every age look twice what it is, and
//! costs it up to 30 points against LRU. And it counts entries, not their weights.
//!
//! Time is in *turns*. One has passed when as many keys as the shard holds have been used, so an age
//! of under a turn means that LRU would still have the key.

use linked_slab::{Mark, Moves, Slot, fingerprint};

use crate::forecast::Forecast;
use crate::ghosts::{Ghost, Ghosts};
use crate::policy::List;

/// One turn, and also the whole shard as a share.
const WHOLE: u64 = 1 << 32;
const MIN_WINDOW: u64 = WHOLE / 64;
const MAX_WINDOW: u64 = WHOLE - WHOLE / 64;
/// A window this large is kept in exact order of use.
const LRU_WINDOW: u64 = WHOLE / 2;
/// So that old successes do not hide a change of workload for long.
const MAX_LEAD: u64 = WHOLE / 2;
const MAX_USES: u8 = 3;
/// Second chances in one search, which bounds the time that a lock is held.
const MAX_CHANCES: usize = 256;

/// A time in 256ths of a turn. It wraps, which at worst makes an ancient entry look young for a while.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Stamp(u16);

const TURN: u16 = 256;
/// A key that is used again within this is the same visit, and does not move the clock.
const ONE_VISIT: u16 = TURN / 6;
/// Ages are estimates, and a shard's keys are more or fewer by chance. This one is past doubt.
const BEYOND_LRU: u16 = TURN + TURN / 4;
/// In sixteenths of a turn.
const ONLY_JUST: u8 = 2;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Queue {
    #[default]
    Window,
    Main,
}

/// What an entry's mark holds.
#[derive(Clone, Copy)]
struct Standing {
    last_use: Stamp,
    uses: u8,
    queue: Queue,
}

impl Standing {
    #[inline]
    fn of<K, V>(list: &List<K, V>, slot: Slot) -> Self {
        let Mark(bits) = *list.mark(slot);
        let queue = if bits >> 24 == 0 { Queue::Window } else { Queue::Main };
        Self { last_use: Stamp(bits as u16), uses: (bits >> 16) as u8, queue }
    }

    #[inline]
    fn save<K, V>(self, list: &mut List<K, V>, slot: Slot) {
        *list.mark_mut(slot) = self.into();
    }
}

impl From<Standing> for Mark {
    #[inline]
    fn from(Standing { last_use: Stamp(time), uses, queue }: Standing) -> Self {
        Self(u32::from(time) | u32::from(uses) << 16 | (queue as u32) << 24)
    }
}

/// The list is the window, newest first, and then the main queue, newest first.
/// What a hit writes comes first, to share a cache line with the shard's lock.
#[derive(Debug, Default)]
#[repr(C)]
pub(crate) struct Adaptive {
    newest_in_main: Option<Slot>,
    clock: u64,
    /// One entry's share. Zero until the first eviction, since only then is the size known.
    step: u32,
    /// How far it is ahead of LRU.
    lead: u32,
    /// Its share, which is under the whole.
    window: u32,
    age_of_last_hit: u16,
    main_len: u32,
    /// By queue. They count in sixteens, and so wrap after 16 turns.
    eviction_clocks: [u32; 2],
    forecast: Forecast,
    ghosts: Ghosts,
}

impl Adaptive {
    #[inline(always)]
    pub(crate) fn touch<'a, K, V>(&mut self, list: &'a mut List<K, V>, slot: Slot) -> &'a mut V {
        let standing = Standing::of(list, slot);
        let mut is_a_new_visit = false;
        // Time stands still until the first eviction.
        if self.step > 0 {
            // One hit late, so that this is done while the entry is still on its way from memory.
            self.learn_from_hit(self.age_of_last_hit);
            self.age_of_last_hit = self.age(standing.last_use);
            is_a_new_visit = self.age_of_last_hit >= ONE_VISIT;
            if self.window() > LRU_WINDOW && standing.queue == Queue::Window {
                Standing { last_use: self.now(), ..standing }.save(list, slot);
                return list.move_to_front(slot);
            }
        }
        let (mark, value) = list.marked_value_mut(slot);
        // A hot entry is not written to, so that cores can keep sharing it.
        if is_a_new_visit || standing.uses < MAX_USES {
            let uses = MAX_USES.min(standing.uses + 1);
            *mark = Standing { last_use: self.now(), uses, ..standing }.into();
        }
        value
    }

    /// Starts to fetch what admitting a key will touch, and gives the likely victim.
    #[inline(always)]
    pub(crate) fn expect<K, V>(&self, list: &List<K, V>, hash: u64) -> Slot {
        self.ghosts.prefetch(fingerprint(hash));
        self.ghosts.prefetch(self.forecast.fingerprint);
        self.forecast.prefetch(list);
        list.prefetch_links(self.newest_in_main.unwrap_or_default());
        self.forecast.victim
    }

    #[inline(always)]
    pub(crate) fn admit<K, V>(&mut self, list: &mut List<K, V>, slot: Slot, hash: u64) {
        self.clock = self.clock.wrapping_add(self.step());
        let ghost = self.ghosts.take(fingerprint(hash));
        let is_proven = ghost.is_some_and(|ghost| self.welcome_back(list, ghost));
        let standing = Standing { last_use: self.now(), uses: 0, queue: Queue::Window };
        standing.save(list, slot);
        if is_proven || self.step == 0 {
            list.move_before(slot, self.newest_in_main);
            self.promote(list, slot, standing);
        }
        let next = if self.is_main_full() { list.back() } else { self.oldest_in_window(list) };
        self.forecast = Forecast::of(list, next.unwrap_or(slot));
    }

    #[inline(always)]
    pub(crate) fn victim<K, V>(&mut self, list: &mut List<K, V>) -> Option<Slot> {
        self.measure(list.len());
        let mut chances = MAX_CHANCES;
        let slot = loop {
            let oldest = self.oldest_in_window(list);
            let Some(oldest) = oldest.filter(|_| !self.is_main_full()) else {
                break self.oldest_in_main(list).or(oldest)?;
            };
            list.prefetch_previous(oldest);
            let standing = Standing::of(list, oldest);
            if standing.uses == 0 || chances == 0 {
                break oldest;
            }
            chances -= 1;
            self.promote(list, oldest, Standing { uses: standing.uses - 1, ..standing });
        };
        self.bury(list, slot);
        Some(slot)
    }

    #[inline(always)]
    pub(crate) fn forget<K, V>(&mut self, list: &List<K, V>, slot: Slot) {
        self.main_len -= u32::from(Standing::of(list, slot).queue == Queue::Main);
        if self.newest_in_main == Some(slot) {
            self.newest_in_main = list.next(slot);
        }
    }

    pub(crate) fn follow<K, V>(&mut self, list: &List<K, V>, moves: &Moves) {
        self.newest_in_main = self.newest_in_main.map(|slot| moves.of(slot));
        // A shard that expiry has emptied starts afresh, and gives back its ghosts' memory.
        if list.len() as u64 * self.step() < WHOLE / 4 {
            (self.step, self.ghosts) = (0, Ghosts::default());
        }
    }

    #[inline(always)]
    fn learn_from_hit(&mut self, age: u16) {
        self.clock = self.clock.wrapping_add(self.step() * u64::from(age >= ONE_VISIT));
        // LRU would have missed this one. What the lead has no room for shrinks the window again.
        let lead = u64::from(self.lead) + self.step() * u64::from(age > BEYOND_LRU);
        self.lead = MAX_LEAD.min(lead) as u32;
        self.set_window(self.window().saturating_sub(lead.saturating_sub(MAX_LEAD) / 4));
    }

    /// Learns from a key that has come back, and tells whether it belongs in the main queue.
    #[inline]
    fn welcome_back<K, V>(&mut self, list: &mut List<K, V>, ghost: Ghost) -> bool {
        let (age, mut window) = (self.age(ghost.last_use), self.window());
        if self.evictions_of(ghost.queue).wrapping_sub(ghost.left) < ONLY_JUST {
            window = match ghost.queue {
                Queue::Window => window + self.step(),
                Queue::Main => window.saturating_sub(self.step()),
            };
        }
        if age < TURN {
            window += self.step().saturating_sub(self.lead.into());
            // Twice, since about half of such keys have lost their ghosts.
            self.lead = u64::from(self.lead).saturating_sub(2 * self.step()) as u32;
        }
        self.set_window(window);
        if u64::from(self.main_len + 2) * self.step() < WHOLE - self.window() {
            return true;
        }
        // In a loop the two ages are nearly equal, and a swap would only lose the next hit.
        let rival = self.oldest_in_main(list).map(|slot| Standing::of(list, slot).last_use);
        rival.is_none_or(|rival| age.saturating_add(age / 8) < self.age(rival))
    }

    /// The entry in `slot` lies just in front of the main queue.
    #[inline]
    fn promote<K, V>(&mut self, list: &mut List<K, V>, slot: Slot, standing: Standing) {
        Standing { queue: Queue::Main, ..standing }.save(list, slot);
        self.newest_in_main = Some(slot);
        self.main_len += 1;
    }

    #[inline(always)]
    fn oldest_in_window<K, V>(&self, list: &List<K, V>) -> Option<Slot> {
        self.newest_in_main.map_or_else(|| list.back(), |border| list.previous(border))
    }

    /// Sends entries round again while they have uses to spend, and gives the first that has none.
    #[inline]
    fn oldest_in_main<K, V>(&mut self, list: &mut List<K, V>) -> Option<Slot> {
        for _ in 0..MAX_CHANCES {
            let (newest, oldest) = (self.newest_in_main?, list.back()?);
            list.prefetch_previous(oldest);
            let standing = Standing::of(list, oldest);
            if standing.uses == 0 || oldest == newest {
                break;
            }
            Standing { uses: standing.uses - 1, ..standing }.save(list, oldest);
            list.move_before(oldest, Some(newest));
            self.newest_in_main = Some(oldest);
        }
        list.back()
    }

    #[inline]
    fn bury<K, V>(&mut self, list: &List<K, V>, slot: Slot) {
        let Standing { last_use, queue, .. } = Standing::of(list, slot);
        let clock = &mut self.eviction_clocks[queue as usize];
        *clock = clock.wrapping_add(self.step / 16);
        self.ghosts.add(list.fingerprint(slot), last_use, self.evictions_of(queue), queue);
    }

    /// A shard that must evict is as large as it will get, unless weights or the capacity change.
    #[inline]
    fn measure(&mut self, len: usize) {
        if !(WHOLE - WHOLE / 128..=WHOLE + WHOLE / 128).contains(&(len as u64 * self.step())) {
            self.step = ((WHOLE - 1) / len.max(1) as u64) as u32;
            // A new policy's window is zero, which is under its floor.
            self.set_window(self.window());
            self.ghosts.fit(len);
        }
    }

    #[inline]
    fn step(&self) -> u64 {
        self.step.into()
    }

    #[inline]
    fn window(&self) -> u64 {
        self.window.into()
    }

    #[inline]
    fn set_window(&mut self, share: u64) {
        self.window = share.clamp(MIN_WINDOW, MAX_WINDOW) as u32;
    }

    #[inline]
    fn is_main_full(&self) -> bool {
        u64::from(self.main_len + 1) * self.step() > WHOLE - self.window()
    }

    #[inline]
    fn evictions_of(&self, queue: Queue) -> u8 {
        (self.eviction_clocks[queue as usize] >> 24) as u8
    }

    #[inline]
    fn now(&self) -> Stamp {
        Stamp((self.clock / (WHOLE / u64::from(TURN))) as u16)
    }

    #[inline]
    fn age(&self, Stamp(then): Stamp) -> u16 {
        self.now().0.wrapping_sub(then)
    }
}
