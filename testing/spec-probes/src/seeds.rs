//! Replaces the C library's `getrandom`, from which std takes the seeds of its `HashMap`s.
//!
//! On Linux, std refers to that function by a weak symbol so that a program can do this.

use std::ffi::c_uint;
use std::fs::File;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::Read;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::{env, slice};

/// How many bytes have been made from the seed. Each is a hash of the seed and of its position.
static POSITION: AtomicU64 = AtomicU64::new(0);

/// Fills `buffer` with bytes that follow from the seed in the environment, or with the kernel's
/// random bytes if there is none.
///
/// # Safety
/// `buffer` must be valid for writing `length` bytes, as for the function that this replaces.
#[unsafe(no_mangle)]
unsafe extern "C" fn getrandom(buffer: *mut u8, length: usize, _flags: c_uint) -> isize {
    if length == 0 {
        return 0;
    }
    // SAFETY: the caller allows these bytes to be written, and the first line initialises them.
    let bytes = unsafe {
        buffer.write_bytes(0, length);
        slice::from_raw_parts_mut(buffer, length)
    };
    match env::var_os(crate::SEED) {
        Some(seed) => {
            let hasher = BuildHasherDefault::<DefaultHasher>::new();
            bytes.fill_with(|| hasher.hash_one((&seed, POSITION.fetch_add(1, Relaxed))) as u8);
        }
        None => {
            let read = File::open("/dev/urandom").and_then(|mut file| file.read_exact(bytes));
            read.expect("Linux has /dev/urandom");
        }
    }
    length as isize
}
