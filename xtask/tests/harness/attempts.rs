//! Tests of starting, resuming, passing and restarting an attempt, none of which may lose a learner's work.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::SystemTime;

use serde_json::Value;

use crate::sandbox::{Reply, Sandbox, assert_screen};

#[test]
fn a_typo_is_told_the_nearest_lab() {
    Sandbox::new().run("lab lur").is(2, &["Did you mean `lru`?"]);
}

#[test]
#[ignore = "slow; `cargo xtask ci` runs it"]
fn a_learner_starts_fails_takes_a_hint_and_passes() {
    let sandbox = Sandbox::new();
    assert_screen("start", &sandbox.run("lab lru").is(0, &[]).stdout);

    // A diff against the starter would be noise, so the reference is shown as it is.
    let solution = sandbox.run("lab lru --solution").is(0, &["fn link_at_front"]).stdout;
    assert!(!solution.contains("todo!()"), "{solution}");

    let report = sandbox.json("lab LRU");
    assert_eq!(report["stages"][0]["status"], "not-written");
    for file in report["files"].as_array().unwrap() {
        let reference = sandbox.read(file["reference"].as_str().unwrap());
        let as_windows_saves = format!("\u{feff}{}", reference.replace('\n', "\r\n"));
        sandbox.write(file["attempt"].as_str().unwrap(), &as_windows_saves);
    }
    let cache = report["files"][0]["attempt"].as_str().unwrap();
    let right = "self.move_to_front(node);\r\n        self.value";
    let wrong = "/**/ self.value";
    sandbox.edit(cache, right, wrong);
    assert_screen("wrong", &sandbox.run("lab lru").is(1, &[]).stdout);
    sandbox.run("lab lru --hint").is(0, &["Hint 1 of 4 for basics"]);
    let second_hint = sandbox.run("lab lru --hint").is(0, &["Hint 2 of 4"]).stdout;
    assert!(!second_hint.contains("Hint 1") && !second_hint.contains("Wrong"), "{second_hint}");
    sandbox
        .run("lab lru --solution")
        .is(0, &["+ self.move_to_front(node);", "shared.rs is the same"]);

    sandbox.edit(cache, wrong, right);
    assert_screen("passed", &sandbox.run("lab lru").is(0, &[]).stdout);

    // A file that comes in with an old time must not be graded from the last build.
    sandbox.edit(cache, right, wrong);
    let file = File::options().write(true).open(sandbox.path(cache)).unwrap();
    file.set_modified(SystemTime::UNIX_EPOCH).unwrap();
    sandbox.run("lab lru").is(1, &["get_refreshes_its_key"]);

    sandbox.edit(cache, wrong, right);
    assert_ne!(sandbox.json("lab lru")["attempt"], report["attempt"]);
}

#[test]
#[ignore = "slow; `cargo xtask ci` runs it"]
fn a_restart_keeps_the_old_attempt_and_a_deleted_shipped_file_is_explained() {
    let (sandbox, old) = Sandbox::with_attempt();
    sandbox.write(&format!("{old}/src/cache.rs"), "my work");
    fs::remove_file(sandbox.path("support/exact-cache/src/cache.rs")).unwrap();
    sandbox
        .run("lab lru --restart")
        .is(0, &["git restore support/exact-cache/src/cache.rs", "timer starts"]);
    assert_ne!(sandbox.json("lab lru")["attempt"], old);
    assert_eq!(sandbox.read(&format!("{old}/src/cache.rs")), "my work");
    // From inside an attempt's folder, it is that attempt which is meant.
    Reply::of(sandbox.command("lab lru").current_dir(sandbox.path(&old))).is(1, &["my work"]);
}

#[test]
#[ignore = "slow; `cargo xtask ci` runs it"]
fn cargo_xtask_works_in_any_folder_of_an_attempt() {
    let (sandbox, attempt) = Sandbox::with_attempt();
    // Only the alias is under test, so a stand-in saves building the real xtask again.
    fs::create_dir(sandbox.path(".cargo")).unwrap();
    sandbox.write(".cargo/config.toml", include_str!("../../../.cargo/config.toml"));
    sandbox.write("Cargo.toml", "[workspace]\nmembers = [\"xtask\"]\nresolver = \"3\"");
    let package = "[package]\nname = \"xtask\"\nedition = \"2024\"";
    let program = "[[bin]]\nname = \"stand-in\"\npath = \"src/main.rs\"";
    sandbox.write("xtask/Cargo.toml", &format!("{package}\n{program}"));
    sandbox.write("xtask/src/main.rs", r#"fn main() { println!("{:?}", std::env::args()) }"#);
    for folder in ["", "src", "tests/lab"] {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(["xtask", "lab", "lru"]).current_dir(sandbox.path(&attempt).join(folder));
        Reply::of(cargo.env_remove("CARGO_ALIAS_XTASK")).is(0, &[r#""lab", "lru""#]);
    }
}

#[test]
#[ignore = "slow; `cargo xtask ci` runs it"]
fn changed_specs_and_snapshots_are_set_aside_and_restored() {
    let (sandbox, attempt) = Sandbox::with_attempt();
    sandbox.solve(&attempt);
    let snapshot = format!("{attempt}/tests/lab/snapshots/worked_example.snap");
    let original = sandbox.read(&snapshot);
    sandbox.edit(&format!("{attempt}/src/cache.rs"), "list.skip(1)", "list.skip(2)");
    sandbox.edit(&snapshot, "['C', 'B', 'A']", "['B', 'A']");
    sandbox.write(&format!("{attempt}/tests/lab/main.rs"), "// no specs at all");

    let mut command = sandbox.command("lab lru");
    command.env("INSTA_UPDATE", "always").env("INSTA_FORCE_PASS", "1");
    Reply::of(&mut command).is(1, &["back as it was", "expected keys() -> ['C', 'B', 'A']"]);
    assert_eq!(sandbox.read(&snapshot), original);
    assert_eq!(fs::read_dir(sandbox.path(format!("{attempt}/kept"))).unwrap().count(), 2);

    // A spec that is written but not compiled in must not count as passed either.
    sandbox.edit("crates/lru/tests/lab/main.rs", "mod basics;", "");
    sandbox.run("lab lru").is(1, &["did not run to its end"]);
}

#[test]
#[ignore = "slow; `cargo xtask ci` runs it"]
fn watch_does_not_miss_a_save_during_a_run() {
    let sandbox = Sandbox::new();
    let attempt = sandbox.start("saga");
    // While its spec runs, this code saves the solution over itself.
    sandbox.solve(&attempt);
    let save = r#"std::fs::copy("../../saga/solution/saga.rs", "src/saga.rs").unwrap(); todo!();"#;
    let line = "let body_result =";
    sandbox.edit(&format!("{attempt}/src/saga.rs"), line, &format!("{save} {line}"));

    let mut watch =
        sandbox.command("lab saga --watch --json").stdout(Stdio::piped()).spawn().unwrap();
    let reports = BufReader::new(watch.stdout.take().unwrap()).lines();
    let passed = |line: String| serde_json::from_str::<Value>(&line).unwrap()["passed"] == true;
    assert_eq!(reports.map(|line| passed(line.unwrap())).collect::<Vec<_>>(), [false, true]);
    assert!(watch.wait().unwrap().success());
}
