//! The conformance tests that every `Store` must pass. `idempotency-redis` includes this file too.

use std::fmt::Debug;
use std::time::Duration;

use idempotency::Ownership::{Held, Lost};
use idempotency::{Claim, Key, Store, Token};

/// An empty store whose results live for [`LIFETIME`] ticks, and a way to let time pass for it.
pub trait Fixture {
    type Store: Store<Value: From<Vec<u8>> + Into<Vec<u8>> + Debug, Error: Debug>;
    /// The unit of time in these tests. It must be far longer than any call to the store takes.
    const TICK: Duration;

    fn store(&self) -> &Self::Store;
    /// Makes the store behave as if this many ticks had passed.
    fn wait(&self, ticks: u32) -> impl Future<Output = ()>;

    async fn claim(&self, key: Key<'_>) -> Claim<Vec<u8>> {
        match self.store().claim(key, Self::TICK * LEASE).await.unwrap() {
            Claim::Recorded(value) => Claim::Recorded(value.into()),
            Claim::Won(token) => Claim::Won(token),
            Claim::InFlight(()) => Claim::InFlight(()),
            Claim::Mismatch => Claim::Mismatch,
            full => panic!("{full:?}"),
        }
    }

    /// Claims a key that must be free.
    async fn win(&self, key: Key<'_>) -> Token {
        match self.claim(key).await {
            Claim::Won(token) => token,
            other => panic!("{key:?} should be free, but is {other:?}"),
        }
    }
}

// Both are in ticks.
const LEASE: u32 = 5;
pub const LIFETIME: u32 = 10;

fn key() -> Key<'static> {
    Key::new("scope", "id").with_payload("payload")
}

async fn a_result_is_replayed_for_its_lifetime(fixture: impl Fixture) {
    let token = fixture.win(key()).await;
    assert_eq!(fixture.claim(key()).await, Claim::InFlight(()));
    fixture.wait(3).await;
    assert_eq!(fixture.store().complete(key(), token, vec![0, 255].into()).await.unwrap(), Held);
    fixture.wait(LIFETIME - 1).await;
    assert_eq!(fixture.claim(key()).await, Claim::Recorded(vec![0, 255]));
    fixture.wait(2).await;
    fixture.win(key().with_payload("another")).await;
}

async fn a_token_ends_its_claim_only_once(fixture: impl Fixture) {
    let store = fixture.store();
    let released = fixture.win(key()).await;
    assert_eq!(store.release(key(), released).await.unwrap(), Held);
    let completed = fixture.win(key()).await;
    assert_eq!(store.release(key(), released).await.unwrap(), Lost);
    assert_eq!(store.complete(key(), completed, vec![1].into()).await.unwrap(), Held);
    assert_eq!(store.complete(key(), completed, vec![2].into()).await.unwrap(), Lost);
    assert_eq!(store.release(key(), completed).await.unwrap(), Lost);
    assert_eq!(fixture.claim(key()).await, Claim::Recorded(vec![1]));
}

async fn a_late_owner_cannot_touch_its_successor<R: Fixture>(fixture: R) {
    let store = fixture.store();
    let late = fixture.win(key()).await;
    fixture.wait(LEASE + 1).await;
    let successor = fixture.win(key()).await;
    fixture.wait(1).await;
    assert_eq!(store.renew(key(), late, R::TICK).await.unwrap(), Lost);
    assert_eq!(store.complete(key(), late, vec![1].into()).await.unwrap(), Lost);
    assert_eq!(store.release(key(), late).await.unwrap(), Lost);
    assert_eq!(store.complete(key(), successor, vec![2].into()).await.unwrap(), Held);
    assert_eq!(fixture.claim(key()).await, Claim::Recorded(vec![2]));
}

async fn a_renewed_lease_holds_until_it_ends<R: Fixture>(fixture: R) {
    let store = fixture.store();
    let token = fixture.win(key()).await;
    fixture.wait(LEASE - 1).await;
    assert_eq!(store.renew(key(), token, R::TICK * LEASE).await.unwrap(), Held);
    fixture.wait(LEASE - 1).await;
    assert_eq!(fixture.claim(key()).await, Claim::InFlight(()));
    fixture.wait(2).await;
    assert_eq!(store.complete(key(), token, vec![1].into()).await.unwrap(), Lost);
}

async fn another_payload_is_a_mismatch_before_and_after(fixture: impl Fixture) {
    let token = fixture.win(key()).await;
    let other = key().with_payload("another");
    assert_eq!(fixture.claim(other).await, Claim::Mismatch);
    assert_eq!(fixture.store().complete(key(), token, vec![].into()).await.unwrap(), Held);
    assert_eq!(fixture.claim(other).await, Claim::Mismatch);
}

async fn different_scopes_and_ids_never_collide(fixture: impl Fixture) {
    for (scope, id) in [
        ("a:b", "c"),
        ("a", "b:c"),
        ("a", ":bc"),
        ("", "a:bc"),
        ("{a}", "\0\r\n"),
        ("{a}\0", "\r\n"),
    ] {
        fixture.win(Key::new(scope, id)).await;
    }
}

pub async fn conforms<R: Fixture>(empty: impl Fn() -> R) {
    a_result_is_replayed_for_its_lifetime(empty()).await;
    a_token_ends_its_claim_only_once(empty()).await;
    a_late_owner_cannot_touch_its_successor(empty()).await;
    a_renewed_lease_holds_until_it_ends(empty()).await;
    another_payload_is_a_mismatch_before_and_after(empty()).await;
    different_scopes_and_ids_never_collide(empty()).await;
}
