//! `cargo xtask log`: each lab's times, and the mistakes that recur.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::row::{Ending, Row};
use super::table::{escape, join};
use super::{Log, today};
use crate::lab::Lab;
use crate::ui;

/// A trend shows this many of the latest attempts.
const SHOWN: usize = 8;
const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
const LEGEND: &str =
    "Minutes through the model stage, latest on the right. * was helped, x was given up.";

impl Log {
    pub fn show(&self, labs: &[Lab]) -> String {
        if self.rows.is_empty() {
            return "The practice log is empty. A row is added when an attempt passes or is given up.".into();
        }
        let lines = self.trends(labs).into_iter().map(|[lab, bars, times, budget, due]| {
            format!("  {lab:16} {bars:SHOWN$}  {times:24} {budget:>6}  {due}")
                .trim_end()
                .to_string()
        });
        let heading =
            ui::strong(format!("  {:16} {:SHOWN$}  {:24} budget  due", "lab", "trend", "minutes"));
        let mut text = format!("{LEGEND}\n\n{heading}\n{}", lines.collect::<Vec<_>>().join("\n"));
        for (number, [times, lab, spec]) in self.recurring().into_iter().enumerate() {
            text += if number == 0 { "\n\nMistakes that recur:" } else { "" };
            text += &format!("\n  {times} x  {lab:16} {spec}");
        }
        text
    }

    pub fn to_markdown(&self, labs: &[Lab]) -> String {
        let trends =
            markdown_table(["lab", "trend", "minutes", "budget", "due"], self.trends(labs));
        let mistakes = markdown_table(["attempts", "lab", "recurring mistake"], self.recurring());
        format!("## Practice log\n\n{}\n\n{trends}\n{mistakes}", escape(LEGEND))
    }

    /// The course's labs in their order, and then the problems that were solved elsewhere.
    fn trends(&self, labs: &[Lab]) -> Vec<[String; 5]> {
        let mut names: Vec<_> = self.rows.iter().map(|row| row.lab.as_str()).collect();
        let find = |name: &str| labs.iter().find(|lab| lab.name == name);
        names.sort_by_key(|name| (find(name).map_or(u32::MAX, |lab| lab.order), *name));
        names.dedup();
        let trend = |name: &str| {
            let rows = self.of(name);
            let latest = &rows[rows.len().saturating_sub(SHOWN)..];
            let times = latest.iter().map(|row| time(row)).collect::<Vec<_>>().join(" ");
            let budget = find(name).map(|lab| lab.minutes.to_string());
            let due = find(name).and_then(|lab| self.due(lab));
            let due = due.map(|due| if due <= today() { "now".into() } else { due.to_string() });
            [name.into(), bars(latest), times, budget.unwrap_or_default(), due.unwrap_or_default()]
        };
        names.into_iter().map(trend).collect()
    }

    /// The specs that failed in more than one attempt, the most frequent first.
    fn recurring(&self) -> Vec<[String; 3]> {
        let mut counts = BTreeMap::new();
        for (row, spec) in
            self.rows.iter().flat_map(|row| row.failed.iter().map(move |spec| (row, spec)))
        {
            *counts.entry((&row.lab, spec)).or_insert(0) += 1;
        }
        let mut counts: Vec<_> = counts.into_iter().filter(|(_, count)| *count > 1).collect();
        counts.sort_by_key(|(_, count)| Reverse(*count));
        counts
            .into_iter()
            .map(|((lab, spec), count)| [count.to_string(), lab.clone(), spec.clone()])
            .collect()
    }
}

fn time(row: &Row) -> String {
    let minutes = row.minutes().map_or("?".into(), |minutes| minutes.to_string());
    match row.ending {
        Ending::GaveUp => "x".into(),
        Ending::Passed => minutes + if row.was_helped() { "*" } else { "" },
    }
}

fn bars(rows: &[&Row]) -> String {
    let minutes =
        |row: &&Row| row.minutes().filter(|_| row.ending == Ending::Passed).map(|it| it.count);
    let longest = rows.iter().filter_map(minutes).fold(1, i64::max);
    rows.iter()
        .map(|row| minutes(row).map_or('·', |count| BARS[(count * 7 / longest) as usize]))
        .collect()
}

/// Nothing at all if there are no rows.
pub fn markdown_table<const N: usize>(header: [&str; N], rows: Vec<[String; N]>) -> String {
    let top = [header.map(String::from), header.map(|_| "---".into())];
    let lines = top.iter().filter(|_| !rows.is_empty()).chain(&rows);
    lines.map(|cells| join(&cells.each_ref().map(|cell| escape(cell))) + "\n").collect()
}
