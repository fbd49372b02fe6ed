//! The summary of the practice log: each lab's recent times, and the mistakes that recur.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::row::{Ending, Row};
use super::table::{escape, join_cells};
use super::{Log, today};
use crate::lab::Lab;
use crate::ui;

/// How many of a lab's latest attempts its trend shows.
const TREND_LENGTH: usize = 8;
/// The bars of a sparkline, from the shortest time to the longest.
const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
const LEGEND: &str =
    "Minutes through the model stage, latest on the right. * was helped, x was given up.";

impl Log {
    /// The summary as text for a terminal.
    pub fn show(&self, labs: &[Lab]) -> String {
        if self.rows.is_empty() {
            return "The practice log is empty. A row is added when an attempt passes or is given up.".into();
        }
        let heading =
            format!("  {:16} {:TREND_LENGTH$}  {:24} budget  due", "lab", "trend", "minutes");
        let mut lines = vec![format!("{LEGEND}\n"), ui::strong(heading)];
        for [lab, sparkline, times, budget, due] in self.trends(labs) {
            let line =
                format!("  {lab:16} {sparkline:TREND_LENGTH$}  {times:24} {budget:>6}  {due}");
            lines.push(line.trim_end().into());
        }
        let mistakes = self.recurring_mistakes();
        if !mistakes.is_empty() {
            lines.push("\nMistakes that recur:".into());
        }
        for [count, lab, spec] in mistakes {
            lines.push(format!("  {count} x  {lab:16} {spec}"));
        }
        lines.join("\n")
    }

    /// The summary as Markdown, for the summary page of a CI run.
    pub fn to_markdown(&self, labs: &[Lab]) -> String {
        let trends =
            markdown_table(["lab", "trend", "minutes", "budget", "due"], self.trends(labs));
        let mistakes =
            markdown_table(["attempts", "lab", "recurring mistake"], self.recurring_mistakes());
        format!("## Practice log\n\n{}\n\n{trends}\n{mistakes}", escape(LEGEND))
    }

    /// One trend for each lab in the log. The course's labs come first, in the course's order, and
    /// then the problems that the learner solved elsewhere and added by hand.
    fn trends(&self, labs: &[Lab]) -> Vec<[String; 5]> {
        let find_lab = |name: &str| labs.iter().find(|lab| lab.name == name);
        let mut names: Vec<_> = self.rows.iter().map(|row| row.lab.as_str()).collect();
        names.sort_by_key(|name| (find_lab(name).map_or(u32::MAX, |lab| lab.order), *name));
        names.dedup();
        names.into_iter().map(|name| self.trend(name, find_lab(name))).collect()
    }

    /// The cells of one trend: name, sparkline, recent times, budget and due date. `lab` is `None`
    /// for a problem that is not part of the course.
    fn trend(&self, name: &str, lab: Option<&Lab>) -> [String; 5] {
        let rows = self.rows_of(name);
        let latest = &rows[rows.len().saturating_sub(TREND_LENGTH)..];
        let times = latest.iter().map(|row| format_time(row)).collect::<Vec<_>>().join(" ");
        let budget = lab.map(|lab| lab.minutes.to_string()).unwrap_or_default();
        let due = match lab.and_then(|lab| self.due(lab)) {
            Some(date) if date <= today() => "now".into(),
            Some(date) => date.to_string(),
            None => String::new(),
        };
        [name.into(), sparkline(latest), times, budget, due]
    }

    /// The count, lab and name of each spec that failed in more than one attempt, with the most
    /// frequent first.
    fn recurring_mistakes(&self) -> Vec<[String; 3]> {
        let mut counts = BTreeMap::new();
        for row in &self.rows {
            for spec in &row.failed {
                *counts.entry((&row.lab, spec)).or_insert(0) += 1;
            }
        }
        let mut recurring: Vec<_> = counts.into_iter().filter(|(_, count)| *count > 1).collect();
        recurring.sort_by_key(|(_, count)| Reverse(*count));
        recurring
            .into_iter()
            .map(|((lab, spec), count)| [count.to_string(), lab.clone(), spec.clone()])
            .collect()
    }
}

/// An attempt's time, with the marks that [`LEGEND`] explains.
fn format_time(row: &Row) -> String {
    let minutes = row.minutes().map_or("?".into(), |minutes| minutes.to_string());
    match row.ending {
        Ending::GaveUp => "x".into(),
        Ending::Passed if row.was_helped() => format!("{minutes}*"),
        Ending::Passed => minutes,
    }
}

/// One bar for each attempt, scaled to the longest. An attempt that was given up, or has no time,
/// is a dot.
fn sparkline(rows: &[&Row]) -> String {
    let time_to_pass = |row: &&Row| match row.ending {
        Ending::Passed => row.minutes().map(|minutes| minutes.count),
        Ending::GaveUp => None,
    };
    let longest = rows.iter().filter_map(time_to_pass).fold(1, i64::max);
    let tallest = BARS.len() as i64 - 1;
    let bar = |minutes: i64| BARS[(minutes * tallest / longest) as usize];
    rows.iter().map(|row| time_to_pass(row).map_or('·', bar)).collect()
}

/// Formats a Markdown table and escapes its cells. With no rows, the result is an empty string.
pub fn markdown_table<const N: usize>(header: [&str; N], rows: Vec<[String; N]>) -> String {
    if rows.is_empty() {
        return String::new();
    }
    let header_rows = [header.map(String::from), header.map(|_| "---".into())];
    let format_row = |cells: [String; N]| join_cells(&cells.map(|cell| escape(&cell))) + "\n";
    header_rows.into_iter().chain(rows).map(format_row).collect()
}
