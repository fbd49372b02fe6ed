//! One write to a server, and the answers to it.

use std::sync::Arc;

use redis::aio::MultiplexedConnection;
use redis::{Cmd, Pipeline, ServerError, ServerErrorKind, Value};
use tokio::sync::oneshot;

use crate::{Call, Error, connect};

/// A script blocks the server, so one run takes only so many calls and bytes.
const BATCH_CALLS: usize = 32;
const BATCH_BYTES: usize = 1 << 18;

pub(crate) struct Job {
    pub(crate) call: Arc<Call>,
    pub(crate) manner: Manner,
    pub(crate) answer: oneshot::Sender<Answer>,
}

/// How a call is to be sent.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Manner {
    /// In a cluster a script reaches one slot, so calls cannot share a run.
    pub(crate) alone: bool,
    /// After `ASK`: the slot is still on its way to this node.
    pub(crate) asking: bool,
    /// After `NOSCRIPT`.
    pub(crate) with_source: bool,
}

#[derive(Debug, Clone)]
pub(crate) enum Answer {
    Final(Result<Vec<u8>, Error>),
    /// The server turned the whole command away.
    Rejected(ServerError),
}

/// Sends the jobs and answers them all. An error means that the connection is of no more use.
pub(crate) async fn fly(
    mut connection: MultiplexedConnection,
    jobs: Vec<Job>,
) -> Result<(), Error> {
    let batches = batches(jobs);
    let mut pipeline = Pipeline::with_capacity(batches.len());
    for batch in &batches {
        if batch[0].manner.asking {
            pipeline.cmd("ASKING");
        }
        pipeline.add_command(command(batch));
    }
    let mut replies = match connection.send_packed_commands(&pipeline, 0, pipeline.len()).await {
        Ok(replies) => replies.into_iter(),
        Err(error) => {
            let error = connect::failure(&error);
            batches.into_iter().flatten().for_each(|job| job.fail(&error));
            return Err(error);
        }
    };
    let mut health = Ok(());
    for (index, batch) in batches.into_iter().enumerate() {
        // The first batch's callers send their next calls before the second's are woken. So the
        // server has work meanwhile, where otherwise it and we would take turns to be idle.
        if index > 0 && !batch[0].manner.alone {
            tokio::task::yield_now().await;
        }
        let reply = replies.nth(batch[0].manner.asking.into());
        health = health.and(hand_out(batch, reply.unwrap_or_default()));
    }
    health
}

impl Job {
    pub(crate) fn fail(self, error: &Error) {
        _ = self.answer.send(Answer::Final(Err(error.clone())));
    }

    fn can_join(&self, batch: &[Self]) -> bool {
        let bytes = || batch.iter().chain([self]).map(|job| job.call.payload.len()).sum::<usize>();
        !self.manner.alone
            && batch.len() < BATCH_CALLS
            && self.manner == batch[0].manner
            && std::ptr::eq(self.call.script, batch[0].call.script)
            && bytes() <= BATCH_BYTES
    }
}

fn batches(jobs: Vec<Job>) -> Vec<Vec<Job>> {
    let mut batches: Vec<Vec<Job>> = Vec::new();
    for job in jobs {
        match batches.last_mut() {
            Some(batch) if job.can_join(batch) => batch.push(job),
            _ => batches.push(vec![job]),
        }
    }
    batches
}

fn command(batch: &[Job]) -> Cmd {
    let calls = || batch.iter().map(|job| &job.call);
    let keys = || calls().flat_map(|call| &call.keys);
    let parts = || keys().chain(calls().map(|call| &call.payload));
    let key_counts: Vec<u8> = calls().map(|call| call.keys.len() as u8).collect();
    let mut command =
        Cmd::with_capacity(parts().count() + 4, parts().map(Vec::len).sum::<usize>() + 96);
    let script = batch[0].call.script;
    match batch[0].manner.with_source {
        true => command.arg("EVAL").arg(&script.source),
        false => command.arg("EVALSHA").arg(&script.digest),
    };
    command.arg(keys().count());
    for part in parts().chain([&key_counts]) {
        command.arg(&part[..]);
    }
    command
}

fn hand_out(batch: Vec<Job>, reply: Value) -> Result<(), Error> {
    let mut health = Ok(());
    match reply {
        Value::Array(replies) if replies.len() == batch.len() => {
            for (job, reply) in batch.into_iter().zip(replies) {
                // After a failover, the same name may lead a new connection to the new primary.
                if let Value::ServerError(error) = &reply
                    && error.kind() == Some(ServerErrorKind::ReadOnly)
                {
                    health = Err(refusal(error));
                }
                _ = job.answer.send(Answer::Final(result(reply)));
            }
        }
        Value::ServerError(error) => {
            batch.into_iter().for_each(|job| _ = job.answer.send(Answer::Rejected(error.clone())));
        }
        _ => batch.into_iter().for_each(|job| job.fail(&Error::Unreadable)),
    }
    health
}

fn result(reply: Value) -> Result<Vec<u8>, Error> {
    match reply {
        Value::BulkString(bytes) => Ok(bytes),
        Value::ServerError(error) => Err(refusal(&error)),
        _ => Err(Error::Unreadable),
    }
}

pub(crate) fn refusal(error: &ServerError) -> Error {
    Error::Refused(format!("{} {}", error.code(), error.details().unwrap_or_default()).into())
}
