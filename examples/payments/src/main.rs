//! An example payment service, behind a rate limit and idempotency keys.
//!
//! ```sh
//! cargo run -p payments
//! ```

#![forbid(unsafe_code)]

use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use axum::extract::State;
use axum::http::StatusCode;
use axum::routing::post;
use axum::{Extension, Json, Router};
use clap::Parser;
use idempotency_http::{Callers, IdempotencyKey, IdempotencyLayer, Link, RedisStore, Settings};
use ratelimit_http::{RateLimitLayer, RedisLimiter, RuleLimiter, Rules};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::net::TcpListener;

const RULES: &str = r#"
    [[rule]]
    name = "each-key"
    key = "header:x-api-key"
    limit = "30/min"

    [[rule]]
    name = "each-address"
    limit = "6000/min"
"#;

/// An example payment service. It moves no money, and takes any API key.
#[derive(Parser)]
struct Options {
    /// Where to listen
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1:3000")]
    listen: SocketAddr,
    /// Share limits and keys with other copies, through this server or cluster
    #[arg(long, value_name = "URL")]
    redis: Option<String>,
    /// How long the pretend bank takes, in milliseconds
    #[arg(long, value_name = "MS", default_value_t = 500)]
    bank_time: u64,
    /// Keep the pretend bank from answering until this file exists
    #[arg(long, value_name = "FILE")]
    bank_waits_for: Option<PathBuf>,
    /// How long a call to Redis may take, in milliseconds
    #[arg(long, value_name = "MS", default_value_t = 250)]
    deadline: u64,
    /// How long a key stays claimed after its server has died, in milliseconds
    #[arg(long, value_name = "MS", default_value_t = 30_000)]
    lease: u64,
}

#[derive(Deserialize)]
struct Order {
    amount: u64,
}

/// Stands in for a payment provider. It does nothing but take time.
#[derive(Clone)]
struct Bank {
    delay: Duration,
    waits_for: Option<PathBuf>,
}

impl Bank {
    async fn ask(&self) {
        tokio::time::sleep(self.delay).await;
        while self.waits_for.as_ref().is_some_and(|file| !file.exists()) {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    }
}

/// Handles `POST /charges`. The idempotency layer calls it once per key, and replays its response.
async fn charge(
    State(bank): State<Bank>,
    Extension(key): Extension<IdempotencyKey>,
    Json(Order { amount }): Json<Order>,
) -> (StatusCode, Json<Value>) {
    // A real bank would be given the scope and the id, as an idempotency key of its own.
    println!("asking the bank about {:?}", key.id);
    bank.ask().await;
    if amount > 10_000 {
        return (StatusCode::PAYMENT_REQUIRED, Json(json!({ "error": "declined" })));
    }
    println!("charged {amount} for {:?}", key.id);
    (StatusCode::CREATED, Json(json!({ "charge": format!("{:x}", key.token.0), "amount": amount })))
}

/// Builds the routes and their layers. The rate limit is outermost, so that it also protects the store
/// of idempotency keys.
fn app(options: &Options) -> Result<Router> {
    let rules: Rules = RULES.parse()?;
    let callers = Callers::by_header("x-api-key")?;
    let delay = Duration::from_millis(options.bank_time);
    let bank = Bank { delay, waits_for: options.bank_waits_for.clone() };
    let routes = Router::new().route("/charges", post(charge)).with_state(bank);
    let Some(url) = &options.redis else {
        let limit = RateLimitLayer::new(RuleLimiter::new(rules));
        return Ok(routes.layer(IdempotencyLayer::new(callers)).layer(limit));
    };
    let deadline = Duration::from_millis(options.deadline);
    let link = Link::with_settings(Settings { deadline, ..Settings::new(url) })?;
    let once = IdempotencyLayer::with_store(callers, RedisStore::new(link.clone()));
    let limit = RateLimitLayer::new(RuleLimiter::on_redis(rules, RedisLimiter::new(link))?);
    Ok(routes.layer(once.lease(Duration::from_millis(options.lease))).layer(limit))
}

#[tokio::main]
async fn main() -> Result<()> {
    let options = Options::parse();
    tracing_subscriber::fmt().with_writer(std::io::stderr).init();
    let service = app(&options)?.into_make_service_with_connect_info::<SocketAddr>();
    let listener = TcpListener::bind(options.listen).await;
    let listener = listener.with_context(|| format!("cannot listen on {}", options.listen))?;
    println!("listening on http://{}", listener.local_addr()?);
    Ok(axum::serve(listener, service).await?)
}
