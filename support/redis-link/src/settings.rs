//! Where Redis is, and how long to wait for it.

use std::fmt;
use std::time::Duration;

use redis::{ConnectionInfo, IntoConnectionInfo};

use crate::ConfigError;

/// A link's settings. Change some with `Settings { deadline, ..Settings::new(url) }`.
#[derive(Clone)]
pub struct Settings {
    /// `redis://[user:password@]host[:port][/db]`, or `rediss://` for TLS. For a cluster, give one
    /// or more of its nodes. The others are found, and get the first URL's password and TLS.
    pub urls: Vec<String>,
    /// What every key starts with, so that services can share a server. `"groundwork"` by default.
    pub prefix: String,
    /// How long a call may take in all. 250 ms by default.
    pub deadline: Duration,
    /// The most calls that may wait for one server. 16,384 by default.
    pub max_waiting: usize,
    /// Certificate authorities in PEM, to trust in place of the system's.
    pub authorities: Option<Vec<u8>>,
    /// Our own certificate, for a server that asks for one.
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

    /// Checks everything, and gives at least one server to ask first.
    pub(crate) fn seeds(&self) -> Result<Vec<ConnectionInfo>, ConfigError> {
        let deadlines = Duration::from_millis(1)..=Duration::from_hours(1);
        if !deadlines.contains(&self.deadline) || !(1..=1 << 24).contains(&self.max_waiting) {
            Err(ConfigError::OutOfRange)
        } else if self.prefix.contains(['{', '}']) {
            Err(ConfigError::Prefix)
        } else if self.urls.is_empty() {
            Err(ConfigError::Url)
        } else {
            self.urls.iter().map(|url| self.seed(url)).collect()
        }
    }

    fn seed(&self, url: &str) -> Result<ConnectionInfo, ConfigError> {
        let url = redis::parse_redis_url(url.trim()).ok_or(ConfigError::Url)?;
        let has_certificates = self.authorities.is_some() || self.identity.is_some();
        let server = match url.scheme() {
            "rediss" | "valkeys" => self.with_tls(url.as_str())?,
            _ if has_certificates => {
                return Err(ConfigError::Tls("the URL is not rediss://".into()));
            }
            _ => url.into_connection_info().map_err(|_| ConfigError::Url)?,
        };
        let tcp = server.tcp_settings().clone().set_nodelay(true);
        Ok(server.set_tcp_settings(tcp))
    }

    #[cfg(feature = "tls")]
    fn with_tls(&self, url: &str) -> Result<ConnectionInfo, ConfigError> {
        // rustls panics if a build has two crypto providers and neither is installed as the default.
        // If the application has installed one already, this call fails and that one is used.
        _ = rustls::crypto::ring::default_provider().install_default();
        let client_tls = self.identity.clone().map(|Identity { certificate, key }| {
            redis::ClientTlsConfig { client_cert: certificate, client_key: key }
        });
        let certificates =
            redis::TlsCertificates { client_tls, root_cert: self.authorities.clone() };
        let server = url.into_connection_info().map_err(|_| ConfigError::Url)?;
        let client = redis::Client::build_with_tls(server, certificates)
            .map_err(|error| ConfigError::Tls(error.to_string()))?;
        Ok(client.get_connection_info().clone())
    }

    #[cfg(not(feature = "tls"))]
    fn with_tls(&self, _url: &str) -> Result<ConnectionInfo, ConfigError> {
        Err(ConfigError::Tls("this was built without the cargo feature `tls`".into()))
    }
}

/// Without the URLs, which may hold a password.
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
