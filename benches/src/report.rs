//! A suite's results, as a table and as JSON.

use std::fmt;

use serde::Serialize;

/// The name of the contender that is this project's implementation.
pub const OURS: &str = "ours";
/// The name of a stand-in that does only the work that ours cannot avoid. Its time is a lower bound
/// on ours, so it shows how far tuning could raise a ratio.
pub const LOWER_BOUND: &str = "the least work";

/// The ratios that a row is held to.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct Goal {
    /// The lowest acceptable ratio, or 0 if there is none.
    pub floor: f64,
    /// The ratio that tuning aims for.
    pub target: f64,
}

/// The time of one contender on one workload.
#[derive(Debug, Serialize)]
pub struct Timing {
    pub case: String,
    pub workload: String,
    pub contender: String,
    pub nanos_per_call: f64,
}

/// The comparison with one peer on one case. A ratio is the peer's time divided by ours, so above 1
/// we are faster.
#[derive(Debug, Serialize)]
pub struct Row {
    pub case: String,
    pub peer: String,
    /// The geometric mean of the ratios on the case's workloads.
    pub ratio: f64,
    pub worst_ratio: f64,
    pub worst_workload: String,
    pub goal: Option<Goal>,
    /// The ratio that ours would have if it were as fast as [`LOWER_BOUND`], if that was timed.
    pub ceiling: Option<f64>,
}

/// A measurement that is reported as it is and not as a ratio, such as bytes per entry.
#[derive(Debug, Serialize)]
pub struct Figure {
    pub name: String,
    /// Each value with its label, which is usually a contender's name.
    pub values: Vec<(String, f64)>,
}

/// Everything that one benchmark program measured.
#[derive(Debug, Default, Serialize)]
pub struct Report {
    pub seed: u64,
    pub rows: Vec<Row>,
    pub figures: Vec<Figure>,
    pub timings: Vec<Timing>,
}

impl Report {
    /// Compares ours with `peer` on `case`. Returns `None` if no workload was timed for both.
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
            ceiling: geometric_mean(&self.ratios(case, peer, LOWER_BOUND)),
        })
    }

    /// The peer's time divided by the contender's, with the name of the workload, for each workload
    /// of `case` on which both were timed.
    fn ratios(&self, case: &str, peer: &str, contender: &str) -> Vec<(f64, &str)> {
        let timings_of = |contender| {
            self.timings
                .iter()
                .filter(move |timing| timing.case == case && timing.contender == contender)
        };
        let ratios = timings_of(contender).filter_map(|ours| {
            let theirs = timings_of(peer).find(|timing| timing.workload == ours.workload)?;
            Some((theirs.nanos_per_call / ours.nanos_per_call, ours.workload.as_str()))
        });
        ratios.collect()
    }
}

fn geometric_mean(ratios: &[(f64, &str)]) -> Option<f64> {
    let sum: f64 = ratios.iter().map(|ratio| ratio.0.ln()).sum();
    (!ratios.is_empty()).then(|| (sum / ratios.len() as f64).exp())
}

impl Row {
    /// How the ratio compares with the row's goal, or an empty string if it has none.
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

/// Formats the report as Markdown tables, which can be read in a terminal or pasted into the docs.
impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let header =
            ["case", "against", "ratio", "ceiling", "worst workload", "goal"].map(String::from);
        let rows = self.rows.iter().map(|row| {
            let worst = format!("{:.2}x {}", row.worst_ratio, row.worst_workload);
            let ratio = format!("{:.2}x", row.ratio);
            let ceiling = row.ceiling.map(|ceiling| format!("{ceiling:.2}x")).unwrap_or_default();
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

/// Writes a Markdown table whose columns are padded to line up.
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
