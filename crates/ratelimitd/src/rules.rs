//! `ratelimitd check` and `ratelimitd publish`.

use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result};
use ratelimit_http::{KeyPart, Rules, RulesError};

use crate::redis;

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
        if rule.key_parts().contains(&KeyPart::User) {
            writeln!(out, "  `serve` knows no users, and keys this rule by address.")?;
        }
    }
    if let Err(error) = rules.limits() {
        writeln!(out, "These rules work only without Redis: {error}")?;
    }
    Ok(writeln!(out, "The rules are valid.")?)
}

pub async fn publish(path: &Path, redis: &redis::Options) -> Result<()> {
    let link = redis.link()?.context("say where to publish, with --redis URL")?;
    let text = Rules::read_text(path).and_then(|text| parse(&text).and(Ok(text)));
    let text = text.with_context(|| path.display().to_string())?;
    // The error's message already includes its causes, so they are not printed again.
    let version =
        ratelimit_http::publish(&link, &text).await.map_err(|it| anyhow::anyhow!("{it}"))?;
    Ok(writeln!(io::stdout(), "Published as version {version}.")?)
}
