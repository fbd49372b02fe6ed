//! Encodes the script's payload and decodes its reply. `lua/handle.lua` is the other side.

use ratelimit::Time;

use crate::Limit;

/// What a call asks the script to do.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Action {
    /// Charge every key of the call if all of them have room, and otherwise charge none.
    Take,
    /// Undo an earlier charge.
    Refund,
}

/// Starts a payload. If `now` is `None`, the script uses the server's clock.
pub(crate) fn header(action: Action, now: Option<Time>) -> Vec<u8> {
    let mut payload = Vec::with_capacity(64);
    payload.push(action as u8);
    payload.extend(now.map_or(-1.0, |now| (now.nanos() / 1_000) as f64).to_le_bytes());
    payload
}

/// Appends the request for one key: the algorithm, the quota, the cost and the bucket's size.
pub(crate) fn write_request(payload: &mut Vec<u8>, limit: &Limit, cost: u64) {
    let count = limit.quota.count();
    let period = limit.quota.period_nanos() / 1_000;
    // How long a bucket takes to refill `tokens`: whole microseconds, and a remainder in units of
    // 1/count of a microsecond. The product needs 128 bits, which Lua does not have.
    let refill_time = |tokens: u64| {
        let ticks = u128::from(tokens) * u128::from(period);
        [ticks / u128::from(count), ticks % u128::from(count)].map(|number| number as u64)
    };
    // A cost is capped at one more than could ever fit. It is refused all the same, and the cap
    // keeps it within the range in which Lua is exact.
    let amounts = match limit.script_kind.is_bucket() {
        true => [refill_time(cost.min(limit.quota.burst() + 1)), refill_time(limit.quota.burst())],
        false => [[cost.min(count + 1), 0], [0, 0]],
    };
    payload.push(limit.script_kind as u8);
    for number in [[count, period], amounts[0], amounts[1]].as_flattened() {
        payload.extend((*number as f64).to_le_bytes());
    }
}

/// The script's reply for one key: one byte for [`fits`](Self::fits), and five doubles.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Reply(pub(crate) [u8; Self::SIZE]);

impl Reply {
    pub(crate) const SIZE: usize = 41;

    /// Whether this key had room for the request. It was charged only if every key of the call had.
    pub(crate) fn fits(&self) -> bool {
        self.0[0] == 1
    }

    /// The server's time and the time of the decision, both in microseconds, and then three numbers
    /// that describe the key's state before the charge. Their meaning depends on the algorithm.
    pub(crate) fn numbers(&self) -> [u64; 5] {
        let (numbers, _) = self.0[1..].as_chunks();
        std::array::from_fn(|index| f64::from_le_bytes(numbers[index]) as u64)
    }
}
