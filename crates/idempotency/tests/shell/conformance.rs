//! What every `Store` must do. Only `Rig` and the last test know which store it is.

use std::fmt::Debug;
use std::time::Duration;

use block_on::block_on;
use idempotency::Ownership::{Held, Lost};
use idempotency::{Claim, Key, ManualClock, MemoryStore, Settings, Store, Token};

/// An empty store whose results live for [`LIFETIME`] ticks, and a way to let time pass for it.
trait Rig: Default {
    type Store: Store<Value = Vec<u8>, Error: Debug>;
    /// Long enough that a call takes well under one.
    const TICK: Duration;

    fn store(&self) -> &Self::Store;
    fn wait(&self, ticks: u32) -> impl Future<Output = ()>;

    async fn claim(&self, key: Key<'_>) -> Claim<Vec<u8>> {
        self.store().claim(key, Self::TICK * LEASE).await.unwrap()
    }

    async fn win(&self, key: Key<'_>) -> Token {
        match self.claim(key).await {
            Claim::Won(token) => token,
            other => panic!("{key:?} should be free, but is {other:?}"),
        }
    }
}

const LEASE: u32 = 5;
const LIFETIME: u32 = 10;

fn key() -> Key<'static> {
    Key::new("scope", "id").with_payload("payload")
}

async fn a_result_is_replayed_for_its_lifetime(rig: impl Rig) {
    let token = rig.win(key()).await;
    assert_eq!(rig.claim(key()).await, Claim::InFlight(()));
    rig.wait(3).await;
    assert_eq!(rig.store().complete(key(), token, vec![0, 255]).await.unwrap(), Held);
    rig.wait(LIFETIME - 1).await;
    assert_eq!(rig.claim(key()).await, Claim::Recorded(vec![0, 255]));
    rig.wait(2).await;
    rig.win(key().with_payload("another")).await;
}

async fn a_token_ends_its_claim_only_once(rig: impl Rig) {
    let (store, released) = (rig.store(), rig.win(key()).await);
    assert_eq!(store.release(key(), released).await.unwrap(), Held);
    let completed = rig.win(key()).await;
    assert_eq!(store.release(key(), released).await.unwrap(), Lost);
    assert_eq!(store.complete(key(), completed, vec![1]).await.unwrap(), Held);
    assert_eq!(store.complete(key(), completed, vec![2]).await.unwrap(), Lost);
    assert_eq!(store.release(key(), completed).await.unwrap(), Lost);
    assert_eq!(rig.claim(key()).await, Claim::Recorded(vec![1]));
}

async fn a_late_owner_cannot_touch_its_successor<R: Rig>(rig: R) {
    let (store, late) = (rig.store(), rig.win(key()).await);
    rig.wait(LEASE + 1).await;
    let successor = rig.win(key()).await;
    rig.wait(1).await;
    assert_eq!(store.renew(key(), late, R::TICK).await.unwrap(), Lost);
    assert_eq!(store.complete(key(), late, vec![1]).await.unwrap(), Lost);
    assert_eq!(store.release(key(), late).await.unwrap(), Lost);
    assert_eq!(store.complete(key(), successor, vec![2]).await.unwrap(), Held);
    assert_eq!(rig.claim(key()).await, Claim::Recorded(vec![2]));
}

async fn a_renewed_lease_holds_until_it_ends<R: Rig>(rig: R) {
    let (store, token) = (rig.store(), rig.win(key()).await);
    rig.wait(LEASE - 1).await;
    assert_eq!(store.renew(key(), token, R::TICK * LEASE).await.unwrap(), Held);
    rig.wait(LEASE - 1).await;
    assert_eq!(rig.claim(key()).await, Claim::InFlight(()));
    rig.wait(2).await;
    assert_eq!(store.complete(key(), token, vec![1]).await.unwrap(), Lost);
}

async fn another_payload_is_a_mismatch_before_and_after(rig: impl Rig) {
    let (token, other) = (rig.win(key()).await, key().with_payload("another"));
    assert_eq!(rig.claim(other).await, Claim::Mismatch);
    assert_eq!(rig.store().complete(key(), token, vec![]).await.unwrap(), Held);
    assert_eq!(rig.claim(other).await, Claim::Mismatch);
}

async fn no_text_joins_two_scopes(rig: impl Rig) {
    for (scope, id) in [
        ("a:b", "c"),
        ("a", "b:c"),
        ("a", ":bc"),
        ("", "a:bc"),
        ("{a}", "\0\r\n"),
        ("{a}\0", "\r\n"),
    ] {
        rig.win(Key::new(scope, id)).await;
    }
}

async fn conforms<R: Rig>() {
    a_result_is_replayed_for_its_lifetime(R::default()).await;
    a_token_ends_its_claim_only_once(R::default()).await;
    a_late_owner_cannot_touch_its_successor(R::default()).await;
    a_renewed_lease_holds_until_it_ends(R::default()).await;
    another_payload_is_a_mismatch_before_and_after(R::default()).await;
    no_text_joins_two_scopes(R::default()).await;
}

struct InMemory(MemoryStore<Vec<u8>>, ManualClock);

impl Default for InMemory {
    fn default() -> Self {
        let clock = ManualClock::new();
        let settings = Settings { lifetime: Self::TICK * LIFETIME, ..Settings::on(&clock) };
        Self(MemoryStore::new(settings).unwrap(), clock)
    }
}

impl Rig for InMemory {
    type Store = MemoryStore<Vec<u8>>;
    const TICK: Duration = Duration::from_secs(1);

    fn store(&self) -> &Self::Store {
        &self.0
    }

    async fn wait(&self, ticks: u32) {
        self.1.advance(Self::TICK * ticks);
    }
}

#[test]
fn the_memory_store_conforms() {
    block_on(conforms::<InMemory>());
}
