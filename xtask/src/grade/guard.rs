//! Runs a process that may loop, hang, eat memory or print for ever.

use std::io::{self, PipeReader, Read};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use process_wrap::std::{ChildWrapper, CommandWrap};
use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};

/// No spec needs a tenth of this.
pub const MEMORY_LIMIT: u64 = 1 << 30;
/// How much of the end of the output is kept.
const TAIL: usize = 16 << 10;
/// How long a stuck spec gets to write down its calls.
const LAST_WORDS: Duration = Duration::from_millis(150);
const SLOWEST_POLL: Duration = Duration::from_millis(16);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Stuck {
    pub after: Duration,
    /// It was using no processor time: blocked, not looping.
    pub waiting: bool,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Ending {
    Exited(ExitStatus),
    Stuck(Stuck),
    OutOfMemory,
}

#[derive(Debug)]
pub struct Run {
    pub ending: Ending,
    /// The end of standard output and standard error together.
    pub output: String,
}

/// When this returns, the process and all that it started are gone.
pub fn run(mut command: Command, deadline: Duration) -> Result<Run> {
    let (reader, writer) = io::pipe()?;
    command.stdin(Stdio::piped()).stdout(writer.try_clone()?).stderr(writer);
    let mut child = spawn_tree(command).context("cannot start the specs")?;
    let output = keep_tail(reader);
    let ending = supervise(child.as_mut(), deadline);
    if !matches!(ending, Ok(Ending::Exited(_))) {
        drop(child.stdin().take());
        thread::sleep(LAST_WORDS);
    }
    // This fails if nothing is left to stop.
    _ = child.kill();
    let output = output.recv_timeout(Duration::from_secs(2)).unwrap_or_default();
    Ok(Run { ending: ending?, output: String::from_utf8_lossy(&output).into() })
}

fn spawn_tree(command: Command) -> io::Result<Box<dyn ChildWrapper>> {
    let mut command = CommandWrap::from(command);
    #[cfg(unix)]
    command.wrap(process_wrap::std::ProcessGroup::leader());
    #[cfg(windows)]
    command.wrap(process_wrap::std::JobObject);
    command.spawn()
}

fn supervise(child: &mut dyn ChildWrapper, deadline: Duration) -> Result<Ending> {
    let (start, mut system) = (Instant::now(), System::new()?);
    let mut pause = Duration::from_micros(500);
    loop {
        if let Some(status) = child.try_wait()? {
            return Ok(Ending::Exited(status));
        }
        thread::sleep(pause);
        pause = SLOWEST_POLL.min(pause * 2);
        let (memory, busy) = usage(&mut system, child.id());
        if memory > MEMORY_LIMIT {
            return Ok(Ending::OutOfMemory);
        }
        if start.elapsed() > deadline {
            return Ok(Ending::Stuck(Stuck { after: deadline, waiting: busy < deadline / 20 }));
        }
    }
}

/// The memory that a process holds, and the processor time that it has used.
fn usage(system: &mut System, process: u32) -> (u64, Duration) {
    let pid = Pid::from_u32(process);
    let wanted = ProcessRefreshKind::nothing().without_tasks().with_memory().with_cpu();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, wanted);
    system.process(pid).map_or_else(Default::default, |process| {
        (process.memory(), Duration::from_millis(process.accumulated_cpu_time()))
    })
}

fn keep_tail(mut pipe: PipeReader) -> Receiver<Vec<u8>> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let (mut tail, mut chunk) = (Vec::new(), vec![0; TAIL]);
        while let Ok(count @ 1..) = pipe.read(&mut chunk) {
            tail.extend_from_slice(&chunk[..count]);
            if tail.len() > 2 * TAIL {
                tail.drain(..tail.len() - TAIL);
            }
        }
        _ = sender.send(tail);
    });
    receiver
}
