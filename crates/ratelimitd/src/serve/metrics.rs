//! The limiter's totals, for Prometheus. The only labels are a rule's name and an outcome.

use std::fmt;

use axum::extract::State;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use prometheus_client::collector::Collector;
use prometheus_client::encoding::{DescriptorEncoder, EncodeMetric, text};
use prometheus_client::metrics::MetricType;
use prometheus_client::metrics::counter::ConstCounter;
use prometheus_client::registry::Registry;
use ratelimit_http::{RuleLimiter, Statistics};

pub async fn show(State(limiter): State<RuleLimiter>) -> impl IntoResponse {
    let (mut registry, mut page) = (Registry::with_prefix("ratelimitd"), String::new());
    registry.register_collector(Box::new(Totals(limiter.statistics())));
    text::encode(&mut page, &registry).expect("a string takes any text");
    ([(CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")], page)
}

#[derive(Debug)]
struct Totals(Statistics);

impl Collector for Totals {
    fn encode(&self, mut out: DescriptorEncoder<'_>) -> fmt::Result {
        let Self(totals) = self;
        let help = "Requests, by rule and by what it did with them";
        let mut family = out.encode_descriptor("requests", help, None, MetricType::Counter)?;
        for tally in &totals.rules {
            let mode = if tally.is_shadow { "shadow" } else { "enforced" };
            for (outcome, count) in [
                ("allowed", tally.allowed),
                ("refused", tally.refused),
                ("waived", tally.waived),
                ("denied", tally.denied),
            ] {
                let labels = [("rule", &*tally.rule), ("mode", mode), ("outcome", outcome)];
                ConstCounter::new(count).encode(family.encode_family(&labels)?)?;
            }
        }
        for (name, help, count) in [
            ("store_errors", "Calls to Redis that failed", totals.store_errors),
            ("unattributed", "Requests counted against a proxy's address", totals.unattributed),
            ("reloads", "Changes of the rules that were followed", totals.reloads),
            ("reload_errors", "Changes of the rules that were broken", totals.reload_errors),
        ] {
            ConstCounter::new(count).encode(out.encode_descriptor(
                name,
                help,
                None,
                MetricType::Counter,
            )?)?;
        }
        Ok(())
    }
}
