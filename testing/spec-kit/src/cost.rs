//! Checks how the cost of each call grows with a size, by counting and not by timing.
//!
//! A call's work is the sum of three counts: the steps that it takes, the times that it hashes,
//! compares or clones a [`Counted`] key, and the words of memory that it allocates. None of them
//! depends on the machine's speed or load.

use std::hint::black_box;

use spec_probes::steps_so_far;

use crate::answer::note;
use crate::keys::Counted;
use crate::memory::require_level_memory;
use crate::report::fail;
use crate::trace::clear_trace;

/// Across the three sizes, O(log n) code does up to three times the work. More is O(n).
const LINEAR_FACTOR: u64 = 6;
/// A difference in work that is too small to mean anything, such as one more branch.
const NOISE: u64 = 20;

/// The most that a call's cost may grow with a size n.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Bound {
    /// O(1), amortised: an occasional rehash or compaction is fine.
    Constant,
    /// O(log n) or better.
    Logarithmic,
}

/// A claim about cost, which [`check`](Self::check) tests on one shape of traffic.
#[derive(Debug, Clone, Copy)]
pub struct Cost {
    bound: Bound,
    /// What the size counts, such as "entries".
    unit: &'static str,
    sizes: [usize; 3],
    checks_memory: bool,
}

impl Cost {
    /// The claim that calls stay within `bound` as the number of `unit` grows.
    pub const fn new(bound: Bound, unit: &'static str) -> Self {
        Self { bound, unit, sizes: [16, 256, 4_096], checks_memory: true }
    }

    /// Uses these sizes in place of 16, 256 and 4,096.
    pub const fn with_sizes(self, sizes: [usize; 3]) -> Self {
        Self { sizes, ..self }
    }

    /// Leaves out the check of memory, for traffic under which it may rightly grow.
    pub const fn without_memory_check(self) -> Self {
        Self { checks_memory: false, ..self }
    }

    /// Builds a subject at each size, and plays many rounds of `traffic` on it. Fails if a call that
    /// the round measures exceeds the bound, or if memory keeps growing from round to round.
    pub fn check<S>(
        self,
        traffic: &str,
        build: impl Fn(usize) -> S,
        play: impl Fn(&mut S, &mut Round),
    ) {
        clear_trace();
        note(traffic);
        self.check_dyn(&|size| {
            let mut subject = build(size);
            let play = &play;
            Box::new(move |round| play(&mut subject, round))
        });
    }

    /// The rest of `check`, which is not generic so that it is compiled once, and without counting.
    fn check_dyn<'a>(self, start: &dyn Fn(usize) -> Player<'a>) {
        let smallest = self.measure(self.sizes[0], start, None);
        let middle = self.measure(self.sizes[1], start, Some(&smallest));
        let largest = self.measure(self.sizes[2], start, Some(&smallest));
        if self.bound == Bound::Constant {
            for ((small, middle), large) in smallest.iter().zip(&middle).zip(&largest) {
                self.require_constant([small, middle, large]);
            }
        }
        if self.checks_memory {
            let size = self.sizes[0];
            let mut play = start(size);
            require_level_memory(&mut |number| play(&mut Round { size, number, samples: None }));
        }
    }

    /// Measures each call at `size`, and fails as soon as one does linear work.
    fn measure<'a>(
        self,
        size: usize,
        start: &dyn Fn(usize) -> Player<'a>,
        smallest: Option<&[Samples]>,
    ) -> Vec<Samples> {
        // With twice as many rounds as the size, a rare O(n) rehash adds O(1) to the mean.
        let rounds = (2 * size).clamp(512, 8_192);
        let mut play = start(size);
        let mut round = Round { size, number: 0, samples: Some(Vec::new()) };
        while round.number < rounds {
            play(&mut round);
            round.number += 1;
            for (now, small) in round.samples.iter().flatten().zip(smallest.unwrap_or_default()) {
                let limit = LINEAR_FACTOR * (small.mean() + NOISE);
                if now.total > limit * rounds as u64 {
                    self.fail_with(&[small, now], Samples::mean, "O(n)");
                }
            }
        }
        round.samples.unwrap_or_default()
    }

    /// Fails if the cheap calls get more costly with each step in size, as they do in a tree or a heap.
    fn require_constant(self, samples: [&Samples; 3]) {
        let [small, middle, large] = samples.map(Samples::lower_quartile);
        let grows = |from: u64, to: u64| to > from + from / 50 + NOISE / 2;
        if grows(small, middle) && grows(middle, large) && large > small + small / 10 {
            self.fail_with(&samples, Samples::lower_quartile, "O(log n)");
        }
    }

    fn fail_with(self, samples: &[&Samples], figure: fn(&Samples) -> u64, found: &str) -> ! {
        for at in samples {
            note(format_args!("{} with {} {}: {} steps", at.call, at.size, self.unit, figure(at)));
        }
        let allowed = match self.bound {
            Bound::Constant => "O(1)",
            Bound::Logarithmic => "O(log n) or better",
        };
        let call = samples[0].call;
        fail(
            format_args!("{call} is {allowed}, where n is the number of {}", self.unit),
            format_args!("{found}: it takes more steps as n grows"),
        )
    }
}

/// Plays one round on a subject that it owns.
type Player<'a> = Box<dyn FnMut(&mut Round) + 'a>;

/// One round of traffic. The calls to be judged go through [`measure`](Self::measure).
#[derive(Debug)]
pub struct Round {
    /// The size at which the subject was built.
    pub size: usize,
    /// How many rounds came before this one.
    pub number: usize,
    /// The work of each measured call so far. `None` while only memory is being checked.
    samples: Option<Vec<Samples>>,
}

impl Round {
    /// A number below the size that jumps about from round to round.
    pub fn scattered(&self) -> usize {
        (self.size / 2 + self.number * 7_919) % self.size
    }

    /// Makes one call, and records its work under the name `call`.
    pub fn measure<T>(&mut self, call: &'static str, make: impl FnOnce() -> T) {
        let mut make = Some(make);
        self.measure_dyn(call, &mut || drop(black_box(make.take().map(|make| make()))));
    }

    fn measure_dyn(&mut self, call: &'static str, make: &mut dyn FnMut()) {
        let Some(all) = &mut self.samples else { return make() };
        let position = all.iter().position(|samples| samples.call == call).unwrap_or(all.len());
        if position == all.len() {
            all.push(Samples { call, size: self.size, work: Vec::new(), total: 0 });
        }
        let work = work_of(make);
        all[position].work.push(work);
        all[position].total += work;
    }
}

fn work_of(call: &mut dyn FnMut()) -> u64 {
    let before = steps_so_far();
    let mut touches = 0;
    let bytes = allocation_counter::measure(|| touches = Counted::touches(call)).bytes_total;
    let steps = steps_so_far() - before;
    assert!(steps > 0, "this build counts no steps: run the spec through `cargo xtask`");
    steps + touches + bytes / 8
}

/// The work of one kind of call, in each round at one size.
#[derive(Debug)]
struct Samples {
    call: &'static str,
    size: usize,
    work: Vec<u64>,
    total: u64,
}

impl Samples {
    fn mean(&self) -> u64 {
        self.total / self.work.len() as u64
    }

    /// The work of a call that meets no hash collision and no rehash. In O(1) code this is the same
    /// at every size, which the mean is not.
    fn lower_quartile(&self) -> u64 {
        let mut work = self.work.clone();
        let quarter = work.len() / 4;
        *work.select_nth_unstable(quarter).1
    }
}
