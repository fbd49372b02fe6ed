//! The practice log, the review schedule, and practice on two machines.

use std::fs;

use jiff::{ToSpan, ZonedDateTime};

use crate::sandbox::{EMPTY_LOG, LOG, Reply, Sandbox, assert_screen};

fn days_ago(days: i64) -> String {
    ZonedDateTime::now().date().saturating_sub(days.days()).to_string()
}

/// An attempt that ended by giving up, made without building anything.
fn given_up(sandbox: &Sandbox, id: char) -> String {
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
    assert_screen("log", &sandbox.run("log").is(0, &[&days_ago(-5), &days_ago(-1)]).stdout);
    let again = format!("LRU cache 40 min passed 3x; again on {}", days_ago(-5));
    sandbox.run("lab").is(0, &[&again, "passed 1x; due", "Next: `cargo xtask lab lfu`"]);
}

#[test]
fn a_write_keeps_every_byte_that_people_wrote() {
    let sandbox = Sandbox::new();
    let before =
        b"\xef\xbb\xbf# Caf\xe9\r\n\r\n|**Lab**|Mood|Date|Attempt|Note|\r\n|:-|-|-|-|-|\r\n\
        |lfu|tired|5 Jan 2027||a \\| b|\r\n\r\n|saga|fine|01/02/2027|||\r\n";
    let after = b"\r\nProse with a | in it.\r\n\r\n| book | page |\r\n| - | - |\r\n| one | 7 |";
    fs::write(sandbox.path(LOG), [&before[..], after].concat()).unwrap();
    given_up(&sandbox, 'a');

    let reply = sandbox.run("log").is(0, &["practice-log.md:7 is kept", "day or its month", "lfu"]);
    assert_eq!(reply.stderr.matches("is kept").count(), 1);
    Reply::of(sandbox.command("lab lru --note").arg("x | y\n<b>")).is(0, &["Noted"]);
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
        sandbox.run("log").is(0, &["lru", "37"]);
    }
}

#[test]
fn a_row_is_written_once_whatever_runs_at_once_or_is_killed() {
    let sandbox = Sandbox::new();
    let attempts: Vec<_> = ('a'..='f').map(|id| given_up(&sandbox, id)).collect();
    let start = |_| sandbox.command("log").stdout(std::process::Stdio::null()).spawn().unwrap();
    for mut command in (0..6).map(start).collect::<Vec<_>>() {
        assert!(command.wait().unwrap().success());
    }
    let log = sandbox.read(LOG);
    assert_eq!(log.lines().count(), 2 + attempts.len());

    // As if killed between writing the row and marking the journal.
    given_up(&sandbox, 'a');
    sandbox.run("log").is(0, &[]);
    assert_eq!(sandbox.read(LOG), log);
    sandbox.write(LOG, EMPTY_LOG);
    sandbox.run("log").is(0, &["is empty"]);
}

#[test]
#[ignore = "slow; `cargo xtask ci` runs it"]
fn an_attempt_goes_from_its_start_to_the_log_and_comes_due() {
    let (sandbox, attempt) = Sandbox::with_attempt();
    sandbox.run("lab lru --demo").is(0, &["on the reference", "Hit ratio"]);
    sandbox.run("lab lru --race").is(1, &["needs code that gets through"]);
    sandbox.solve(&attempt);
    sandbox.edit(&format!("{attempt}/src/cache.rs"), "self.index.contains_key(key)", "false");
    sandbox.run("lab lru --hint --note careless").is(0, &["Hint 1"]);
    sandbox.run("lab lru --pause").is(0, &["Paused"]);
    sandbox.run("lab").is(0, &["paused", "since it is open"]);
    sandbox.solve(&attempt);
    sandbox.run("lab lru").is(0, &["Logged in"]);
    sandbox.run("lab lru --answers 2").is(0, &["two real neighbours"]);
    sandbox.run("lab lru --race").is(0, &["all hits", "against"]);
    assert_screen("demo", &sandbox.run("lab lru --demo").is(0, &["on your code"]).stdout);

    sandbox.run("lab lru --give-up").is(2, &["no attempt at lru is open"]);
    sandbox.run("lab lru --restart").is(0, &[]);
    sandbox.run("lab lru --give-up --note tired").is(0, &["Logged in"]);
    // The minutes are whatever this machine took.
    let cells = |row: &str| {
        row.split('|')
            .enumerate()
            .filter(|(at, _)| ![5, 6].contains(at))
            .map(|it| it.1)
            .collect::<Vec<_>>()
            .join("|")
    };
    assert_screen("rows", &sandbox.read(LOG).lines().map(cells).collect::<Vec<_>>().join("\n"));

    sandbox.write(LOG, &sandbox.read(LOG).replace(&days_ago(0), &days_ago(1)));
    sandbox.run("lab").is(0, &["passed 1x; due", "due longest"]);
}

#[test]
#[ignore = "slow; `cargo xtask ci` runs it"]
fn two_machines_and_newer_labs_merge_without_a_conflict() {
    let home = Sandbox::new();
    home.git(&["init", "--initial-branch", "main"]);
    home.commit();
    let away = home.clone_with_git();
    for machine in [&home, &away] {
        machine.run("lab lru").is(0, &[]);
        machine.run("lab lru --give-up").is(0, &[]);
    }
    let open = away.json("lab lru")["attempt"].as_str().unwrap().to_string();
    away.commit();
    let basics = "crates/lru/tests/lab/basics.rs";
    home.write(
        basics,
        &(home.read(basics) + "/// New.\n#[test]\nfn added() { Cache::with(1, [(1, 1)]); }\n"),
    );
    home.commit();

    away.git(&["pull", "--no-rebase", "--no-edit"]);
    assert_eq!(away.read(LOG).matches("gave up").count(), 2);
    away.run("lab lru").is(1, &["new specs since this attempt began: basics::added"]);

    away.solve(&open);
    away.commit();
    let (summary, log) = (away.path("target/summary.md"), away.read(LOG));
    Reply::of(away.command("regrade --since HEAD~1").env("GITHUB_STEP_SUMMARY", &summary))
        .is(0, &[]);
    assert_screen("summary", &fs::read_to_string(summary).unwrap());
    away.run("regrade --since 0000000").is(0, &["regraded: 3", "not written yet"]);
    assert_eq!(away.read(LOG), log);
}
