//! `ratelimitd replay`: checks each request in an access log against the rules, at the time that it
//! was logged, and reports what the rules would have refused.

mod entry;
mod input;
mod reorder;
mod replayer;
mod report;
mod summary;

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use ratelimit_http::Rules;

use self::entry::{Entry, TimestampParser};
use self::reorder::ReorderBuffer;
use self::replayer::Replayer;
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

/// Opens the log, and makes a progress bar for reading it.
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

/// Replays a whole log. Lines that are out of order by at most `window` are sorted first.
fn replay(rules: Rules, log: impl Read, window: Duration) -> Result<Report> {
    let mut timestamps = TimestampParser::default();
    let mut buffer = ReorderBuffer::new(window);
    let mut replayer = Replayer::new(rules);
    input::for_each_line(log, |number, line| {
        let time = line.and_then(Entry::parse).and_then(|entry| timestamps.parse(entry.time));
        match time.zip(line) {
            Some((time, line)) => buffer.push(time, line, |time, line| replayer.replay(time, line)),
            None => replayer.report.count_unreadable(number),
        }
    })
    .context("the log is damaged or cut short")?;
    buffer.finish(|time, line| replayer.replay(time, line));
    let report = replayer.finish();
    ensure_meaningful(&report)?;
    Ok(report)
}

/// Fails if so little of the log could be replayed properly that the report would mislead.
fn ensure_meaningful(report: &Report) -> Result<()> {
    ensure!(
        report.requests > 0 || report.unreadable == 0,
        "no line is in the common or combined log format, whose lines end with LF or CRLF and look \
         like:\n{}",
        entry::EXAMPLE
    );
    ensure!(
        report.late <= report.requests / 10,
        "{} of {} requests are too far out of order: sort the log, join rotated logs oldest first, \
         or raise --reorder",
        report.late,
        report.requests
    );
    Ok(())
}
