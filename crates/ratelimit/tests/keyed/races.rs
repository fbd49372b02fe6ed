//! Threads that contend for one key. Each scenario runs under loom, under shuttle and on real threads.

use std::sync::Arc;

use spec_kit::{Workload, expect, race};

use crate::traced::Limiter;

/// Half of the calls fit, or 100 of the 16,000 on real threads.
fn limiter_for(workload: Workload) -> (Arc<Limiter>, usize) {
    let limit = 100.min(workload.total() / 2);
    (Arc::new(Limiter::new(&format!("{limit}/min"))), limit)
}

fn admitted(workload: Workload, limiter: &Arc<Limiter>) -> usize {
    let answers = workload.run(limiter, |limiter, _| limiter.check(1).allowed);
    answers.into_iter().filter(|allowed| *allowed).count()
}

/// Threads that race on a key's first use end up with one state, and exactly the limit is admitted.
#[test]
fn first_use_makes_one_state() {
    race(|workload| {
        let (limiter, limit) = limiter_for(workload);
        expect("requests allowed", admitted(workload, &limiter), limit);
    });
}

/// Exactly the limit is admitted on a key that has recovered, also if it is swept meanwhile.
#[test]
fn a_sweep_loses_no_charge() {
    race(|workload| {
        let (limiter, limit) = limiter_for(workload);
        _ = limiter.check(1);
        limiter.set_clock(3_600.0);
        expect("requests allowed", admitted(workload, &limiter), limit);
    });
}
