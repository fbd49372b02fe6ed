//! Scripts, and calls of them.

/// The most keys in one call.
pub const MAX_KEYS: usize = u8::MAX as usize;

/// Lua that defines `local function handle(first_key, key_count, payload)`, which returns a string.
///
/// Its keys are `KEYS[first_key]` and onward. Calls that wait together share one run of the script,
/// since most of the server's cost is in starting one. An error fails only the call that raised it.
#[derive(Debug)]
pub struct Script {
    pub(crate) source: String,
    pub(crate) digest: String,
}

impl Script {
    /// Wraps `handle` in the loop over a batch.
    pub fn new(handle: &str) -> Self {
        let source = format!("{handle}\n{}", include_str!("batch.lua"));
        Self { digest: redis::Script::new(&source).get_hash().into(), source }
    }
}

/// One atomic step on the server.
#[derive(Debug, Clone)]
pub struct Call {
    /// What to run.
    pub script: &'static Script,
    /// From 1 to [`MAX_KEYS`] keys, which in a cluster must have one slot.
    pub keys: Vec<Vec<u8>>,
    /// All its other arguments. Lua's `struct.unpack` reads numbers from it without rounding.
    pub payload: Vec<u8>,
}
