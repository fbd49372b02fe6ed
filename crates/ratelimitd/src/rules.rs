//! `ratelimitd check` and `ratelimitd publish`.

use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use ratelimit_http::{Link, Rules, RulesError, Settings};

use crate::redis;

/// No request waits for this, and a large file takes longer than a decision.
const TIME_TO_PUBLISH: Duration = Duration::from_secs(10);

/// The rules, if they can work with no application beside them.
pub fn parse(text: &str) -> Result<Rules, RulesError> {
    let rules: Rules = text.parse()?;
    rules.check_standalone()?;
    Ok(rules)
}

pub fn read(path: &Path) -> Result<Rules> {
    Rules::read_text(path).and_then(|text| parse(&text)).with_context(|| path.display().to_string())
}

pub fn check(path: &Path) -> Result<()> {
    let (rules, mut out) = (read(path)?, io::stdout());
    for rule in rules.rules() {
        writeln!(out, "{rule}")?;
    }
    if let Err(error) = rules.limits() {
        writeln!(out, "These rules work only without Redis: {error}")?;
    }
    Ok(writeln!(out, "The rules are valid.")?)
}

pub async fn publish(path: &Path, redis: &redis::Options) -> Result<()> {
    let settings = redis.settings()?.context("say where to publish, with --redis URL")?;
    let text = Rules::read_text(path).and_then(|text| parse(&text).and(Ok(text)));
    let text = text.with_context(|| path.display().to_string())?;
    let link = Link::with_settings(Settings { deadline: TIME_TO_PUBLISH, ..settings })?;
    let version = ratelimit_http::publish(&link, &text).await?;
    Ok(writeln!(io::stdout(), "Published as version {version}.")?)
}
