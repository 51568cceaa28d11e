//! What the oracle has found, without a seed: those mean something else after any change.

use subs_runtime::prelude::*;
use subs_runtime::testing::TestHub;

use super::set::*;

const OGRE: EntityId = EntityId::new(1);

/// A session that holds the ogre, and has been told that its view is complete.
fn watching(config: Config) -> (TestHub<Set>, SessionId) {
    let mut hub = TestHub::new(config);
    let session = hub.join();
    hub.set_interest(session, Interest::world());
    hub.set(OGRE, &Body { at: [0.0, 0.0] });
    hub.tick();
    let heard = hub.received(session);
    assert!(matches!(heard[..], [Incoming::Entered { .. }, Incoming::ViewComplete { .. }]));
    (hub, session)
}

#[test]
fn an_exit_does_not_wait_for_events_that_have_long_gone() {
    let (mut hub, session) =
        watching(Config::default().max_frame_bytes(400).max_snapshot_bytes(24));
    hub.set(OGRE, &Body { at: [1.0, 0.0] });
    for _ in 0..8 {
        hub.emit(&Tale { about: OGRE, text: "a".repeat(MAX_TEXT) });
    }
    hub.tick();
    assert!(hub.session_stats(session).unwrap().waiting > 0);
    hub.tick();
    assert_eq!(hub.received(session).len(), 1 + 8);

    hub.despawn(OGRE);
    hub.tick();
    assert!(matches!(hub.received(session)[..], [Incoming::Exited { .. }]));
}

#[test]
fn a_session_that_is_skipped_while_it_has_no_interest_gets_its_next_view_complete() {
    for is_behind_already in [false, true] {
        let (mut hub, session) = watching(Config::default());
        hub.stall(session);
        if is_behind_already {
            hub.set(OGRE, &Body { at: [1.0, 0.0] });
            hub.tick();
        }
        hub.set_interest(session, Interest::none());
        hub.tick();
        hub.set_interest(session, Interest::world());
        hub.resume(session);
        hub.tick();
        assert!(matches!(hub.received(session).last(), Some(Incoming::ViewComplete { .. })));
    }
}
