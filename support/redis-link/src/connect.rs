//! Opening a connection.

use std::time::Duration;

use redis::aio::MultiplexedConnection;
use redis::{AsyncConnectionConfig, Client, ConnectionAddr, ConnectionInfo, RedisError};

use crate::Error;
use crate::slots::Address;

/// The pause before trying a server again.
pub(crate) const RETRY: Duration = Duration::from_millis(100);
/// A TLS handshake may well take longer than a call.
const MIN_TIME_TO_CONNECT: Duration = Duration::from_secs(1);

/// A connection that has answered once. One that is stalled or loading its data still accepts.
pub(crate) async fn open(
    server: &ConnectionInfo,
    deadline: Duration,
) -> Result<MultiplexedConnection, Error> {
    let attempt = async {
        let config = AsyncConnectionConfig::new()
            .set_connection_timeout(Some(deadline.max(MIN_TIME_TO_CONNECT)))
            .set_response_timeout(Some(deadline));
        let client = Client::open(server.clone())?;
        let mut connection = client.get_multiplexed_async_connection_with_config(&config).await?;
        redis::cmd("PING").exec_async(&mut connection).await?;
        Ok(connection)
    };
    let address = server.addr();
    attempt
        .await
        .map_err(|error: RedisError| Error::Unreachable(format!("{address}: {error}").into()))
}

pub(crate) fn failure(error: &RedisError) -> Error {
    if error.is_timeout() { Error::TimedOut } else { Error::Broken(error.to_string().into()) }
}

pub(crate) fn host(server: &ConnectionInfo) -> &str {
    match server.addr() {
        ConnectionAddr::Tcp(host, _) | ConnectionAddr::TcpTls { host, .. } => host,
        _ => "localhost",
    }
}

/// Another node, with the password and TLS of `seed`.
pub(crate) fn beside(seed: &ConnectionInfo, Address { host, port }: Address) -> ConnectionInfo {
    seed.clone().set_addr(match seed.addr().clone() {
        ConnectionAddr::TcpTls { insecure, tls_params, .. } => {
            ConnectionAddr::TcpTls { host, port, insecure, tls_params }
        }
        _ => ConnectionAddr::Tcp(host, port),
    })
}
