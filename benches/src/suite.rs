//! Times contenders in turn with criterion, and compares them.

use std::fs;
use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::sync::Barrier;
use std::thread;
use std::time::{Duration, Instant};

use criterion::{Bencher, Criterion, SamplingMode, Throughput};

use crate::input;
use crate::report::{Figure, Goal, OURS, Report, Timing};

const SAMPLES: usize = 15;

/// One benchmark program's timings and comparisons.
pub struct Suite {
    name: &'static str,
    criterion: Criterion,
    folder: PathBuf,
    only: String,
    report: Report,
}

impl Suite {
    pub fn new(name: &'static str) -> Self {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("target/reports").join(name);
        // Criterion would compare with an earlier run, and only ratios within one run count.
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

    /// Measures for longer, as a race or what crosses a socket needs.
    pub fn patient(self, seconds: u64) -> Self {
        Self { criterion: self.criterion.measurement_time(Duration::from_secs(seconds)), ..self }
    }

    /// Whether `--only` lets this workload run. Ask before building a large input.
    pub fn wants(&self, case: &str, workload: &str) -> bool {
        format!("{case}, {workload}").contains(&self.only)
    }

    /// Times `call` on each of `inputs` in turn, round and round, after one untimed round.
    pub fn time<I, T>(&mut self, id: [&str; 3], inputs: &[I], mut call: impl FnMut(&I) -> T) {
        let mut run = |batch: &[I]| batch.iter().for_each(|input| drop(black_box(call(input))));
        run(inputs);
        let batch = batch_len(inputs);
        let mut batches = inputs.chunks_exact(batch).cycle();
        self.record(id, batch, |bencher| bencher.iter(|| batches.next().map(&mut run)));
    }

    /// Times `threads` threads that each make `call` from their own point in `inputs`.
    /// The result is wall time over all the calls made.
    pub fn time_threads<I: Sync, T>(
        &mut self,
        id: [&str; 3],
        threads: usize,
        inputs: &[I],
        call: impl Fn(&I) -> T + Sync,
    ) {
        let mut sample = sampler(threads, inputs, call);
        self.record(id, batch_len(inputs) * threads, |bencher| bencher.iter_custom(&mut sample));
    }

    /// [`time_threads`](Self::time_threads) for ours and a peer, which take turns within each sample.
    /// A host that moves the cores nearer or apart then slows both alike.
    pub fn race_threads<I: Sync, A, B>(
        &mut self,
        [case, workload, peer]: [&str; 3],
        threads: usize,
        inputs: &[I],
        ours: impl Fn(&I) -> A + Sync,
        theirs: impl Fn(&I) -> B + Sync,
    ) {
        if !self.wants(case, workload) {
            return;
        }
        let (mut ours, mut theirs) =
            (sampler(threads, inputs, ours), sampler(threads, inputs, theirs));
        let mut ratios = Vec::new();
        self.record([case, workload, OURS], batch_len(inputs) * threads, |bencher| {
            bencher.iter_custom(|rounds| {
                let time = ours(rounds);
                ratios.push(theirs(rounds).div_duration_f64(time));
                time
            });
        });
        // Those before were criterion's warm-up.
        let mut ratios = ratios.split_off(ratios.len() - SAMPLES);
        ratios.sort_by(f64::total_cmp);
        self.note([case, workload, peer], self.last_time() * ratios[SAMPLES / 2]);
    }

    /// Times one large piece of work on `size` items, which criterion could not repeat often enough:
    /// the best of five, each on a new subject. It also notes the most memory that the work adds.
    pub fn job<S, T>(
        &mut self,
        [case, contender]: [&str; 2],
        size: usize,
        make: impl Fn() -> S,
        work: impl Fn(&mut S) -> T,
    ) {
        let workload = input::short(size);
        if !self.wants(case, &workload) {
            return;
        }
        let mut peak = 0;
        let mut once = || {
            let (mut subject, mut result) = (make(), None);
            let start = Instant::now();
            peak = allocation_counter::measure(|| result = Some(black_box(work(&mut subject))))
                .bytes_max;
            start.elapsed().as_nanos() as f64 / size as f64
        };
        let nanos_a_call = (0..5).map(|_| once()).fold(f64::MAX, f64::min);
        if contender == OURS {
            self.figure(case, &format!("ns at {workload}"), nanos_a_call);
            self.figure(case, "peak MB", peak as f64 / 1e6);
        }
        self.note([case, &workload, contender], nanos_a_call);
    }

    /// Runs one criterion benchmark, in which an iteration makes `calls` calls.
    pub fn record(
        &mut self,
        [case, workload, contender]: [&str; 3],
        calls: usize,
        routine: impl FnMut(&mut Bencher<'_>),
    ) {
        if !self.wants(case, workload) {
            return;
        }
        // Numbered, because criterion rewrites and shortens names on their way to a folder.
        let number = self.report.timings.len().to_string();
        println!("{case}, {workload}: {contender}");
        let mut group = self.criterion.benchmark_group(self.name);
        group.sampling_mode(SamplingMode::Flat).throughput(Throughput::Elements(calls as u64));
        group.bench_function(&number, routine);
        group.finish();
        let estimates = self.folder.join(self.name).join(number).join("new/estimates.json");
        self.note([case, workload, contender], median_nanos(&estimates) / calls as f64);
    }

    fn note(&mut self, id: [&str; 3], nanos_a_call: f64) {
        let [case, workload, contender] = id.map(String::from);
        self.report.timings.push(Timing { case, workload, contender, nanos_a_call });
    }

    /// Takes the time of `baseline` off every other contender's, to leave what each adds.
    pub fn subtract(&mut self, [case, workload, baseline]: [&str; 3]) {
        let timings = self.report.timings.iter_mut();
        let (base, others): (Vec<_>, Vec<_>) = timings
            .filter(|timing| timing.case == case && timing.workload == workload)
            .partition(|timing| timing.contender == baseline);
        others.into_iter().for_each(|timing| timing.nanos_a_call -= base[0].nanos_a_call);
    }

    /// The time of a call that was last recorded, in nanoseconds.
    pub fn last_time(&self) -> f64 {
        self.report.timings.last().map_or(f64::NAN, |timing| timing.nanos_a_call)
    }

    /// Adds a row: ours against whichever of `peers` does best over the workloads of `case`.
    pub fn compare(&mut self, case: &str, peers: &[&str], goal: Option<Goal>) {
        let rows = peers.iter().filter_map(|peer| self.report.row(case, peer, goal));
        self.report.rows.extend(rows.min_by(|a, b| a.ratio.total_cmp(&b.ratio)));
    }

    /// Adds `contender`'s value to the figure called `name`.
    pub fn figure(&mut self, name: &str, contender: &str, value: f64) {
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

fn batch_len<I>(inputs: &[I]) -> usize {
    inputs.len().min(1 << 12)
}

/// After one untimed round, gives a function that times a number of batches on each thread.
fn sampler<I: Sync, T>(
    threads: usize,
    inputs: &[I],
    call: impl Fn(&I) -> T + Sync,
) -> impl FnMut(u64) -> Duration {
    let run = move |batch: &[I]| batch.iter().for_each(|input| drop(black_box(call(input))));
    run(inputs);
    let (batches, mut done) = (inputs.chunks_exact(batch_len(inputs)), 0);
    move |rounds| {
        let first = done;
        done += rounds as usize;
        wall_time(threads, |thread| {
            let start = (first + thread * batches.len() / threads) % batches.len();
            batches.clone().cycle().skip(start).take(rounds as usize).for_each(&run);
        })
    }
}

/// From the first thread's start to the last one's end, which leaves out the cost of spawning.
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
        let whole = spans.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        whole.map_or(Duration::ZERO, |(start, end)| end - start)
    })
}

fn median_nanos(estimates: &Path) -> f64 {
    let text = fs::read_to_string(estimates).expect("criterion wrote its estimates");
    let json: serde_json::Value = serde_json::from_str(&text).expect("the estimates are JSON");
    json["median"]["point_estimate"].as_f64().expect("the estimates have a median")
}
