//! Which node serves each key, and the task that finds out.

use std::collections::{HashMap, HashSet};
use std::fmt::Display;
use std::sync::Arc;

use checked_sync::{Mutex, lock};
use redis::{Cmd, ConnectionInfo, Value};
use tokio::sync::{Notify, watch};
use tokio::time::sleep;

use crate::node::Node;
use crate::slots::{self, Address, Range, SLOTS};
use crate::{Error, Settings, connect};

#[derive(Debug)]
pub(crate) enum Routes {
    /// No server has answered yet, or failed to.
    Unknown,
    /// No server has ever answered.
    Failed(Error),
    Single(Arc<Node>),
    /// By slot.
    Cluster(Vec<Option<Arc<Node>>>),
}

/// The nodes that we have connections to.
#[derive(Debug)]
pub(crate) struct Directory {
    pub(crate) settings: Settings,
    /// Told when the routes may be out of date.
    pub(crate) stale: Arc<Notify>,
    seeds: Vec<ConnectionInfo>,
    nodes: Mutex<HashMap<Address, Arc<Node>>>,
}

impl Directory {
    pub(crate) fn new(settings: Settings, seeds: Vec<ConnectionInfo>) -> Self {
        Self { settings, stale: Arc::default(), seeds, nodes: Mutex::default() }
    }

    pub(crate) fn node_at(&self, address: &Address) -> Arc<Node> {
        let mut nodes = lock(&self.nodes);
        let start = || self.start(connect::beside(&self.seeds[0], address.clone()));
        Arc::clone(nodes.entry(address.clone()).or_insert_with(start))
    }

    /// Keeps `routes` current until nobody reads them.
    pub(crate) async fn follow(self: Arc<Self>, routes: watch::Sender<Routes>) {
        tokio::select! {
            () = routes.closed() => {}
            () = self.refresh_when_stale(&routes) => {}
        }
    }

    async fn refresh_when_stale(&self, routes: &watch::Sender<Routes>) {
        let mut members = Vec::new();
        // Each time another server is asked, so that one which is stalled or cut off cannot mislead.
        for turn in 0.. {
            let candidates: Vec<_> = self.seeds.iter().chain(&members).cloned().collect();
            let server = &candidates[turn % candidates.len()];
            match self.ask(server).await {
                Ok(Some(ranges)) => {
                    members = self.members(&ranges);
                    routes.send_replace(self.cluster(&ranges));
                }
                // Its node looks after its own connection.
                Ok(None) if matches!(*routes.borrow(), Routes::Single(_)) => {}
                Ok(None) => _ = routes.send_replace(Routes::Single(self.start(server.clone()))),
                Err(error) => {
                    if turn + 1 < self.seeds.len() {
                        continue;
                    }
                    fail_unless_known(routes, error);
                    self.stale.notify_one();
                }
            }
            sleep(connect::RETRY).await;
            self.stale.notified().await;
        }
    }

    /// `None` if the server is no part of a cluster.
    async fn ask(&self, server: &ConnectionInfo) -> Result<Option<Vec<Range>>, Error> {
        let mut connection = connect::open(server, self.settings.deadline).await?;
        let unusable =
            |why: &dyn Display| Error::Unreachable(format!("{}: {why}", server.addr()).into());
        let mut run = async |command: &Cmd| {
            connection.send_packed_command(command).await.map_err(|it| unusable(&it))
        };
        match run(redis::cmd("CLUSTER").arg("SLOTS")).await? {
            Value::ServerError(error) if is_in_a_cluster(&run(&redis::cmd("HELLO")).await?) => {
                Err(unusable(&error))
            }
            // Or each gateway would count on whichever had answered it first.
            Value::ServerError(_) if self.seeds.len() > 1 => {
                Err(unusable(&"it is no part of a cluster, so give only one URL"))
            }
            Value::ServerError(_) => Ok(None),
            answer => {
                match slots::ranges(&answer, connect::host(server)).ok_or(Error::Unreadable)? {
                    ranges if ranges.is_empty() => Err(unusable(&"it knows of no slots")),
                    ranges => Ok(Some(ranges)),
                }
            }
        }
    }

    fn members(&self, ranges: &[Range]) -> Vec<ConnectionInfo> {
        let all = ranges.iter().flat_map(|range| range.replicas.iter().chain([&range.primary]));
        let distinct: HashSet<_> = all.cloned().collect();
        distinct.into_iter().map(|address| connect::beside(&self.seeds[0], address)).collect()
    }

    fn cluster(&self, ranges: &[Range]) -> Routes {
        let mut owners = vec![None; SLOTS];
        for range in ranges {
            let slots = owners.get_mut(range.first..=range.last).unwrap_or_default();
            slots.fill(Some(self.node_at(&range.primary)));
        }
        let mut nodes = lock(&self.nodes);
        nodes.retain(|address, _| ranges.iter().any(|range| range.primary == *address));
        Routes::Cluster(owners)
    }

    fn start(&self, server: ConnectionInfo) -> Arc<Node> {
        Node::start(server, &self.settings, Arc::clone(&self.stale))
    }
}

/// Any user may say `HELLO`, whatever the access list.
fn is_in_a_cluster(hello: &Value) -> bool {
    let is =
        |value: &Value, text: &str| matches!(value, Value::BulkString(it) if it == text.as_bytes());
    hello.as_map_iter().is_some_and(|mut fields| {
        fields.any(|(name, value)| is(name, "mode") && is(value, "cluster"))
    })
}

fn fail_unless_known(routes: &watch::Sender<Routes>, error: Error) {
    routes.send_modify(|routes| match routes {
        Routes::Unknown => {
            tracing::warn!(%error, "Redis is down");
            *routes = Routes::Failed(error);
        }
        Routes::Failed(last) => *last = error,
        Routes::Single(_) | Routes::Cluster(_) => {}
    });
}
