//! One Redis server: its queue of calls, and the background task that keeps a connection to it.
//!
//! Batching uses no timer. A call is sent at once unless [`MAX_PIPELINES_IN_FLIGHT`] pipelines are
//! still unanswered, and everything that has queued up by then is sent together. So an idle server
//! adds no latency, and batches grow as the server gets busy.
//!
//! A node is also a circuit breaker. While its server is marked down, calls fail at once instead of
//! each waiting for its deadline, and only the background task tries to reconnect.

use std::sync::Arc;
use std::time::Duration;

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use redis::ConnectionInfo;
use redis::aio::MultiplexedConnection;
use tokio::sync::{Notify, mpsc, oneshot, watch};
use tokio::time::{Instant, MissedTickBehavior, interval_at, sleep};

use crate::pipeline::{Job, Reply, SendFlags, send_pipeline};
use crate::{Call, Error, ErrorDetail, Settings, connect};

/// More than one, so that the server can work on a pipeline while we read the replies to another.
const MAX_PIPELINES_IN_FLIGHT: usize = 4;
const MAX_CALLS_PER_PIPELINE: usize = 1_024;
/// How often an idle connection is checked with `PING`. Without this, a connection that was closed
/// while idle would be found only by failing the next call.
const HEARTBEAT: Duration = Duration::from_millis(500);

/// The callers' handle to one server. Dropping it ends the server's [`Worker`].
#[derive(Debug)]
pub(crate) struct Node {
    pub(crate) server: ConnectionInfo,
    queue: mpsc::Sender<Job>,
    /// While the server is marked down, the error that calls fail with.
    outage: watch::Receiver<Option<Error>>,
}

impl Node {
    /// Spawns the worker for `server`. It notifies `routes_stale` whenever the server is unusable,
    /// since a failover may have moved the server's slots.
    pub(crate) fn start(
        server: ConnectionInfo,
        settings: &Settings,
        routes_stale: Arc<Notify>,
    ) -> Arc<Self> {
        let (sender, queue) = mpsc::channel(settings.max_waiting);
        let (outage, receiver) = watch::channel(None);
        let deadline = settings.deadline;
        tokio::spawn(
            Worker { server: server.clone(), deadline, queue, outage, routes_stale }.run(),
        );
        Arc::new(Self { server, queue: sender, outage: receiver })
    }

    /// Queues the call and waits for its reply. Fails at once if the server is down or the queue full.
    pub(crate) async fn send(&self, call: Arc<Call>, flags: SendFlags) -> Result<Reply, Error> {
        if let Some(error) = &*self.outage.borrow() {
            return Err(error.clone());
        }
        let (reply_to, reply) = oneshot::channel();
        self.queue.try_send(Job { call, flags, reply_to }).map_err(|_| Error::QueueFull)?;
        reply
            .await
            .map_err(|_| Error::Broken(ErrorDetail::new("it was closed before the reply came")))
    }
}

/// The background task that owns the connection and drains the queue.
struct Worker {
    server: ConnectionInfo,
    deadline: Duration,
    queue: mpsc::Receiver<Job>,
    outage: watch::Sender<Option<Error>>,
    routes_stale: Arc<Notify>,
}

impl Worker {
    async fn run(mut self) {
        while !self.queue.is_closed() {
            let error = match self.connect_and_serve().await {
                // Reconnect at once after a broken connection. Queued calls stay queued meanwhile.
                Ok(()) | Err(Error::Broken(_)) => continue,
                Err(Error::TimedOut) => {
                    Error::Unreachable(ErrorDetail::new("it has stopped answering"))
                }
                Err(error) => error,
            };
            self.mark_down(&error);
            sleep(connect::RETRY_INTERVAL).await;
        }
    }

    async fn connect_and_serve(&mut self) -> Result<(), Error> {
        let connection = connect::open(&self.server, self.deadline).await?;
        if self.outage.send_replace(None).is_some() {
            tracing::info!(server = %self.server.addr(), "Redis is back");
        }
        self.serve(connection).await
    }

    /// Opens the circuit breaker and fails the queued calls. An outage is logged once, at its start.
    fn mark_down(&mut self, error: &Error) {
        if self.outage.send_replace(Some(error.clone())).is_none() {
            tracing::warn!(server = %self.server.addr(), %error, "Redis is down");
        }
        while let Ok(job) = self.queue.try_recv() {
            job.fail(error);
        }
        self.routes_stale.notify_one();
    }

    /// Sends queued calls and heartbeats, until the connection fails or the node is dropped.
    async fn serve(&mut self, mut connection: MultiplexedConnection) -> Result<(), Error> {
        let mut in_flight = FuturesUnordered::new();
        let mut heartbeat = interval_at(Instant::now() + HEARTBEAT, HEARTBEAT);
        heartbeat.set_missed_tick_behavior(MissedTickBehavior::Delay);
        let mut was_used = false;
        loop {
            let mut jobs = Vec::new();
            tokio::select! {
                Some(status) = in_flight.next() => status?,
                count = self.queue.recv_many(&mut jobs, MAX_CALLS_PER_PIPELINE), if in_flight.len() < MAX_PIPELINES_IN_FLIGHT => {
                    if count == 0 {
                        return Ok(());
                    }
                    self.fill_pipeline(&mut jobs).await;
                    if !jobs.is_empty() {
                        in_flight.push(send_pipeline(connection.clone(), jobs));
                        was_used = true;
                    }
                }
                _ = heartbeat.tick(), if in_flight.is_empty() => if !std::mem::take(&mut was_used) {
                    let ping = redis::cmd("PING");
                    ping.exec_async(&mut connection).await.map_err(connect::call_error)?;
                }
            }
        }
    }

    /// Gives other callers a chance to join a pipeline that has only one call.
    ///
    /// tokio runs a task that was just woken ahead of the others. Without the yield, this worker would
    /// run after every single call was queued, and would never find a batch.
    async fn fill_pipeline(&mut self, jobs: &mut Vec<Job>) {
        if jobs.len() == 1 {
            tokio::task::yield_now().await;
            jobs.extend(
                std::iter::from_fn(|| self.queue.try_recv().ok()).take(MAX_CALLS_PER_PIPELINE),
            );
        }
        // Drop the calls whose callers have timed out or been cancelled, so that they have no effect.
        jobs.retain(|job| !job.reply_to.is_closed());
    }
}
