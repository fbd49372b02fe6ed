//! libtest can only skip a test at compile time, so that is when we look for the data.

fn main() {
    println!("cargo::rerun-if-env-changed=GROUNDWORK_DATA");
    println!("cargo::rustc-check-cfg=cfg(has_data)");
    if std::env::var_os("GROUNDWORK_DATA").is_some_and(|folder| !folder.is_empty()) {
        println!("cargo::rustc-cfg=has_data");
    }
}
