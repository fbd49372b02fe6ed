//! A single-flight cache, which loads a missing key once. Read `load_error.rs`, and write
//! `load.rs`.

#![forbid(unsafe_code)]

mod load;
mod load_error;

pub use load::Cache;
pub use load_error::LoadError;
