//! Code that goes wrong in every way that it can, and what its author is told.

use crate::sandbox::{Reply, Sandbox};

const GET: &str = "let node = *self.index.get(key)?;";

/// Grades the solution with one edit in one of its files. The deadline is out of reach, so that a
/// slow machine cannot turn another verdict into "timed out".
fn grade(sandbox: &Sandbox, attempt: &str, file: &str, old: &str, new: &str) -> Reply {
    sandbox.solve(attempt);
    sandbox.edit(&format!("{attempt}/src/{file}"), old, new);
    Reply::of(sandbox.command("lab lru").env("GROUNDWORK_DEADLINE", "300"))
}

/// Grades the solution with `code`, which never returns, at the start of `get`.
fn grade_stuck(sandbox: &Sandbox, attempt: &str, code: &str) -> Reply {
    sandbox.solve(attempt);
    sandbox.edit(&format!("{attempt}/src/cache.rs"), GET, &format!("{code} {GET}"));
    Reply::of(sandbox.command("lab lru").env("GROUNDWORK_DEADLINE", "4"))
        .is(1, &["timed out", "basics::get_returns_what_was_put"])
}

#[test]
#[ignore = "slow; `cargo xtask ci` runs it"]
fn runaway_code_is_stopped_and_named() {
    let (sandbox, attempt) = Sandbox::with_attempt();
    grade_stuck(&sandbox, &attempt, "loop { println!(\"spam\"); }")
        .is(1, &["get(\"a\") <- did not return", "spam"]);
    grade_stuck(&sandbox, &attempt, "loop { std::thread::park(); }")
        .is(1, &["a deadlock or a sleep"]);

    let cases = [
        ("fn f(n: u8) -> u8 { f(n) / std::hint::black_box(n) } f(1);", "overflowed the stack"),
        ("let mut v = vec![]; while v.len() < 3_000 { v.push(vec![1_u8; 1 << 20]); }", "1 GiB"),
        ("std::process::exit(0);", "did not run to its end"),
    ];
    for (code, phrase) in cases {
        grade(&sandbox, &attempt, "cache.rs", GET, &format!("{code} {GET}"))
            .is(1, &["basics::get_returns_what_was_put", phrase]);
    }
}

#[cfg(unix)]
#[test]
#[ignore = "slow; `cargo xtask ci` runs it"]
fn a_stuck_spec_leaves_no_process_behind() {
    use sysinfo::{Pid, ProcessStatus, System};

    let (sandbox, attempt) = Sandbox::with_attempt();
    let code = r#"let mut child = std::process::Command::new("sleep").arg("60").spawn().unwrap();
        std::fs::write("child", child.id().to_string()).unwrap(); child.wait().unwrap();"#;
    grade_stuck(&sandbox, &attempt, code);
    let child: Pid = sandbox.read(&format!("{attempt}/child")).parse().unwrap();
    let status = System::new_all().unwrap().process(child).map(|process| process.status());
    assert!(matches!(status, None | Some(ProcessStatus::Zombie)), "{status:?}");
}

#[test]
#[ignore = "slow; `cargo xtask ci` runs it"]
fn compile_errors_show_the_first_message() {
    let (sandbox, attempt) = Sandbox::with_attempt();
    let borrowed = "let node = self.index.get(key)?; self.pop(); let node = *node;";
    let place = format!("{attempt}/src/cache.rs:");
    let reply = grade(&sandbox, &attempt, "cache.rs", GET, borrowed);
    let reply = reply.is(1, &["does not compile", "error[E0502]"]);
    assert!(reply.stdout.replace('\\', "/").contains(&place), "{}", reply.stdout);
    assert!(!reply.stdout.contains('\x1b'), "piped output has no colour");
    sandbox.run("lab lru --hint").is(0, &["Hint 1 of 4 for the borrow checker"]);

    grade(&sandbox, &attempt, "cache.rs", "pub fn peek(", "pub fn look(")
        .is(1, &["the specs cannot use it"]);
}

#[test]
#[ignore = "slow; `cargo xtask ci` runs it"]
fn locks_that_the_checkers_cannot_see_do_not_pass() {
    let (sandbox, attempt) = Sandbox::with_attempt();
    let import = "use checked_sync::Mutex;";
    grade(&sandbox, &attempt, "shared.rs", import, "use std::sync::Mutex;")
        .is(1, &["uses std::sync::Mutex", "import `checked_sync::Mutex`"]);
    // Hidden from a reading of the source, it is still found out by the run.
    grade(&sandbox, &attempt, "shared.rs", import, "use std as library; use library::sync::Mutex;")
        .is(1, &["cannot see how your threads take turns"]);
}
