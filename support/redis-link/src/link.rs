//! Takes a call to its node, and follows the redirects.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use redis::{ServerError, ServerErrorKind};
use tokio::runtime::Handle;
use tokio::sync::watch;
use tokio::time::{sleep, timeout};

use crate::flight::{Answer, Manner, refusal};
use crate::node::Node;
use crate::routes::{Directory, Routes};
use crate::slots::{Address, slot_of};
use crate::{Call, ConfigError, Error, MAX_KEYS, Settings, Tag, connect};

/// Two nodes can send a call back and forth while they disagree about a slot.
const HOPS_WITHOUT_PAUSE: usize = 4;
const PAUSE: Duration = Duration::from_millis(5);

/// A connection to Redis 6.2 or later, or Valkey: one server, or each primary of a cluster.
///
/// It connects in the background, and again after any failure, so it can be made while Redis is
/// down. Its clones share the connections, which close with the last of them.
#[derive(Clone)]
pub struct Link {
    directory: Arc<Directory>,
    routes: watch::Receiver<Routes>,
}

impl Link {
    /// A link with the default [`Settings`]. Whether `url` is part of a cluster is found out.
    ///
    /// # Errors
    /// If `url` does not parse, or this is not called in a tokio runtime.
    pub fn new(url: &str) -> Result<Self, ConfigError> {
        Self::with_settings(Settings::new(url))
    }

    /// A link with settings of your choice.
    ///
    /// # Errors
    /// If one is not valid, or this is not called in a tokio runtime.
    pub fn with_settings(settings: Settings) -> Result<Self, ConfigError> {
        let seeds = settings.seeds()?;
        let runtime = Handle::try_current().map_err(|_| ConfigError::NoRuntime)?;
        let directory = Arc::new(Directory::new(settings, seeds));
        let (sender, routes) = watch::channel(Routes::Unknown);
        runtime.spawn(Arc::clone(&directory).follow(sender));
        Ok(Self { directory, routes })
    }

    /// Another link to the same servers, with a deadline of at least this, for large values that would
    /// hold up this one's calls. Outside a runtime it is a clone.
    #[must_use]
    pub fn apart(&self, deadline: Duration) -> Self {
        let deadline = deadline.max(self.settings().deadline);
        Self::with_settings(Settings { deadline, ..self.settings().clone() })
            .unwrap_or_else(|_| self.clone())
    }

    /// Its settings.
    pub fn settings(&self) -> &Settings {
        &self.directory.settings
    }

    /// The key `prefix:kind:{tag}name`. Keys with one tag can be used in one call.
    pub fn key(&self, kind: &str, tag: Tag, name: &str) -> Vec<u8> {
        let prefix = self.settings().prefix.as_bytes();
        [prefix, b":", kind.as_bytes(), b":{", tag.digits(), b"}", name.as_bytes()].concat()
    }

    /// Whether this is known to be one server, on which any keys can be used in one call.
    pub fn is_single(&self) -> bool {
        matches!(*self.routes.borrow(), Routes::Single(_))
    }

    /// Runs the call at most once, and gives its reply within the deadline.
    ///
    /// # Errors
    /// If there is no reply. The error says whether the call may have run.
    ///
    /// # Panics
    /// If the call has no key, or over [`MAX_KEYS`].
    pub async fn run(&self, call: Call) -> Result<Vec<u8>, Error> {
        assert!((1..=MAX_KEYS).contains(&call.keys.len()), "a call has 1 to {MAX_KEYS} keys");
        let delivery = self.deliver(Arc::new(call));
        timeout(self.settings().deadline, delivery).await.unwrap_or(Err(Error::TimedOut))
    }

    async fn deliver(&self, call: Arc<Call>) -> Result<Vec<u8>, Error> {
        if matches!(*self.routes.borrow(), Routes::Unknown) {
            _ = self.routes.clone().wait_for(|routes| !matches!(routes, Routes::Unknown)).await;
        }
        let (mut node, mut manner) = self.route(&call)?;
        let mut hops = 0;
        loop {
            let rejection = match node.send(Arc::clone(&call), manner).await? {
                Answer::Final(result) => return result,
                Answer::Rejected(rejection) => rejection,
            };
            (node, manner) = self.next_hop(&call, node, manner, &rejection)?;
            hops += 1;
            if hops >= HOPS_WITHOUT_PAUSE {
                sleep(PAUSE).await;
            }
        }
    }

    fn route(&self, call: &Call) -> Result<(Arc<Node>, Manner), Error> {
        let owner = match &*self.routes.borrow() {
            Routes::Single(node) => return Ok((Arc::clone(node), Manner::default())),
            Routes::Failed(error) => return Err(error.clone()),
            Routes::Unknown => None,
            Routes::Cluster(owners) => owners[slot_of(&call.keys[0])].clone(),
        };
        let node = owner.ok_or_else(|| {
            self.directory.stale.notify_one();
            Error::Unreachable("no node serves this key's slot".into())
        })?;
        Ok((node, Manner { alone: true, ..Manner::default() }))
    }

    /// Only after a rejection that is sure to have run nothing.
    fn next_hop(
        &self,
        call: &Call,
        node: Arc<Node>,
        manner: Manner,
        rejection: &ServerError,
    ) -> Result<(Arc<Node>, Manner), Error> {
        match rejection.kind() {
            Some(ServerErrorKind::NoScript) => Ok((node, Manner { with_source: true, ..manner })),
            Some(ServerErrorKind::TryAgain) => self.route(call),
            Some(kind @ (ServerErrorKind::Moved | ServerErrorKind::Ask)) => {
                let asking = kind == ServerErrorKind::Ask;
                if !asking {
                    self.directory.stale.notify_one();
                }
                let details = rejection.details().unwrap_or_default();
                let address = Address::of_redirect(details, connect::host(&node.server));
                let node = self.directory.node_at(&address.ok_or(Error::Unreadable)?);
                Ok((node, Manner { alone: true, asking, ..manner }))
            }
            Some(ServerErrorKind::ClusterDown | ServerErrorKind::CrossSlot) => {
                self.directory.stale.notify_one();
                Err(refusal(rejection))
            }
            _ => Err(refusal(rejection)),
        }
    }
}

impl fmt::Debug for Link {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_tuple("Link").field(self.settings()).finish()
    }
}
