//! An example payment service, behind a rate limit and idempotency keys.
//!
//! ```sh
//! cargo run -p payments
//! ```

#![forbid(unsafe_code)]

use std::net::SocketAddr;
use std::time::Duration;

use anyhow::{Context, Result};
use axum::extract::State;
use axum::http::StatusCode;
use axum::routing::post;
use axum::{Extension, Json, Router};
use clap::Parser;
use idempotency_http::{Callers, IdempotencyKey, IdempotencyLayer, Link, RedisStore};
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
    /// How long a key stays claimed after its server has died, in milliseconds
    #[arg(long, value_name = "MS", default_value_t = 30_000)]
    lease: u64,
}

#[derive(Deserialize)]
struct Order {
    amount: u64,
}

async fn charge(
    State(bank_time): State<Duration>,
    Extension(key): Extension<IdempotencyKey>,
    Json(Order { amount }): Json<Order>,
) -> (StatusCode, Json<Value>) {
    // A real bank would be given the scope and the id, as an idempotency key of its own.
    println!("asking the bank about {:?}", key.id);
    tokio::time::sleep(bank_time).await;
    if amount > 10_000 {
        return (StatusCode::PAYMENT_REQUIRED, Json(json!({ "error": "declined" })));
    }
    println!("charged {amount} for {:?}", key.id);
    (StatusCode::CREATED, Json(json!({ "charge": format!("{:x}", key.token.0), "amount": amount })))
}

/// The rate limit is outermost, so that it guards the store of keys too.
fn app(options: &Options) -> Result<Router> {
    let (rules, callers): (Rules, _) = (RULES.parse()?, Callers::by_header("x-api-key")?);
    let routes = Router::new()
        .route("/charges", post(charge))
        .with_state(Duration::from_millis(options.bank_time));
    let Some(url) = &options.redis else {
        let limit = RateLimitLayer::new(RuleLimiter::new(rules));
        return Ok(routes.layer(IdempotencyLayer::new(callers)).layer(limit));
    };
    let link = Link::new(url)?;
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
