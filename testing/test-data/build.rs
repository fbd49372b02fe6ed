//! Sets `cfg(has_data)` if `GROUNDWORK_DATA` is set. A Rust test can be marked as ignored only at
//! compile time, so the check for the data has to happen here.

fn main() {
    println!("cargo::rerun-if-env-changed=GROUNDWORK_DATA");
    println!("cargo::rustc-check-cfg=cfg(has_data)");
    if std::env::var_os("GROUNDWORK_DATA").is_some_and(|folder| !folder.is_empty()) {
        println!("cargo::rustc-cfg=has_data");
    }
}
