//! The quota headers: GitHub's three, and the two of the IETF's draft.

use std::cmp::Reverse;
use std::time::Duration;

use bytes::Bytes;
use http::{HeaderMap, HeaderName, HeaderValue};
use ratelimit::{Decision, Time};

use crate::Rule;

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
    policy: HeaderValue,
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
        Self { policy: value(policy.into()), before_remaining: format!("\"{name}\";r=") }
    }
}

/// Rounded up, or a client that came back on time would be refused again.
pub(crate) fn whole_seconds(span: Duration) -> u64 {
    span.as_secs() + u64::from(span.subsec_nanos() > 0)
}

/// The IETF's fields list every rule. The others have room for one: the tightest.
pub(crate) fn write<'a>(
    headers: &mut HeaderMap,
    figures: impl Iterator<Item = (&'a Labels, &'a Decision)> + Clone,
    now: Time,
) {
    let tightness = |it: &&Decision| (it.retry_after, Reverse(it.remaining), it.reset_after);
    let Some(tightest) = figures.clone().map(|(_, it)| it).max_by_key(tightness) else { return };
    // All the values are slices of one buffer, which saves an allocation for each.
    let mut text = Vec::with_capacity(96);
    let reset = whole_seconds((now + tightest.reset_after).since(Time::ZERO));
    let ends = [tightest.limit, tightest.remaining, reset].map(|it| push_number(&mut text, it));
    for (index, (labels, decision)) in figures.clone().enumerate() {
        text.extend(if index == 0 { &b""[..] } else { b", " });
        text.extend(labels.before_remaining.as_bytes());
        push_number(&mut text, decision.remaining.min(MAX_INTEGER));
        text.extend(b";t=");
        push_number(&mut text, whole_seconds(decision.retry_after.unwrap_or(decision.reset_after)));
    }
    let mut text = Bytes::from(text);
    let [limit, remaining, reset] =
        [ends[0], ends[1] - ends[0], ends[2] - ends[1]].map(|length| value(text.split_to(length)));
    let is_tightest = inner_remaining(headers).is_none_or(|inner| tightest.remaining < inner);
    headers.reserve(5);
    if is_tightest {
        headers.insert(LIMIT, limit);
        headers.insert(REMAINING, remaining);
        headers.insert(RESET, reset);
    }
    headers.append(STATE, value(text));
    headers.append(POLICY, policies(figures.map(|(labels, _)| &labels.policy)));
}

/// Of another layer, nearer to the handler.
fn inner_remaining(headers: &HeaderMap) -> Option<u64> {
    headers.get(REMAINING)?.to_str().ok()?.parse().ok()
}

/// One line, since a proxy may copy only a header's first.
fn policies<'a>(mut all: impl Iterator<Item = &'a HeaderValue> + Clone) -> HeaderValue {
    let list = all.clone().map(HeaderValue::as_bytes);
    match (all.next(), all.next()) {
        (Some(only), None) => only.clone(),
        _ => value(list.collect::<Vec<_>>().join(&b", "[..]).into()),
    }
}

/// Gives the new length.
fn push_number(text: &mut Vec<u8>, number: u64) -> usize {
    text.extend(itoa::Buffer::new().format(number).as_bytes());
    text.len()
}

fn value(text: Bytes) -> HeaderValue {
    HeaderValue::from_maybe_shared(text).expect("names are checked to be printable")
}
