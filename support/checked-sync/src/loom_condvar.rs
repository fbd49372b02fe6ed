//! loom's condition variable, with the `wait_while` that std's has and loom's lacks.

use std::ops::Deref;
use std::sync::LockResult;

use loom::sync::MutexGuard;

/// A condition variable that loom can see.
#[derive(Debug, Default)]
pub struct Condvar(loom::sync::Condvar);

impl Condvar {
    /// Creates one that has no waiters.
    pub fn new() -> Self {
        Self::default()
    }

    /// Waits for as long as `condition` is true.
    pub fn wait_while<'a, T>(
        &self,
        mut guard: MutexGuard<'a, T>,
        mut condition: impl FnMut(&mut T) -> bool,
    ) -> LockResult<MutexGuard<'a, T>> {
        while condition(&mut guard) {
            guard = self.wait(guard)?;
        }
        Ok(guard)
    }
}

impl Deref for Condvar {
    type Target = loom::sync::Condvar;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}
