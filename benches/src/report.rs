//! A suite's results, as a table and as JSON.

use std::fmt;

use serde::Serialize;

/// The contender that every ratio is about.
pub const OURS: &str = "ours";
/// A contender that does only what ours cannot leave out, and so shows how far a ratio could rise.
pub const LEAST: &str = "the least work";

/// The ratio that a row must reach, and the one that it is tuned toward.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct Goal {
    pub floor: f64,
    pub target: f64,
}

/// One contender on one workload.
#[derive(Debug, Serialize)]
pub struct Timing {
    pub case: String,
    pub workload: String,
    pub contender: String,
    pub nanos_a_call: f64,
}

/// A peer's time over ours, so above 1 we are faster.
#[derive(Debug, Serialize)]
pub struct Row {
    pub case: String,
    pub peer: String,
    /// The geometric mean over the workloads.
    pub ratio: f64,
    pub worst_ratio: f64,
    pub worst_workload: String,
    pub goal: Option<Goal>,
    /// The ratio of [`LEAST`], if that was timed.
    pub ceiling: Option<f64>,
}

/// Something measured that is not a mean time, such as bytes an entry.
#[derive(Debug, Serialize)]
pub struct Figure {
    pub name: String,
    pub values: Vec<(String, f64)>,
}

#[derive(Debug, Default, Serialize)]
pub struct Report {
    pub seed: u64,
    pub rows: Vec<Row>,
    pub figures: Vec<Figure>,
    pub timings: Vec<Timing>,
}

impl Report {
    /// `None` if no workload of `case` was timed for both.
    pub fn row(&self, case: &str, peer: &str, goal: Option<Goal>) -> Option<Row> {
        let ratios = self.ratios(case, peer, OURS);
        let &(worst_ratio, worst) = ratios.iter().min_by(|a, b| a.0.total_cmp(&b.0))?;
        Some(Row {
            case: case.into(),
            peer: peer.into(),
            ratio: geometric_mean(&ratios)?,
            worst_ratio,
            worst_workload: worst.into(),
            goal,
            ceiling: geometric_mean(&self.ratios(case, peer, LEAST)),
        })
    }

    /// The peer's time over the contender's, for each workload.
    fn ratios(&self, case: &str, peer: &str, contender: &str) -> Vec<(f64, &str)> {
        let timings_of = |contender| {
            self.timings.iter().filter(move |it| it.case == case && it.contender == contender)
        };
        let ratios = timings_of(contender).filter_map(|ours| {
            let theirs = timings_of(peer).find(|timing| timing.workload == ours.workload)?;
            Some((theirs.nanos_a_call / ours.nanos_a_call, ours.workload.as_str()))
        });
        ratios.collect()
    }
}

fn geometric_mean(ratios: &[(f64, &str)]) -> Option<f64> {
    let sum: f64 = ratios.iter().map(|ratio| ratio.0.ln()).sum();
    (!ratios.is_empty()).then(|| (sum / ratios.len() as f64).exp())
}

impl Row {
    fn verdict(&self) -> String {
        match self.goal {
            None => String::new(),
            Some(Goal { target, .. }) if self.ratio >= target => format!("target {target}x met"),
            Some(Goal { floor: 0.0, target }) => format!("target {target}x missed"),
            Some(Goal { floor, target }) if self.ratio >= floor => {
                format!("floor {floor}x met, target {target}x missed")
            }
            Some(Goal { floor, .. }) => format!("UNDER THE FLOOR of {floor}x"),
        }
    }
}

/// Markdown, so that it reads in a terminal and pastes into the docs.
impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let header =
            ["case", "against", "ratio", "ceiling", "worst workload", "goal"].map(String::from);
        let rows = self.rows.iter().map(|row| {
            let worst = format!("{:.2}x {}", row.worst_ratio, row.worst_workload);
            let [ratio, ceiling] = [Some(row.ratio), row.ceiling]
                .map(|it| it.map_or_else(String::new, |it| format!("{it:.2}x")));
            [row.case.clone(), row.peer.clone(), ratio, ceiling, worst, row.verdict()]
        });
        write_table(out, header, rows.collect())?;
        writeln!(out)?;
        let figures = self.figures.iter().map(|figure| {
            let values = figure.values.iter().map(|(name, value)| format!("{name} {value:.2}"));
            [figure.name.clone(), values.collect::<Vec<_>>().join(", ")]
        });
        write_table(out, ["figure", "measured"].map(String::from), figures.collect())
    }
}

fn write_table<const N: usize>(
    out: &mut fmt::Formatter<'_>,
    header: [String; N],
    rows: Vec<[String; N]>,
) -> fmt::Result {
    let widths: [usize; N] = std::array::from_fn(|column| {
        rows.iter().map(|row| row[column].len()).fold(header[column].len(), usize::max)
    });
    for row in [header, widths.map(|width| "-".repeat(width))].iter().chain(&rows) {
        for (cell, width) in row.iter().zip(widths) {
            write!(out, "| {cell:width$} ")?;
        }
        writeln!(out, "|")?;
    }
    Ok(())
}
