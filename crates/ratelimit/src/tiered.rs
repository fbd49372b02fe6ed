//! Different quotas for different groups of keys, such as free and paid plans.

use std::fmt::{self, Debug};
use std::hash::Hash;

use crate::{Algorithm, Decision, KeyRef, Keyed, TokenBucket};

/// A predicate that says whether a key belongs to a tier.
type Belongs<Q> = Box<dyn Fn(&Q) -> bool + Send + Sync>;
/// The limiter of one tier, which stores the owned form of the key `Q`.
type Tier<Q, A> = Keyed<<Q as ToOwned>::Owned, A>;

/// Sends each key to one of several limiters, its tier. `Q` is the borrowed key, such as `str`.
///
/// Each tier has its own keys and its own cap on them, so a flood in one cannot crowd another. A key
/// that moves to another tier starts with a new state there.
///
/// ```
/// use ratelimit::{Keyed, Tiered, TokenBucket};
///
/// let free = Keyed::new(TokenBucket::new("60/min".parse()?));
/// let paid = Keyed::new(TokenBucket::new("600/min".parse()?));
/// let limiter = Tiered::new(free).tier(|key: &str| key.starts_with("paid:"), paid);
/// assert_eq!(limiter.check("ada").limit, 60);
/// assert_eq!(limiter.of("paid:ada").check_cost("paid:ada", 100).remaining, 500);
/// # Ok::<(), ratelimit::ConfigError>(())
/// ```
pub struct Tiered<Q: ToOwned + ?Sized, A: Algorithm = TokenBucket> {
    tiers: Vec<(Belongs<Q>, Tier<Q, A>)>,
    everyone_else: Tier<Q, A>,
}

impl<K: Hash + Eq, Q: KeyRef<K> + ?Sized, A: Algorithm> Tiered<Q, A>
where
    K: std::borrow::Borrow<Q>,
    Q: ToOwned<Owned = K>,
{
    /// Creates it with only a default limiter, for keys that belong to no tier.
    pub fn new(everyone_else: Keyed<K, A>) -> Self {
        Self { tiers: Vec::new(), everyone_else }
    }

    /// Adds a tier. A key uses the first tier whose `belongs` returns true. That is evaluated on
    /// every call, so a key can move between tiers.
    #[must_use]
    pub fn tier(
        mut self,
        belongs: impl Fn(&Q) -> bool + Send + Sync + 'static,
        limiter: Keyed<K, A>,
    ) -> Self {
        self.tiers.push((Box::new(belongs), limiter));
        self
    }

    /// The limiter of this key's tier. Use it to call any method of [`Keyed`] other than `check`.
    pub fn of(&self, key: &Q) -> &Keyed<K, A> {
        let tier = self.tiers.iter().find(|(belongs, _)| belongs(key));
        tier.map_or(&self.everyone_else, |(_, limiter)| limiter)
    }

    /// Checks one request under the key's tier.
    pub fn check(&self, key: &Q) -> Decision {
        self.of(key).check(key)
    }
}

impl<Q: ToOwned + ?Sized, A: Algorithm + Debug> Debug for Tiered<Q, A> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let tiers = self.tiers.iter().map(|(_, limiter)| limiter);
        out.debug_list().entries(tiers).entry(&self.everyone_else).finish()
    }
}
