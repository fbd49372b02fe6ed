//! A Lua script, and one call of it.

/// The largest number of keys in one call.
pub const MAX_KEYS: usize = u8::MAX as usize;

/// Lua that defines `local function handle(first_key, key_count, payload)`, which returns a string.
///
/// A call's keys are the `key_count` keys from `KEYS[first_key]` on. Calls that are queued at the same
/// time share one run of the script, because starting a script is most of the server's cost. An error
/// fails only the call that raised it.
#[derive(Debug)]
pub struct Script {
    pub(crate) source: String,
    /// The SHA-1 of `source`, by which `EVALSHA` names the script.
    pub(crate) digest: String,
}

impl Script {
    /// Makes a script from the Lua source that defines `handle`, by appending the loop over a batch.
    pub fn new(handle: &str) -> Self {
        let source = format!("{handle}\n{}", include_str!("batch.lua"));
        Self { digest: redis::Script::new(&source).get_hash().into(), source }
    }
}

/// One call of a script's `handle` function, which the server runs atomically.
#[derive(Debug, Clone)]
pub struct Call {
    /// The script to run.
    pub script: &'static Script,
    /// From 1 to [`MAX_KEYS`] keys. In a cluster they must all be in one hash slot.
    pub keys: Vec<Vec<u8>>,
    /// All the other arguments, as one byte string. Lua's `struct.unpack` can read binary numbers from
    /// it, which avoids rounding them through text.
    pub payload: Vec<u8>,
}
