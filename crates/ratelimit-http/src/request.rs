//! The parts of an HTTP request that the rules can use.

use std::net::{IpAddr, SocketAddr};

use http::{Extensions, HeaderMap, HeaderName};

/// A request extension that names the authenticated user, for rules with `key = "user"`.
///
/// Insert it in a layer that runs before the rate limit.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct User(pub String);

/// A request extension that names the client's tier, such as `"pro"`. It takes precedence over the
/// tiers that the rules file assigns.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Tier(pub String);

/// The other end of the connection.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Peer<'a> {
    /// A peer that is treated as the client, unless it is listed in `trusted_proxies`.
    Address(IpAddr),
    /// A peer that is treated as a trusted proxy, unless `trusted_proxies` is set and leaves it out.
    Proxy(IpAddr),
    /// A client that is known only by its host name, as in some access logs.
    Named(&'a str),
    /// The server did not supply the peer's address.
    Unknown,
}

/// The parts of a request that the rules can use. It can also be made from an `&http::Request`.
#[derive(Debug, Clone, Copy)]
pub struct Request<'a> {
    /// The HTTP method, such as `"GET"`.
    pub method: &'a str,
    /// The path exactly as the client sent it, with or without the query.
    pub target: &'a [u8],
    /// The request's headers.
    pub headers: &'a HeaderMap,
    /// The other end of the connection, which is the client or a proxy.
    pub peer: Peer<'a>,
    /// The authenticated user, if there is one. See [`User`].
    pub user: Option<&'a str>,
    /// The client's tier, if the application knows it. See [`Tier`].
    pub tier: Option<&'a str>,
}

/// The error when a rule needs the client's address, but the server did not supply the peer's.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error(
    "the rate limit needs the peer's address: serve the app with \
     into_make_service_with_connect_info::<SocketAddr>(), or put a SocketAddr in each request's extensions"
)]
pub struct NoAddress;

impl<'a, B> From<&'a http::Request<B>> for Request<'a> {
    fn from(request: &'a http::Request<B>) -> Self {
        let extensions = request.extensions();
        let uri = request.uri();
        // A nested axum router strips its prefix from the URI, but the rules match the whole path.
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

/// The peer's address, from axum's `ConnectInfo` or from a plain `SocketAddr` extension.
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

/// The value of a header, or `None` if it is missing or empty. It is also `None` if the header is
/// repeated with different values, because we cannot know which of them the backend will use.
pub(crate) fn sole_value<'a>(headers: &'a HeaderMap, name: &HeaderName) -> Option<&'a [u8]> {
    let mut values = headers.get_all(name).into_iter().map(|value| value.as_bytes().trim_ascii());
    let first = values.next()?;
    (!first.is_empty() && values.all(|other| other == first)).then_some(first)
}
