//! What the rules look at.

use std::net::{IpAddr, SocketAddr};

use http::{Extensions, HeaderMap, HeaderName};

/// A request extension: who the application has found the caller to be, for `key = "user"`.
///
/// Insert it in a layer that runs before the rate limit.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct User(pub String);

/// A request extension: the caller's tier, which outranks the rules' own table of tiers.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Tier(pub String);

/// The other end of the connection.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Peer<'a> {
    /// A client, or a proxy if `trusted_proxies` has it.
    Address(IpAddr),
    /// A proxy, unless `trusted_proxies` is set and leaves it out.
    Proxy(IpAddr),
    /// A client that is known only by name, as in some access logs.
    Named(&'a str),
    /// The server did not say.
    Unknown,
}

/// A request, as far as the rules see it.
#[derive(Debug, Clone, Copy)]
pub struct Request<'a> {
    /// Its method.
    pub method: &'a str,
    /// Its path as it was sent, with or without the query.
    pub target: &'a [u8],
    /// Its headers.
    pub headers: &'a HeaderMap,
    /// Who sent it.
    pub peer: Peer<'a>,
    /// See [`User`].
    pub user: Option<&'a str>,
    /// See [`Tier`].
    pub tier: Option<&'a str>,
}

/// A rule needs the client's address, and the server does not give it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error(
    "the rate limit needs the peer's address: serve the app with \
     into_make_service_with_connect_info::<SocketAddr>(), or put a SocketAddr in each request's extensions"
)]
pub struct NoAddress;

impl<'a, B> From<&'a http::Request<B>> for Request<'a> {
    fn from(request: &'a http::Request<B>) -> Self {
        let (extensions, uri) = (request.extensions(), request.uri());
        #[cfg(feature = "axum")]
        let uri = extensions.get().map_or(uri, |axum::extract::OriginalUri(uri)| uri);
        Self {
            method: request.method().as_str(),
            target: uri.path().as_bytes(),
            headers: request.headers(),
            peer: peer_of(extensions).map_or(Peer::Unknown, |socket| Peer::Address(socket.ip())),
            user: extensions.get().map(|User(user)| user.as_str()),
            tier: extensions.get().map(|Tier(tier)| tier.as_str()),
        }
    }
}

fn peer_of(extensions: &Extensions) -> Option<&SocketAddr> {
    #[cfg(feature = "axum")]
    {
        use axum::extract::connect_info::{ConnectInfo, MockConnectInfo};
        let real = extensions.get().map(|ConnectInfo(socket)| socket);
        let mock = || extensions.get().map(|MockConnectInfo(socket)| socket);
        if let Some(socket) = real.or_else(mock) {
            return Some(socket);
        }
    }
    extensions.get()
}

/// `None` if it is missing or empty, or has two values: the backend may go by either.
pub(crate) fn sole_value<'a>(headers: &'a HeaderMap, name: &HeaderName) -> Option<&'a [u8]> {
    let mut values = headers.get_all(name).into_iter().map(|value| value.as_bytes().trim_ascii());
    let first = values.next()?;
    (!first.is_empty() && values.all(|other| other == first)).then_some(first)
}
