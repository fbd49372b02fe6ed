//! An algorithm that is chosen at run time.

use std::fmt;
use std::str::FromStr;

use crate::{
    Algorithm, ConfigError, Decision, FixedWindow, Grant, LeakyBucket, Quota, Refund, Retune,
    SlidingCounter, SlidingLog, SmoothBurst, Time, TokenBucket, WarmUp,
};

/// Writes the enums and their dispatch from one list, so that no arm can be paired wrongly.
macro_rules! algorithms {
    ($($algorithm:ident $name:literal),+ $(,)?) => {
        /// The name of an algorithm, which parses from text such as `"token-bucket"`.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
        pub enum Kind {
            $(#[doc = concat!("`", $name, "`")] $algorithm),+
        }

        impl Kind {
            /// Every algorithm.
            pub const ALL: &[Self] = &[$(Self::$algorithm),+];

            /// Its name in text.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$algorithm => $name),+
                }
            }
        }

        /// Any one of the algorithms. Changing a limiter to another kind starts its keys afresh.
        ///
        /// ```
        /// use ratelimit::{AnyAlgorithm, Keyed};
        ///
        /// let limiter = Keyed::new(AnyAlgorithm::new("sliding-log".parse()?, "5/10s".parse()?)?);
        /// assert_eq!(limiter.check("client").remaining, 4);
        /// # Ok::<(), ratelimit::ConfigError>(())
        /// ```
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub enum AnyAlgorithm {
            $(#[doc = concat!("A [`", stringify!($algorithm), "`].")] $algorithm($algorithm)),+
        }

        #[derive(Debug, Clone)]
        pub enum State {
            $($algorithm(<$algorithm as Algorithm>::State)),+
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

        impl Retune for AnyAlgorithm {
            fn retune(&self, old: &Self, state: &mut State, now: Time) {
                match (self, old, state) {
                    $((Self::$algorithm(new), Self::$algorithm(old), State::$algorithm(state)) => {
                        new.retune(old, state, now);
                    })+
                    (_, _, state) => *state = self.start(now),
                }
            }
        }
    };
}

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
    /// The algorithm of this kind. A warm-up lasts one period; for another, convert a [`WarmUp`].
    ///
    /// # Errors
    /// Only for a warm-up with a period of over a year.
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

/// Letter case, hyphens, underscores and spaces make no difference.
impl FromStr for Kind {
    type Err = ConfigError;

    fn from_str(text: &str) -> Result<Self, ConfigError> {
        let letters = |name: &str| name.trim().to_lowercase().replace(['-', '_', ' '], "");
        let found = Self::ALL.iter().find(|kind| letters(kind.name()) == letters(text));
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
