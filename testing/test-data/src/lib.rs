//! Reads the public traces, logs and vectors that some tests check against.
//!
//! They belong to other people and are not in this repository. `GROUNDWORK_DATA` names their folder
//! by its absolute path. Without it, the tests that need them are reported as ignored.
//!
//! ```
//! if test_data::AVAILABLE {
//!     assert_eq!(test_data::trace("gli").len(), 6_015);
//! }
//! ```

#![forbid(unsafe_code)]

use std::collections::HashMap;
use std::fmt::Debug;
use std::path::Path;
use std::str::FromStr;
use std::{env, fs, io};

/// Whether `GROUNDWORK_DATA` was set for this build.
pub const AVAILABLE: bool = cfg!(has_data);

/// Declares a test that needs the data, and is ignored if `GROUNDWORK_DATA` was not set.
#[cfg(has_data)]
#[macro_export]
macro_rules! test {
    ($function:item) => {
        #[test]
        $function
    };
}

/// Declares a test that needs the data, and is ignored if `GROUNDWORK_DATA` was not set.
#[cfg(not(has_data))]
#[macro_export]
macro_rules! test {
    ($function:item) => {
        #[test]
        #[ignore = "needs the public test data: set GROUNDWORK_DATA"]
        $function
    };
}

/// The bytes of a file in the data folder.
pub fn bytes(file: &str) -> Vec<u8> {
    let folder = env::var_os("GROUNDWORK_DATA").expect("GROUNDWORK_DATA is set");
    let path = Path::new(&folder).join(file);
    fs::read(&path).unwrap_or_else(|error| panic!("cannot read {}: {error}", path.display()))
}

/// The text of a file in the data folder.
pub fn text(file: &str) -> String {
    String::from_utf8(bytes(file)).expect("the file is UTF-8")
}

/// The text of a gzipped file in the data folder.
pub fn unzipped(file: &str) -> String {
    io::read_to_string(flate2::read::GzDecoder::new(&bytes(file)[..])).expect("gzipped text")
}

/// The keys that the named cache trace requests, in order.
pub fn trace(name: &str) -> Vec<u64> {
    let text = unzipped(&format!("traces/{name}.txt.gz"));
    text.lines().map(|line| line.parse().expect("one decimal key per line")).collect()
}

/// One row of a table, by column name.
#[derive(Debug)]
pub struct Row(HashMap<String, String>);

impl Row {
    /// Parses this row's cell in `column`.
    pub fn get<T: FromStr<Err: Debug>>(&self, column: &str) -> T {
        self.0[column].parse().expect("the cell has the column's type")
    }
}

/// Reads the rows of a tab-separated file with one header line. Panics if there are none.
pub fn table(file: &str) -> Vec<Row> {
    let text = text(file);
    let mut lines = text.lines().map(|line| line.split('\t').map(String::from));
    let header = lines.next().expect("a header line");
    let rows: Vec<_> = lines.map(|cells| Row(header.clone().zip(cells).collect())).collect();
    assert!(!rows.is_empty(), "{file} has no rows");
    rows
}

/// Checks a cache policy against the hit counts in `traces/expected.tsv`.
///
/// For each row, `count_hits` is given the row's capacity and trace, and must return the number in
/// the row's `column`.
pub fn check_hits(column: &str, count_hits: impl Fn(usize, &[u64]) -> usize) {
    for row in table("traces/expected.tsv") {
        let hits = count_hits(row.get("capacity"), &trace(&row.get::<String>("trace")));
        assert_eq!(hits, row.get::<usize>(column), "{row:?}");
    }
}
