//! Times each contender with criterion, and collects the results into a report of ratios.

use std::fs;
use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::sync::Barrier;
use std::thread;
use std::time::{Duration, Instant};

use criterion::{Bencher, Criterion, SamplingMode, Throughput};

use crate::input;
use crate::report::{Figure, Goal, OURS, Report, Timing};

/// How many samples criterion takes for one timing.
const SAMPLES: usize = 15;
/// How many times [`Suite::time_bulk`] repeats an operation.
const BULK_REPEATS: usize = 5;
/// The most calls that one criterion iteration makes on one thread.
const MAX_BATCH_LEN: usize = 1 << 12;

/// The names that identify a timing: `[case, workload, contender]`.
pub type TimingId<'a> = [&'a str; 3];

/// One benchmark program's timings and comparisons.
pub struct Suite {
    name: &'static str,
    criterion: Criterion,
    /// Where criterion's output and the report are written.
    folder: PathBuf,
    /// The text given to `--only`. An empty string selects everything.
    only: String,
    report: Report,
}

impl Suite {
    pub fn new(name: &'static str) -> Self {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("target/reports").join(name);
        // Criterion would compare with the results of an earlier run, and only ratios within one
        // run are meaningful.
        if folder.exists() {
            fs::remove_dir_all(&folder).expect("the last run's results can be removed");
        }
        fs::create_dir_all(&folder).expect("the results folder can be made");
        let criterion = Criterion::default()
            .output_directory(&folder)
            .warm_up_time(Duration::from_millis(100))
            .measurement_time(Duration::from_millis(300))
            .sample_size(SAMPLES)
            .nresamples(2_000);
        let only = std::env::var("GROUNDWORK_BENCH_ONLY").unwrap_or_default();
        let report = Report { seed: input::seed(), ..Report::default() };
        Self { name, criterion, folder, only, report }
    }

    /// Sets how long each timing runs. Contended or networked calls are noisy, and need longer.
    pub fn with_measurement_time(self, time: Duration) -> Self {
        Self { criterion: self.criterion.measurement_time(time), ..self }
    }

    /// Whether `--only` selects this workload. Check it before building a large input.
    pub fn is_selected(&self, case: &str, workload: &str) -> bool {
        format!("{case}, {workload}").contains(&self.only)
    }

    /// Times `call`, cycling through `inputs`, after one untimed pass over them as a warm-up.
    pub fn time<I, T>(&mut self, id: TimingId<'_>, inputs: &[I], mut call: impl FnMut(&I) -> T) {
        let mut run = |batch: &[I]| batch.iter().for_each(|input| drop(black_box(call(input))));
        run(inputs);
        let batch = batch_len(inputs);
        let mut batches = inputs.chunks_exact(batch).cycle();
        self.record(id, batch, |bencher| bencher.iter(|| batches.next().map(&mut run)));
    }

    /// Times `call` on `threads` threads, each of which starts at a different place in `inputs`.
    /// The result is the wall time divided by the number of calls on all threads.
    pub fn time_threads<I: Sync, T>(
        &mut self,
        id: TimingId<'_>,
        threads: usize,
        inputs: &[I],
        call: impl Fn(&I) -> T + Sync,
    ) {
        let mut sample = sampler(threads, inputs, call);
        self.record(id, batch_len(inputs) * threads, |bencher| bencher.iter_custom(&mut sample));
    }

    /// Like [`time_threads`](Self::time_threads), but times ours and a peer back to back within
    /// each sample, and uses the median of the samples' ratios.
    ///
    /// On a virtual machine, the cost of sharing memory between cores changes whenever the host
    /// moves them. Pairing the samples makes such a change affect both contenders alike.
    pub fn time_threads_paired<I: Sync, A, B>(
        &mut self,
        [case, workload, peer]: TimingId<'_>,
        threads: usize,
        inputs: &[I],
        ours: impl Fn(&I) -> A + Sync,
        theirs: impl Fn(&I) -> B + Sync,
    ) {
        if !self.is_selected(case, workload) {
            return;
        }
        let mut ours = sampler(threads, inputs, ours);
        let mut theirs = sampler(threads, inputs, theirs);
        let mut ratios = Vec::new();
        self.record([case, workload, OURS], batch_len(inputs) * threads, |bencher| {
            bencher.iter_custom(|rounds| {
                let time = ours(rounds);
                ratios.push(theirs(rounds).div_duration_f64(time));
                time
            });
        });
        // Only the last `SAMPLES` ratios count. The earlier ones are from criterion's warm-up.
        let mut ratios = ratios.split_off(ratios.len() - SAMPLES);
        ratios.sort_by(f64::total_cmp);
        self.add_timing([case, workload, peer], self.last_nanos_per_call() * ratios[SAMPLES / 2]);
    }

    /// Times one operation on a structure of `size` items, which is too slow to set up for
    /// criterion's many iterations. `make` builds a new structure for each run, and the fastest run
    /// counts.
    ///
    /// The time is reported per item. For ours, the operation's peak allocation is also reported.
    pub fn time_bulk<S, T>(
        &mut self,
        [case, contender]: [&str; 2],
        size: usize,
        make: impl Fn() -> S,
        work: impl Fn(&mut S) -> T,
    ) {
        let workload = input::format_size(size);
        if !self.is_selected(case, &workload) {
            return;
        }
        let mut peak_bytes = 0;
        let mut time_one_run = || {
            let mut subject = make();
            // The result is kept, so that dropping it is not timed.
            let mut result = None;
            let start = Instant::now();
            peak_bytes =
                allocation_counter::measure(|| result = Some(black_box(work(&mut subject))))
                    .bytes_max;
            start.elapsed().as_nanos() as f64 / size as f64
        };
        let nanos_per_call = (0..BULK_REPEATS).map(|_| time_one_run()).fold(f64::MAX, f64::min);
        if contender == OURS {
            self.add_figure(case, &format!("ns at {workload}"), nanos_per_call);
            self.add_figure(case, "peak MB", peak_bytes as f64 / 1e6);
        }
        self.add_timing([case, &workload, contender], nanos_per_call);
    }

    /// Runs one criterion benchmark, in which an iteration makes `calls` calls.
    pub fn record(
        &mut self,
        [case, workload, contender]: TimingId<'_>,
        calls: usize,
        routine: impl FnMut(&mut Bencher<'_>),
    ) {
        if !self.is_selected(case, workload) {
            return;
        }
        // The benchmark is named by a number, because criterion would rewrite a real name to make
        // its folder's name, and the results are read from that folder.
        let number = self.report.timings.len().to_string();
        println!("{case}, {workload}: {contender}");
        let mut group = self.criterion.benchmark_group(self.name);
        group.sampling_mode(SamplingMode::Flat).throughput(Throughput::Elements(calls as u64));
        group.bench_function(&number, routine);
        group.finish();
        let estimates = self.folder.join(self.name).join(number).join("new/estimates.json");
        self.add_timing([case, workload, contender], median_nanos(&estimates) / calls as f64);
    }

    fn add_timing(&mut self, id: TimingId<'_>, nanos_per_call: f64) {
        let [case, workload, contender] = id.map(String::from);
        self.report.timings.push(Timing { case, workload, contender, nanos_per_call });
    }

    /// Subtracts the time of `baseline` from that of every other contender on this workload, which
    /// leaves the overhead that each one adds.
    pub fn subtract(&mut self, [case, workload, baseline]: TimingId<'_>) {
        let timings = self.report.timings.iter_mut();
        let (base, others): (Vec<_>, Vec<_>) = timings
            .filter(|timing| timing.case == case && timing.workload == workload)
            .partition(|timing| timing.contender == baseline);
        others.into_iter().for_each(|timing| timing.nanos_per_call -= base[0].nanos_per_call);
    }

    /// The time per call of the most recent timing.
    pub fn last_nanos_per_call(&self) -> f64 {
        self.report.timings.last().map_or(f64::NAN, |timing| timing.nanos_per_call)
    }

    /// Adds a row to the report that compares ours with the fastest of `peers` on `case`.
    pub fn compare(&mut self, case: &str, peers: &[&str], goal: Option<Goal>) {
        let rows = peers.iter().filter_map(|peer| self.report.row(case, peer, goal));
        self.report.rows.extend(rows.min_by(|a, b| a.ratio.total_cmp(&b.ratio)));
    }

    /// Adds `contender`'s value to the figure called `name`.
    pub fn add_figure(&mut self, name: &str, contender: &str, value: f64) {
        let figures = &mut self.report.figures;
        match figures.iter_mut().find(|figure| figure.name == name) {
            Some(figure) => figure.values.push((contender.into(), value)),
            None => {
                figures.push(Figure { name: name.into(), values: vec![(contender.into(), value)] })
            }
        }
    }

    /// Writes the table and the JSON for `cargo xtask bench` to collect.
    pub fn finish(self) {
        let json = serde_json::to_string(&self.report).expect("a report is plain data");
        fs::write(self.folder.join("report.json"), json).expect("the report can be written");
        fs::write(self.folder.join("report.md"), self.report.to_string())
            .expect("the table can be written");
    }
}

/// How many of `inputs` one criterion iteration uses.
fn batch_len<I>(inputs: &[I]) -> usize {
    inputs.len().min(MAX_BATCH_LEN)
}

/// Warms up with one pass over `inputs`, and returns a function that takes one sample. Given a
/// number of batches, it runs that many on each thread and returns the wall time. Each sample
/// continues in `inputs` where the last one stopped.
fn sampler<I: Sync, T>(
    threads: usize,
    inputs: &[I],
    call: impl Fn(&I) -> T + Sync,
) -> impl FnMut(u64) -> Duration {
    let run = move |batch: &[I]| batch.iter().for_each(|input| drop(black_box(call(input))));
    run(inputs);
    let batches = inputs.chunks_exact(batch_len(inputs));
    let mut done = 0;
    move |rounds| {
        let first = done;
        done += rounds as usize;
        wall_time(threads, |thread| {
            let start = (first + thread * batches.len() / threads) % batches.len();
            batches.clone().cycle().skip(start).take(rounds as usize).for_each(&run);
        })
    }
}

/// Runs `work` on `threads` threads, and returns the time from the first one's start to the last
/// one's end. That leaves out the cost of spawning them.
fn wall_time(threads: usize, work: impl Fn(usize) + Sync) -> Duration {
    let barrier = Barrier::new(threads);
    let timed = |thread| {
        barrier.wait();
        let start = Instant::now();
        work(thread);
        (start, Instant::now())
    };
    thread::scope(|scope| {
        let handles: Vec<_> =
            (0..threads).map(|thread| scope.spawn(move || timed(thread))).collect();
        let spans = handles.into_iter().map(|handle| handle.join().expect("no contender panics"));
        let whole = spans.reduce(|(start, end), (other_start, other_end)| {
            (start.min(other_start), end.max(other_end))
        });
        whole.map_or(Duration::ZERO, |(start, end)| end - start)
    })
}

/// Reads the median time of an iteration from criterion's `estimates.json`.
fn median_nanos(estimates: &Path) -> f64 {
    let text = fs::read_to_string(estimates).expect("criterion wrote its estimates");
    let json: serde_json::Value = serde_json::from_str(&text).expect("the estimates are JSON");
    json["median"]["point_estimate"].as_f64().expect("the estimates have a median")
}
