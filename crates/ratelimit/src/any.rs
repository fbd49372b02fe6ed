//! An algorithm that is chosen at run time.

use std::fmt;
use std::str::FromStr;

use crate::{
    Algorithm, ConfigError, Decision, FixedWindow, Grant, LeakyBucket, Quota, Reconfigure, Refund,
    SlidingCounter, SlidingLog, SmoothBurst, Time, TokenBucket, WarmUp,
};

/// Generates `Kind`, `AnyAlgorithm`, its `State` and the trait impls that dispatch to each
/// algorithm. They all come from one list, so no algorithm can be matched with another's state.
macro_rules! algorithms {
    ($($algorithm:ident $name:literal),+ $(,)?) => {
        /// The name of an algorithm, which parses from text such as `"token-bucket"`.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Kind {
            $(#[doc = concat!("`", $name, "`")] $algorithm),+
        }

        impl Kind {
            /// Every algorithm.
            pub const ALL: &[Self] = &[$(Self::$algorithm),+];

            /// The name as it is written in configuration, such as `"token-bucket"`.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$algorithm => $name),+
                }
            }
        }

        /// Any one of the algorithms, chosen at run time. If a running limiter is changed to another
        /// [`Kind`], every key starts again with a new state.
        ///
        /// ```
        /// use ratelimit::{AnyAlgorithm, Keyed};
        ///
        /// let limiter = Keyed::new(AnyAlgorithm::new("sliding-log".parse()?, "5/10s".parse()?)?);
        /// assert_eq!(limiter.check("client").remaining, 4);
        /// # Ok::<(), ratelimit::ConfigError>(())
        /// ```
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum AnyAlgorithm {
            $(#[doc = concat!("A [`", stringify!($algorithm), "`].")] $algorithm($algorithm)),+
        }

        /// What an [`AnyAlgorithm`] remembers about one key. It is as large as the largest state
        /// of any algorithm, so a limiter of one fixed algorithm uses less memory per key.
        #[derive(Debug, Clone)]
        #[non_exhaustive]
        pub enum State {
            $(#[doc = concat!("The state of a [`", stringify!($algorithm), "`].")]
            $algorithm(<$algorithm as Algorithm>::State)),+
        }

        $(impl From<$algorithm> for AnyAlgorithm {
            fn from(algorithm: $algorithm) -> Self {
                Self::$algorithm(algorithm)
            }
        })+

        impl Algorithm for AnyAlgorithm {
            type State = State;

            fn start(&self, began: Time) -> State {
                match self {
                    $(Self::$algorithm(algorithm) => State::$algorithm(algorithm.start(began))),+
                }
            }

            #[inline]
            fn decide(&self, state: &State, now: Time, cost: u64) -> Decision {
                match (self, state) {
                    $((Self::$algorithm(it), State::$algorithm(state)) => it.decide(state, now, cost),)+
                    _ => panic!("{MISMATCH}"),
                }
            }

            #[inline]
            fn charge(&self, state: &mut State, now: Time, cost: u64) {
                match (self, state) {
                    $((Self::$algorithm(it), State::$algorithm(state)) => it.charge(state, now, cost),)+
                    _ => panic!("{MISMATCH}"),
                }
            }
        }

        impl Refund for AnyAlgorithm {
            fn refund(&self, state: &mut State, now: Time, grant: Grant) {
                match (self, state) {
                    $((Self::$algorithm(it), State::$algorithm(state)) => it.refund(state, now, grant),)+
                    _ => panic!("{MISMATCH}"),
                }
            }
        }

        impl Reconfigure for AnyAlgorithm {
            fn migrate_state(&self, old: &Self, state: &mut State, now: Time) {
                match (self, old, state) {
                    $((Self::$algorithm(new), Self::$algorithm(old), State::$algorithm(state)) => {
                        new.migrate_state(old, state, now);
                    })+
                    (_, _, state) => *state = self.start(now),
                }
            }
        }
    };
}

/// The panic message for a state that was made by a different kind of algorithm.
const MISMATCH: &str = "this state belongs to another algorithm";

algorithms! {
    TokenBucket "token-bucket",
    FixedWindow "fixed-window",
    SlidingLog "sliding-log",
    SlidingCounter "sliding-counter",
    LeakyBucket "leaky-bucket",
    SmoothBurst "smooth-burst",
    WarmUp "warm-up",
}

impl AnyAlgorithm {
    /// Creates the algorithm of this kind. [`Kind::WarmUp`] warms up over one period of the quota.
    /// For another length, build a [`WarmUp`] and convert it with `into()`.
    ///
    /// # Errors
    /// If the kind is [`Kind::WarmUp`] and the quota's period is over a year.
    pub fn new(kind: Kind, quota: Quota) -> Result<Self, ConfigError> {
        Ok(match kind {
            Kind::TokenBucket => TokenBucket::new(quota).into(),
            Kind::FixedWindow => FixedWindow::new(quota).into(),
            Kind::SlidingLog => SlidingLog::new(quota).into(),
            Kind::SlidingCounter => SlidingCounter::new(quota).into(),
            Kind::LeakyBucket => LeakyBucket::new(quota).into(),
            Kind::SmoothBurst => SmoothBurst::new(quota).into(),
            Kind::WarmUp => WarmUp::new(quota, quota.period())?.into(),
        })
    }
}

/// Parses an algorithm's name, ignoring letter case, hyphens, underscores and spaces.
impl FromStr for Kind {
    type Err = ConfigError;

    fn from_str(text: &str) -> Result<Self, ConfigError> {
        let normalize = |name: &str| name.trim().to_lowercase().replace(['-', '_', ' '], "");
        let found = Self::ALL.iter().find(|kind| normalize(kind.name()) == normalize(text));
        found.copied().ok_or_else(|| ConfigError::UnknownAlgorithm {
            name: text.into(),
            known: Self::ALL.iter().map(|kind| kind.name()).collect::<Vec<_>>().join(", "),
        })
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(self.name())
    }
}
