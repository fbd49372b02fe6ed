//! Tests of what a learner is told about each kind of broken code.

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
    // An alias hides the lock from the scan of the source, but the checker notices that it saw none.
    grade(&sandbox, &attempt, "shared.rs", import, "use std as library; use library::sync::Mutex;")
        .is(1, &["cannot see your locks or atomics"]);
    grade(
        &sandbox,
        &attempt,
        "shared.rs",
        import,
        &format!("{import} use std::thread::yield_now;"),
    )
    .is(1, &["waits by spinning", "uses std::thread::yield_now", "`checked_sync::Condvar`"]);
}

#[test]
#[ignore = "slow; `cargo xtask ci` runs it"]
fn the_real_cause_is_named() {
    let (sandbox, attempt) = Sandbox::with_attempt();
    let with_rc = format!("let _ = std::rc::Rc::new(()); todo!(); {GET}");
    grade(&sandbox, &attempt, "cache.rs", GET, &with_rc).is(1, &["uses `Rc`", "cannot be shared"]);

    sandbox.edit(
        &format!("{attempt}/Cargo.toml"),
        "[dependencies]",
        "[dependencies]\nslab = \"0.4\"",
    );
    let reply =
        grade(&sandbox, &attempt, "cache.rs", GET, &format!("slab::Slab::<u8>::new(); {GET}"));
    let reply = reply.is(1, &["Labs are std only", "no crate can be added"]);
    assert!(!reply.stdout.contains("cargo add"), "{}", reply.stdout);

    sandbox.edit(&format!("{attempt}/src/lib.rs"), "#![forbid(unsafe_code)]", "");
    let crash = format!("unsafe {{ std::ptr::write_volatile(8 as *mut u8, 1) }}; {GET}");
    grade(&sandbox, &attempt, "cache.rs", GET, &crash).is(
        1,
        &[
            "crashed on a bad use of memory",
            "put(\"b\", 2) -> Inserted get(\"a\") <- did not return",
        ],
    );

    let attempt = sandbox.start("leaky-bucket");
    let reference = sandbox.read("labs/leaky-bucket/solution/leaky_bucket.rs");
    let in_floats = reference.replace(
        "ticks.div_ceil(self.quota.count().into())",
        "(ticks as f64 / self.quota.count() as f64) as u128",
    );
    sandbox.write(&format!("{attempt}/src/leaky_bucket.rs"), &in_floats);
    sandbox.run("lab leaky-bucket").is(1, &["uses floats", "count in integers"]);
}

#[test]
#[ignore = "slow; `cargo xtask ci` runs it"]
fn a_failure_can_be_run_alone_and_debugged_beside_the_learners_own_tests() {
    let (sandbox, attempt) = Sandbox::with_attempt();
    let tests = "#[test] fn good() {} #[test] fn bad() { panic!(\"my own message\") }";
    sandbox.write(&format!("{attempt}/tests/mine.rs"), "#[test] fn good() {}");
    sandbox.edit(&format!("{attempt}/src/lib.rs"), "mod cache;", &format!("mod cache; {tests}"));
    let alone = "lab lru --spec basics::get_returns_what_was_put";
    sandbox.run("lab lru").is(1, &["Your own tests: 2 passed", "my own message", alone]);

    sandbox.run(alone).is(1, &["Not written yet"]);
    sandbox.run("lab lru --spec basics::get_returns_what_was_pot").is(2, &["Did you mean"]);
    let reply = sandbox.run("lab lru --debug").is(1, &["rust-gdb --args"]);
    let line = reply.stdout.lines().find(|line| line.contains("  alone  ")).unwrap();
    let [_, program, arguments] = line.split('"').collect::<Vec<_>>()[..] else { panic!("{line}") };
    let mut command = std::process::Command::new(program);
    // Only a program that has symbols can name the place of a frame in its backtrace.
    Reply::of(command.args(arguments.split_whitespace()).env("RUST_BACKTRACE", "1"))
        .is(101, &["not yet implemented", "tests/lab/basics.rs:"]);

    sandbox.solve(&attempt);
    sandbox
        .run("lab lru --spec get_refreshes_its_key")
        .is(0, &["basics::get_refreshes_its_key passes"]);
}
