//! Compares `ratelimit-redis` with the usual approach, one script call per request on a shared
//! connection. Both run against a real Redis server.

use std::time::Duration;

use benches::load::{
    at_fixed_rate, on_two_cores, run_callers, single_threaded_runtime, time_callers,
};
use benches::{Goal, OURS, Suite, input};
use ratelimit_redis::{Kind, Limit, Link, Outcome, RedisLimiter, Settings};
use test_servers::{Cluster, Redis};
use tokio::runtime::Runtime;

// The names of the cases, each of which is a row of the report.
const MANY_CALLERS: &str = "Redis decisions, 64 callers";
const ONE_CALLER: &str = "Redis decisions, 1 caller";
const THROTTLED: &str = "Redis decisions, one throttled client";

// The names of the other contenders.
const PEER: &str = "a script call each";

const KEYS: usize = 100_000;

/// A minimal token bucket (GCRA) on the server's clock, in floating point. Like ours, it returns
/// whether the request is allowed, the remaining quota, and the times until a retry and a reset.
///
/// `ARGV[1]` is the time to refill one token and `ARGV[2]` the time to refill the whole bucket,
/// both in microseconds.
const PEER_SCRIPT: &str = "
    local clock = redis.call('TIME')
    local now = clock[1] * 1e6 + clock[2]
    local full_at = math.max(tonumber(redis.call('GET', KEYS[1]) or 0), now) + ARGV[1]
    local spare = ARGV[2] - (full_at - now)
    if spare < 0 then return {0, 0, -spare, full_at - now - ARGV[1]} end
    redis.call('SET', KEYS[1], string.format('%d', full_at), 'PX', math.ceil((full_at - now) / 1000))
    return {1, spare / ARGV[1], 0, full_at - now}";

/// Our limiter and its inputs. It is leaked, so that tasks can share it without cloning an `Arc` in
/// the timed calls.
struct Ours {
    limiter: RedisLimiter,
    limit: Limit,
    clients: Vec<String>,
}

impl Ours {
    fn new(runtime: &Runtime, url: String, kind: Kind, clients: usize) -> &'static Self {
        let settings = Settings {
            deadline: Duration::from_secs(10),
            max_waiting: 1 << 20,
            ..Settings::new(url)
        };
        let link = runtime.block_on(async { Link::with_settings(settings).unwrap() });
        let limit = Limit::new("api", kind, "1000/h".parse().unwrap()).unwrap();
        Box::leak(Box::new(Self {
            limiter: RedisLimiter::new(link),
            limit,
            clients: input::uniform(clients, 1 << 19),
        }))
    }

    async fn check(&self, number: u64) {
        let client = &self.clients[number as usize % self.clients.len()];
        assert!(matches!(self.limiter.check(&self.limit, client).await, Outcome::Decided(_)));
    }

    /// Warms up: it opens the connection, and creates a Redis key for nearly every client.
    fn warm(&'static self, runtime: &Runtime) -> &'static Self {
        run_callers(runtime, 64, 0..1 << 19, |number| self.check(number));
        self
    }
}

/// Times ours and then the script, on the same server and with the same clients.
fn against_the_peer(
    suite: &mut Suite,
    [case, workload]: [&str; 2],
    runtime: &Runtime,
    callers: u64,
    keys: usize,
) {
    if !suite.is_selected(case, workload) {
        return;
    }
    let redis = Redis::start();
    let ours = Ours::new(runtime, redis.url(), Kind::TokenBucket, keys).warm(runtime);
    time_callers(suite, [case, workload, OURS], runtime, callers, |number| ours.check(number));
    let name = format!("thousands per second, {case}, {workload}");
    suite.add_figure(&name, OURS, 1e6 / suite.last_nanos_per_call());

    redis.ask::<()>("FLUSHALL");
    let client = redis::Client::open(redis.url()).unwrap();
    let info = client.get_connection_info().clone();
    let tcp = info.tcp_settings().clone().set_nodelay(true);
    let client = redis::Client::open(info.set_tcp_settings(tcp)).unwrap();
    let connection =
        &*Box::leak(Box::new(runtime.block_on(client.get_multiplexed_async_connection()).unwrap()));
    let script = &*Box::leak(Box::new(redis::Script::new(PEER_SCRIPT)));
    // The script's arguments give the same limit as ours, 1000 per hour.
    let call = move |number: u64| async move {
        let mut call = script.key(&ours.clients[number as usize % ours.clients.len()]);
        call.arg(3_600_000)
            .arg(3_600_000_000_u64)
            .invoke_async::<[u64; 4]>(&mut connection.clone())
            .await
            .unwrap();
    };
    run_callers(runtime, 64, 0..1 << 19, call);
    time_callers(suite, [case, workload, PEER], runtime, callers, call);
    suite.add_figure(&name, PEER, 1e6 / suite.last_nanos_per_call());
}

/// The sum over `nodes` of one numeric field of Redis's `INFO`.
fn info(nodes: &[Redis], field: &str) -> f64 {
    let value_on = |node: &Redis| {
        let all: String = node.ask("INFO");
        all.lines()
            .find_map(|line| line.strip_prefix(field)?.strip_prefix(':')?.parse::<f64>().ok())
    };
    nodes.iter().filter_map(value_on).sum()
}

/// The CPU time that `nodes` have used so far, in microseconds.
fn cpu_micros(nodes: &[Redis]) -> f64 {
    (info(nodes, "used_cpu_sys") + info(nodes, "used_cpu_user")) * 1e6
}

/// Reports a busy server's CPU time per decision and memory per key, for each algorithm. These are
/// the figures needed to size a deployment.
fn server_cost(suite: &mut Suite, runtime: &Runtime) {
    for &kind in &Kind::ALL[..5] {
        if !suite.is_selected("cost", kind.name()) {
            continue;
        }
        for (layout, nodes) in
            [("one server", vec![Redis::start()]), ("a shard", Cluster::start(1).nodes)]
        {
            let empty = info(&nodes, "used_memory");
            let ours = Ours::new(runtime, nodes[0].url(), kind, KEYS).warm(runtime);
            let before = cpu_micros(&nodes);
            let calls = 200_000;
            run_callers(runtime, 64, 0..calls, |number| ours.check(number));
            let micros = (cpu_micros(&nodes) - before) / calls as f64;
            suite.add_figure(&format!("server's µs per decision, {kind}"), layout, micros);
            let bytes = (info(&nodes, "used_memory") - empty) / nodes[0].ask::<f64>("DBSIZE");
            suite.add_figure(&format!("server's bytes per key, {kind}"), layout, bytes);
        }
    }
}

/// Reports latency percentiles at fixed request rates. Zero shards means one server, not in cluster
/// mode.
fn latency(suite: &mut Suite, runtime: &Runtime) {
    for (shards, rate) in [(0, 10_000), (0, 100_000), (1, 17_000), (6, 17_000), (6, 100_000)] {
        let layout =
            if shards == 0 { "one server".into() } else { format!("a cluster of {shards}") };
        if !suite.is_selected("latency", &layout) {
            continue;
        }
        let name = format!("ms at {}/s offered, {layout}", input::format_size(rate as usize));
        let start =
            || if shards == 0 { vec![Redis::start()] } else { Cluster::start(shards).nodes };
        let (latencies, micros) = on_two_cores(start, |nodes| {
            let ours = Ours::new(runtime, nodes[0].url(), Kind::TokenBucket, KEYS).warm(runtime);
            let before = cpu_micros(&nodes);
            let latencies = at_fixed_rate(runtime, rate, 5, |number| ours.check(number));
            (latencies, cpu_micros(&nodes) - before)
        });
        for (label, quantile) in [("p50", 0.5), ("p99", 0.99), ("p99.9", 0.999)] {
            suite.add_figure(&name, label, latencies.value_at_quantile(quantile) as f64 / 1e3);
        }
        suite.add_figure(&name, "server's µs per decision", micros / latencies.len() as f64);
    }
}

fn main() {
    let mut suite = Suite::new("ratelimit-redis").with_measurement_time(Duration::from_secs(2));
    let one_thread = single_threaded_runtime();
    let all_threads = Runtime::new().unwrap();
    against_the_peer(&mut suite, [MANY_CALLERS, "100 K keys, 1 thread"], &one_thread, 64, KEYS);
    against_the_peer(&mut suite, [MANY_CALLERS, "100 K keys, all threads"], &all_threads, 64, KEYS);
    against_the_peer(&mut suite, [ONE_CALLER, "100 K keys"], &one_thread, 1, KEYS);
    against_the_peer(&mut suite, [THROTTLED, "64 callers"], &one_thread, 64, 1);
    server_cost(&mut suite, &one_thread);
    latency(&mut suite, &one_thread);

    suite.compare(MANY_CALLERS, &[PEER], Some(Goal { floor: 1.3, target: 2.0 }));
    suite.compare(ONE_CALLER, &[PEER], None);
    suite.compare(THROTTLED, &[PEER], None);
    suite.finish();
}
