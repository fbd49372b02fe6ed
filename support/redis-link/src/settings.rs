//! Where Redis is, and how long to wait for it.

use std::fmt;
use std::time::Duration;

use redis::{ConnectionInfo, IntoConnectionInfo};

use crate::{ErrorDetail, LinkError};

/// The settings of a [`Link`](crate::Link).
///
/// Start from the defaults, as in `Settings { deadline, ..Settings::new(url) }`. That form keeps
/// compiling when a setting is added.
#[derive(Clone)]
pub struct Settings {
    /// `redis://[user:password@]host[:port][/db]`, or `rediss://` for TLS. For a cluster, give one or
    /// more of its nodes. The others are discovered, and use the first URL's credentials and TLS.
    pub urls: Vec<String>,
    /// What every key starts with, so that services can share a server. `"groundwork"` by default.
    pub prefix: String,
    /// The timeout of a call, including queueing and redirects. 250 ms by default.
    pub deadline: Duration,
    /// How many calls may be queued for one server. Further calls fail at once. 16,384 by default.
    pub max_waiting: usize,
    /// Certificate authorities in PEM, to trust in place of the system's.
    pub authorities: Option<Vec<u8>>,
    /// The client certificate, for a server that requires mutual TLS.
    pub identity: Option<Identity>,
}

/// A client's certificate and private key, in PEM.
#[derive(Clone)]
pub struct Identity {
    /// The certificate, followed by any intermediates.
    pub certificate: Vec<u8>,
    /// Its private key.
    pub key: Vec<u8>,
}

impl Settings {
    /// The defaults, for the server at `url`.
    pub fn new(url: impl Into<String>) -> Self {
        Self {
            urls: vec![url.into()],
            prefix: "groundwork".into(),
            deadline: Duration::from_millis(250),
            max_waiting: 1 << 14,
            authorities: None,
            identity: None,
        }
    }

    /// Validates the settings, and returns the seeds: the servers in `urls`, of which there is at
    /// least one. The rest of a cluster is discovered from them.
    pub(crate) fn seeds(&self) -> Result<Vec<ConnectionInfo>, LinkError> {
        let deadlines = Duration::from_millis(1)..=Duration::from_hours(1);
        if !deadlines.contains(&self.deadline) || !(1..=1 << 24).contains(&self.max_waiting) {
            Err(LinkError::OutOfRange)
        } else if self.prefix.contains(['{', '}']) {
            Err(LinkError::Prefix)
        } else if self.urls.is_empty() {
            Err(LinkError::Url)
        } else {
            self.urls.iter().map(|url| self.seed(url)).collect()
        }
    }

    fn seed(&self, url: &str) -> Result<ConnectionInfo, LinkError> {
        let url = redis::parse_redis_url(url.trim()).ok_or(LinkError::Url)?;
        let has_certificates = self.authorities.is_some() || self.identity.is_some();
        let server = match url.scheme() {
            "rediss" | "valkeys" => self.with_tls(url.as_str())?,
            _ if has_certificates => {
                return Err(LinkError::Tls(ErrorDetail::new("the URL is not rediss://")));
            }
            _ => url.into_connection_info().map_err(|_| LinkError::Url)?,
        };
        let tcp = server.tcp_settings().clone().set_nodelay(true);
        Ok(server.set_tcp_settings(tcp))
    }

    #[cfg(feature = "tls")]
    #[allow(deprecated, reason = "ring has no post-quantum key exchange, but builds much faster")]
    fn with_tls(&self, url: &str) -> Result<ConnectionInfo, LinkError> {
        // rustls panics if a build has two crypto providers and neither is installed as the default.
        // If the application has installed one already, this call fails and that one is used.
        _ = rustls::crypto::ring::default_provider().install_default();
        let client_tls = self.identity.clone().map(|Identity { certificate, key }| {
            redis::ClientTlsConfig { client_cert: certificate, client_key: key }
        });
        let certificates =
            redis::TlsCertificates { client_tls, root_cert: self.authorities.clone() };
        let server = url.into_connection_info().map_err(|_| LinkError::Url)?;
        let client = redis::Client::build_with_tls(server, certificates)
            .map_err(|error| LinkError::Tls(ErrorDetail::with_source(error.to_string(), error)))?;
        Ok(client.get_connection_info().clone())
    }

    #[cfg(not(feature = "tls"))]
    fn with_tls(&self, _url: &str) -> Result<ConnectionInfo, LinkError> {
        Err(LinkError::Tls(ErrorDetail::new("this was built without the cargo feature `tls`")))
    }
}

/// Leaves out the URLs, which may contain a password.
impl fmt::Debug for Settings {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = out.debug_struct("Settings");
        fields.field("prefix", &self.prefix).field("deadline", &self.deadline);
        fields.field("max_waiting", &self.max_waiting).finish_non_exhaustive()
    }
}

impl fmt::Debug for Identity {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Identity").finish_non_exhaustive()
    }
}
