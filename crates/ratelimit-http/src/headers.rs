//! The quota headers: GitHub's three, and the two of the IETF's draft.

use std::cmp::Reverse;
use std::time::Duration;

use bytes::Bytes;
use http::{HeaderMap, HeaderName, HeaderValue};
use ratelimit::Time;

use crate::Rule;
use crate::finding::Finding;

const LIMIT: HeaderName = HeaderName::from_static("x-ratelimit-limit");
const REMAINING: HeaderName = HeaderName::from_static("x-ratelimit-remaining");
const RESET: HeaderName = HeaderName::from_static("x-ratelimit-reset");
const STATE: HeaderName = HeaderName::from_static("ratelimit");
const POLICY: HeaderName = HeaderName::from_static("ratelimit-policy");

/// A structured field's integer has at most 15 digits.
const MAX_INTEGER: u64 = 999_999_999_999_999;

/// What is the same in all of a rule's responses.
#[derive(Debug)]
pub(crate) struct Labels {
    policy: String,
    before_remaining: String,
}

impl Labels {
    pub(crate) fn of(rule: &Rule) -> Self {
        // A window must be whole seconds, so any other is shown at the same rate.
        let (name, quota) = (rule.name(), rule.quota());
        let window = whole_seconds(quota.period());
        let count = u128::from(quota.count()).saturating_mul(u128::from(window) * 1_000_000_000);
        let count = (count / quota.period().as_nanos()).min(MAX_INTEGER.into());
        let policy = format!("\"{name}\";q={count};w={window}");
        Self { policy, before_remaining: format!("\"{name}\";r=") }
    }
}

/// Rounded up, or a client that came back on time would be refused again.
pub(crate) fn whole_seconds(span: Duration) -> u64 {
    span.as_secs() + u64::from(span.subsec_nanos() > 0)
}

/// The IETF's fields list every rule. The others have room for one: the tightest.
pub(crate) fn write(headers: &mut HeaderMap, findings: &[Finding], labels: &[Labels], now: Time) {
    let shown = || findings.iter().filter(|it| it.is_shown());
    let tightness = |it: &&Finding| (it.retry_after(), Reverse(it.remaining), it.reset_after());
    let Some(tightest) = shown().max_by_key(tightness) else { return };
    // All the values are slices of one buffer, which saves an allocation for each.
    let mut text = Vec::with_capacity(160);
    let limit = push_number(&mut text, tightest.limit);
    let remaining = push_number(&mut text, tightest.remaining);
    let reset =
        push_number(&mut text, whole_seconds((now + tightest.reset_after()).since(Time::ZERO)));
    let state = push_list(&mut text, shown(), |text, it| {
        text.extend_from_slice(labels[it.rule].before_remaining.as_bytes());
        push_number(text, it.remaining.min(MAX_INTEGER));
        text.extend_from_slice(b";t=");
        push_number(text, whole_seconds(it.retry_after().unwrap_or(it.reset_after())));
    });
    push_list(&mut text, shown(), |text, it| {
        text.extend_from_slice(labels[it.rule].policy.as_bytes());
    });

    let mut text = Bytes::from(text);
    let is_tightest = inner_remaining(headers).is_none_or(|inner| tightest.remaining < inner);
    for (name, length) in [(LIMIT, limit), (REMAINING, remaining), (RESET, reset)] {
        let number = value(text.split_to(length));
        if is_tightest {
            headers.insert(name, number);
        }
    }
    headers.append(STATE, value(text.split_to(state)));
    headers.append(POLICY, value(text));
}

/// Of another layer, nearer to the handler.
fn inner_remaining(headers: &HeaderMap) -> Option<u64> {
    headers.get(REMAINING)?.to_str().ok()?.parse().ok()
}

/// As one line, since a proxy may copy only a header's first. Gives its length.
fn push_list<T>(
    text: &mut Vec<u8>,
    items: impl Iterator<Item = T>,
    push: impl Fn(&mut Vec<u8>, T),
) -> usize {
    let start = text.len();
    for item in items {
        if text.len() > start {
            text.extend_from_slice(b", ");
        }
        push(text, item);
    }
    text.len() - start
}

/// Gives its length.
#[inline]
fn push_number(text: &mut Vec<u8>, number: u64) -> usize {
    let mut digits = itoa::Buffer::new();
    let digits = digits.format(number).as_bytes();
    text.extend_from_slice(digits);
    digits.len()
}

#[inline]
fn value(text: Bytes) -> HeaderValue {
    HeaderValue::from_maybe_shared(text).expect("names are checked to be printable")
}
