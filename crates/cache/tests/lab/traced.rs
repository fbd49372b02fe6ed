//! The cache, with each call written down so that a failure can show how it came about.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use cache::{Cache, LoadError};
use spec_kit::{Answer, act, call, expect};

pub type Ending = Result<usize, &'static str>;
pub type Told = Result<usize, LoadError<&'static str>>;

pub fn failed(error: &'static str) -> Told {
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

    pub fn load(&self, key: &'static str, ending: Ending) -> Answer<Told> {
        self.load_with(key, &format!("|| {ending:?}"), |_| ending)
    }

    /// `loader` is told how many ran before it.
    pub fn load_with(
        &self,
        key: &'static str,
        text: &str,
        loader: impl FnOnce(usize) -> Ending,
    ) -> Answer<Told> {
        let counted = || loader(self.loads.fetch_add(1, SeqCst));
        call(format!("get_or_load({key:?}, {text})"), || self.inner.get_or_load(key, counted))
    }

    pub fn has_loaded(&self, times: usize) {
        expect("loaders that ran", self.loads.load(SeqCst), times);
    }
}
