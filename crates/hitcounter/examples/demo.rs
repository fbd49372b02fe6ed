//! A spike stays in the count for exactly one window.

use hitcounter::HitCounter;

fn main() {
    let counter = HitCounter::new(300).expect("the window is not zero");
    let count_after = |minute: u64| {
        let hits = if minute == 6 { 100 } else { 10 };
        (minute * 60..(minute + 1) * 60).for_each(|second| counter.add(second, hits));
        (format!("minute {}", minute + 1), counter.count(minute * 60 + 59) as f64)
    };
    let title = "Hits in the last 5 minutes, at 10 a second, and 100 a second in minute 7";
    demo_kit::chart(title, "", (0..13).map(count_after));
}
