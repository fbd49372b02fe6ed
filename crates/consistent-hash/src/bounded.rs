//! Consistent hashing with bounded loads, after Mirrokni, Thorup and Zadimoghaddam.

use crate::{ConfigError, Ring, Scheme};

/// The factor is taken to this many parts, or 1.1 x 100 / 10 would round up to 12.
const PARTS: f64 = 1e6;

impl<N: AsRef<[u8]>, S: Scheme> Ring<N, S> {
    /// A node for each of `keys`, such that none gets over `factor` times its share by weight,
    /// rounded up. A key whose owner is full goes on round the ring, so earlier keys come first.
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
        let mut room = self.caps(keys.len(), factor);
        let place = |key| {
            let open = table.walk(self.position(key)).find(|member| room[*member] > 0);
            let member = open.expect("the caps add up to at least the number of keys");
            room[member] -= 1;
            &self.members[member].node
        };
        Ok(keys.iter().map(place).collect())
    }

    fn caps(&self, keys: usize, factor: f64) -> Vec<u128> {
        let all_points: u128 = self.members.iter().map(|member| u128::from(member.points)).sum();
        let parts = ((factor * PARTS).round() as u128).saturating_mul(keys as u128);
        let cap =
            |points: u32| parts.saturating_mul(points.into()).div_ceil(all_points * PARTS as u128);
        self.members.iter().map(|member| cap(member.points)).collect()
    }
}
