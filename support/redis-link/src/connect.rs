//! Opens a connection to one server, and converts the `redis` crate's errors into ours.

use std::time::Duration;

use redis::aio::MultiplexedConnection;
use redis::{AsyncConnectionConfig, Client, ConnectionAddr, ConnectionInfo, RedisError};

use crate::slots::Address;
use crate::{Error, ErrorDetail};

/// How long to wait before trying a server again.
pub(crate) const RETRY_INTERVAL: Duration = Duration::from_millis(100);
/// Connecting may take this long even if the call deadline is shorter, since a TLS handshake is slow.
const MIN_CONNECT_TIMEOUT: Duration = Duration::from_secs(1);

/// Connects, and checks with `PING` that the server answers. A server that is stalled or is still
/// loading its data accepts connections too, so connecting alone proves nothing.
pub(crate) async fn open(
    server: &ConnectionInfo,
    deadline: Duration,
) -> Result<MultiplexedConnection, Error> {
    let attempt = async {
        let config = AsyncConnectionConfig::new()
            .set_connection_timeout(Some(deadline.max(MIN_CONNECT_TIMEOUT)))
            .set_response_timeout(Some(deadline));
        let client = Client::open(server.clone())?;
        let mut connection = client.get_multiplexed_async_connection_with_config(&config).await?;
        redis::cmd("PING").exec_async(&mut connection).await?;
        Ok(connection)
    };
    attempt.await.map_err(|error: RedisError| unreachable(server, error))
}

/// The error for a server that cannot be used because of `cause`.
pub(crate) fn unreachable(
    server: &ConnectionInfo,
    cause: impl std::error::Error + Send + Sync + 'static,
) -> Error {
    Error::Unreachable(ErrorDetail::with_source(format!("{}: {cause}", server.addr()), cause))
}

/// The error for a command that was sent on an open connection and got no reply.
pub(crate) fn call_error(cause: RedisError) -> Error {
    if cause.is_timeout() {
        Error::TimedOut
    } else {
        Error::Broken(ErrorDetail::with_source(cause.to_string(), cause))
    }
}

/// The server's host name, or `localhost` for a Unix socket.
pub(crate) fn host(server: &ConnectionInfo) -> &str {
    match server.addr() {
        ConnectionAddr::Tcp(host, _) | ConnectionAddr::TcpTls { host, .. } => host,
        _ => "localhost",
    }
}

/// How to connect to another node of the cluster: at its own address, with the credentials and TLS
/// settings of `seed`.
pub(crate) fn cluster_node(
    seed: &ConnectionInfo,
    Address { host, port }: Address,
) -> ConnectionInfo {
    seed.clone().set_addr(match seed.addr().clone() {
        ConnectionAddr::TcpTls { insecure, tls_params, .. } => {
            ConnectionAddr::TcpTls { host, port, insecure, tls_params }
        }
        _ => ConnectionAddr::Tcp(host, port),
    })
}
