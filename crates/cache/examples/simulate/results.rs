//! The results of a simulation, and their table.

use cache::Policy;
use serde::Serialize;

use crate::trace::Trace;

/// The result of one policy at one capacity. The field names are the keys of the `--json` output.
#[derive(Serialize)]
pub struct Row {
    pub policy: String,
    pub capacity: u64,
    pub hits: u64,
    pub hit_ratio: f64,
}

/// The results at one capacity: one for each policy, and then one for Belady's optimum.
pub type Rows = [Row; Policy::ALL.len() + 1];

/// A table of hit ratios, with one line per capacity and one column per policy.
pub fn table(trace: &Trace, results: &[Rows]) -> String {
    let names = results[0].each_ref().map(|row| format!("{:>10}", row.policy)).concat();
    let line = |rows: &Rows| {
        let ratios = rows.each_ref().map(|row| format!("{:>9.2}%", 100.0 * row.hit_ratio));
        format!("\n{:>10}{}", rows[0].capacity, ratios.concat())
    };
    let lines: String = results.iter().map(line).collect();
    format!("{} requests for {} keys\n\n  capacity{names}{lines}", trace.keys.len(), trace.distinct)
}
