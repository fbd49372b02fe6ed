//! Counts the steps that this thread takes. A step is one basic block: a run of instructions with
//! no branch in it.
//!
//! For the specs of cost, xtask builds the code with LLVM's `SanitizerCoverage` pass, as fuzzers do.
//! The pass puts a call to the function below in every basic block. That includes the blocks of
//! generic code such as `BTreeMap`, which is compiled as part of the crate that uses it.

use std::cell::Cell;

thread_local! {
    static STEPS: Cell<u64> = const { Cell::new(0) };
}

/// The steps that this thread has taken. It stays at zero in a build without that pass.
pub fn steps_so_far() -> u64 {
    STEPS.get()
}

// SAFETY: LLVM reserves this name for a function with this signature, and nothing else defines it.
#[unsafe(no_mangle)]
extern "C" fn __sanitizer_cov_trace_pc() {
    STEPS.set(STEPS.get().wrapping_add(1));
}
