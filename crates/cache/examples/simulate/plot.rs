//! Plots hit ratio against capacity as an SVG, with one curve per policy.

use anyhow::Result;
use plotters::prelude::*;

use crate::results::Rows;

/// One colour per curve, from Okabe and Ito's palette, which colour-blind readers can tell apart.
const COLOURS: [RGBColor; 4] =
    [RGBColor(0, 114, 178), RGBColor(230, 159, 0), RGBColor(204, 121, 167), RGBColor(90, 90, 90)];

pub fn svg(results: &[Rows]) -> Result<String> {
    let mut text = String::new();
    draw(&SVGBackend::with_string(&mut text, (720, 440)).into_drawing_area(), results)?;
    Ok(text)
}

fn draw(
    page: &DrawingArea<SVGBackend<'_>, plotters::coord::Shift>,
    results: &[Rows],
) -> Result<()> {
    let largest = results.iter().map(|rows| rows[0].capacity).max().unwrap_or(1) as f64;
    page.fill(&WHITE)?;
    let mut chart = ChartBuilder::on(page)
        .margin(20)
        .x_label_area_size(45)
        .y_label_area_size(60)
        .build_cartesian_2d(0.0..largest * 1.04, 0.0..100.0)?;
    chart
        .configure_mesh()
        .max_light_lines(0)
        .label_style(("sans-serif", 16))
        .x_desc("capacity in entries")
        .y_desc("hit ratio")
        .x_label_formatter(&|capacity| format!("{capacity}"))
        .y_label_formatter(&|percent| format!("{percent}%"))
        .draw()?;
    for (policy, colour) in COLOURS.into_iter().enumerate() {
        let points = results
            .iter()
            .map(|rows| (rows[policy].capacity as f64, 100.0 * rows[policy].hit_ratio));
        chart
            .draw_series(LineSeries::new(points, colour.filled().stroke_width(2)).point_size(3))?
            .label(&results[0][policy].policy)
            .legend(move |(x, y)| PathElement::new([(x, y), (x + 20, y)], colour.stroke_width(2)));
    }
    let mut legend = chart.configure_series_labels();
    legend.position(SeriesLabelPosition::LowerRight).label_font(("sans-serif", 16));
    Ok(legend.background_style(WHITE.mix(0.85)).draw()?)
}
