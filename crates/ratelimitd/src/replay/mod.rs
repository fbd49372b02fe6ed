//! `ratelimitd replay`: an access log through the rules, in the log's own time.

mod line;
mod order;
mod report;

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use axum::http::HeaderMap;
use checked_sync::block_on;
use indicatif::{ProgressBar, ProgressStyle};
use ratelimit::{ManualClock, Time};
use ratelimit_http::{KeyPart, Peer, Request, RuleLimiter, Rules};
use text_input::Lines;

use self::line::{Entry, Timestamps};
use self::order::Sorter;
use self::report::Report;

#[derive(clap::Args)]
pub struct Options {
    /// The rules file
    #[arg(long, value_name = "FILE")]
    rules: PathBuf,
    /// A log in the common or combined format, gzipped or not; - for standard input
    log: PathBuf,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    /// How many of each rule's most refused clients to show
    #[arg(long, value_name = "COUNT", default_value_t = 10)]
    top: usize,
    /// How far out of order the lines may be
    #[arg(long, value_name = "SECONDS", default_value_t = 300)]
    reorder: u64,
}

pub fn run(options: &Options) -> Result<()> {
    let rules = crate::rules::read(&options.rules)?;
    let (input, progress) = open(&options.log)?;
    let replayed = replay(rules, progress.wrap_read(input), Duration::from_secs(options.reorder));
    progress.finish_and_clear();
    let summary = replayed.with_context(|| options.log.display().to_string())?.summary(options.top);
    let text =
        if options.json { serde_json::to_string_pretty(&summary)? } else { summary.to_string() };
    Ok(writeln!(io::stdout(), "{}", text.trim_end())?)
}

fn open(log: &Path) -> Result<(Box<dyn Read>, ProgressBar)> {
    if log == "-" {
        let style = ProgressStyle::with_template("{spinner} {bytes}")?;
        return Ok((Box::new(io::stdin()), ProgressBar::no_length().with_style(style)));
    }
    let file = fs_err::File::open(log)?;
    let style = ProgressStyle::with_template("{wide_bar} {bytes} of {total_bytes}, {eta} left")?;
    let progress = ProgressBar::new(file.metadata()?.len()).with_style(style);
    Ok((Box::new(file), progress))
}

fn replay(rules: Rules, input: impl Read, disorder: Duration) -> Result<Report> {
    let (mut lines, mut timestamps) = (Lines::new(input)?, Timestamps::default());
    let (mut sorter, mut player) = (Sorter::new(disorder), Player::new(rules));
    while let Some(line) = lines.next_line().context("the log is damaged or cut short")? {
        let entry = Entry::parse(line.text).filter(|_| !line.is_cut);
        match entry.and_then(|entry| timestamps.parse(entry.time)) {
            Some(time) => sorter.push(time, line.text, |time, text| player.play(time, text)),
            None => player.report.count_unreadable(line.number),
        }
    }
    sorter.finish(|time, text| player.play(time, text));
    let Player { mut report, limiter, .. } = player;
    ensure!(
        report.requests > 0 || report.unreadable == 0,
        "no line is in the common or combined log format, which looks like:\n{}",
        line::EXAMPLE
    );
    ensure!(
        report.late <= report.requests / 10,
        "{} of {} requests are too far out of order: sort the log, join rotated logs oldest first, \
         or raise --reorder",
        report.late,
        report.requests
    );
    let totals = limiter.statistics();
    (report.tallies, report.unattributed) = (totals.rules, totals.unattributed);
    Ok(report)
}

struct Player {
    clock: ManualClock,
    limiter: RuleLimiter,
    headers: HeaderMap,
    report: Report,
}

impl Player {
    fn new(rules: Rules) -> Self {
        let is_not_logged =
            |part: &KeyPart| matches!(part, KeyPart::Header(name) if !line::HEADERS.contains(name));
        let blind = rules.rules().iter().filter(|rule| rule.key_parts().iter().any(is_not_logged));
        let report = Report::new(blind.map(|rule| rule.name().into()).collect());
        let clock = ManualClock::new();
        Self {
            limiter: RuleLimiter::with_clock(rules, &clock),
            clock,
            headers: HeaderMap::new(),
            report,
        }
    }

    fn play(&mut self, time: Time, text: &[u8]) {
        let Some(entry) = Entry::parse(text) else { return };
        self.report.late += u64::from(time < self.clock.now());
        self.clock.set(time.max(self.clock.now()));
        entry.write_headers(&mut self.headers);
        let (method, target) = entry.method_and_target();
        let peer = entry.host.parse().map_or(Peer::Named(entry.host), Peer::Address);
        let request = Request {
            method,
            target: &target,
            headers: &self.headers,
            peer,
            user: entry.user,
            tier: None,
        };
        let verdict = block_on(self.limiter.check(&request)).expect("the peer is known");
        self.report.count(&verdict, entry.host);
    }
}
