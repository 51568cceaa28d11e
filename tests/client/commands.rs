//! What the client sends for the game.

use subs_runtime::SendError;
use subs_runtime::prelude::*;

use crate::script::*;

fn say(len: usize) -> Say {
    Say("x".repeat(len))
}

#[test]
fn commands_share_a_message_in_order() {
    let mut core = welcomed();
    core.send(&Say("hi".into())).unwrap();
    core.send(&Attack(EntityId::new(300))).unwrap();
    core.send(&Attack(EntityId::NONE)).unwrap();
    assert_eq!(sent(&mut core), [[5, 1, 2, b'h', b'i', 0, 0xac, 0x02, 0, 0]]);
}

#[test]
fn no_message_is_over_the_servers_limit() {
    for (second, expected) in [(21, &[MAX_MESSAGE][..]), (22, &[103, 25])] {
        let mut core = welcomed();
        core.send(&say(100)).unwrap();
        core.send(&say(second)).unwrap();
        assert_eq!(sent(&mut core).iter().map(Vec::len).collect::<Vec<_>>(), expected);
    }
}

#[test]
fn a_refused_command_leaves_the_others_whole() {
    let mut core = welcomed_with(Builder::default().max_outbox_bytes(10), welcome(0));
    core.send(&say(3)).unwrap();
    assert!(matches!(core.send(&say(101)), Err(SendError::Encode(_))));
    assert_eq!(core.send(&say(4)), Err(SendError::Full));
    core.send(&say(3)).unwrap();
    assert_eq!(sent(&mut core), [b"\x05\x01\x03xxx\x01\x03xxx"]);
    assert_eq!(core.send(&say(8)), Ok(()));
}

#[test]
fn an_older_server_gets_its_own_tags_and_nothing_that_it_lacks() {
    #[derive(EventSet)]
    enum Older {
        Say(Say),
    }
    let mut core = welcomed_with(Builder::default(), welcome_with(0, &catalog::<Events, Older>()));
    assert!(matches!(
        core.send(&Attack(EntityId::NONE)),
        Err(SendError::Unknown { name: "Attack", .. })
    ));
    core.send(&say(1)).unwrap();
    assert_eq!(sent(&mut core), [b"\x05\x00\x01x"]);
}

#[test]
fn an_empty_outbox_takes_a_command_over_its_limit() {
    let mut core = welcomed_with(Builder::default().max_outbox_bytes(10), welcome(0));
    core.send(&say(50)).unwrap();
    assert_eq!(core.send(&say(0)), Err(SendError::Full));
    assert_eq!(sent(&mut core).concat().len(), 53);
}
