//! `ratelimitd serve`: the HTTP server, with its startup and graceful shutdown.

mod forward_auth;
mod metrics;

use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use axum::Router;
use axum::routing::{any, get};
use axum::serve::ListenerExt;
use ratelimit_http::{Link, RedisLimiter, RuleLimiter, Rules, RulesSource};
use tokio::net::TcpListener;
use tokio::time::{sleep, timeout};

use crate::{redis, rules};

/// How long a shutdown waits for requests in progress, such as those delayed by a leaky bucket.
const SHUTDOWN_GRACE_PERIOD: Duration = Duration::from_secs(10);
/// How long startup waits for the published rules, before it falls back on the rules file.
const PUBLISHED_RULES_TIMEOUT: Duration = Duration::from_secs(3);

#[derive(clap::Args)]
pub struct Options {
    /// The rules file, which is reloaded when it changes
    #[arg(long, value_name = "FILE", required_unless_present = "published")]
    rules: Option<PathBuf>,
    /// Follow the rules that are published in Redis. A rules file is then used only until those arrive
    #[arg(long, requires = "urls")]
    published: bool,
    /// The address to listen on. Anyone who can reach it can use up other clients' quotas
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1:8080", value_parser = parse_address)]
    listen: SocketAddr,
    #[command(flatten)]
    redis: redis::Options,
}

fn parse_address(text: &str) -> Result<SocketAddr, &'static str> {
    let numeric = text.replace("localhost", "127.0.0.1");
    numeric.parse().map_err(|_| "write an address and a port, such as 127.0.0.1:8080 or [::1]:8080")
}

pub async fn run(options: Options) -> Result<()> {
    tracing_subscriber::fmt().json().flatten_event(true).with_writer(std::io::stderr).init();
    let link = options.redis.link()?;
    let (rules, source) = initial_rules(&options, link.as_ref()).await?;
    ensure!(
        options.listen.ip().is_loopback() || rules.lists_proxies(),
        "other hosts can reach {}, so the rules must say which are proxies, as in \
         trusted_proxies = [\"10.0.0.0/8\"]. Otherwise all of a proxy's clients would count as one",
        options.listen
    );
    let limiter = match link {
        Some(link) => RuleLimiter::on_redis(rules, RedisLimiter::new(link))?,
        None => RuleLimiter::new(rules),
    };
    tokio::spawn(limiter.clone().follow_with(source, rules::parse));
    serve(options.listen, routes(limiter)).await
}

/// The rules to start with, and the source to watch for later changes.
async fn initial_rules(options: &Options, link: Option<&Link>) -> Result<(Rules, RulesSource)> {
    let from_file = options.rules.as_deref().map(rules::read).transpose()?;
    let Some(link) = link.filter(|_| options.published) else {
        let (rules, path) = from_file.zip(options.rules.as_ref()).context("give --rules FILE")?;
        return Ok((rules, RulesSource::file(path)));
    };
    let mut source = RulesSource::redis(link.clone());
    let rules = match timeout(PUBLISHED_RULES_TIMEOUT, source.next_change()).await {
        Ok(text) => rules::parse(&text?).with_context(|| source.to_string())?,
        Err(_) => from_file.context(
            "no rules came from Redis: run `ratelimitd publish` first, or give --rules FILE to start with",
        )?,
    };
    Ok((rules, source))
}

fn routes(limiter: RuleLimiter) -> Router {
    Router::new()
        .route("/check", any(forward_auth::check))
        .route("/check/nginx", any(forward_auth::check_for_nginx))
        // This does not check Redis, because restarting a gateway would not help when Redis is down.
        .route("/health", get(async || "ok\n"))
        .route("/metrics", get(metrics::show))
        .with_state(limiter)
}

/// Serves until a stop signal arrives, and then for at most the grace period.
async fn serve(address: SocketAddr, routes: Router) -> Result<()> {
    // The same signal both begins the graceful shutdown and starts the grace period.
    let begin_shutdown = stop_signal()?;
    let start_grace_period = stop_signal()?;
    let listener = TcpListener::bind(address).await;
    let listener = listener.with_context(|| format!("cannot listen on {address}"))?;
    tracing::info!(address = %listener.local_addr()?, "listening");
    let listener = listener.tap_io(|stream| _ = stream.set_nodelay(true));
    let server = axum::serve(listener, routes.into_make_service_with_connect_info::<SocketAddr>());
    tokio::select! {
        ended = server.with_graceful_shutdown(begin_shutdown) => ended?,
        () = async { start_grace_period.await; sleep(SHUTDOWN_GRACE_PERIOD).await } => {}
    }
    tracing::info!("stopped");
    Ok(())
}

/// Installs the signal handlers now, and returns a future that waits for SIGTERM or SIGINT.
#[cfg(unix)]
fn stop_signal() -> Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let mut term = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    Ok(async move {
        tokio::select! {
            _ = term.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

/// Returns a future that waits for Ctrl-C.
#[cfg(not(unix))]
fn stop_signal() -> Result<impl Future<Output = ()>> {
    Ok(async { _ = tokio::signal::ctrl_c().await })
}
