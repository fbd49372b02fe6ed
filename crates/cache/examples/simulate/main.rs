//! Helps to choose an eviction policy and a capacity for a workload. It replays a trace of requests
//! through the cache, and compares each policy's hit ratio with the best that is possible.

mod optimum;
mod plot;
mod results;
mod trace;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use cache::{Cache, Policy};
use clap::Parser;
use foldhash::fast::FixedState;

use crate::results::{Row, Rows, table};

/// Prints the hit ratio of each policy, and of the optimum. Each request is a get and, on a miss, a put.
#[derive(Parser)]
#[command(name = "simulate")]
struct Options {
    /// A file with one key per line, gzipped or not; - for standard input
    trace: PathBuf,
    /// The capacities to try, separated by commas [default: from 1% to 50% of the distinct keys]
    #[arg(long, value_delimiter = ',', value_parser = parse_capacity)]
    capacity: Vec<u64>,
    /// The number of shards, in place of the cache's default. With 1, LRU and LFU are exact
    #[arg(long)]
    shards: Option<usize>,
    /// Also plot hit ratio against capacity
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
    /// Print a list of {policy, capacity, hits}
    #[arg(long)]
    json: bool,
}

fn parse_capacity(text: &str) -> Result<u64, &'static str> {
    let number = text.trim().replace('_', "").parse().ok().filter(|&number| number > 0);
    number.ok_or("a capacity is a whole number above 0, and commas go only between capacities")
}

/// Replays `keys` through a new cache, and returns the number of hits.
fn hits(policy: Policy, capacity: u64, shards: Option<usize>, keys: &[u32]) -> Result<u64> {
    // The hasher has a fixed seed, so that a trace always gives the same answer.
    let builder = Cache::builder().capacity(capacity).policy(policy).hasher(FixedState::default());
    let cache = match shards {
        Some(shards) => builder.shards(shards).build()?,
        None => builder.build()?,
    };
    for &key in keys {
        if cache.get(&key).is_none() {
            cache.put(key, ());
        }
    }
    Ok(cache.statistics().hits)
}

fn simulate(options: &Options, trace: &trace::Trace) -> Result<Vec<Rows>> {
    let mut capacities = options.capacity.clone();
    if capacities.is_empty() {
        capacities
            .extend([1, 2, 5, 10, 20, 50].map(|percent| (trace.distinct * percent / 100).max(1)));
    }
    capacities.sort_unstable();
    capacities.dedup();
    let next_uses = optimum::next_uses(trace);
    let rows_at = |capacity| {
        let row = |policy, hits| Row {
            policy,
            capacity,
            hits,
            hit_ratio: hits as f64 / trace.keys.len() as f64,
        };
        let policy_row = |it: Policy| {
            hits(it, capacity, options.shards, &trace.keys).map(|hits| row(it.to_string(), hits))
        };
        let [a, b, c] = Policy::ALL.map(policy_row);
        Ok([a?, b?, c?, row("optimum".into(), optimum::hits(&next_uses, capacity))])
    };
    capacities.into_iter().map(rows_at).collect()
}

fn run(options: &Options) -> Result<()> {
    let trace = match options.trace.to_str() {
        Some("-") => trace::read(io::stdin()),
        _ => trace::read(fs_err::File::open(&options.trace)?),
    };
    let trace = trace.with_context(|| options.trace.display().to_string())?;
    let results = simulate(options, &trace)?;
    let text = match options.json {
        true => serde_json::to_string_pretty(results.as_flattened())?,
        false => table(&trace, &results),
    };
    writeln!(io::stdout(), "{text}")?;
    if let Some(file) = &options.plot {
        fs_err::write(file, plot::svg(&results)?)?;
    }
    Ok(())
}

fn main() -> ExitCode {
    let Err(error) = run(&Options::parse()) else { return ExitCode::SUCCESS };
    eprintln!("error: {error:#}");
    ExitCode::FAILURE
}

#[cfg(test)]
mod tests {
    use super::*;

    test_data::test! {
        fn the_default_policy_beats_quick_cache_and_keeps_up_with_lru() {
            // The sums of the hit ratios over all the traces and capacities.
            let mut ours = 0.0;
            let mut theirs = 0.0;
            for row in test_data::table("traces/expected.tsv") {
                let file = test_data::bytes(&format!("traces/{}.txt.gz", row.get::<String>("trace")));
                let trace = trace::read(&file[..]).unwrap();
                let capacity = row.get("capacity");
                let exact = [Policy::Lru, Policy::Lfu].map(|it| hits(it, capacity, Some(1), &trace.keys).unwrap());
                assert_eq!(exact, [row.get::<u64>("lru_hits"), row.get("lfu_hits")], "{row:?}");
                assert_eq!(optimum::hits(&optimum::next_uses(&trace), capacity), row.get::<u64>("opt_hits"));

                let requests = trace.keys.len() as f64;
                let adaptive = hits(Policy::default(), capacity, None, &trace.keys).unwrap() as f64 / requests;
                assert!(adaptive >= exact[0] as f64 / requests - 0.03, "{adaptive} for {row:?}");
                ours += adaptive;
                theirs += row.get::<f64>("quick_cache_hits") / requests;
            }
            assert!(ours >= theirs, "{ours} against {theirs}");
        }
    }

    #[test]
    fn a_trace_of_any_keys_gives_a_table_and_a_plot() {
        let trace =
            trace::read("\u{feff}/a\r\n/b\r\n\r\n/c\r\n/a \r\n/b\r\n/c".as_bytes()).unwrap();
        let options = Options::parse_from(["simulate", "-", "--capacity", "3, 2"]);
        let results = simulate(&options, &trace).unwrap();
        let hits: Vec<_> =
            results.iter().map(|[_, lru, _, best]| (lru.capacity, lru.hits, best.hits)).collect();
        assert_eq!(hits, [(2, 0, 2), (3, 3, 3)]);
        assert!(table(&trace, &results).starts_with("6 requests for 3 keys"));
        assert!(plot::svg(&results).unwrap().contains("optimum"));
    }

    #[test]
    fn input_that_is_not_a_trace_is_an_error() {
        let error = |bytes: &[u8]| trace::read(bytes).err().unwrap().to_string();
        assert!(error(b"\n\n").contains("no keys"));
        assert!(error(b"a\nb\0c").contains("line 2"));
        assert!(error(b"a\rb\r").contains("LF or CRLF"));
        assert!(error(&[b'x'; 70_000]).contains("line 1"));
        assert!(Options::try_parse_from(["simulate", "-", "--capacity", "1,000"]).is_err());
    }
}
