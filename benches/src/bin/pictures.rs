//! Draws the docs' pictures: the last benchmarks' distance from their goals, and the boundary burst.

use std::error::Error;
use std::fs;
use std::path::Path;

use plotters::prelude::*;
use ratelimit::{AnyAlgorithm, Keyed, Kind, ManualClock, Time};
use serde_json::Value;

type Drawn = Result<(), Box<dyn Error>>;

const FOLDER: &str = env!("CARGO_MANIFEST_DIR");
const FONT: (&str, u32) = ("sans-serif", 17);
const BLUE: RGBColor = RGBColor(0, 114, 178);
const ORANGE: RGBColor = RGBColor(213, 94, 0);

struct Row {
    label: String,
    ratio: f64,
    floor: f64,
    target: f64,
}

/// The rows that have a goal, the furthest from its target last.
fn rows_with_goals() -> Result<Vec<Row>, Box<dyn Error>> {
    let mut rows = Vec::new();
    for suite in fs::read_dir(Path::new(FOLDER).join("target/reports"))? {
        let report: Value = serde_json::from_slice(&fs::read(suite?.path().join("report.json"))?)?;
        let row = |row: &Value| {
            let label = format!("{} / {}", row["case"].as_str()?, row["peer"].as_str()?);
            let [floor, target] = ["floor", "target"].map(|name| row["goal"][name].as_f64());
            Some(Row { label, ratio: row["ratio"].as_f64()?, floor: floor?, target: target? })
        };
        rows.extend(report["rows"].as_array().into_iter().flatten().filter_map(row));
    }
    rows.sort_by(|a, b| (b.ratio / b.target).total_cmp(&(a.ratio / a.target)));
    Ok(rows)
}

fn ratios(file: &Path, rows: &[Row]) -> Drawn {
    let page = SVGBackend::new(file, (900, 90 + 26 * rows.len() as u32)).into_drawing_area();
    page.fill(&WHITE)?;
    let axis = (0.5..32.0).log_scale().base(2.0);
    let mut chart = ChartBuilder::on(&page)
        .caption(
            "Our speed as a multiple of the peer's (dot), from the floor to the target (bar)",
            FONT,
        )
        .margin(15)
        .x_label_area_size(30)
        .y_label_area_size(420)
        .build_cartesian_2d(axis, (0..rows.len() - 1).into_segmented())?;
    let label = |place: &SegmentValue<usize>| match place {
        SegmentValue::CenterOf(index) => rows[*index].label.clone(),
        _ => String::new(),
    };
    let mut mesh = chart.configure_mesh();
    mesh.disable_y_mesh()
        .light_line_style(TRANSPARENT)
        .label_style(FONT)
        .y_labels(rows.len())
        .y_label_formatter(&label);
    mesh.x_label_formatter(&|ratio| format!("{ratio}x")).draw()?;
    for (place, row) in
        rows.iter().enumerate().map(|(index, row)| (SegmentValue::CenterOf(index), row))
    {
        let goal = [row.floor.max(0.5), row.target].map(|ratio| (ratio, place.clone()));
        chart.draw_series([PathElement::new(goal, BLACK.mix(0.2).stroke_width(12))])?;
        let colour = if row.ratio < row.floor { ORANGE } else { BLUE };
        chart.draw_series([Circle::new((row.ratio, place), 5, colour.filled())])?;
    }
    Ok(page.present()?)
}

/// Whether each request is admitted, when ten come in the second on either side of a window's end.
fn burst(kind: Kind) -> Result<Vec<(f64, bool)>, Box<dyn Error>> {
    let clock = ManualClock::new();
    let limiter = Keyed::with_clock(AnyAlgorithm::new(kind, "5/10s".parse()?)?, &clock);
    let ask = |millis: u64| {
        clock.set(Time::from_millis(millis));
        (millis as f64 / 1e3, limiter.check("client").allowed)
    };
    Ok((9_100..11_000).step_by(200).map(ask).collect())
}

fn boundary_burst(file: &Path) -> Drawn {
    let kinds = [Kind::TokenBucket, Kind::SlidingCounter, Kind::SlidingLog, Kind::FixedWindow];
    let page = SVGBackend::new(file, (720, 260)).into_drawing_area();
    page.fill(&WHITE)?;
    let mut chart = ChartBuilder::on(&page)
        .caption("A limit of 5 in 10 s, with a window ending at 10 s: admitted (dot) and refused (cross)", FONT)
        .margin(20)
        .x_label_area_size(30)
        .y_label_area_size(120)
        .build_cartesian_2d(9.0..11.0, (0..kinds.len() - 1).into_segmented())?;
    let label = |place: &SegmentValue<usize>| match place {
        SegmentValue::CenterOf(index) => kinds[*index].to_string(),
        _ => String::new(),
    };
    let mut mesh = chart.configure_mesh();
    mesh.disable_y_mesh()
        .light_line_style(TRANSPARENT)
        .label_style(FONT)
        .x_labels(5)
        .y_label_formatter(&label);
    mesh.x_label_formatter(&|second| format!("{second} s")).draw()?;
    for (index, kind) in kinds.into_iter().enumerate() {
        for (second, is_admitted) in burst(kind)? {
            let place = (second, SegmentValue::CenterOf(index));
            match is_admitted {
                true => chart.draw_series([Circle::new(place, 8, BLUE.filled())])?,
                false => chart.draw_series([Cross::new(place, 6, ORANGE.stroke_width(2))])?,
            };
        }
    }
    Ok(page.present()?)
}

fn main() -> Drawn {
    let docs = Path::new(FOLDER).join("../docs/pictures");
    boundary_burst(&docs.join("boundary-burst.svg"))?;
    ratios(&docs.join("ratios.svg"), &rows_with_goals()?)
}
