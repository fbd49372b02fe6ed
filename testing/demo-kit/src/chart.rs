//! Bar charts in the terminal.

use std::fmt::Display;

/// The length of the longest bar, in characters.
const BAR_WIDTH: f64 = 40.0;
/// The characters that end a bar, from zero to seven eighths of a character's width.
const EIGHTHS: [&str; 8] = ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"];

/// Prints a horizontal bar for each `(label, value)` row, scaled to the largest value.
pub fn chart(title: &str, unit: &str, rows: impl IntoIterator<Item = (impl Display, f64)>) {
    let rows: Vec<_> = rows.into_iter().map(|(label, value)| (label.to_string(), value)).collect();
    let largest = rows.iter().map(|row| row.1).fold(f64::MIN_POSITIVE, f64::max);
    let width = rows.iter().map(|row| row.0.chars().count()).max().unwrap_or(0);
    let decimals = if rows.iter().all(|row| row.1.fract() == 0.0) { 0 } else { 2 };
    println!("\n{title}");
    for (label, value) in rows {
        let eighths = (value / largest * BAR_WIDTH * 8.0).round() as usize;
        let bar = "█".repeat(eighths / 8) + EIGHTHS[eighths % 8];
        println!("  {label:>width$} │{bar} {value:.decimals$}{unit}");
    }
}
