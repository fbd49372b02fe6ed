//! Starts a Redis Cluster, and migrates slots and promotes replicas in it.

use crate::{Redis, eventually, free_port};

const SLOTS: usize = 16_384;

/// A running cluster whose primaries share the hash slots evenly.
///
/// It never fails over by itself during a test, so a busy machine cannot make it take a slow node
/// for a dead one. Call [`promote`](Self::promote) for a failover.
#[derive(Debug)]
pub struct Cluster {
    /// The primaries in the order of their slots, followed by any replicas.
    pub nodes: Vec<Redis>,
    /// Each node's port for the cluster bus, on which the nodes talk to each other.
    bus_ports: Vec<u16>,
}

impl Cluster {
    /// A cluster of `shards` primaries.
    pub fn start(shards: usize) -> Self {
        Self::with_options(shards, String::new)
    }

    /// Like [`start`](Self::start), with more lines in each node's configuration file.
    pub fn with_options(shards: usize, mut options: impl FnMut() -> String) -> Self {
        let mut cluster = Self { nodes: Vec::new(), bus_ports: Vec::new() };
        for shard in 0..shards {
            let first = shard * SLOTS / shards;
            let last = (shard + 1) * SLOTS / shards - 1;
            let node = cluster.launch(&options());
            node.ask::<()>(&format!("CLUSTER SET-CONFIG-EPOCH {}", shard + 1));
            node.ask::<()>(&format!("CLUSTER ADDSLOTSRANGE {first} {last}"));
        }
        cluster.introduce_all();
        cluster.wait_until_ready();
        cluster
    }

    /// The URL of its first node.
    pub fn url(&self) -> String {
        self.nodes[0].url()
    }

    /// Adds a replica of the node at index `primary`, and waits until it is ready to take over.
    pub fn add_replica(&mut self, primary: usize) {
        self.launch("");
        self.introduce_all();
        let replica = self.nodes.last().expect("it was just launched");
        let follow = format!("CLUSTER REPLICATE {}", self.id(primary));
        eventually("it follows", || replica.try_ask::<()>(&follow).is_ok());
        eventually("it has the data", || {
            replica.ask::<String>("INFO replication").contains("master_link_status:up")
        });
        // Meeting the others again tells them of its new role sooner than gossip would.
        self.meet_all();
        let replicas = format!("CLUSTER REPLICAS {}", self.id(primary));
        eventually("all know it", || {
            self.nodes.iter().all(|node| !node.ask::<Vec<String>>(&replicas).is_empty())
        });
    }

    /// Makes the replica at this index of `nodes` take over its primary's slots at once.
    pub fn promote(&self, replica: usize) {
        self.nodes[replica].ask::<()>("CLUSTER FAILOVER TAKEOVER");
    }

    /// The index in `nodes` of the first node that holds a key in this slot.
    pub fn holder_of(&self, slot: u16) -> usize {
        let count = format!("CLUSTER COUNTKEYSINSLOT {slot}");
        self.nodes.iter().position(|node| node.ask::<u64>(&count) > 0).expect("a key in the slot")
    }

    /// Migrates a slot between two nodes, one key at a time, and calls `after_step` after each step.
    pub fn migrate(&self, slot: u16, from: usize, to: usize, mut after_step: impl FnMut()) {
        let source = &self.nodes[from];
        let target = &self.nodes[to];
        let set = |node: &Redis, state: &str, other| {
            node.ask::<()>(&format!("CLUSTER SETSLOT {slot} {state} {}", self.id(other)));
        };
        set(target, "IMPORTING", from);
        set(source, "MIGRATING", to);
        after_step();
        let next_key =
            || source.ask::<Vec<String>>(&format!("CLUSTER GETKEYSINSLOT {slot} 1")).pop();
        while let Some(key) = next_key() {
            source.ask::<()>(&format!("MIGRATE 127.0.0.1 {} {key} 0 60000", target.port));
            after_step();
        }
        set(target, "NODE", to);
        set(source, "NODE", to);
        after_step();
    }

    fn id(&self, node: usize) -> String {
        self.nodes[node].ask("CLUSTER MYID")
    }

    fn launch(&mut self, options: &str) -> &Redis {
        let bus_port = free_port();
        self.bus_ports.push(bus_port);
        self.nodes.push_mut(Redis::with_options(&format!(
            "cluster-enabled yes\ncluster-port {bus_port}\ncluster-node-timeout 120000\n\
             repl-diskless-sync-delay 0\n{options}"
        )))
    }

    /// Makes every node know every other, and the slots that it serves.
    ///
    /// Gossip would take seconds to do that. Here a first round of `CLUSTER MEET` makes the nodes
    /// known, and a second tells their slots, which a node believes only from a node that it knows.
    fn introduce_all(&self) {
        self.meet_all();
        let knows_all = |node: &Redis| {
            let known: String = node.ask("CLUSTER NODES");
            known.lines().filter(|line| !line.contains("handshake")).count() == self.nodes.len()
        };
        eventually("the nodes know each other", || self.nodes.iter().all(knows_all));
        self.meet_all();
    }

    /// Has every node send its state to every other.
    fn meet_all(&self) {
        for (other, bus_port) in self.nodes.iter().zip(&self.bus_ports) {
            let meet = format!("CLUSTER MEET 127.0.0.1 {} {bus_port}", other.port);
            for node in self.nodes.iter().filter(|node| node.port != other.port) {
                node.ask::<()>(&meet);
            }
        }
    }

    /// This takes at least two seconds, since Redis keeps a new primary out of service for that long.
    fn wait_until_ready(&self) {
        let is_ready =
            |node: &Redis| node.ask::<String>("CLUSTER INFO").contains("cluster_state:ok");
        eventually("every slot is served", || self.nodes.iter().all(is_ready));
    }
}
