//! Worked examples, kept as insta snapshots of the trace.

use crate::answer::{act, note};
use crate::report::{fail, fails_quietly};
use crate::trace::{clear_trace, transcript};

/// Compares the trace with `snapshots/NAME.snap`, beside the spec.
///
/// A new example starts from an empty file of that name, which `cargo insta review` then fills.
#[macro_export]
macro_rules! assert_transcript {
    ($name:literal) => {
        $crate::explain_snapshot(include_str!(concat!("snapshots/", $name, ".snap")), |trace| {
            insta::with_settings!({ prepend_module_to_snapshot => false, omit_expression => true }, {
                insta::assert_snapshot!($name, trace);
            });
        })
    };
}

/// Runs insta's assertion. If that fails, this reports the calls up to the first line that differs
/// from the snapshot, which is easier to act on than a diff.
pub fn explain_snapshot(snapshot: &str, assert: impl FnOnce(&str)) {
    let got = transcript();
    if !fails_quietly(|| assert(&got)) {
        return;
    }
    let mut expected = snapshot.lines().skip(1).skip_while(|line| *line != "---").skip(1);
    clear_trace();
    for line in got.lines() {
        act(line, || ());
        match expected.next() {
            Some(wanted) if wanted == line => {}
            wanted => fail(wanted.unwrap_or("no more calls"), line),
        }
    }
    note("the example ends here");
    fail(expected.next().unwrap_or("a snapshot that insta can read"), "nothing more");
}
