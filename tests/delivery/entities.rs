use subs_runtime::local;

use crate::game::*;

#[test]
fn net_ids_count_up_and_are_never_reissued() {
    let mut hub = game();
    let net_id = |hub: &Game, entity| hub.net_id(entity).map(NetId::get);
    hub.place(WOLF, ORIGIN);
    hub.spawn(HERO);
    hub.place(WOLF, [1.0, 1.0]);
    assert_eq!((net_id(&hub, WOLF), net_id(&hub, HERO)), (Some(1), Some(2)));

    hub.despawn(WOLF);
    assert_eq!(net_id(&hub, WOLF), Some(1));
    hub.tick();
    assert_eq!(net_id(&hub, WOLF), None);
    hub.spawn(WOLF);
    assert_eq!(net_id(&hub, WOLF), Some(3));
}

#[test]
fn an_entity_registered_later_in_the_tick_resolves_and_an_unknown_one_is_none() {
    let mut hub = game();
    let session = join(&mut hub, Interest::around(ORIGIN, 5.0));
    hub.emit(&hit(1, HERO, WOLF));
    hub.place(HERO, ORIGIN);
    hub.tick();
    assert_eq!(events(&mut hub, session), [Events::Hit(hit(1, HERO, NOBODY))]);
}

#[test]
fn the_killing_blow_arrives_even_late() {
    let mut hub = game();
    let witness = join(&mut hub, Interest::around(ORIGIN, 5.0));
    let owner = join(&mut hub, Interest::blind());
    hub.place(WOLF, ORIGIN);
    hub.set_owner(WOLF, owner);
    hub.stall(witness);

    hub.despawn(WOLF);
    hub.emit(&hit(1, WOLF, WOLF));
    hub.emit(&trade(2, WOLF, WOLF));
    hub.tick();
    hub.resume(witness);
    hub.emit(&hit(3, WOLF, WOLF));
    hub.tick();
    assert_eq!(events(&mut hub, witness), [Events::Hit(hit(1, WOLF, WOLF))]);
    assert_eq!(heard(&mut hub, owner), [2]);
}

#[tokio::test]
async fn a_grenade_despawned_as_it_explodes_is_heard_with_its_net_id() {
    let mut hub = Hub::<Events>::new(Config::default()).unwrap();
    let listener = subs_runtime::tcp::listen("127.0.0.1:0", hub.acceptor()).await.unwrap();
    let (near, far) = local::pair();
    tokio::spawn(hub.acceptor().serve(near));
    let builder = Client::<Events>::builder;
    let clients = [
        builder().connect(far).await.unwrap(),
        builder().connect_tcp(listener.local_addr()).await.unwrap(),
    ];
    take_inputs(&mut hub);
    for client in &clients {
        hub.set_interest(client.session(), Interest::around(ORIGIN, 5.0));
    }
    let grenade = EntityId::new(500);
    hub.place(grenade, ORIGIN);
    let who = EntityId::new(hub.net_id(grenade).unwrap().get());

    hub.emit(&Murmur { n: 1, who: grenade });
    hub.despawn(grenade);
    hub.tick();
    for mut client in clients {
        let expected = Events::Murmur(Murmur { n: 1, who });
        let incoming = client.recv().await.unwrap();
        assert!(matches!(incoming, Incoming::Event { event, .. } if event == expected));
    }
}

#[test]
fn a_reborn_entity_takes_over_when_the_tick_ends() {
    let mut hub = game();
    let grave = join(&mut hub, Interest::around(ORIGIN, 5.0));
    let cradle = join(&mut hub, Interest::around([99.0, 0.0], 5.0));
    hub.place(HERO, ORIGIN);
    hub.set_owner(HERO, grave);
    let first_life = hub.net_id(HERO);

    hub.despawn(HERO);
    hub.place(HERO, [99.0, 0.0]);
    for n in [1, 2] {
        hub.emit(&hit(n, HERO, HERO));
        hub.tick();
    }
    assert_eq!(heard(&mut hub, grave), [1]);
    assert_eq!(heard(&mut hub, cradle), [2]);
    assert!(hub.net_id(HERO) > first_life);
    assert_eq!(hub.owner(HERO), None);
}

#[test]
fn a_follower_of_a_despawned_entity_keeps_the_last_viewpoint() {
    let mut hub = game();
    let session = join(&mut hub, Interest::follow(HERO, 5.0));
    hub.place(HERO, ORIGIN);
    hub.tick();
    hub.place(HERO, [99.0, 0.0]);
    hub.despawn(HERO);
    pass(&mut hub, 3);

    hub.emit(&Step { n: 1, at: ORIGIN });
    hub.emit(&Step { n: 2, at: [99.0, 3.0] });
    hub.tick();
    assert_eq!(heard(&mut hub, session), [2]);
}

#[test]
fn an_entity_that_nobody_sees_still_has_its_net_id() {
    let mut hub = game();
    let session = hub.join();
    hub.place(WOLF, [1e6, 0.0]);
    hub.emit(&Mention { n: 1, who: WOLF });
    hub.tick();
    assert_eq!(events(&mut hub, session), [Events::Mention(Mention { n: 1, who: WOLF })]);
}

#[test]
fn left_clears_ownerships_and_groups_and_a_stale_id_does_nothing() {
    let mut hub = game();
    let gone = join(&mut hub, Interest::world());
    hub.set_owner(HERO, gone);
    hub.join_group(gone, Party(1));
    hub.leave(gone);
    take_inputs(&mut hub);
    assert_eq!(hub.owner(HERO), None);

    let heir = join(&mut hub, Interest::blind());
    assert_ne!(heir, gone);
    hub.set_interest(gone, Interest::world());
    hub.set_owner(WOLF, gone);
    hub.join_group(gone, Party(1));
    hub.kick(gone, CloseCode::KICKED, "");
    hub.emit(&trade(1, HERO, WOLF));
    hub.emit(&Chat { n: 2, party: Party(1) });
    hub.emit_to(gone, &Whisper { n: 3 });
    hub.emit(&Step { n: 4, at: ORIGIN });
    hub.tick();
    assert_eq!(heard(&mut hub, heir), NOTHING);
    assert_eq!((hub.closed(heir), hub.net_id(WOLF)), (None, None));
    assert_eq!(hub.session_stats(gone), None);
}

#[test]
fn a_follower_moves_to_the_next_entity_with_its_targets_id() {
    for ticks_between in [0, 5] {
        let mut hub = game();
        let session = join(&mut hub, Interest::follow(HERO, 5.0));
        hub.place(HERO, ORIGIN);
        hub.tick();
        hub.despawn(HERO);
        pass(&mut hub, ticks_between);
        hub.place(HERO, [100.0, 0.0]);
        hub.tick();
        hub.emit(&Step { n: 0, at: ORIGIN });
        hub.emit(&Step { n: 1, at: [100.0, 0.0] });
        hub.tick();
        assert_eq!(heard(&mut hub, session), [1]);
    }
}
