//! Turns a panic into an account of what went wrong.
//!
//! Under `cargo test` the account is printed. The lab harness runs each spec in a process of its
//! own, and names a folder in `GROUNDWORK_REPORT`. The account is then written there, one field a
//! file, apart from anything that the learner's code prints.

use std::cell::Cell;
use std::fmt::Display;
use std::panic::{self, AssertUnwindSafe, PanicHookInfo};
use std::path::Path;
use std::sync::Once;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{env, fs, io, process, thread};

use crate::trail::Trail;

const REPORT_FOLDER: &str = "GROUNDWORK_REPORT";
const HANG_GUARD: Duration = Duration::from_secs(5);

struct Mismatch {
    expected: String,
    got: String,
}

struct InjectedPanic;

thread_local! {
    static QUIET: Cell<bool> = const { Cell::new(false) };
}

/// Fails the spec.
pub fn fail(expected: impl Display, got: impl Display) -> ! {
    Trail::current();
    panic::panic_any(Mismatch { expected: expected.to_string(), got: got.to_string() })
}

/// Panics on purpose, as a user's closure might. This is not reported as a failure.
pub fn inject_panic() -> ! {
    panic::resume_unwind(Box::new(InjectedPanic))
}

/// Runs `body`, and returns `None` if [`inject_panic`] ended it. Any other panic goes on.
pub fn catch_injected_panic<T>(body: impl FnOnce() -> T) -> Option<T> {
    match panic::catch_unwind(AssertUnwindSafe(body)) {
        Ok(value) => Some(value),
        Err(payload) if payload.is::<InjectedPanic>() => None,
        Err(payload) => panic::resume_unwind(payload),
    }
}

/// Runs `body` on a thread of its own, and fails the spec if it hangs. Code that does not hang never
/// waits for the guard, so the guard can be long.
pub fn unless_it_hangs<T: Send + 'static>(body: impl FnOnce() -> T + Send + 'static) -> T {
    let (sender, result) = mpsc::channel();
    let worker = thread::spawn(move || _ = sender.send(body()));
    match result.recv_timeout(HANG_GUARD) {
        Ok(value) => value,
        Err(RecvTimeoutError::Timeout) => fail("every call returns", "one is still waiting"),
        Err(RecvTimeoutError::Disconnected) => panic::resume_unwind(worker.join().unwrap_err()),
    }
}

/// Whether `body` panics, with nothing reported if it does.
pub(crate) fn fails_quietly(body: impl FnOnce()) -> bool {
    Trail::current();
    QUIET.set(true);
    let failed = panic::catch_unwind(AssertUnwindSafe(body)).is_err();
    QUIET.set(false);
    failed
}

pub(crate) fn start_reporting(trail: &Trail) {
    static STARTED: Once = Once::new();
    if thread::panicking() {
        return;
    }
    STARTED.call_once(|| {
        if env::var_os(REPORT_FOLDER).is_some() {
            panic::set_hook(Box::new(report_first_panic));
            stop_with_the_harness(trail.clone());
        } else {
            let usual = panic::take_hook();
            panic::set_hook(Box::new(move |panic| print_panic(panic, &usual)));
        }
    });
}

/// Writes one field of the report, if the harness asked for one.
pub(crate) fn report(field: &str, text: &str) {
    if let Some(folder) = env::var_os(REPORT_FOLDER) {
        fs::write(Path::new(&folder).join(field), text).expect("the report folder is writable");
    }
}

fn print_panic(panic: &PanicHookInfo<'_>, usual: impl Fn(&PanicHookInfo<'_>)) {
    if QUIET.get() {
        return;
    }
    eprintln!("{}", Trail::current().latest());
    match panic.payload().downcast_ref() {
        Some(Mismatch { expected, got }) => eprintln!("expected {expected}\n     got {got}"),
        None => usual(panic),
    }
}

/// Later panics are only consequences: a poisoned lock, a failed join.
fn report_first_panic(panic: &PanicHookInfo<'_>) {
    static REPORTED: Once = Once::new();
    if QUIET.get() {
        return;
    }
    REPORTED.call_once(|| {
        report("calls", &Trail::current().latest());
        if let Some(Mismatch { expected, got }) = panic.payload().downcast_ref() {
            report("expected", expected);
            report("got", got);
        } else {
            report("panic", panic.payload_as_str().unwrap_or("a panic with no message"));
            report("location", &panic.location().map(ToString::to_string).unwrap_or_default());
        }
    });
}

/// The harness closes our input at the deadline, as does its own death. So a stuck spec still
/// says how far it got, and never outlives the harness.
fn stop_with_the_harness(trail: Trail) {
    thread::spawn(move || {
        _ = io::copy(&mut io::stdin(), &mut io::sink());
        // A harness that died may have taken the folder with it.
        _ = panic::catch_unwind(|| report("calls", &trail.latest()));
        process::exit(1);
    });
}
