//! `TestHub::detach` and `reattach`.

use subs_runtime::prelude::*;
use subs_runtime::testing::TestHub;

use crate::game::*;

type Tested = TestHub<Events, Commands>;

fn heard(hub: &mut Tested, session: SessionId) -> Vec<String> {
    hub.received(session).into_iter().map(describe).collect()
}

#[test]
fn a_detached_session_is_skipped_and_its_commands_wait() {
    let mut hub = Tested::new(config());
    let player = hub.join();
    hub.emit(&Trade(0));
    hub.tick();
    hub.detach(player);
    assert_eq!(inputs(&mut hub), ["joined", "detached 4001"]);
    hub.emit(&Trade(1));
    hub.emit(&noise(1));
    for number in 0..50 {
        hub.send(player, &Step(number));
        assert_eq!(hub.tick().traffic.skips, 1);
    }
    assert_eq!(inputs(&mut hub), [""; 0]);
    hub.reattach(player);
    let steps = (0..50).map(|number| format!("Step({number})"));
    assert_eq!(
        inputs(&mut hub),
        ["reattached".to_owned()].into_iter().chain(steps).collect::<Vec<_>>()
    );
    hub.tick();
    assert_eq!(
        heard(&mut hub, player),
        ["Trade(0)", "detached 4001", "reattached", "lost 1", "Trade(1)"]
    );
}

#[test]
fn a_stall_detaches_and_the_window_ends_the_session() {
    let mut hub = Tested::new(config());
    let player = hub.join();
    hub.stall(player);
    let mut story = Vec::new();
    for tick in 0..500 {
        story.extend(inputs(&mut hub).into_iter().map(|input| (tick, input)));
        hub.emit(&noise(1));
        hub.tick();
    }
    let expected = [(0, "joined"), (100, "detached 4012"), (401, "left 4016")];
    assert_eq!(story, expected.map(|(tick, input)| (tick, input.to_owned())));
    hub.reattach(player);
    assert_eq!(inputs(&mut hub), [""; 0]);
    assert_eq!(hub.closed(player).unwrap().code, CloseCode::SESSION_EXPIRED);
}

#[test]
fn with_no_window_a_broken_link_ends_the_session() {
    let mut hub = Tested::new(Config::default());
    let player = hub.join();
    hub.detach(player);
    assert_eq!(inputs(&mut hub), ["joined", "left 4001"]);
}
