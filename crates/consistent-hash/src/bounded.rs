//! Consistent hashing with bounded loads, after the paper of that name by Mirrokni, Thorup and
//! Zadimoghaddam (2016).

use crate::{ConfigError, Ring, Scheme};

/// The load factor is rounded to millionths, so that capacities can be computed in integers. In
/// floating point, 1.1 x 100 keys / 10 nodes is just over 11, and would round up to 12.
const FACTOR_SCALE: f64 = 1e6;

impl<N: AsRef<[u8]>, S: Scheme> Ring<N, S> {
    /// Assigns a node to each of `keys`, so that no node gets more than `factor` times its fair
    /// share by weight, rounded up. This is consistent hashing with bounded loads.
    ///
    /// Keys are placed in order. A key whose owner is full goes to the next node on the ring that
    /// has room, so earlier keys are likelier to get their usual owner.
    ///
    /// ```
    /// let ring: consistent_hash::Ring<_> = ["a", "b"].into_iter().collect();
    /// let nodes = ring.assign(&["1", "2", "3", "4", "5"], 1.0)?;
    /// assert!((2..=3).contains(&nodes.iter().filter(|node| ***node == "a").count()));
    /// # Ok::<(), consistent_hash::ConfigError>(())
    /// ```
    ///
    /// # Errors
    /// If `factor` is under 1 or not finite, or the ring is empty.
    pub fn assign(&self, keys: &[impl AsRef<[u8]>], factor: f64) -> Result<Vec<&N>, ConfigError> {
        if !(1.0..f64::INFINITY).contains(&factor) {
            return Err(ConfigError::LoadFactor);
        }
        let table = self.table().ok_or(ConfigError::NoNodes)?;
        let mut remaining = self.capacities(keys.len(), factor);
        let assign_one = |key| {
            let with_room = table.walk(self.position(key)).find(|member| remaining[*member] > 0);
            let member = with_room.expect("the capacities add up to at least the number of keys");
            remaining[member] -= 1;
            &self.members[member].node
        };
        Ok(keys.iter().map(assign_one).collect())
    }

    /// The most keys that each member may be given, in the order of `members`.
    fn capacities(&self, keys: usize, factor: f64) -> Vec<u128> {
        let total_points: u128 = self.members.iter().map(|member| u128::from(member.points)).sum();
        let scaled_keys = ((factor * FACTOR_SCALE).round() as u128).saturating_mul(keys as u128);
        let capacity = |points: u32| {
            scaled_keys.saturating_mul(points.into()).div_ceil(total_points * FACTOR_SCALE as u128)
        };
        self.members.iter().map(|member| capacity(member.points)).collect()
    }
}
