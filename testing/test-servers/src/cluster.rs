//! A Redis Cluster.

use crate::{Redis, eventually, free_port};

const SLOTS: usize = 16_384;

/// Primaries that share the slots evenly, and then any replicas.
#[derive(Debug)]
pub struct Cluster {
    /// In the order of their slots.
    pub nodes: Vec<Redis>,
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
            let (first, last) = (shard * SLOTS / shards, (shard + 1) * SLOTS / shards - 1);
            let node = cluster.launch(&options());
            node.ask::<()>(&format!("CLUSTER SET-CONFIG-EPOCH {}", shard + 1));
            node.ask::<()>(&format!("CLUSTER ADDSLOTSRANGE {first} {last}"));
        }
        (1..shards).for_each(|shard| cluster.introduce(shard));
        cluster.wait_until_whole();
        cluster
    }

    /// The URL of its first node.
    pub fn url(&self) -> String {
        self.nodes[0].url()
    }

    /// Adds a node that follows `primary`, and waits until it could take over.
    pub fn add_replica(&mut self, primary: usize) {
        self.launch("");
        let last = self.nodes.len() - 1;
        self.introduce(last);
        let (replica, follow) =
            (&self.nodes[last], format!("CLUSTER REPLICATE {}", self.id(primary)));
        eventually("it follows", || replica.try_ask::<()>(&follow).is_ok());
        eventually("it has the data", || {
            replica.ask::<String>("INFO replication").contains("master_link_status:up")
        });
        let replicas = format!("CLUSTER REPLICAS {}", self.id(primary));
        eventually("all know it", || {
            self.nodes.iter().all(|node| !node.ask::<Vec<String>>(&replicas).is_empty())
        });
    }

    /// The node that holds keys of this slot.
    pub fn holder_of(&self, slot: u16) -> usize {
        let count = format!("CLUSTER COUNTKEYSINSLOT {slot}");
        self.nodes.iter().position(|node| node.ask::<u64>(&count) > 0).expect("a key in the slot")
    }

    /// Moves a slot, and calls `pause` after each step.
    pub fn migrate(&self, slot: u16, from: usize, to: usize, mut pause: impl FnMut()) {
        let (source, target) = (&self.nodes[from], &self.nodes[to]);
        let set = |node: &Redis, state: &str, other| {
            node.ask::<()>(&format!("CLUSTER SETSLOT {slot} {state} {}", self.id(other)));
        };
        set(target, "IMPORTING", from);
        set(source, "MIGRATING", to);
        pause();
        let next_key =
            || source.ask::<Vec<String>>(&format!("CLUSTER GETKEYSINSLOT {slot} 1")).pop();
        while let Some(key) = next_key() {
            source.ask::<()>(&format!("MIGRATE 127.0.0.1 {} {key} 0 5000", target.port));
            pause();
        }
        set(target, "NODE", to);
        set(source, "NODE", to);
        pause();
    }

    fn id(&self, node: usize) -> String {
        self.nodes[node].ask("CLUSTER MYID")
    }

    fn launch(&mut self, options: &str) -> &Redis {
        let bus_port = free_port();
        self.bus_ports.push(bus_port);
        self.nodes.push_mut(Redis::with_options(&format!(
            "cluster-enabled yes\ncluster-port {bus_port}\ncluster-node-timeout 2000\n\
             repl-diskless-sync-delay 0\n{options}"
        )))
    }

    /// To every earlier node, which is quicker than gossip.
    fn introduce(&self, node: usize) {
        for (other, bus_port) in self.nodes[..node].iter().zip(&self.bus_ports) {
            self.nodes[node]
                .ask::<()>(&format!("CLUSTER MEET 127.0.0.1 {} {bus_port}", other.port));
        }
    }

    fn wait_until_whole(&self) {
        let is_whole =
            |node: &Redis| node.ask::<String>("CLUSTER INFO").contains("cluster_state:ok");
        eventually("the cluster is whole", || self.nodes.iter().all(is_whole));
    }
}
