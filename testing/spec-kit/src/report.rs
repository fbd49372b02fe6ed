//! Turns a panic into a report of what went wrong.
//!
//! Under `cargo test` the report is printed. The lab harness runs each spec in a process of its own,
//! and names a folder in `GROUNDWORK_REPORT`. The report is then written there, with one file for
//! each field, so that it cannot mix with anything that the learner's code prints.

use std::cell::Cell;
use std::fmt::Display;
use std::panic::{self, AssertUnwindSafe, PanicHookInfo};
use std::path::Path;
use std::sync::{LazyLock, Once};
use std::{env, fs, io, process, thread};

use crate::trace::Trace;

pub(crate) const REPORT_FOLDER: &str = "GROUNDWORK_REPORT";
/// Set by the harness when it runs a spec again after a crash.
const SAVE_EVERY_CALL: &str = "GROUNDWORK_SAVE_EVERY_CALL";

/// The payload of the panic by which a spec fails.
struct Mismatch {
    expected: String,
    got: String,
}

thread_local! {
    /// Set while a failure is expected and must not be reported, as during shrinking.
    static QUIET: Cell<bool> = const { Cell::new(false) };
    /// Whether there has been a panic since `QUIET` was last set.
    static PANICKED_QUIETLY: Cell<bool> = const { Cell::new(false) };
}

/// Fails the spec.
pub fn fail(expected: impl Display, got: impl Display) -> ! {
    install();
    panic::panic_any(Mismatch { expected: expected.to_string(), got: got.to_string() })
}

/// Runs `body` and returns whether it panicked, without reporting the panic.
pub(crate) fn fails_quietly(body: impl FnOnce()) -> bool {
    install();
    QUIET.set(true);
    PANICKED_QUIETLY.set(false);
    let failed = panic::catch_unwind(AssertUnwindSafe(body)).is_err();
    QUIET.set(false);
    failed
}

/// Installs the panic hook that makes reports, unless that has been done already.
pub(crate) fn install() {
    static INSTALLED: Once = Once::new();
    // std does not allow the hook to be changed during a panic.
    if thread::panicking() {
        return;
    }
    INSTALLED.call_once(|| {
        if env::var_os(REPORT_FOLDER).is_some() {
            panic::set_hook(Box::new(write_first_panic));
            exit_when_input_closes(Trace::current());
        } else {
            let default_hook = panic::take_hook();
            panic::set_hook(Box::new(move |panic| print_panic(panic, &default_hook)));
        }
    });
}

/// Writes one field of the report, if the harness asked for a report.
pub(crate) fn write_field(field: &str, text: &str) {
    if let Some(folder) = env::var_os(REPORT_FOLDER) {
        fs::write(Path::new(&folder).join(field), text).expect("the report folder is writable");
    }
}

/// Writes the trace to the report, if the harness asked for that at every call. A process that
/// crashes runs no panic hook, so this is the only way to learn which calls it had made.
pub(crate) fn save_calls_if_asked() {
    static ASKED: LazyLock<bool> = LazyLock::new(|| env::var_os(SAVE_EVERY_CALL).is_some());
    if *ASKED {
        write_field("calls", &Trace::current().latest());
    }
}

fn print_panic(panic: &PanicHookInfo<'_>, default_hook: impl Fn(&PanicHookInfo<'_>)) {
    if QUIET.get() {
        return;
    }
    eprintln!("{}", Trace::current().latest());
    match panic.payload().downcast_ref() {
        Some(Mismatch { expected, got }) => eprintln!("expected {expected}\n     got {got}"),
        None => default_hook(panic),
    }
}

/// Only the first panic is written. Later ones are its consequences, such as a poisoned lock.
fn write_first_panic(panic: &PanicHookInfo<'_>) {
    static WRITTEN: Once = Once::new();
    if !QUIET.get() {
        WRITTEN.call_once(|| write_panic(panic));
    } else if !PANICKED_QUIETLY.replace(true) && !panic.payload().is::<Mismatch>() {
        // A destructor may panic too, which aborts the process before shrinking can end. So a panic
        // in the code under test is written at once, and the final report overwrites it.
        write_panic(panic);
    }
}

fn write_panic(panic: &PanicHookInfo<'_>) {
    write_field("calls", &Trace::current().latest());
    if let Some(Mismatch { expected, got }) = panic.payload().downcast_ref() {
        write_field("expected", expected);
        write_field("got", got);
    } else {
        write_field("panic", panic.payload_as_str().unwrap_or("a panic with no message"));
        write_field("location", &panic.location().map(ToString::to_string).unwrap_or_default());
    }
}

/// Starts a thread that writes the trace and ends the process when standard input closes.
///
/// The harness closes it at the deadline, and so does the harness's own death. A spec that is stuck
/// therefore still says how far it got, and never outlives the harness.
fn exit_when_input_closes(trace: Trace) {
    thread::spawn(move || {
        _ = io::copy(&mut io::stdin(), &mut io::sink());
        // If the harness has died, the folder may be gone.
        _ = panic::catch_unwind(|| write_field("calls", &trace.latest()));
        process::exit(1);
    });
}
