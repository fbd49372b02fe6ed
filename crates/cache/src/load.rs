//! Single flight: loading a missing key once, however many callers want it.
//!
//! **The idea.** The first caller to miss registers an in-flight load, under the same lock as its
//! lookup, and later callers wait for that load. The loader runs outside all locks. Its value is
//! stored only if the load is still registered: a put or an invalidation cancels it, because the
//! value may by then be stale.
//!
//! **The trade-off.** Waiters share the loader's error. If each retried in turn, the last of a
//! thousand would wait for a thousand timeouts. But a panic or a dropped future gives no result, so
//! then one waiter takes over.

use std::any::Any;
use std::hash::{BuildHasher, Hash};
use std::sync::Arc;

use checked_sync::block_on;
use checked_sync::reentrancy::{OperationId, is_inside, run_inside_async};
use checked_sync::{Promise, PromiseFuture};

use crate::cache::Lookup;
use crate::shard::Shard;
use crate::{Cache, LoadError};

/// Callers of one key may have loaders with different types of error.
type Landing<V> = Result<V, Arc<dyn Any + Send + Sync>>;

pub(crate) struct Load<K, V> {
    hash: u64,
    pub(crate) key: K,
    pub(crate) id: OperationId,
    /// Made only when somebody comes to wait. Dropping it sends the waiters round again.
    promise: Option<Promise<Landing<V>>>,
}

enum Turn<V> {
    Found(V),
    Ours(OperationId),
    Wait(PromiseFuture<Landing<V>>),
    OwnKey,
}

impl<K: Hash + Eq + Clone, V: Clone, S: BuildHasher> Cache<K, V, S> {
    /// Returns the value of `key`, after loading it with `loader` if it is absent.
    ///
    /// This is single flight: if several callers miss the same key at once, one runs its loader,
    /// and the others block until they can share its result. That prevents a cache stampede.
    ///
    /// A loader may load other keys. If it loads its own key, it gets [`LoadError::OwnKey`]. That
    /// check does not follow work onto another thread or task, so loads that wait for each other
    /// there can deadlock.
    ///
    /// # Errors
    /// If this call's loader fails, or the loader that it waited for does.
    #[inline]
    pub fn get_or_load<E: Send + Sync + 'static>(
        &self,
        key: K,
        loader: impl FnOnce() -> Result<V, E>,
    ) -> Result<V, LoadError<E>> {
        let hash = self.hasher.hash_one(&key);
        self.get_hashed(hash, &key)
            .map_or_else(|| block_on(self.load(hash, key, async { loader() })), Ok)
    }

    /// Like [`get_or_load`](Self::get_or_load), on any async runtime. `loader` is polled only if
    /// this call is the one that loads. If the future is dropped while it loads, one of the waiters
    /// takes over.
    ///
    /// # Errors
    /// If this call's loader fails, or the loader that it waited for does.
    pub async fn get_or_load_async<E: Send + Sync + 'static>(
        &self,
        key: K,
        loader: impl Future<Output = Result<V, E>>,
    ) -> Result<V, LoadError<E>> {
        let hash = self.hasher.hash_one(&key);
        match self.get_hashed(hash, &key) {
            Some(value) => Ok(value),
            None => self.load(hash, key, loader).await,
        }
    }

    async fn load<E: Send + Sync + 'static>(
        &self,
        hash: u64,
        key: K,
        loader: impl Future<Output = Result<V, E>>,
    ) -> Result<V, LoadError<E>> {
        let id = loop {
            let wait = match self.turn(hash, &key) {
                Turn::Found(value) => return Ok(value),
                Turn::Ours(id) => break id,
                Turn::Wait(wait) => wait,
                Turn::OwnKey => return Err(LoadError::OwnKey),
            };
            match wait.await.map(|landing| landing.map_err(Arc::downcast)) {
                Some(Ok(value)) => return Ok(value),
                Some(Err(Ok(error))) => return Err(LoadError::Failed(error)),
                None | Some(Err(Err(_))) => {}
            }
        };
        let owner = Owner { cache: self, hash, id: Some(id) };
        match run_inside_async(id, loader).await {
            Ok(value) => Ok(owner.succeed(key, value)),
            Err(error) => Err(owner.fail(error)),
        }
    }

    fn turn(&self, hash: u64, key: &K) -> Turn<V> {
        let mut shard = self.lock(hash);
        if let Lookup::Hit(value) = self.look_up(&mut shard, hash, key) {
            return Turn::Found(value);
        }
        match shard.loads.find_mut(hash, |load| load.key == *key) {
            Some(load) if is_inside(load.id) => Turn::OwnKey,
            Some(load) => Turn::Wait(load.promise.get_or_insert_default().subscribe()),
            None => Turn::Ours(shard.start_load(hash, key.clone())),
        }
    }
}

impl<K, V> Shard<K, V> {
    /// The shard's address and its count make an id with no counter that all threads would share.
    fn start_load(&mut self, hash: u64, key: K) -> OperationId {
        self.loads_started += 1;
        let id = OperationId(
            (std::ptr::from_ref(self).addr() as u128) << 64 | u128::from(self.loads_started),
        );
        self.loads.insert_unique(hash, Load { hash, key, id, promise: None }, |load| load.hash);
        id
    }

    /// Drop it outside the lock, since that wakes its waiters.
    #[inline]
    pub(crate) fn take_load(
        &mut self,
        hash: u64,
        is_it: impl Fn(&Load<K, V>) -> bool,
    ) -> Option<Load<K, V>> {
        if self.loads.is_empty() {
            return None;
        }
        let (load, _) = self.loads.find_entry(hash, is_it).ok()?.remove();
        if self.loads.num_buckets() > 8 * (self.loads.len() + 4) {
            self.loads.shrink_to(2 * self.loads.len(), |load| load.hash);
        }
        Some(load)
    }
}

/// A load that is sure to be ended, even by a panic or a cancellation.
struct Owner<'a, K, V, S> {
    cache: &'a Cache<K, V, S>,
    hash: u64,
    id: Option<OperationId>,
}

impl<K: Hash + Eq, V: Clone, S: BuildHasher> Owner<'_, K, V, S> {
    fn succeed(mut self, key: K, value: V) -> V {
        let cache = self.cache;
        let (lifetime, mut takings) = (cache.lifetime_of(&key, &value), cache.takings());
        let mut arrival = cache.arrival(self.hash, key, value.clone(), lifetime);
        arrival.from_load = self.id;
        cache.place(arrival, cache.lock(self.hash), &mut takings);
        self.id = None;
        if let Some(promise) = takings.ended_load.take().and_then(|load| load.promise) {
            promise.complete(Ok(value.clone()));
        }
        value
    }
}

impl<K, V, S> Owner<'_, K, V, S> {
    fn fail<E: Send + Sync + 'static>(mut self, error: E) -> LoadError<E> {
        let error = Arc::new(error);
        if let Some(promise) = self.give_up().and_then(|load| load.promise) {
            promise.complete(Err(error.clone()));
        }
        LoadError::Failed(error)
    }

    fn give_up(&mut self) -> Option<Load<K, V>> {
        let id = self.id.take()?;
        let mut shard = self.cache.lock(self.hash);
        shard.loads_failed += 1;
        shard.take_load(self.hash, |load| load.id == id)
    }
}

impl<K, V, S> Drop for Owner<'_, K, V, S> {
    fn drop(&mut self) {
        self.give_up();
    }
}
