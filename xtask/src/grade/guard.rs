//! Runs a process that may loop, hang, eat memory or print for ever.

use std::io::{self, PipeReader, Read};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use process_wrap::std::{ChildWrapper, CommandWrap};
use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};

/// The most memory that a process may hold, in bytes.
pub const MEMORY_LIMIT: u64 = 1 << 30;
/// How many bytes of the end of the output are kept.
const TAIL: usize = 16 << 10;
/// How long a stuck spec gets to write down its calls before it is killed.
const GRACE_PERIOD: Duration = Duration::from_millis(150);
/// The longest pause between two looks at the process.
const SLOWEST_POLL: Duration = Duration::from_millis(16);

/// A process that reached its deadline.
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

/// Runs `command` until it exits, is stuck or uses too much memory.
///
/// When this returns, the process and all that it started are gone.
pub fn run(mut command: Command, deadline: Duration) -> Result<Run> {
    let (reader, writer) = io::pipe()?;
    command.stdin(Stdio::piped()).stdout(writer.try_clone()?).stderr(writer);
    let mut child = spawn_tree(command).context("cannot start the specs")?;
    let output = keep_tail(reader);
    let ending = supervise(child.as_mut(), deadline);
    if !matches!(ending, Ok(Ending::Exited(_))) {
        drop(child.stdin().take());
        thread::sleep(GRACE_PERIOD);
    }
    // This fails if nothing is left to stop.
    _ = child.kill();
    let output = output.recv_timeout(Duration::from_secs(2)).unwrap_or_default();
    Ok(Run { ending: ending?, output: String::from_utf8_lossy(&output).into() })
}

/// Starts the process in a group of its own, so that its children can be killed with it.
fn spawn_tree(command: Command) -> io::Result<Box<dyn ChildWrapper>> {
    let mut command = CommandWrap::from(command);
    #[cfg(unix)]
    command.wrap(process_wrap::std::ProcessGroup::leader());
    #[cfg(windows)]
    command.wrap(process_wrap::std::JobObject);
    command.spawn()
}

/// Watches the process until it ends or must be stopped.
///
/// The deadline applies twice: to the processor time that the process uses, and to a stretch of
/// real time in which it uses next to none. So a busy machine does not change the result.
fn supervise(child: &mut dyn ChildWrapper, deadline: Duration) -> Result<Ending> {
    let mut system = System::new()?;
    let start = Instant::now();
    let mut last_progress = start;
    let mut busy_by_then = Duration::ZERO;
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
        if busy > busy_by_then + deadline / 20 {
            last_progress = Instant::now();
            busy_by_then = busy;
        }
        let waiting = last_progress.elapsed() > deadline;
        if waiting || busy.min(start.elapsed()) > deadline {
            return Ok(Ending::Stuck(Stuck { after: deadline, waiting }));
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

/// Reads the pipe on a thread of its own, and sends the end of what came once it is closed.
fn keep_tail(mut pipe: PipeReader) -> Receiver<Vec<u8>> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let mut tail = Vec::new();
        let mut chunk = vec![0; TAIL];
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
