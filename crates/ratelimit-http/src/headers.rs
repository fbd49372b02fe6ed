//! Writes the response headers that tell a client its quota: the three `X-RateLimit-` headers as
//! GitHub sends them, and `RateLimit` and `RateLimit-Policy` from the IETF's draft.
//!
//! These are about half of what the layer costs per request, so all five values are written into
//! one buffer, and each header takes a slice of it.

use std::cmp::Reverse;
use std::time::Duration;

use bytes::Bytes;
use http::{HeaderMap, HeaderName, HeaderValue};
use ratelimit::{Decision, Time};

use crate::Rule;
use crate::matches::{RuleOutcome, enforced_decisions, retry_wait};

const LIMIT: HeaderName = HeaderName::from_static("x-ratelimit-limit");
const REMAINING: HeaderName = HeaderName::from_static("x-ratelimit-remaining");
const RESET: HeaderName = HeaderName::from_static("x-ratelimit-reset");
const RATELIMIT: HeaderName = HeaderName::from_static("ratelimit");
const POLICY: HeaderName = HeaderName::from_static("ratelimit-policy");

/// The IETF's headers are structured fields (RFC 9651), whose integers have at most 15 digits.
const MAX_INTEGER: u64 = 999_999_999_999_999;
const NANOS_PER_SECOND: u128 = 1_000_000_000;

/// The parts of a rule's headers that are the same in every response, formatted once.
#[derive(Debug)]
pub(crate) struct RuleHeaderText {
    /// The rule's item in `RateLimit-Policy`, such as `"login";q=5;w=60`.
    policy: String,
    /// The start of the rule's item in `RateLimit`, such as `"login";r=`.
    ratelimit_prefix: String,
}

impl RuleHeaderText {
    pub(crate) fn of(rule: &Rule) -> Self {
        let name = rule.name();
        let quota = rule.quota();
        // The window must be in whole seconds, so 100 per 500 ms is shown as 200 per second.
        let window = seconds_rounded_up(quota.period());
        let count = u128::from(quota.count()).saturating_mul(u128::from(window) * NANOS_PER_SECOND);
        let count = (count / quota.period().as_nanos()).min(MAX_INTEGER.into());
        let policy = format!("\"{name}\";q={count};w={window}");
        Self { policy, ratelimit_prefix: format!("\"{name}\";r=") }
    }
}

/// Waits are rounded up, because a client that retried too early would be refused again.
pub(crate) fn seconds_rounded_up(span: Duration) -> u64 {
    span.as_secs() + u64::from(span.subsec_nanos() > 0)
}

/// Writes all five headers. The IETF's two list every enforced rule. The `X-RateLimit-` headers can
/// describe only one rule, so they describe the most restrictive.
pub(crate) fn write(
    headers: &mut HeaderMap,
    outcomes: &[RuleOutcome],
    texts: &[RuleHeaderText],
    now: Time,
) {
    let decisions = || enforced_decisions(outcomes);
    let restrictiveness = |it: &&Decision| (retry_wait(it), Reverse(it.remaining), it.reset_after);
    let Some(tightest) = decisions().map(|(_, it)| it).max_by_key(restrictiveness) else { return };
    let reset_at = seconds_rounded_up((now + tightest.reset_after).since(Time::ZERO));

    let mut buffer = Vec::with_capacity(160);
    let limit_len = push_number(&mut buffer, tightest.limit);
    let remaining_len = push_number(&mut buffer, tightest.remaining);
    let reset_len = push_number(&mut buffer, reset_at);
    let ratelimit_len = push_list(&mut buffer, decisions(), |buffer, (index, decision)| {
        buffer.extend_from_slice(texts[index].ratelimit_prefix.as_bytes());
        push_number(buffer, decision.remaining.min(MAX_INTEGER));
        buffer.extend_from_slice(b";t=");
        push_number(
            buffer,
            seconds_rounded_up(retry_wait(decision).unwrap_or(decision.reset_after)),
        );
    });
    push_list(&mut buffer, decisions(), |buffer, (index, _)| {
        buffer.extend_from_slice(texts[index].policy.as_bytes());
    });

    let mut buffer = Bytes::from(buffer);
    let is_tightest = inner_remaining(headers).is_none_or(|inner| tightest.remaining < inner);
    for (name, length) in [(LIMIT, limit_len), (REMAINING, remaining_len), (RESET, reset_len)] {
        let number = header_value(buffer.split_to(length));
        if is_tightest {
            headers.insert(name, number);
        }
    }
    headers.append(RATELIMIT, header_value(buffer.split_to(ratelimit_len)));
    headers.append(POLICY, header_value(buffer));
}

/// The `X-RateLimit-Remaining` that another rate limit layer, nearer to the handler, has written.
fn inner_remaining(headers: &HeaderMap) -> Option<u64> {
    headers.get(REMAINING)?.to_str().ok()?.parse().ok()
}

/// Appends a comma-separated list, and returns its length in bytes. A list is sent as one header
/// line, because a proxy may copy only the first line of a repeated header.
fn push_list<T>(
    buffer: &mut Vec<u8>,
    items: impl Iterator<Item = T>,
    push_item: impl Fn(&mut Vec<u8>, T),
) -> usize {
    let start = buffer.len();
    for item in items {
        if buffer.len() > start {
            buffer.extend_from_slice(b", ");
        }
        push_item(buffer, item);
    }
    buffer.len() - start
}

/// Appends a number in decimal, and returns its length in bytes.
#[inline]
fn push_number(buffer: &mut Vec<u8>, number: u64) -> usize {
    let mut digits = itoa::Buffer::new();
    let digits = digits.format(number).as_bytes();
    buffer.extend_from_slice(digits);
    digits.len()
}

#[inline]
fn header_value(text: Bytes) -> HeaderValue {
    HeaderValue::from_maybe_shared(text).expect("rule names are checked to be printable ASCII")
}
