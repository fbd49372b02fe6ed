//! The routing table from keys to nodes, and the background task that discovers and refreshes it.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use checked_sync::{Mutex, lock};
use redis::{Cmd, ConnectionInfo, Value};
use tokio::sync::{Notify, watch};
use tokio::time::sleep;

use crate::node::Node;
use crate::slots::{self, Address, SLOTS, SlotRange};
use crate::{Error, ErrorDetail, Settings, connect};

/// Where calls are sent.
#[derive(Debug)]
pub(crate) enum Routes {
    /// The first attempt at discovery has not finished, so calls wait.
    Unknown,
    /// Every attempt at discovery so far has failed, so calls fail with the latest error.
    Failed(Error),
    /// One server that is not part of a cluster serves every key.
    Standalone(Arc<Node>),
    /// The primary that serves each hash slot, indexed by slot. `None` if no node serves it.
    Cluster(Vec<Option<Arc<Node>>>),
}

/// Discovers the servers behind a link's URLs, and keeps one [`Node`] for each primary of a cluster.
#[derive(Debug)]
pub(crate) struct Discovery {
    pub(crate) settings: Settings,
    /// Notify this when the routes may be out of date, to have them refreshed.
    pub(crate) stale: Arc<Notify>,
    /// The servers named in the settings.
    seeds: Vec<ConnectionInfo>,
    nodes: Mutex<HashMap<Address, Arc<Node>>>,
}

impl Discovery {
    pub(crate) fn new(settings: Settings, seeds: Vec<ConnectionInfo>) -> Self {
        Self { settings, stale: Arc::default(), seeds, nodes: Mutex::default() }
    }

    /// The cluster node at `address`, which is started if it is new.
    pub(crate) fn node_at(&self, address: &Address) -> Arc<Node> {
        let mut nodes = lock(&self.nodes);
        let start = || self.start_node(connect::cluster_node(&self.seeds[0], address.clone()));
        Arc::clone(nodes.entry(address.clone()).or_insert_with(start))
    }

    /// Refreshes `routes` whenever they are stale, until every clone of the link is dropped.
    pub(crate) async fn keep_routes_current(self: Arc<Self>, routes: watch::Sender<Routes>) {
        tokio::select! {
            () = routes.closed() => {}
            () = self.refresh_when_stale(&routes) => {}
        }
    }

    async fn refresh_when_stale(&self, routes: &watch::Sender<Routes>) {
        let mut members = Vec::new();
        // Ask the known servers in rotation, so that one which is stalled or partitioned from the
        // cluster cannot keep the routes out of date.
        for attempt in 0.. {
            let candidates: Vec<_> = self.seeds.iter().chain(&members).cloned().collect();
            let server = &candidates[attempt % candidates.len()];
            match self.fetch_slots(server).await {
                Ok(Some(ranges)) => {
                    members = self.members(&ranges);
                    routes.send_replace(self.cluster_routes(&ranges));
                }
                // A standalone server's node reconnects by itself, so there is nothing to refresh.
                Ok(None) if matches!(*routes.borrow(), Routes::Standalone(_)) => {}
                Ok(None) => {
                    _ = routes.send_replace(Routes::Standalone(self.start_node(server.clone())));
                }
                Err(error) => {
                    // At the start, try every seed before reporting a failure.
                    if attempt + 1 < self.seeds.len() {
                        continue;
                    }
                    record_discovery_failure(routes, error);
                    self.stale.notify_one();
                }
            }
            sleep(connect::RETRY_INTERVAL).await;
            self.stale.notified().await;
        }
    }

    /// Asks `server` for the cluster's slot ranges. Returns `None` if it is a standalone server.
    async fn fetch_slots(&self, server: &ConnectionInfo) -> Result<Option<Vec<SlotRange>>, Error> {
        let mut connection = connect::open(server, self.settings.deadline).await?;
        let unusable =
            |why: &str| Error::Unreachable(ErrorDetail::new(format!("{}: {why}", server.addr())));
        let mut run = async |command: &Cmd| {
            connection
                .send_packed_command(command)
                .await
                .map_err(|it| connect::unreachable(server, it))
        };
        match run(redis::cmd("CLUSTER").arg("SLOTS")).await? {
            // A cluster node that refuses the command, for example because of the user's ACL.
            Value::ServerError(error) if is_in_a_cluster(&run(&redis::cmd("HELLO")).await?) => {
                Err(connect::unreachable(server, error))
            }
            // With several standalone servers, each process would use whichever answered it first, and
            // the processes would not share their state.
            Value::ServerError(_) if self.seeds.len() > 1 => {
                Err(unusable("it is no part of a cluster, so give only one URL"))
            }
            Value::ServerError(_) => Ok(None),
            answer => {
                match slots::ranges(&answer, connect::host(server)).ok_or(Error::Unreadable)? {
                    ranges if ranges.is_empty() => Err(unusable("it knows of no slots")),
                    ranges => Ok(Some(ranges)),
                }
            }
        }
    }

    /// Every primary and replica in `ranges`. Any of them can be asked at the next refresh.
    fn members(&self, ranges: &[SlotRange]) -> Vec<ConnectionInfo> {
        let all = ranges.iter().flat_map(|range| range.replicas.iter().chain([&range.primary]));
        let distinct: HashSet<_> = all.cloned().collect();
        distinct.into_iter().map(|address| connect::cluster_node(&self.seeds[0], address)).collect()
    }

    /// Builds the table from slots to nodes, and drops the nodes that are no longer primaries.
    fn cluster_routes(&self, ranges: &[SlotRange]) -> Routes {
        let mut owners = vec![None; SLOTS];
        for range in ranges {
            let slots = owners.get_mut(range.first..=range.last).unwrap_or_default();
            slots.fill(Some(self.node_at(&range.primary)));
        }
        let mut nodes = lock(&self.nodes);
        nodes.retain(|address, _| ranges.iter().any(|range| range.primary == *address));
        Routes::Cluster(owners)
    }

    fn start_node(&self, server: ConnectionInfo) -> Arc<Node> {
        Node::start(server, &self.settings, Arc::clone(&self.stale))
    }
}

/// Whether a reply to `HELLO` says `mode: cluster`. Every user may send `HELLO`, whatever their ACL.
fn is_in_a_cluster(hello: &Value) -> bool {
    let is =
        |value: &Value, text: &str| matches!(value, Value::BulkString(it) if it == text.as_bytes());
    hello.as_map_iter().is_some_and(|mut fields| {
        fields.any(|(name, value)| is(name, "mode") && is(value, "cluster"))
    })
}

/// Makes calls fail with `error` if no routes were ever found. Known routes stay in use.
fn record_discovery_failure(routes: &watch::Sender<Routes>, error: Error) {
    routes.send_modify(|routes| match routes {
        Routes::Unknown => {
            tracing::warn!(%error, "Redis is down");
            *routes = Routes::Failed(error);
        }
        Routes::Failed(last) => *last = error,
        Routes::Standalone(_) | Routes::Cluster(_) => {}
    });
}
