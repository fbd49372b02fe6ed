//! A lab's demo and its race: two small programs, built with optimisation on the code in a folder.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, bail};

use super::Lab;
use crate::grade::{self, Ending};
use crate::repo::Repo;
use crate::scratch::Scratch;
use crate::ui;

const DEADLINE: Duration = Duration::from_secs(60);
/// The two sides take turns, and each keeps its best, since noise only ever adds time.
const ROUNDS: usize = 3;

/// One workload of a race.
struct Lap {
    name: String,
    nanos: f64,
    allocations: f64,
}

/// The folder of a ready copy of the reference.
pub fn reference(repo: &Repo, lab: &Lab) -> Result<PathBuf> {
    let scratch = Scratch::new(repo, lab, "reference");
    scratch.write_reference()?;
    Ok(scratch.folder)
}

pub fn demo(repo: &Repo, lab: &Lab, folder: &Path) -> Result<String> {
    run(&grade::build_program(repo, lab, folder, "demo")?)
}

pub fn race(repo: &Repo, lab: &Lab, folder: &Path) -> Result<String> {
    // Both builds end at one path, so each program is copied before the next is built.
    let copies = tempfile::tempdir_in(repo.target("labs"))?;
    let build = |folder: &Path, name: &str| -> Result<PathBuf> {
        let copy = copies.path().join(name).with_extension(std::env::consts::EXE_EXTENSION);
        fs_err::copy(grade::build_program(repo, lab, folder, "race")?, &copy)?;
        Ok(copy)
    };
    let programs = [build(folder, "yours")?, build(&reference(repo, lab)?, "reference")?];
    let mut best = [laps(&programs[0])?, laps(&programs[1])?];
    for side in (0..2).cycle().take(2 * (ROUNDS - 1)) {
        let again = laps(&programs[side])?;
        best[side]
            .iter_mut()
            .zip(again)
            .for_each(|(best, lap)| best.nanos = best.nanos.min(lap.nanos));
    }
    let heading = format!(
        "  {:32} {:>9} {:>9} {:>7}   allocations a call",
        "ns a call", "yours", "reference", "ratio"
    );
    let lines = best[0].iter().zip(&best[1]).map(|(yours, theirs)| {
        let times =
            format!("{:9.1} {:9.1} {:6.2}x", yours.nanos, theirs.nanos, theirs.nanos / yours.nanos);
        format!(
            "  {:32} {times}   {:.2} against {:.2}\n",
            yours.name, yours.allocations, theirs.allocations
        )
    });
    Ok(format!("{}\n{}\nAbove 1, yours is faster.", ui::strong(heading), lines.collect::<String>()))
}

fn laps(program: &Path) -> Result<Vec<Lap>> {
    let parse = |line: &str| match line.split('\t').collect::<Vec<_>>()[..] {
        ["lap", name, nanos, allocations] => Some(Lap {
            name: name.into(),
            nanos: nanos.parse().ok()?,
            allocations: allocations.parse().ok()?,
        }),
        _ => None,
    };
    let laps: Vec<_> = run(program)?.lines().filter_map(parse).collect();
    Some(laps).filter(|laps| !laps.is_empty()).context("the race gave no times")
}

fn run(program: &Path) -> Result<String> {
    let run = grade::guarded(Command::new(program), DEADLINE)?;
    match run.ending {
        Ending::Exited(status) if status.success() => Ok(run.output),
        Ending::Exited(_) => bail!("the program failed:\n{}", run.output),
        Ending::Stuck(_) => bail!("the program was stopped after {DEADLINE:?}"),
        Ending::OutOfMemory => bail!("the program was stopped for its use of memory"),
    }
}
