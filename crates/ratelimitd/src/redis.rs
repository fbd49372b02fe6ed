//! The command-line options for connecting to Redis.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use fs_err as fs;
use ratelimit_http::{Identity, Link, Settings};

#[derive(clap::Args)]
#[group(id = "redis options")]
#[command(next_help_heading = "Redis")]
pub struct Options {
    /// A server, or a node of a cluster; repeat it for more nodes. Use the environment variable to
    /// keep a password out of the process list
    #[arg(
        long = "redis",
        value_name = "URL",
        env = "RATELIMITD_REDIS",
        hide_env_values = true,
        value_delimiter = ' '
    )]
    urls: Vec<String>,
    /// The prefix of every Redis key. Gateways with the same prefix share counts and published rules
    #[arg(long, value_name = "TEXT", default_value = "groundwork")]
    redis_prefix: String,
    /// How long to wait for a reply from Redis, in milliseconds
    #[arg(long, value_name = "MS", default_value_t = 250)]
    redis_deadline: u64,
    /// Certificate authorities in PEM, to trust in place of the system's
    #[arg(long, value_name = "FILE", requires = "urls")]
    redis_ca: Option<PathBuf>,
    /// A client certificate in PEM, for a server that requires one
    #[arg(long, value_name = "FILE", requires = "redis_key")]
    redis_cert: Option<PathBuf>,
    /// The client certificate's private key in PEM
    #[arg(long, value_name = "FILE", requires = "redis_cert")]
    redis_key: Option<PathBuf>,
}

impl Options {
    /// A link to Redis with these options, or `None` if no URL was given.
    pub fn link(&self) -> Result<Option<Link>> {
        // An environment variable that is set but empty gives one empty URL, which means no Redis.
        let urls: Vec<_> = self.urls.iter().filter(|url| !url.is_empty()).cloned().collect();
        if urls.is_empty() {
            return Ok(None);
        }
        let read = |file: &Option<PathBuf>| file.as_ref().map(fs::read).transpose();
        let identity = read(&self.redis_cert)?.zip(read(&self.redis_key)?);
        let link = Link::with_settings(Settings {
            urls,
            prefix: self.redis_prefix.clone(),
            deadline: Duration::from_millis(self.redis_deadline),
            authorities: read(&self.redis_ca)?,
            identity: identity.map(|(certificate, key)| Identity { certificate, key }),
            ..Settings::new("")
        })?;
        Ok(Some(link))
    }
}
