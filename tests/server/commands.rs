//! What clients send, and how it reaches the game.

use subs_runtime::CloseCause;
use subs_runtime::prelude::*;
use tokio::io::AsyncWriteExt;
use tokio::time::{advance, sleep, timeout};

use crate::harness::*;

fn chat() -> Chat {
    Chat { text: "hi".into() }
}

fn of(session: SessionId, seen: &[Seen]) -> Vec<Seen> {
    let is_its = |seen: &&Seen| {
        let (Seen::Joined(id) | Seen::Command(id, _) | Seen::Left(id, ..)) = seen;
        *id == session
    };
    seen.iter().filter(is_its).cloned().collect()
}

#[tokio::test(start_paused = true)]
async fn commands_come_in_order_between_joined_and_left() {
    let mut hub = game(Config::default());
    let mut players = Vec::new();
    for _ in 0..3 {
        players.push(Player::builder().connect_local(hub.acceptor()).await.unwrap());
    }
    for number in 0..100 {
        players.iter().for_each(|player| player.send(&Step(number)).unwrap());
        if number % 7 == 0 {
            settle().await;
        }
    }
    let sessions: Vec<_> = players.iter().map(Player::session).collect();
    for player in players {
        player.close().await;
    }
    settle().await;

    let seen = inputs(&mut hub);
    for session in sessions {
        let left = Seen::Left(session, CloseCode::NORMAL, CloseCause::Client);
        let expected = [vec![Seen::Joined(session)], steps(session, 0..100), vec![left]];
        assert_eq!(of(session, &seen), expected.concat());
    }
    assert_eq!(hub.sessions().count(), 0);
}

#[tokio::test(start_paused = true)]
async fn commands_before_a_broken_link_arrive_and_half_a_message_does_not() {
    let mut hub = game(Config::default());
    let mut peer = Peer::join(&mut hub).await;
    let session = peer.session();
    peer.send(&step(0)).await;
    peer.stream.write_all(&[6, 0, 0, 0, COMMANDS, STEP_TAG]).await.unwrap();
    drop(peer);
    settle().await;
    let left = Seen::Left(session, CloseCode::LINK_FAILED, CloseCause::Link);
    assert_eq!(inputs(&mut hub), [steps(session, 0..1), vec![left]].concat());
}

#[tokio::test(start_paused = true)]
async fn entity_ids_are_mapped_back_and_stale_ones_name_nothing() {
    let mut hub = game(Config::default());
    let mut player = player(&mut hub).await;
    let wolf = EntityId::new(9_000_000_000);
    hub.spawn(wolf);
    hub.emit(&Spawned(wolf));
    hub.tick();
    let [Heard::Event(Events::Spawned(Spawned(known_as)))] = heard_by(&mut player).await[..] else {
        panic!("the wolf was not announced");
    };
    assert_ne!(known_as, wolf);

    let attack = async |hub: &mut Game, target| {
        player.send(&Attack(target)).unwrap();
        settle().await;
        match inputs(hub)[..] {
            [Seen::Command(_, Commands::Attack(Attack(target)))] => target,
            ref other => panic!("{other:?}"),
        }
    };
    assert_eq!(attack(&mut hub, known_as).await, wolf);
    assert_eq!(attack(&mut hub, EntityId::NONE).await, EntityId::NONE);
    assert_eq!(attack(&mut hub, wolf).await, EntityId::NONE, "the game's id is no net id");

    // The game gives the dead wolf's id to a newcomer.
    hub.despawn(wolf);
    hub.tick();
    hub.spawn(wolf);
    hub.tick();
    assert_eq!(attack(&mut hub, known_as).await, EntityId::NONE);
}

#[tokio::test(start_paused = true)]
async fn a_rate_allows_a_second_at_once_and_drops_the_next() {
    for (sent, dropped) in [(5, 0), (6, 1), (50, 45)] {
        let mut hub = game(Config::default());
        let player = player(&mut hub).await;
        (0..sent).for_each(|_| player.send(&chat()).unwrap());
        settle().await;
        assert_eq!(inputs(&mut hub).len(), 5);
        let stats = hub.session_stats(player.session()).unwrap();
        assert_eq!((stats.commands, stats.commands_dropped), (5, dropped));
        let stats = hub.command_stats()[3];
        assert_eq!((stats.name, stats.received, stats.over_rate), ("Chat", 5, dropped));

        // One more is earned after a fifth of a second.
        for (wait, arrives) in [(198, 0), (0, 1)] {
            sleep(ms(wait)).await;
            player.send(&chat()).unwrap();
            settle().await;
            assert_eq!(inputs(&mut hub).len(), arrives);
        }
    }
}

#[tokio::test(start_paused = true)]
async fn each_session_and_each_type_has_its_own_rate() {
    let mut hub = game(Config::default());
    let (first, second) = (player(&mut hub).await, player(&mut hub).await);
    for player in [&first, &second] {
        for number in 0..10 {
            player.send(&chat()).unwrap();
            player.send(&Wave).unwrap();
            player.send(&Step(number)).unwrap();
        }
    }
    settle().await;
    let seen = inputs(&mut hub);
    assert_eq!(of(first.session(), &seen).len(), 5 + 2 + 10);
    assert_eq!(of(second.session(), &seen).len(), 5 + 2 + 10);

    // Nor does a newcomer inherit the debt of its slot.
    first.close().await;
    settle().await;
    inputs(&mut hub);
    let third = player(&mut hub).await;
    third.send(&Wave).unwrap();
    settle().await;
    assert_eq!(inputs(&mut hub), [Seen::Command(third.session(), Commands::Wave(Wave))]);
}

#[tokio::test(start_paused = true)]
async fn a_rate_goes_by_arrival_and_not_by_when_the_game_looks() {
    let mut hub = game(Config::default());
    let player = player(&mut hub).await;
    for _ in 0..100 {
        player.send(&chat()).unwrap();
        sleep(ms(200)).await;
    }
    assert_eq!(inputs(&mut hub).len(), 100);
}

#[tokio::test(start_paused = true)]
async fn a_malformed_command_closes_its_sender_and_names_the_cause() {
    let huge_length = [&[CHAT_TAG][..], &[0xff; 9], &[1, b'x']].concat();
    let too_long = [&[CHAT_TAG, 201, 1][..], &[b'x'; 201]].concat();
    let cases: [(&[u8], &str); 7] = [
        (&[4], "no command has tag 4"),
        (&[0x80], "tag"),
        (&[STEP_TAG, 1, 2], "Step"),
        (&[ATTACK_TAG, 0x80, 0], "Attack"),
        (&[CHAT_TAG, 2, 0xff, 0xfe], "text"),
        (&huge_length, "text"),
        (&too_long, "text"),
    ];
    let mut hub = game(Config::default());
    let mut bystander = player(&mut hub).await;
    for (malformed, cause) in cases {
        let mut peer = Peer::join(&mut hub).await;
        let session = peer.session();
        peer.send(&[&step(0), malformed].concat()).await;
        peer.send(&step(1)).await;
        settle().await;
        assert_eq!(inputs(&mut hub), steps(session, 0..1), "{malformed:?}");
        assert_eq!(hub.session_stats(session).unwrap().commands_dropped, 2);
        hub.tick();
        let closed = peer.kicked().await;
        assert!(closed.reason.contains(cause), "{closed}");
        assert_eq!(inputs(&mut hub), closed_by_server(session, CloseCode::PROTOCOL_ERROR));
    }
    hub.emit(&Note(0));
    hub.tick();
    assert_eq!(heard_by(&mut bystander).await, notes(0..1));
}

#[tokio::test(start_paused = true)]
async fn a_malformed_message_closes_its_sender_without_the_hub_being_driven() {
    let cases: [(&[u8], &str); 8] = [
        (&[], "empty"),
        (&[200], "unknown message kind 200"),
        (&numbered(TICK, 0), "unknown message kind 3"),
        (HELLO, "a second HELLO"),
        (&[ACK, 1], "ACK is cut short"),
        (&numbered(ACK, 1), "never sent"),
        (&[BYE, 0, 0], "close code"),
        (&[BYE, 0xe8, 3, 0xff], "close reason"),
    ];
    let mut hub = game(Config::default());
    for (malformed, cause) in cases {
        let mut peer = Peer::join(&mut hub).await;
        peer.send(malformed).await;
        peer.send(&step(0)).await;
        let closed = peer.kicked().await;
        assert!(closed.reason.contains(cause), "{closed}");
        assert_eq!(inputs(&mut hub), closed_by_server(peer.session(), CloseCode::PROTOCOL_ERROR));
    }
}

#[tokio::test(start_paused = true)]
async fn commands_after_a_kick_are_dropped_and_counted() {
    let mut hub = game(Config::default());
    let player = player(&mut hub).await;
    (0..4).for_each(|number| player.send(&Step(number)).unwrap());
    settle().await;
    assert!(matches!(hub.next_input(), Some(Input::Command { .. })));
    hub.kick(player.session(), CloseCode::KICKED, "");
    assert_eq!(inputs(&mut hub), []);
    hub.tick();
    settle().await;
    let Some(Input::Left { code, stats, .. }) = hub.next_input() else {
        panic!("the session did not leave");
    };
    assert_eq!((code, stats.commands, stats.commands_dropped), (CloseCode::KICKED, 1, 3));
}

#[tokio::test(start_paused = true)]
async fn next_input_runs_dry_though_commands_come_faster_than_they_are_taken() {
    let mut hub = game(Config::default().max_inbound_bytes_per_second(1 << 30));
    let mut peer = Peer::join(&mut hub).await;
    let (mut sent, mut taken) = (0, 0);
    for _ in 0..2 {
        let drained_from = taken;
        loop {
            for _ in 0..2 {
                peer.send(&step(sent)).await;
                sent += 1;
            }
            settle().await;
            let Some(Input::Command { command, .. }) = hub.next_input() else {
                break;
            };
            assert_eq!(command, Commands::Step(Step(taken)));
            taken += 1;
            assert!(taken - drained_from < 10_000, "it never ran dry");
        }
    }
    assert!(taken < sent);
    assert_eq!(inputs(&mut hub), steps(peer.session(), taken..sent));
}

/// Sends 100 commands a second, a tenth of the limit, until the stream takes no more.
async fn send_until_held(peer: &mut Peer) -> u32 {
    for sent in 0..10_000 {
        if timeout(ms(1), peer.send(&step(sent))).await.is_err() {
            return sent;
        }
        sleep(ms(10)).await;
    }
    panic!("the server never stopped reading");
}

#[tokio::test(start_paused = true)]
async fn a_game_that_does_not_read_holds_clients_back_and_loses_nothing() {
    let mut hub = game(Config::default());
    let mut peer = Peer::join_over(&mut hub, 40_000).await;
    let sent = send_until_held(&mut peer).await;
    // The queue has 64 KiB at 64 bytes each; the stream, 40,000 bytes at 10 each.
    assert_eq!(sent, 1024 + 4000);
    sleep(ms(60_000)).await;

    // What piled up is neither silence nor, when it comes all at once, a flood.
    let mut seen = Vec::new();
    for _ in 0..10 {
        let drained = inputs(&mut hub);
        assert!(drained.len() <= 1024);
        seen.extend(drained);
        settle().await;
    }
    assert_eq!(seen.last(), steps(peer.session(), 0..sent).last());
    assert_eq!(seen, steps(peer.session(), 0..sent));
}

#[tokio::test(start_paused = true)]
async fn a_client_that_is_held_back_can_still_be_kicked() {
    let mut hub = game(Config::default());
    let mut peer = Peer::join_over(&mut hub, 1000).await;
    send_until_held(&mut peer).await;
    hub.kick(peer.session(), CloseCode::KICKED, "");
    hub.tick();
    assert_eq!(peer.kicked().await.code, CloseCode::KICKED);
    let seen = [inputs(&mut hub), inputs(&mut hub)].concat();
    assert_eq!(seen, closed_by_server(peer.session(), CloseCode::KICKED));
}

#[tokio::test(start_paused = true)]
async fn what_piles_up_while_the_process_is_paused_is_no_flood_but_earns_nothing_for_later() {
    for (wait, survives) in [(0, true), (10_000, false)] {
        let mut hub = game(Config::default());
        let mut peer = Peer::join(&mut hub).await;
        advance(ms(15_000)).await;
        // It keeps talking, since silence would earn credit of its own.
        for _ in 0..wait / 500 {
            peer.send(&[COMMANDS]).await;
            sleep(ms(500)).await;
        }
        // 15 s at 200 a second.
        for _ in 0..3000 {
            peer.send(&[COMMANDS]).await;
        }
        sleep(ms(4000)).await;
        let flooded = closed_by_server(peer.session(), CloseCode::RATE_EXCEEDED);
        assert_eq!(inputs(&mut hub), if survives { &[][..] } else { &flooded });
    }
}

#[tokio::test(start_paused = true)]
async fn a_client_that_is_held_back_outlasts_its_own_silence_limit() {
    let mut hub = game(Config::default());
    let mut player = player(&mut hub).await;
    for number in 0..1100 {
        player.send(&Step(number)).unwrap();
        sleep(ms(10)).await;
    }
    sleep(ms(100_000)).await;
    assert_eq!(player.try_recv(), Ok(None));
    let mut seen = Vec::new();
    for _ in 0..3 {
        seen.extend(inputs(&mut hub));
        settle().await;
    }
    assert_eq!(seen, steps(player.session(), 0..1100));
}
