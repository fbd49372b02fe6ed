//! Two small programs that are built on an attempt's code: the demo, which charts an experiment,
//! and the race, which times that code beside the reference.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Result, bail, ensure};

use super::Lab;
use crate::grade::{self, Ending, Profile};
use crate::repo::Repo;
use crate::scratch::Scratch;
use crate::ui;

const DEADLINE: Duration = Duration::from_secs(60);
/// How often each side of a race runs. Each keeps its best time, since noise only ever adds time.
const ROUNDS: usize = 3;

/// The cost of one call in one workload of a race.
struct Timing {
    name: String,
    nanos: f64,
    allocations: f64,
}

/// Writes a copy of the reference that is ready to build, and returns its folder.
pub fn reference(repo: &Repo, lab: &Lab) -> Result<PathBuf> {
    let scratch = Scratch::new(repo, lab, "reference");
    scratch.write_reference()?;
    Ok(scratch.folder)
}

/// Runs the demo on the code in `folder`, and returns what it prints.
pub fn demo(repo: &Repo, lab: &Lab, folder: &Path) -> Result<String> {
    run(&grade::build_program(repo, lab, folder, "demo", Profile::Release)?)
}

/// Times the code in `folder` beside the reference, and returns a table of the results.
pub fn race(repo: &Repo, lab: &Lab, folder: &Path) -> Result<String> {
    // Cargo writes both programs to one path, so each is copied before the next is built.
    let copies = tempfile::tempdir_in(repo.target("labs"))?;
    let build = |folder: &Path, name: &str| -> Result<PathBuf> {
        let copy = copies.path().join(name).with_extension(std::env::consts::EXE_EXTENSION);
        fs_err::copy(grade::build_program(repo, lab, folder, "race", Profile::Release)?, &copy)?;
        Ok(copy)
    };
    let your_program = build(folder, "yours")?;
    let reference_program = build(&reference(repo, lab)?, "reference")?;
    let mut yours = time(&your_program)?;
    let mut theirs = time(&reference_program)?;
    for _ in 1..ROUNDS {
        keep_best(&mut yours, &time(&your_program)?);
        keep_best(&mut theirs, &time(&reference_program)?);
    }
    Ok(table(&yours, &theirs))
}

/// Runs the demo and the race once each, without optimisation, to show that they work. Returns
/// what the demo prints.
pub fn try_both(repo: &Repo, lab: &Lab, folder: &Path) -> Result<String> {
    time(&grade::build_program(repo, lab, folder, "race", Profile::Unoptimised)?)?;
    run(&grade::build_program(repo, lab, folder, "demo", Profile::Unoptimised)?)
}

fn keep_best(best: &mut [Timing], again: &[Timing]) {
    for (best, again) in best.iter_mut().zip(again) {
        best.nanos = best.nanos.min(again.nanos);
    }
}

fn table(yours: &[Timing], theirs: &[Timing]) -> String {
    let heading = format!(
        "  {:32} {:>9} {:>9} {:>7}   allocations per call",
        "ns per call", "yours", "reference", "ratio"
    );
    let lines = yours.iter().zip(theirs).map(|(yours, theirs)| {
        let times =
            format!("{:9.1} {:9.1} {:6.2}x", yours.nanos, theirs.nanos, theirs.nanos / yours.nanos);
        format!(
            "  {:32} {times}   {:.2} against {:.2}\n",
            yours.name, yours.allocations, theirs.allocations
        )
    });
    format!("{}\n{}\nAbove 1, yours is faster.", ui::strong(heading), lines.collect::<String>())
}

/// Runs a race program, and reads the line that `demo-kit` prints for each workload.
fn time(program: &Path) -> Result<Vec<Timing>> {
    let parse = |line: &str| match line.split('\t').collect::<Vec<_>>()[..] {
        ["lap", name, nanos, allocations] => Some(Timing {
            name: name.into(),
            nanos: nanos.parse().ok()?,
            allocations: allocations.parse().ok()?,
        }),
        _ => None,
    };
    let timings: Vec<_> = run(program)?.lines().filter_map(parse).collect();
    ensure!(!timings.is_empty(), "the race gave no times");
    Ok(timings)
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
