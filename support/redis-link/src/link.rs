//! The link's public API: sends a call to the node that serves its key, and follows redirects.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use redis::{ServerError, ServerErrorKind};
use tokio::runtime::Handle;
use tokio::sync::watch;
use tokio::time::{sleep, timeout};

use crate::node::Node;
use crate::pipeline::{Reply, SendFlags, server_error};
use crate::routes::{Discovery, Routes};
use crate::slots::{Address, slot_of};
use crate::{Call, Error, ErrorDetail, LinkError, MAX_KEYS, Settings, Tag, connect};

/// After this many retries, each further one waits for [`BACKOFF`]. Two nodes that disagree about a
/// slot redirect a call back and forth until they agree.
const RETRIES_BEFORE_BACKOFF: usize = 4;
const BACKOFF: Duration = Duration::from_millis(5);

/// A client for Redis 6.2 or later, or Valkey: one standalone server, or every primary of a cluster.
///
/// It connects in the background and reconnects after any failure, so it can be created while Redis
/// is down. Clones share the connections, which close when the last clone is dropped.
#[derive(Clone)]
pub struct Link {
    discovery: Arc<Discovery>,
    routes: watch::Receiver<Routes>,
}

impl Link {
    /// Creates a link with the default [`Settings`]. It detects whether `url` is part of a cluster.
    ///
    /// # Errors
    /// If `url` does not parse, or this is not called in a tokio runtime.
    pub fn new(url: &str) -> Result<Self, LinkError> {
        Self::with_settings(Settings::new(url))
    }

    /// Creates a link with the given settings.
    ///
    /// # Errors
    /// If a setting is not valid, or this is not called in a tokio runtime.
    pub fn with_settings(settings: Settings) -> Result<Self, LinkError> {
        let seeds = settings.seeds()?;
        let runtime = Handle::try_current().map_err(|_| LinkError::NoRuntime)?;
        let discovery = Arc::new(Discovery::new(settings, seeds));
        let (sender, routes) = watch::channel(Routes::Unknown);
        runtime.spawn(Arc::clone(&discovery).keep_routes_current(sender));
        Ok(Self { discovery, routes })
    }

    /// Creates a link to the same servers with connections of its own, and a deadline of at least
    /// `deadline`. Use it for large values, which would delay the small calls queued behind them.
    ///
    /// Outside a tokio runtime no connection can be started, so this returns a plain clone.
    #[must_use]
    pub fn dedicated(&self, deadline: Duration) -> Self {
        let deadline = deadline.max(self.settings().deadline);
        Self::with_settings(Settings { deadline, ..self.settings().clone() })
            .unwrap_or_else(|_| self.clone())
    }

    /// The settings that the link was created with.
    pub fn settings(&self) -> &Settings {
        &self.discovery.settings
    }

    /// Builds the key `prefix:kind:{tag}name`. Keys with the same tag are in the same hash slot, so
    /// one call can use them together.
    pub fn key(&self, kind: &str, tag: Tag, name: &str) -> Vec<u8> {
        let prefix = self.settings().prefix.as_bytes();
        [prefix, b":", kind.as_bytes(), b":{", tag.digits(), b"}", name.as_bytes()].concat()
    }

    /// Whether Redis is known to be a standalone server, where one call can use any keys together.
    pub fn is_standalone(&self) -> bool {
        matches!(*self.routes.borrow(), Routes::Standalone(_))
    }

    /// Runs the call at most once, and returns the script's reply.
    ///
    /// # Errors
    /// If there is no reply within the deadline. The error says whether the call may have run.
    ///
    /// # Panics
    /// If the call has no key, or more than [`MAX_KEYS`].
    pub async fn run(&self, call: Call) -> Result<Vec<u8>, Error> {
        assert!((1..=MAX_KEYS).contains(&call.keys.len()), "a call has 1 to {MAX_KEYS} keys");
        let delivery = self.deliver(Arc::new(call));
        timeout(self.settings().deadline, delivery).await.unwrap_or(Err(Error::TimedOut))
    }

    /// Sends the call, and retries it for as long as that is safe. The caller applies the deadline.
    async fn deliver(&self, call: Arc<Call>) -> Result<Vec<u8>, Error> {
        if matches!(*self.routes.borrow(), Routes::Unknown) {
            _ = self.routes.clone().wait_for(|routes| !matches!(routes, Routes::Unknown)).await;
        }
        let (mut node, mut flags) = self.route(&call)?;
        let mut retries = 0;
        loop {
            let rejection = match node.send(Arc::clone(&call), flags).await? {
                Reply::Final(result) => return result,
                Reply::Rejected(rejection) => rejection,
            };
            (node, flags) = self.retry_target(&call, node, flags, &rejection)?;
            retries += 1;
            if retries >= RETRIES_BEFORE_BACKOFF {
                sleep(BACKOFF).await;
            }
        }
    }

    /// Finds the node that serves the call's first key.
    fn route(&self, call: &Call) -> Result<(Arc<Node>, SendFlags), Error> {
        let owner = match &*self.routes.borrow() {
            Routes::Standalone(node) => return Ok((Arc::clone(node), SendFlags::default())),
            Routes::Failed(error) => return Err(error.clone()),
            Routes::Unknown => None,
            Routes::Cluster(owners) => owners[slot_of(&call.keys[0])].clone(),
        };
        let node = owner.ok_or_else(|| {
            self.discovery.stale.notify_one();
            Error::Unreachable(ErrorDetail::new("no node serves this key's slot"))
        })?;
        Ok((node, SendFlags { unbatched: true, ..SendFlags::default() }))
    }

    /// Decides where and how to resend a rejected call. Only a rejection which guarantees that nothing
    /// ran is retried, and any other becomes the call's error.
    fn retry_target(
        &self,
        call: &Call,
        node: Arc<Node>,
        flags: SendFlags,
        rejection: &ServerError,
    ) -> Result<(Arc<Node>, SendFlags), Error> {
        match rejection.kind() {
            Some(ServerErrorKind::NoScript) => Ok((node, SendFlags { with_source: true, ..flags })),
            Some(ServerErrorKind::TryAgain) => self.route(call),
            Some(kind @ (ServerErrorKind::Moved | ServerErrorKind::Ask)) => {
                let asking = kind == ServerErrorKind::Ask;
                if !asking {
                    self.discovery.stale.notify_one();
                }
                let details = rejection.details().unwrap_or_default();
                let address = Address::from_redirect(details, connect::host(&node.server));
                let node = self.discovery.node_at(&address.ok_or(Error::Unreadable)?);
                Ok((node, SendFlags { unbatched: true, asking, ..flags }))
            }
            Some(ServerErrorKind::ClusterDown | ServerErrorKind::CrossSlot) => {
                self.discovery.stale.notify_one();
                Err(server_error(rejection))
            }
            _ => Err(server_error(rejection)),
        }
    }
}

impl fmt::Debug for Link {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_tuple("Link").field(self.settings()).finish()
    }
}
