//! The practice log, the review schedule, and practice on two machines.

use std::fs;
use std::process::Command;
use std::sync::LazyLock;

use jiff::tz::TimeZone;
use jiff::{Timestamp, ToSpan, ZonedDateTime};

use crate::sandbox::{EMPTY_LOG, LOG, Reply, Sandbox, assert_screen};

/// When these tests started, in UTC. Its date is "today" for all of them.
static START: LazyLock<ZonedDateTime> =
    LazyLock::new(|| ZonedDateTime::new(Timestamp::now(), TimeZone::UTC));

/// An xtask command that runs in a time zone where [`START`] is in the hour after noon of the same
/// date. Midnight is then over eleven hours away, so the date cannot change during a test.
fn command(sandbox: &Sandbox, arguments: &str) -> Command {
    // In POSIX, a time zone is any name followed by the number of hours that it is behind UTC.
    let time_zone = format!("NOON{}", START.hour() - 12);
    let mut command = sandbox.command(arguments);
    command.env("TZ", time_zone);
    command
}

fn run(sandbox: &Sandbox, arguments: &str) -> Reply {
    Reply::of(&mut command(sandbox, arguments))
}

/// The date this many days before today, or after it if `days` is negative.
fn days_ago(days: i64) -> String {
    START.date().saturating_sub(days.days()).to_string()
}

/// A row of the log without its `interview` and `full` cells, which depend on the machine's speed.
fn without_times(row: &str) -> String {
    let cells = row.split('|').enumerate().filter(|(index, _)| ![5, 6].contains(index));
    cells.map(|(_, cell)| cell).collect::<Vec<_>>().join("|")
}

/// Writes the journal of an attempt that was given up, which needs no build, and returns its
/// folder.
fn write_given_up_attempt(sandbox: &Sandbox, id: char) -> String {
    let folder = format!("labs/attempts/lru-20270105-0930-aaaa{id}");
    fs::create_dir_all(sandbox.path(&folder)).unwrap();
    let journal = [("00", "started"), ("30", "gave-up")].map(|(minute, event)| {
        format!("{{\"at\":\"2027-01-05T12:{minute}:00Z\",\"event\":\"{event}\"}}\n")
    });
    sandbox.write(&format!("{folder}/journal.jsonl"), &journal.concat());
    folder
}

#[test]
fn the_log_gives_trends_and_a_schedule() {
    let sandbox = Sandbox::new();
    let rows = [
        (40, "lru | | gave up | | | | | | | basics::get_refreshes_its_key"),
        (39, "lru | | passed | 52 | | | | 2 | | basics::get_refreshes_its_key, edges::other"),
        (30, "lru | | passed | 31"),
        (5, "LRU | | | 18 min"),
        (2, "lfu | | passed | 75"),
        (0, "saga | | passed | 20 | | | | | yes"),
        (3, "two sum | | | 9"),
    ];
    let rows = rows.map(|(days, cells)| format!("| {} | {cells} |\n", days_ago(days)));
    sandbox.write(LOG, &format!("{EMPTY_LOG}{}", rows.concat()));
    assert_screen("log", &run(&sandbox, "log").is(0, &[&days_ago(-5), &days_ago(-1)]).stdout);
    let again = format!("LRU cache 40 min passed 3x; again on {}", days_ago(-5));
    run(&sandbox, "lab").is(0, &[&again, "passed 1x; due", "Next: `cargo xtask lab lfu`"]);
}

#[test]
fn a_write_keeps_every_byte_that_people_wrote() {
    let sandbox = Sandbox::new();
    // The file has a byte order mark, a byte that is not UTF-8, CRLF, columns of the learner's own,
    // an ambiguous date, and then prose and an unrelated table.
    let before =
        b"\xef\xbb\xbf# Caf\xe9\r\n\r\n|**Lab**|Mood|Date|Attempt|Note|\r\n|:-|-|-|-|-|\r\n\
        |lfu|tired|5 Jan 2027||a \\| b|\r\n\r\n|saga|fine|01/02/2027|||\r\n";
    let after = b"\r\nProse with a | in it.\r\n\r\n| book | page |\r\n| - | - |\r\n| one | 7 |";
    fs::write(sandbox.path(LOG), [&before[..], after].concat()).unwrap();
    write_given_up_attempt(&sandbox, 'a');

    let reply =
        run(&sandbox, "log").is(0, &["practice-log.md:7 is kept", "day or its month", "lfu"]);
    assert_eq!(reply.stderr.matches("is kept").count(), 1);
    Reply::of(command(&sandbox, "lab lru --note").arg("x | y\n<b>")).is(0, &["Noted"]);
    let written = fs::read(sandbox.path(LOG)).unwrap();
    let row =
        str::from_utf8(written.strip_prefix(before).unwrap().strip_suffix(after).unwrap()).unwrap();
    assert!(
        row.starts_with("| lru |  | 2027-01-0") && row.ends_with("aaaaa | x \\| y \\<b\\> |\r\n"),
        "{row}"
    );
}

#[test]
fn any_line_ending_gives_the_same_trends() {
    let sandbox = Sandbox::new();
    let lines = ["| date | lab | full |", "|-|-|-|", "| 2027-01-01 | lru | 37 |", ""];
    for ending in ["\n", "\r\n", "\r"] {
        sandbox.write(LOG, &lines.join(ending));
        run(&sandbox, "log").is(0, &["lru", "37"]);
    }
}

#[test]
fn a_row_is_written_once_whatever_runs_at_once_or_is_killed() {
    let sandbox = Sandbox::new();
    let attempts: Vec<_> = ('a'..='f').map(|id| write_given_up_attempt(&sandbox, id)).collect();
    let start = |_| command(&sandbox, "log").stdout(std::process::Stdio::null()).spawn().unwrap();
    for mut command in (0..6).map(start).collect::<Vec<_>>() {
        assert!(command.wait().unwrap().success());
    }
    let log = sandbox.read(LOG);
    assert_eq!(log.lines().count(), 2 + attempts.len());

    // Rewriting the journal removes its `logged` event, as if the command had been killed between
    // writing the row and marking the journal.
    write_given_up_attempt(&sandbox, 'a');
    run(&sandbox, "log").is(0, &[]);
    assert_eq!(sandbox.read(LOG), log);
    sandbox.write(LOG, EMPTY_LOG);
    run(&sandbox, "log").is(0, &["is empty"]);
}

#[test]
#[ignore = "slow; `cargo xtask ci` runs it"]
fn an_attempt_goes_from_its_start_to_the_log_and_comes_due() {
    let (sandbox, attempt) = Sandbox::with_attempt();
    run(&sandbox, "lab lru --demo").is(0, &["on the reference", "Hit ratio"]);
    run(&sandbox, "lab lru --race").is(1, &["needs code that gets through"]);
    sandbox.solve(&attempt);
    sandbox.edit(&format!("{attempt}/src/cache.rs"), "self.index.contains_key(key)", "false");
    run(&sandbox, "lab lru --hint --note careless").is(0, &["Hint 1"]);
    run(&sandbox, "lab lru --pause").is(0, &["Paused"]);
    run(&sandbox, "lab").is(0, &["paused", "since it is open"]);
    sandbox.solve(&attempt);
    run(&sandbox, "lab lru").is(0, &["Logged in"]);
    run(&sandbox, "lab lru --answers 2").is(0, &["every entry has two neighbours"]);
    run(&sandbox, "lab lru --race").is(0, &["all hits", "against"]);
    assert_screen("demo", &run(&sandbox, "lab lru --demo").is(0, &["on your code"]).stdout);

    run(&sandbox, "lab lru --give-up").is(2, &["no attempt at lru is open"]);
    run(&sandbox, "lab lru --restart").is(0, &[]);
    run(&sandbox, "lab lru --give-up --note tired").is(0, &["Logged in"]);
    let rows: Vec<_> = sandbox.read(LOG).lines().map(without_times).collect();
    assert_screen("rows", &rows.join("\n"));

    sandbox.write(LOG, &sandbox.read(LOG).replace(&days_ago(0), &days_ago(1)));
    run(&sandbox, "lab").is(0, &["passed 1x; due", "due longest"]);
}

#[test]
#[ignore = "slow; `cargo xtask ci` runs it"]
fn two_machines_and_newer_labs_merge_without_a_conflict() {
    let home = Sandbox::new();
    home.git(&["init", "--initial-branch", "main"]);
    home.commit();
    let away = home.clone_with_git();
    for machine in [&home, &away] {
        run(machine, "lab saga").is(0, &[]);
        run(machine, "lab saga --give-up").is(0, &[]);
    }
    let open = away.start("saga");
    away.commit();
    let basics = "crates/idempotency/tests/saga/basics.rs";
    home.write(
        basics,
        &(home.read(basics) + "/// New.\n#[test]\nfn added() { run(&[(Fails, Fails)]); }\n"),
    );
    home.commit();

    away.git(&["pull", "--no-rebase", "--no-edit"]);
    assert_eq!(away.read(LOG).matches("gave up").count(), 2);
    run(&away, "lab saga").is(1, &["new specs since this attempt began: basics::added"]);

    away.solve(&open);
    away.commit();
    let summary = away.path("target/summary.md");
    let log = away.read(LOG);
    Reply::of(command(&away, "regrade --since HEAD~1").env("GITHUB_STEP_SUMMARY", &summary))
        .is(0, &[]);
    assert_screen("summary", &fs::read_to_string(summary).unwrap());
    run(&away, "regrade --since 0000000").is(0, &["regraded: 3", "not written yet"]);
    assert_eq!(away.read(LOG), log);
}
