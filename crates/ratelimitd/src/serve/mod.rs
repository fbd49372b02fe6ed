//! `ratelimitd serve`: starts, follows the rules, and stops.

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

/// For requests in progress, such as those that wait in a leaky bucket.
const TIME_TO_STOP: Duration = Duration::from_secs(10);
const TIME_FOR_FIRST_RULES: Duration = Duration::from_secs(3);

#[derive(clap::Args)]
pub struct Options {
    /// The rules file, which is reloaded when it changes
    #[arg(long, value_name = "FILE", required_unless_present = "published")]
    rules: Option<PathBuf>,
    /// Follow the rules that are published in Redis. A rules file then holds only until some are
    #[arg(long, requires = "urls")]
    published: bool,
    /// Where to listen. Whoever can reach it can use up other clients' quotas
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1:8080", value_parser = address)]
    listen: SocketAddr,
    #[command(flatten)]
    redis: redis::Options,
}

fn address(text: &str) -> Result<SocketAddr, &'static str> {
    let numeric = text.replace("localhost", "127.0.0.1");
    numeric.parse().map_err(|_| "write an address and a port, such as 127.0.0.1:8080 or [::1]:8080")
}

pub async fn run(options: Options) -> Result<()> {
    tracing_subscriber::fmt().json().flatten_event(true).with_writer(std::io::stderr).init();
    let link = options.redis.link()?;
    let (rules, source) = first_rules(&options, link.as_ref()).await?;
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

async fn first_rules(options: &Options, link: Option<&Link>) -> Result<(Rules, RulesSource)> {
    let from_file = options.rules.as_deref().map(rules::read).transpose()?;
    let Some(link) = link.filter(|_| options.published) else {
        let (rules, path) = from_file.zip(options.rules.as_ref()).context("give --rules FILE")?;
        return Ok((rules, RulesSource::file(path)));
    };
    let mut source = RulesSource::redis(link.clone());
    let rules = match timeout(TIME_FOR_FIRST_RULES, source.next_change()).await {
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
        // Redis being down is no reason to restart a gateway: the rules say what happens then.
        .route("/health", get(async || "ok\n"))
        .route("/metrics", get(metrics::show))
        .with_state(limiter)
}

async fn serve(address: SocketAddr, routes: Router) -> Result<()> {
    let (told_to_stop, out_of_time) = (stop_signal()?, stop_signal()?);
    let listener = TcpListener::bind(address).await;
    let listener = listener.with_context(|| format!("cannot listen on {address}"))?;
    tracing::info!(address = %listener.local_addr()?, "listening");
    let listener = listener.tap_io(|stream| _ = stream.set_nodelay(true));
    let server = axum::serve(listener, routes.into_make_service_with_connect_info::<SocketAddr>());
    tokio::select! {
        ended = server.with_graceful_shutdown(told_to_stop) => ended?,
        () = async { out_of_time.await; sleep(TIME_TO_STOP).await } => {}
    }
    tracing::info!("stopped");
    Ok(())
}

#[cfg(unix)]
fn stop_signal() -> Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut term, mut interrupt) =
        (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    Ok(async move {
        tokio::select! {
            _ = term.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

#[cfg(not(unix))]
fn stop_signal() -> Result<impl Future<Output = ()>> {
    Ok(async { _ = tokio::signal::ctrl_c().await })
}
