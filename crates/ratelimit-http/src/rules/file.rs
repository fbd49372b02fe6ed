//! Reads the rules file, whose format is described in `docs/rules.md`.

use std::fs::File;
use std::io::{self, Read};
use std::num::NonZeroU64;
use std::path::Path;
use std::str::FromStr;
use std::sync::Arc;

use encoding_rs_io::DecodeReaderBytes;
use http::{HeaderName, Method};
use ratelimit::{Kind, OnStoreError, Quota};

use super::tiers::Tiers;
use super::toml_fields::{Document, Field, Table};
use crate::{Rule, Rules, RulesError};

/// The largest rules file, in bytes. It has room for 100,000 API keys in `[[tier]]` tables.
pub const MAX_FILE_SIZE: usize = 8 << 20;

/// The top-level fields, other than the `[[tier]]` and `[[rule]]` tables.
const FILE_FIELDS: &[&str] =
    &["trusted_proxies", "gateways", "ipv6_prefix", "default_tier", "tier_header"];
const TIER_FIELDS: &[&str] = &["name", "header", "values", "network"];
const RULE_FIELDS: &[&str] = &[
    "name",
    "limit",
    "burst",
    "algorithm",
    "key",
    "route",
    "methods",
    "tier",
    "network",
    "on_store_error",
    "shadow",
];

impl Rules {
    /// Reads and parses a rules file.
    ///
    /// # Errors
    /// If the file cannot be read, is larger than [`MAX_FILE_SIZE`], or is not valid.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, RulesError> {
        Self::read_text(path)?.parse()
    }

    /// Reads the text of a rules file without parsing it. The file is UTF-8, or UTF-16 with a byte
    /// order mark.
    ///
    /// # Errors
    /// If the file cannot be read.
    pub fn read_text(path: impl AsRef<Path>) -> Result<String, RulesError> {
        let read = |file| {
            let text = DecodeReaderBytes::new(file);
            // The one extra byte lets the parser see that the file is too large.
            io::read_to_string(text.take(MAX_FILE_SIZE as u64 + 1))
        };
        File::open(path).and_then(read).map_err(|error| {
            RulesError::new(format!("cannot read the rules: {error}")).caused_by(error)
        })
    }
}

impl FromStr for Rules {
    type Err = RulesError;

    fn from_str(text: &str) -> Result<Self, RulesError> {
        if text.len() > MAX_FILE_SIZE {
            return Err(RulesError::new("the rules are larger than 8 MiB"));
        }
        Document::new(text).read(read_file)
    }
}

fn read_file(file: Table<'_>) -> Result<Rules, RulesError> {
    file.deny_unknown_fields(&[FILE_FIELDS, &["tier", "rule"]].concat())?;
    // An empty file is an error, or an editor that truncates before it saves would lift every limit.
    let no_rules = "there are no rules: add a [[rule]], or write rule = [] to limit nothing";
    let tables = file.get("rule").ok_or_else(|| RulesError::new(no_rules))?.tables()?;
    let mut rules = Rules::new(tables.into_iter().map(read_rule).collect::<Result<Vec<_>, _>>()?)?;
    if let Some(field) = file.get("trusted_proxies") {
        rules = rules.trusted_proxies(field.parse_list(str::parse)?);
    }
    if let Some(field) = file.get("gateways") {
        let count = u64::try_from(field.integer()?).ok().and_then(NonZeroU64::new);
        rules = rules.gateways(count.ok_or_else(|| field.error("gateways must be at least 1"))?);
    }
    if let Some(field) = file.get("ipv6_prefix") {
        // A number that does not fit becomes 0, which is rejected with the valid range.
        let bits = u8::try_from(field.integer()?).unwrap_or(0);
        rules = rules.ipv6_prefix(bits).map_err(|error| field.locate(error))?;
    }
    rules.tiers = read_tiers(file, rules.rules())?;
    Ok(rules)
}

fn read_rule(table: Table<'_>) -> Result<Rule, RulesError> {
    check_field_names(table, RULE_FIELDS)?;
    let name = table.require("name")?;
    let kind = table.parse("algorithm", |text| Ok(text.parse()?))?.unwrap_or(Kind::TokenBucket);
    let mut rule = Rule::new(name.text()?.trim(), read_quota(table, kind)?).algorithm(kind);
    rule.line = Some(name.line());
    rule.route = table.parse("route", str::parse)?;
    rule.methods = read_filter(table.get("methods"), parse_method)?;
    rule.networks = read_filter(table.get("network"), str::parse)?;
    rule.tier = table.parse("tier", |tier| Ok(tier.trim().into()))?;
    rule.on_store_error = table.parse("on_store_error", parse_on_store_error)?.unwrap_or_default();
    if let Some(field) = table.get("shadow") {
        rule.is_shadow = field.boolean()?;
    }
    if let Some(field) = table.get("key") {
        rule.key = field.parse_list(str::parse)?;
    }
    Ok(rule)
}

/// Reads a rule's `limit` and `burst`.
fn read_quota(rule: Table<'_>, kind: Kind) -> Result<Quota, RulesError> {
    let quota: Quota = rule.require("limit")?.parse(|text| Ok(text.parse()?))?;
    let Some(field) = rule.get("burst") else { return Ok(quota) };
    if !matches!(kind, Kind::TokenBucket | Kind::LeakyBucket) {
        return Err(field.error(format!("only a bucket has a burst: remove it for {kind}")));
    }
    // A negative number becomes 0, which is rejected with the valid range.
    let burst = u64::try_from(field.integer()?).unwrap_or(0);
    quota.with_burst(burst).map_err(|error| field.locate(error))
}

fn read_tiers(file: Table<'_>, rules: &[Rule]) -> Result<Tiers, RulesError> {
    let mut tiers = Tiers {
        proxy_header: file.parse("tier_header", parse_header_name)?,
        default: file.parse("default_tier", |tier| Ok(tier.trim().into()))?,
        ..Tiers::default()
    };
    if let Some(field) = file.get("tier") {
        for table in field.tables()? {
            read_tier(table, &mut tiers)?;
        }
    }
    if tiers.proxy_header.is_some() {
        tiers.names.extend(rules.iter().filter_map(|rule| rule.tier.as_deref()).map(Arc::from));
    }
    Ok(tiers)
}

/// Adds one `[[tier]]` table to `tiers`.
fn read_tier(table: Table<'_>, tiers: &mut Tiers) -> Result<(), RulesError> {
    check_field_names(table, TIER_FIELDS)?;
    let name_field = table.require("name")?;
    let name: Arc<str> = name_field.text()?.trim().into();
    match (table.parse("header", parse_header_name)?, table.get("values")) {
        (Some(header), Some(values)) => {
            values.parse_list(|value| tiers.add_secret(&header, value, &name))?;
        }
        (None, None) if table.get("network").is_some() || tiers.proxy_header.is_some() => {}
        _ => return Err(name_field.error("a tier needs `header` and `values`, or `network`")),
    }
    for network in read_filter(table.get("network"), str::parse)? {
        tiers.by_network.push((network, Arc::clone(&name)));
    }
    tiers.names.push(name);
    Ok(())
}

/// Fails if a `[[rule]]` or `[[tier]]` table has a field that is not in `known`.
fn check_field_names(table: Table<'_>, known: &[&str]) -> Result<(), RulesError> {
    // In TOML, a top-level field that is added at the end of the file belongs to the last table.
    for name in FILE_FIELDS {
        if let Some(field) = table.get(name) {
            let fix = format!("`{name}` is for the whole file: move it above the first table");
            return Err(field.error(fix));
        }
    }
    table.deny_unknown_fields(known)
}

/// Reads an optional list that selects requests, such as `methods`. An empty list is an error,
/// because its author could have meant either all requests or none.
fn read_filter<T>(
    field: Option<Field<'_>>,
    parse: impl FnMut(&str) -> Result<T, RulesError>,
) -> Result<Vec<T>, RulesError> {
    let Some(field) = field else { return Ok(Vec::new()) };
    let items = field.parse_list(parse)?;
    if items.is_empty() {
        return Err(field.error("this list is empty: add to it, or leave the field out"));
    }
    Ok(items)
}

/// HTTP allows any token as a method, so this also rejects likely typos and wildcards. A rule for
/// one of those would be valid, but would never match.
fn parse_method(text: &str) -> Result<Method, RulesError> {
    let not_a_method = |fix: &str| RulesError::new(format!("{text:?} is not a method: {fix}"));
    let name = text.trim().to_uppercase();
    let common = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"];
    if let Some(meant) = common.iter().find(|it| strsim::osa_distance(it, &name) == 1) {
        return Err(not_a_method(&format!("did you mean {meant:?}?")));
    }
    let is_wildcard = matches!(name.as_str(), "*" | "ANY" | "ALL") || name.contains('|');
    let method = name.parse().ok().filter(|_| !is_wildcard);
    method.ok_or_else(|| not_a_method("write [\"GET\", \"POST\"], or leave it out for all"))
}

fn parse_header_name(text: &str) -> Result<HeaderName, RulesError> {
    let message = "this is not a header's name: write one like \"x-api-key\"";
    HeaderName::from_str(text.trim()).map_err(|error| RulesError::new(message).caused_by(error))
}

fn parse_on_store_error(text: &str) -> Result<OnStoreError, RulesError> {
    match text.trim().to_lowercase().as_str() {
        "local" => Ok(OnStoreError::Local),
        "allow" => Ok(OnStoreError::Allow),
        "deny" => Ok(OnStoreError::Deny),
        _ => Err(RulesError::new(format!(
            "on_store_error cannot be {text:?}: use \"local\", \"allow\" or \"deny\""
        ))),
    }
}
