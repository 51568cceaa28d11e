//! A return that is refused leaves the session as it was.

use std::sync::{Arc, Mutex};

use subs_runtime::prelude::*;

use crate::game::*;

/// Where they lie in a `REATTACH`.
const SESSION: std::ops::Range<usize> = 7..15;
const SECRET: std::ops::Range<usize> = 15..31;
const UNKNOWN_SESSION: u16 = 4017;

/// A client that has broken its link and returned, and the `REATTACH` with which it did.
async fn returned(hub: &mut Game) -> (Manual, Vec<u8>) {
    let mut client = Manual::join(hub).await;
    client.cut().await;
    let spent = client.reattach_message();
    client.reattach(hub).await;
    assert_eq!(inputs(hub).len(), 2);
    client.heard();
    (client, spent)
}

async fn assert_untouched(hub: &mut Game, client: &mut Manual) {
    assert_eq!(inputs(hub), [""; 0]);
    trade(hub, 0..1).await;
    client.exchange().await;
    assert_eq!(client.heard(), trades(0..1));
}

#[tokio::test(start_paused = true)]
async fn a_wrong_spent_or_foreign_secret_touches_nothing() {
    let mut hub = game();
    let (mut victim, spent) = returned(&mut hub).await;
    let mut other = Manual::join(&mut hub).await;
    other.cut().await;
    inputs(&mut hub);
    let mut foreign = other.reattach_message();
    foreign[SESSION].copy_from_slice(&spent[SESSION]);
    let mut zeros = spent.clone();
    zeros[SECRET].fill(0);
    for request in [spent, foreign, zeros] {
        assert_eq!(Wire::dial(&hub.acceptor()).refusal_of(&request).await, UNKNOWN_SESSION);
        assert_untouched(&mut hub, &mut victim).await;
    }

    for bit in [0, 77, 127] {
        let mut wrong = other.reattach_message();
        wrong[SECRET.start + bit / 8] ^= 1 << (bit % 8);
        assert_eq!(Wire::dial(&hub.acceptor()).refusal_of(&wrong).await, UNKNOWN_SESSION);
    }
    other.reattach(&hub).await;
    assert_eq!(inputs(&mut hub), ["reattached"]);
}

#[tokio::test(start_paused = true)]
async fn an_expired_secret_does_not_reach_the_next_session_in_its_slot() {
    let mut hub = Game::new(config().max_sessions(1)).unwrap();
    let mut expired = Manual::join(&mut hub).await;
    expired.cut().await;
    assert_eq!(play(&mut hub, 302).await, ["detached 4001", "left 4016"]);
    let mut newcomer = Manual::join(&mut hub).await;
    let mut request = expired.reattach_message();
    assert_eq!(Wire::dial(&hub.acceptor()).refusal_of(&request).await, 4016);
    request[SESSION].copy_from_slice(&newcomer.session().get().to_le_bytes());
    assert_eq!(Wire::dial(&hub.acceptor()).refusal_of(&request).await, UNKNOWN_SESSION);
    assert_untouched(&mut hub, &mut newcomer).await;

    // As many ended sessions are remembered as the hub may have.
    newcomer.core.close();
    newcomer.exchange().await;
    newcomer.cut().await;
    let request = expired.reattach_message();
    assert_eq!(Wire::dial(&hub.acceptor()).refusal_of(&request).await, UNKNOWN_SESSION);
}

#[tokio::test(start_paused = true)]
async fn a_hook_that_now_says_no_touches_nothing() {
    let mut hub = game();
    let asked = Arc::new(Mutex::new(Vec::new()));
    let record = Arc::clone(&asked);
    let refusing = hub.acceptor_with(move |applicant| {
        record.lock().unwrap().push(applicant.session);
        async { Err(Refusal::new(CloseCode::UNAUTHORIZED, "log in again")) }
    });
    let mut client = Manual::join(&mut hub).await;
    let mut alive = client.abandon_link();
    let request = client.reattach_message();
    assert_eq!(Wire::dial(&refusing).refusal_of(&request).await, 4005);
    assert_eq!(*asked.lock().unwrap(), [Some(client.session())]);

    trade(&mut hub, 0..1).await;
    assert!(alive.next().await.is_some(), "its link was not displaced");
    assert_eq!(inputs(&mut hub), [""; 0]);
    client.reattach(&hub).await;
    assert_eq!(client.heard_of_the_game(), trades(0..1));
}

#[tokio::test(start_paused = true)]
async fn each_session_and_each_return_has_a_secret_of_its_own() {
    let mut hub = game();
    let mut secrets = std::collections::HashSet::new();
    for _ in 0..3 {
        let (mut client, first) = returned(&mut hub).await;
        client.cut().await;
        inputs(&mut hub);
        secrets.extend([first, client.reattach_message()].map(|request| request[SECRET].to_vec()));
    }
    assert_eq!(secrets.len(), 6);
}

#[tokio::test(start_paused = true)]
async fn a_return_that_counts_frames_which_were_never_sent_ends_its_session() {
    let mut hub = game();
    let mut client = Manual::join(&mut hub).await;
    client.cut().await;
    let mut request = client.reattach_message();
    request[SECRET.end] = 1;
    assert_eq!(Wire::dial(&hub.acceptor()).refusal_of(&request).await, 4002);
    assert_eq!(inputs(&mut hub), ["detached 4001", "left 4002"]);
}
