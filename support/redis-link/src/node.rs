//! One server: its queue, and the task that keeps a connection to it.
//!
//! No timer gathers a batch. A call goes out at once unless four writes are already unanswered, and
//! whatever has queued up by then goes out together. So batches grow only as the server gets busy.

use std::sync::Arc;
use std::time::Duration;

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use redis::ConnectionInfo;
use redis::aio::MultiplexedConnection;
use tokio::sync::{Notify, mpsc, oneshot, watch};
use tokio::time::{Instant, MissedTickBehavior, interval_at, sleep};

use crate::flight::{Answer, Job, Manner, fly};
use crate::{Call, Error, Settings, connect};

/// Several, so that the server works on one while we read the answers to another.
const FLIGHTS: usize = 4;
const FLIGHT_CALLS: usize = 1_024;
/// A connection that was closed while idle would otherwise cost the next caller an error.
const HEARTBEAT: Duration = Duration::from_millis(500);

#[derive(Debug)]
pub(crate) struct Node {
    pub(crate) server: ConnectionInfo,
    queue: mpsc::Sender<Job>,
    /// While there is one, calls fail at once and do not each wait out the deadline.
    outage: watch::Receiver<Option<Error>>,
}

impl Node {
    /// `trouble` is told whenever the server cannot be used. The task ends with the node.
    pub(crate) fn start(
        server: ConnectionInfo,
        settings: &Settings,
        trouble: Arc<Notify>,
    ) -> Arc<Self> {
        let (sender, queue) = mpsc::channel(settings.max_waiting);
        let (outage, receiver) = watch::channel(None);
        let deadline = settings.deadline;
        tokio::spawn(Worker { server: server.clone(), deadline, queue, outage, trouble }.run());
        Arc::new(Self { server, queue: sender, outage: receiver })
    }

    pub(crate) async fn send(&self, call: Arc<Call>, manner: Manner) -> Result<Answer, Error> {
        if let Some(error) = &*self.outage.borrow() {
            return Err(error.clone());
        }
        let (answer, answered) = oneshot::channel();
        self.queue.try_send(Job { call, manner, answer }).map_err(|_| Error::QueueFull)?;
        answered.await.map_err(|_| Error::Broken("it was given up".into()))
    }
}

struct Worker {
    server: ConnectionInfo,
    deadline: Duration,
    queue: mpsc::Receiver<Job>,
    outage: watch::Sender<Option<Error>>,
    trouble: Arc<Notify>,
}

impl Worker {
    async fn run(mut self) {
        while !self.queue.is_closed() {
            let error = match self.connect_and_serve().await {
                // A closed connection is opened again at once, and the queue waits for it.
                Ok(()) | Err(Error::Broken(_)) => continue,
                Err(Error::TimedOut) => Error::Unreachable("it has stopped answering".into()),
                Err(error) => error,
            };
            self.declare(&error);
            sleep(connect::RETRY).await;
        }
    }

    async fn connect_and_serve(&mut self) -> Result<(), Error> {
        let connection = connect::open(&self.server, self.deadline).await?;
        if self.outage.send_replace(None).is_some() {
            tracing::info!(server = %self.server.addr(), "Redis is back");
        }
        self.serve(connection).await
    }

    fn declare(&mut self, error: &Error) {
        if self.outage.send_replace(Some(error.clone())).is_none() {
            tracing::warn!(server = %self.server.addr(), %error, "Redis is down");
        }
        while let Ok(job) = self.queue.try_recv() {
            job.fail(error);
        }
        self.trouble.notify_one();
    }

    /// Until the connection fails or the node is dropped.
    async fn serve(&mut self, mut connection: MultiplexedConnection) -> Result<(), Error> {
        let mut flights = FuturesUnordered::new();
        let mut heartbeat = interval_at(Instant::now() + HEARTBEAT, HEARTBEAT);
        heartbeat.set_missed_tick_behavior(MissedTickBehavior::Delay);
        let mut was_used = false;
        loop {
            let mut jobs = Vec::new();
            tokio::select! {
                Some(landed) = flights.next() => landed?,
                count = self.queue.recv_many(&mut jobs, FLIGHT_CALLS), if flights.len() < FLIGHTS => {
                    if count == 0 {
                        return Ok(());
                    }
                    self.gather(&mut jobs).await;
                    if !jobs.is_empty() {
                        flights.push(fly(connection.clone(), jobs));
                        was_used = true;
                    }
                }
                _ = heartbeat.tick(), if flights.is_empty() => if !std::mem::take(&mut was_used) {
                    let ping = redis::cmd("PING");
                    ping.exec_async(&mut connection).await.map_err(|error| connect::failure(&error))?;
                }
            }
        }
    }

    /// tokio runs a task that was just woken before all others, so we would take each call alone
    /// while its fellows stand ready to make theirs.
    async fn gather(&mut self, jobs: &mut Vec<Job>) {
        if jobs.len() == 1 {
            tokio::task::yield_now().await;
            jobs.extend(std::iter::from_fn(|| self.queue.try_recv().ok()).take(FLIGHT_CALLS));
        }
        // A caller who has given up is not charged for it.
        jobs.retain(|job| !job.answer.is_closed());
    }
}
