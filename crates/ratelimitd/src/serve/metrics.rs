//! The `/metrics` endpoint, which gives the limiter's counters to Prometheus.
//!
//! No label's value comes from a request, so clients cannot increase the number of time series.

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
    let mut registry = Registry::with_prefix("ratelimitd");
    registry.register_collector(Box::new(StatisticsCollector(limiter.statistics())));
    let mut page = String::new();
    text::encode(&mut page, &registry).expect("writing to a string cannot fail");
    ([(CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")], page)
}

/// Encodes one snapshot of the limiter's statistics as Prometheus counters.
#[derive(Debug)]
struct StatisticsCollector(Statistics);

impl Collector for StatisticsCollector {
    fn encode(&self, mut out: DescriptorEncoder<'_>) -> fmt::Result {
        let Self(statistics) = self;
        let help = "Requests, by rule and by what it did with them";
        let mut family = out.encode_descriptor("requests", help, None, MetricType::Counter)?;
        for rule in &statistics.rules {
            let mode = if rule.is_shadow { "shadow" } else { "enforced" };
            for (outcome, count) in [
                ("allowed", rule.allowed),
                ("refused", rule.refused),
                ("waived", rule.failed_open),
                ("denied", rule.failed_closed),
            ] {
                let labels = [("rule", &*rule.rule), ("mode", mode), ("outcome", outcome)];
                ConstCounter::new(count).encode(family.encode_family(&labels)?)?;
            }
        }
        for (name, help, count) in [
            ("store_errors", "Calls to Redis that failed", statistics.store_errors),
            ("unattributed", "Requests counted against a proxy's address", statistics.unattributed),
            ("reloads", "Changes of the rules that were followed", statistics.reloads),
            ("reload_errors", "Changes of the rules that were broken", statistics.reload_errors),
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
