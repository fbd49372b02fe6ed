//! The rules as TOML.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, Read};
use std::num::NonZeroU64;
use std::ops::Range;
use std::path::Path;
use std::str::FromStr;
use std::sync::Arc;

use http::{HeaderName, Method};
use ratelimit::{Kind, OnStoreError, Quota};
use serde::Deserialize;
use toml::Spanned;

use super::Tiers;
use crate::{Rule, Rules, RulesError};

/// The most bytes in a rules file, which is room for 100,000 keys in tiers.
pub const MAX_FILE_SIZE: usize = 8 << 20;

type Text = Spanned<String>;
type Parsed<T> = Result<T, RulesError>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RulesTable {
    trusted_proxies: Option<Spanned<List>>,
    gateways: Option<Spanned<i64>>,
    ipv6_prefix: Option<Spanned<i64>>,
    default_tier: Option<String>,
    tier_header: Option<Text>,
    #[serde(default)]
    tier: Vec<TierTable>,
    rule: Option<Vec<RuleTable>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [[rule]] table")]
struct RuleTable {
    name: Text,
    limit: Text,
    burst: Option<Spanned<i64>>,
    algorithm: Option<Text>,
    key: Option<Spanned<List>>,
    route: Option<Text>,
    methods: Option<Spanned<List>>,
    tier: Option<String>,
    network: Option<Spanned<List>>,
    on_store_error: Option<Text>,
    #[serde(default)]
    shadow: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [[tier]] table")]
struct TierTable {
    name: Text,
    header: Option<Text>,
    values: Option<Spanned<List>>,
    network: Option<Spanned<List>>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "write text in quotes, or a list such as [\"a\", \"b\"]")]
enum List {
    One(String),
    Many(Vec<String>),
}

impl List {
    fn items(&self) -> &[String] {
        match self {
            Self::One(item) => std::slice::from_ref(item),
            Self::Many(items) => items,
        }
    }
}

impl Rules {
    /// Reads a rules file.
    ///
    /// # Errors
    /// If it cannot be read, is over [`MAX_FILE_SIZE`], or has a mistake.
    pub fn read(path: impl AsRef<Path>) -> Parsed<Self> {
        Self::read_text(path)?.parse()
    }

    /// The text of a rules file, in whichever encoding its BOM names, and not yet checked.
    ///
    /// # Errors
    /// If it cannot be read.
    pub fn read_text(path: impl AsRef<Path>) -> Parsed<String> {
        let read =
            |file| io::read_to_string(text_input::decoded(file).take(MAX_FILE_SIZE as u64 + 1));
        let text = File::open(path).and_then(read);
        text.map_err(|error| RulesError::new(format!("cannot read the rules: {error}")))
    }
}

impl FromStr for Rules {
    type Err = RulesError;

    fn from_str(text: &str) -> Parsed<Self> {
        if text.len() > MAX_FILE_SIZE {
            return Err(RulesError::new("the rules are larger than 8 MiB"));
        }
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let reader = Reader { line_ends: text.match_indices('\n').map(|(at, _)| at).collect() };
        let table = toml::from_str(&text).map_err(|error: toml::de::Error| {
            let line = error.span().map(|span| reader.line(span));
            // Text that was copied from a page has these, and they are hard to see.
            let is_typeset = |line: &str| line.contains(['\u{a0}', '“', '”', '‘', '’']);
            let hint =
                match line.and_then(|line| text.lines().nth(line - 1)).is_some_and(is_typeset) {
                    true => "; this line has a curly quote or a no-break space, so type it again",
                    false => "",
                };
            RulesError::new(with_fix(error.message()) + hint).on(line)
        })?;
        reader.rules(&table)
    }
}

/// serde's messages repeat what they found, which may be a key, and seldom give the fix.
fn with_fix(message: &str) -> String {
    let settings = ["trusted_proxies", "gateways", "ipv6_prefix", "default_tier", "tier_header"];
    let Some((found, expected)) = message.rsplit_once(", expected ") else { return message.into() };
    if let Some(field) = found.strip_prefix("unknown field `").and_then(|it| it.strip_suffix('`')) {
        let is_a_word =
            field.len() < 20 && field.chars().all(|it| it.is_alphabetic() || "_-".contains(it));
        return match field {
            _ if settings.contains(&field) => {
                format!("`{field}` is for the whole file: move it above the first table")
            }
            _ if is_a_word => message.into(),
            _ => format!("unknown field, expected {expected}"),
        };
    }
    match expected {
        "a string" if found.ends_with("sequence") => {
            "this takes one value: write a rule for each".into()
        }
        "a string" => "this must be text in quotes".into(),
        "i64" => "this must be a whole number, without quotes".into(),
        "a boolean" => "this must be true or false, without quotes".into(),
        "a sequence" => "write [[rule]] and [[tier]] as tables, with double brackets".into(),
        _ if found.starts_with("invalid type") => format!("expected {expected}"),
        _ => message.into(),
    }
}

/// Turns tables into rules, and gives each error its line.
struct Reader {
    line_ends: Vec<usize>,
}

impl Reader {
    fn rules(&self, table: &RulesTable) -> Parsed<Rules> {
        // Or a file that an editor has emptied for a moment would lift every limit.
        let none = "there are no rules: add a [[rule]], or write rule = [] to limit nothing";
        let tables = table.rule.as_ref().ok_or_else(|| RulesError::new(none))?;
        let mut rules =
            Rules::new(tables.iter().map(|it| self.rule(it)).collect::<Parsed<Vec<_>>>()?)?;
        if let Some(proxies) = &table.trusted_proxies {
            rules = rules.trusted_proxies(self.each(proxies, str::parse)?);
        }
        if let Some(gateways) = &table.gateways {
            let count = u64::try_from(*gateways.get_ref()).ok().and_then(NonZeroU64::new);
            rules = rules.gateways(self.at(gateways, count.ok_or("gateways must be at least 1"))?);
        }
        if let Some(bits) = &table.ipv6_prefix {
            rules = self.at(bits, rules.ipv6_prefix(u8::try_from(*bits.get_ref()).unwrap_or(0)))?;
        }
        Ok(Rules { tiers: self.tiers(table)?, ..rules })
    }

    fn rule(&self, table: &RuleTable) -> Parsed<Rule> {
        let kind = self.optional(&table.algorithm, str::parse)?.unwrap_or(Kind::TokenBucket);
        let mut rule =
            Rule::new(table.name.get_ref().trim(), self.quota(table, kind)?).algorithm(kind);
        rule.line = Some(self.line(table.name.span()));
        rule.route = self.optional(&table.route, str::parse)?;
        rule.methods = self.filter(&table.methods, method)?;
        rule.networks = self.filter(&table.network, str::parse)?;
        rule.tier = table.tier.as_ref().map(|tier| tier.trim().into());
        rule.on_store_error = self.optional(&table.on_store_error, policy)?.unwrap_or_default();
        rule.is_shadow = table.shadow;
        if let Some(key) = &table.key {
            rule.key = self.each(key, str::parse)?;
        }
        Ok(rule)
    }

    fn quota(&self, table: &RuleTable, kind: Kind) -> Parsed<Quota> {
        let quota: Quota = self.at(&table.limit, table.limit.get_ref().parse())?;
        let Some(burst) = &table.burst else { return Ok(quota) };
        if !matches!(kind, Kind::TokenBucket | Kind::LeakyBucket) {
            return self.at(burst, Err(format!("only a bucket has a burst: remove it for {kind}")));
        }
        self.at(burst, quota.with_burst(u64::try_from(*burst.get_ref()).unwrap_or(0)))
    }

    fn tiers(&self, table: &RulesTable) -> Parsed<Tiers> {
        let default = table.default_tier.as_ref().map(|tier| tier.trim().into());
        let mut tiers = Tiers {
            header: self.optional(&table.tier_header, header)?,
            default,
            ..Tiers::default()
        };
        for tier in &table.tier {
            let name: Arc<str> = tier.name.get_ref().trim().into();
            match (self.optional(&tier.header, header)?, &tier.values) {
                (Some(header), Some(values)) => {
                    self.each(values, |value| tiers.add_secret(&header, value, &name))?;
                }
                (None, None) if tier.network.is_some() || tiers.header.is_some() => {}
                _ => {
                    self.at(&tier.name, Err("a tier needs `header` and `values`, or `network`"))?;
                }
            }
            let networks = self.filter(&tier.network, str::parse)?;
            tiers.by_network.extend(networks.into_iter().map(|it| (it, Arc::clone(&name))));
            tiers.names.push(name);
        }
        if tiers.header.is_some() {
            let of_rules = table.rule.iter().flatten().filter_map(|rule| rule.tier.as_ref());
            tiers.names.extend(of_rules.map(|tier| tier.trim().into()));
        }
        Ok(tiers)
    }

    fn optional<T, E: Display>(
        &self,
        field: &Option<Text>,
        parse: impl Fn(&str) -> Result<T, E>,
    ) -> Parsed<Option<T>> {
        field.as_ref().map(|text| self.at(text, parse(text.get_ref()))).transpose()
    }

    fn each<T, E: Display>(
        &self,
        list: &Spanned<List>,
        mut parse: impl FnMut(&str) -> Result<T, E>,
    ) -> Parsed<Vec<T>> {
        list.get_ref().items().iter().map(|item| self.at(list, parse(item))).collect()
    }

    /// An empty list might mean all or none.
    fn filter<T, E: Display>(
        &self,
        list: &Option<Spanned<List>>,
        parse: impl FnMut(&str) -> Result<T, E>,
    ) -> Parsed<Vec<T>> {
        match list {
            None => Ok(Vec::new()),
            Some(list) if list.get_ref().items().is_empty() => {
                self.at(list, Err("this list is empty: add to it, or leave the field out"))
            }
            Some(list) => self.each(list, parse),
        }
    }

    fn at<F, T>(&self, field: &Spanned<F>, result: Result<T, impl Display>) -> Parsed<T> {
        result.map_err(|error| RulesError::new(error).on(Some(self.line(field.span()))))
    }

    fn line(&self, span: Range<usize>) -> usize {
        1 + self.line_ends.partition_point(|&end| end < span.start)
    }
}

fn method(text: &str) -> Result<Method, String> {
    let name = text.trim().to_uppercase();
    let usual = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"];
    if let Some(meant) = usual.iter().find(|it| strsim::osa_distance(it, &name) == 1) {
        return Err(format!("{text:?} is not a method: did you mean {meant:?}?"));
    }
    // Any token is a method to HTTP, but a rule for these would never match.
    let is_wildcard = matches!(name.as_str(), "*" | "ANY" | "ALL") || name.contains('|');
    name.parse().ok().filter(|_| !is_wildcard).ok_or_else(|| {
        format!("{text:?} is not a method: write [\"GET\", \"POST\"], or leave it out for all")
    })
}

fn header(text: &str) -> Result<HeaderName, &'static str> {
    text.trim().parse().map_err(|_| "this is not a header's name: write one like \"x-api-key\"")
}

fn policy(text: &str) -> Result<OnStoreError, String> {
    match text.trim().to_lowercase().as_str() {
        "local" => Ok(OnStoreError::Local),
        "allow" => Ok(OnStoreError::Allow),
        "deny" => Ok(OnStoreError::Deny),
        _ => {
            Err(format!("on_store_error cannot be {text:?}: use \"local\", \"allow\" or \"deny\""))
        }
    }
}
