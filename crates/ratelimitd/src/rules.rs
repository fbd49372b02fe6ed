//! Loads a rules file, and runs the two commands that need nothing more: `check` and `publish`.

use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result};
use ratelimit_http::{KeyPart, Rules, RulesError};

use crate::redis;

/// Parses rules, and rejects any that need a tier which only an application could supply.
pub fn parse(text: &str) -> Result<Rules, RulesError> {
    let rules: Rules = text.parse()?;
    rules.check_standalone()?;
    Ok(rules)
}

/// Reads and parses a rules file. An error names the file.
pub fn read(path: &Path) -> Result<Rules> {
    Rules::read_text(path).and_then(|text| parse(&text)).with_context(|| path.display().to_string())
}

/// `ratelimitd check`: validates a rules file, and prints each rule with its defaults filled in.
pub fn check(path: &Path) -> Result<()> {
    let rules = read(path)?;
    let mut out = io::stdout();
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

/// `ratelimitd publish`: validates a rules file, and stores it in Redis.
pub async fn publish(path: &Path, redis: &redis::Options) -> Result<()> {
    let link = redis.link()?.context("say where to publish, with --redis URL")?;
    let text = Rules::read_text(path).and_then(|text| parse(&text).and(Ok(text)));
    let text = text.with_context(|| path.display().to_string())?;
    let version = ratelimit_http::publish(&link, &text).await?;
    Ok(writeln!(io::stdout(), "Published as version {version}.")?)
}
