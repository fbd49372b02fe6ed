//! Sends queued calls to a server as one pipeline, and gives each caller its reply.
//!
//! A pipeline is several commands in one write. Each command here is one script run, which handles a
//! *batch* of calls (see `batch.lua`).

use std::sync::Arc;

use redis::aio::MultiplexedConnection;
use redis::{Cmd, Pipeline, ServerError, ServerErrorKind, Value};
use tokio::sync::oneshot;

use crate::{Call, Error, ErrorDetail, connect};

// Redis serves nobody else while a script runs, so the size of a batch is limited.
const MAX_CALLS_PER_BATCH: usize = 32;
const MAX_BYTES_PER_BATCH: usize = 1 << 18;

/// A queued call, with the channel on which its caller waits.
pub(crate) struct Job {
    pub(crate) call: Arc<Call>,
    pub(crate) flags: SendFlags,
    pub(crate) reply_to: oneshot::Sender<Reply>,
}

/// How a call is to be sent.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct SendFlags {
    /// The call gets a script run of its own. In a cluster, all the keys of one run must be in one
    /// hash slot, so unrelated calls cannot be batched.
    pub(crate) unbatched: bool,
    /// Send `ASKING` first. Set after an `ASK` redirect, while the slot is migrating to this node.
    pub(crate) asking: bool,
    /// Send the script's source (`EVAL`) in place of its SHA-1 (`EVALSHA`). Set after `NOSCRIPT`.
    pub(crate) with_source: bool,
}

/// What came back for one call.
#[derive(Debug, Clone)]
pub(crate) enum Reply {
    /// The script's result for this call, or an error after which the call must not be retried.
    Final(Result<Vec<u8>, Error>),
    /// The server rejected the whole command, for example with a redirect. It may be safe to retry.
    Rejected(ServerError),
}

/// Sends the jobs in one write, and replies to every one of them.
///
/// An error means that the connection must be replaced.
pub(crate) async fn send_pipeline(
    mut connection: MultiplexedConnection,
    jobs: Vec<Job>,
) -> Result<(), Error> {
    let batches = into_batches(jobs);
    let mut pipeline = Pipeline::with_capacity(batches.len());
    for batch in &batches {
        if batch[0].flags.asking {
            pipeline.cmd("ASKING");
        }
        pipeline.add_command(command(batch));
    }
    let mut replies = match connection.send_packed_commands(&pipeline, 0, pipeline.len()).await {
        Ok(replies) => replies.into_iter(),
        Err(error) => {
            let error = connect::call_error(error);
            batches.into_iter().flatten().for_each(|job| job.fail(&error));
            return Err(error);
        }
    };
    let mut connection_status = Ok(());
    for (index, batch) in batches.into_iter().enumerate() {
        // Yield, so that the previous batch's callers can queue their next calls before this batch's
        // are woken. The server then has work while we handle replies, and neither side sits idle.
        if index > 0 && !batch[0].flags.unbatched {
            tokio::task::yield_now().await;
        }
        // Skip the reply to `ASKING`, if it was sent.
        let reply = replies.nth(batch[0].flags.asking.into());
        connection_status =
            connection_status.and(dispatch_replies(batch, reply.unwrap_or_default()));
    }
    connection_status
}

impl Job {
    pub(crate) fn fail(self, error: &Error) {
        _ = self.reply_to.send(Reply::Final(Err(error.clone())));
    }

    /// Whether this job can share a script run with `batch`, which is not empty.
    fn can_join(&self, batch: &[Self]) -> bool {
        let bytes = || batch.iter().chain([self]).map(|job| job.call.payload.len()).sum::<usize>();
        !self.flags.unbatched
            && batch.len() < MAX_CALLS_PER_BATCH
            && self.flags == batch[0].flags
            && std::ptr::eq(self.call.script, batch[0].call.script)
            && bytes() <= MAX_BYTES_PER_BATCH
    }
}

/// Groups consecutive jobs into batches, keeping their order.
fn into_batches(jobs: Vec<Job>) -> Vec<Vec<Job>> {
    let mut batches: Vec<Vec<Job>> = Vec::new();
    for job in jobs {
        match batches.last_mut() {
            Some(batch) if job.can_join(batch) => batch.push(job),
            _ => batches.push(vec![job]),
        }
    }
    batches
}

/// Builds the `EVALSHA` or `EVAL` command for a batch, with the arguments that `batch.lua` expects.
fn command(batch: &[Job]) -> Cmd {
    let calls = || batch.iter().map(|job| &job.call);
    let keys = || calls().flat_map(|call| &call.keys);
    let parts = || keys().chain(calls().map(|call| &call.payload));
    let key_counts: Vec<u8> = calls().map(|call| call.keys.len() as u8).collect();
    let mut command =
        Cmd::with_capacity(parts().count() + 4, parts().map(Vec::len).sum::<usize>() + 96);
    let script = batch[0].call.script;
    match batch[0].flags.with_source {
        true => command.arg("EVAL").arg(&script.source),
        false => command.arg("EVALSHA").arg(&script.digest),
    };
    command.arg(keys().count());
    for part in parts().chain([&key_counts]) {
        command.arg(&part[..]);
    }
    command
}

/// Splits a batch's reply among its callers. An error means that the connection must be replaced.
fn dispatch_replies(batch: Vec<Job>, reply: Value) -> Result<(), Error> {
    let mut connection_status = Ok(());
    match reply {
        Value::Array(replies) if replies.len() == batch.len() => {
            for (job, reply) in batch.into_iter().zip(replies) {
                // `READONLY` means that a failover has made this server a replica. Reconnect, because
                // its host name may now resolve to the new primary.
                if let Value::ServerError(error) = &reply
                    && error.kind() == Some(ServerErrorKind::ReadOnly)
                {
                    connection_status = Err(server_error(error));
                }
                _ = job.reply_to.send(Reply::Final(call_result(reply)));
            }
        }
        Value::ServerError(error) => {
            batch.into_iter().for_each(|job| _ = job.reply_to.send(Reply::Rejected(error.clone())));
        }
        _ => batch.into_iter().for_each(|job| job.fail(&Error::Unreadable)),
    }
    connection_status
}

fn call_result(reply: Value) -> Result<Vec<u8>, Error> {
    match reply {
        Value::BulkString(bytes) => Ok(bytes),
        Value::ServerError(error) => Err(server_error(&error)),
        _ => Err(Error::Unreadable),
    }
}

/// Converts an error reply of the server into our error.
pub(crate) fn server_error(error: &ServerError) -> Error {
    let message = format!("{} {}", error.code(), error.details().unwrap_or_default());
    Error::Refused(ErrorDetail::with_source(message, error.clone()))
}
