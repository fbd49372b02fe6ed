//! The cache, wrapped so that each call is added to the trace that a failure shows.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use cache::{Cache, LoadError};
use spec_kit::{Answer, act, call, expect};

pub type LoaderResult = Result<usize, &'static str>;
pub type Response = Result<usize, LoadError<&'static str>>;

pub fn failed(error: &'static str) -> Response {
    Err(LoadError::Failed(Arc::new(error)))
}

pub struct Traced {
    pub inner: Cache<&'static str, usize>,
    loads: AtomicUsize,
}

impl Traced {
    pub fn new() -> Self {
        Self { inner: act("a new cache", Cache::unbounded), loads: AtomicUsize::new(0) }
    }

    pub fn get(&self, key: &'static str) -> Answer<Option<usize>> {
        call(format!("get({key:?})"), || self.inner.get(&key))
    }

    pub fn put(&self, key: &'static str, value: usize) {
        act(format!("put({key:?}, {value})"), || self.inner.put(key, value));
    }

    pub fn invalidate(&self, key: &'static str) -> Answer<bool> {
        call(format!("invalidate({key:?})"), || self.inner.invalidate(&key))
    }

    pub fn load(&self, key: &'static str, result: LoaderResult) -> Answer<Response> {
        self.load_with(key, &format!("|| {result:?}"), |_| result)
    }

    /// `loader` is given the number of such calls that ran before it.
    pub fn load_with(
        &self,
        key: &'static str,
        text: &str,
        loader: impl FnOnce(usize) -> LoaderResult,
    ) -> Answer<Response> {
        let counted = || loader(self.loads.fetch_add(1, SeqCst));
        call(format!("get_or_load({key:?}, {text})"), || self.inner.get_or_load(key, counted))
    }

    pub fn has_loaded(&self, times: usize) {
        expect("loaders that ran", self.loads.load(SeqCst), times);
    }
}
