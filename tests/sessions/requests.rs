//! Every request ends: with its reply, or with why there is none.

use subs_runtime::prelude::*;
use subs_runtime::schema::Catalog;
use subs_runtime::testing::TestHub;
use subs_runtime::{DropCause, Request, RequestError, SendError};
use tokio::time::sleep;

use crate::client::Network;
use crate::game::*;

fn purchases(hub: &mut Game) -> Vec<Request<Buy>> {
    let purchase = |input| match input {
        Input::Command { command: Commands::Buy(buy), .. } => Some(buy),
        _ => None,
    };
    std::iter::from_fn(|| hub.next_input()).filter_map(purchase).collect()
}

fn no(why: &str) -> Result<Receipt, String> {
    Err(why.to_owned())
}

#[tokio::test(start_paused = true)]
async fn a_reply_comes_though_nobody_reads_and_what_it_changed_is_in_the_inbox() {
    let mut hub = game();
    let mut player = Player::builder().connect_local(hub.acceptor()).await.unwrap();
    let reply = player.request(&Buy(7));
    settle().await;
    let [buy] = purchases(&mut hub).try_into().unwrap();
    assert_eq!(*buy, Buy(7));
    // Kept across ticks, and answered from another thread.
    play(&mut hub, 3).await;
    hub.set_owner(HERO, player.session());
    hub.set_interest(player.session(), Interest::blind());
    let worker = hub.emitter(1);
    hub.emit(&noise(3));
    let answer = move || {
        worker.set(HERO, &Gold(93));
        worker.emit(&Trade(7));
        buy.reply(&Ok(Receipt { item: HERO, count: 2 }));
    };
    std::thread::spawn(answer).join().unwrap();
    hub.tick();
    let item = EntityId::new(hub.net_id(HERO).unwrap().get());
    assert_eq!(reply.await, Ok(Ok(Receipt { item, count: 2 })));
    assert_eq!(
        heard_by(&mut player),
        ["entered [Gold(Gold(93))]", "noise", "Trade(7)", "view complete"]
    );
    assert_eq!(player.stats().unknown_events, 0);
}

#[test]
fn replies_find_their_requests_in_any_order_and_outlast_a_stall() {
    let mut hub = TestHub::<Events, Commands>::new(config());
    let [player, other] = [hub.join(), hub.join()];
    let mut requests = [player, player, other].map(|session| hub.request(session, &Buy(0)));
    hub.stall(player);
    for (buy, why) in purchases(&mut hub).into_iter().zip(["one", "two", "three"]).rev() {
        buy.reply(&no(why));
    }
    (0..20).for_each(|_| _ = hub.tick());
    assert_eq!(hub.reply(&mut requests[0]), None);
    hub.resume(player);
    hub.tick();
    let replies = requests.each_mut().map(|request| hub.reply(request));
    assert_eq!(replies, ["one", "two", "three"].map(|why| Some(Ok(no(why)))));
    assert_eq!(hub.reply(&mut requests[0]), None, "it is given once");
    assert_eq!((hub.event_stats()[3].name, hub.event_stats()[3].delivered), ("Buy", 3));
}

#[test]
fn a_request_with_no_reply_says_why() {
    let mut hub = TestHub::<Events, Commands>::new(config());
    let player = hub.join();
    let mut prayers = [(); 2].map(|()| hub.request(player, &Pray));
    let [mut unfit, mut forgotten] = [(); 2].map(|()| hub.request(player, &Buy(0)));
    let [first, _kept] = purchases(&mut hub).try_into().unwrap();
    first.reply(&Ok(Receipt { item: HERO, count: 16 }));
    hub.tick();
    let ends = prayers.each_mut().map(|prayer| hub.reply(prayer));
    assert_eq!(ends, [RequestError::Unanswered, RequestError::OverRate].map(|end| Some(Err(end))));
    assert_eq!(hub.reply(&mut unfit), Some(Err(RequestError::Unanswered)));
    assert!(matches!(hub.drop_stats(), [drops] if matches!(drops.cause, DropCause::Unfit { .. })));

    (1..299).for_each(|_| _ = hub.tick());
    let mut cut_off = hub.request(player, &Buy(0));
    assert_eq!(hub.reply(&mut forgotten), None);
    hub.kick(player, CloseCode::KICKED, "");
    hub.tick();
    assert_eq!(hub.reply(&mut forgotten), Some(Err(RequestError::TimedOut)));
    let end = hub.reply(&mut cut_off);
    assert!(
        matches!(end, Some(Err(RequestError::CutOff(closed))) if closed.code == CloseCode::KICKED)
    );
}

#[tokio::test(start_paused = true)]
async fn the_async_client_times_a_request_out_and_cuts_one_off() {
    let mut hub = game();
    let builder = Player::builder().request_timeout(ms(2500));
    let player = builder.connect_local(hub.acceptor()).await.unwrap();
    let (start, late) = (tokio::time::Instant::now(), player.request(&Buy(0)));
    assert_eq!((late.await, start.elapsed()), (Err(RequestError::TimedOut), ms(2500)));

    // The late reply is not taken for the next request's.
    let next = player.request(&Buy(1));
    settle().await;
    let [late, _kept] = purchases(&mut hub).try_into().unwrap();
    late.reply(&no("late"));
    hub.kick(player.session(), CloseCode::KICKED, "");
    hub.tick();
    assert!(
        matches!(next.await, Err(RequestError::CutOff(closed)) if closed.code == CloseCode::KICKED)
    );
    assert!(matches!(
        player.request(&Pray).await,
        Err(RequestError::NotSent(SendError::Closed(_)))
    ));
}

#[tokio::test(start_paused = true)]
async fn a_request_and_its_reply_each_outlive_a_break() {
    let (mut hub, network) = (game(), Network::default());
    let player = network.connect(&mut hub, Player::builder()).await;
    let reply = player.request(&Buy(1));
    network.go_down();
    network.come_up();
    sleep(ms(500)).await;
    let [buy] = purchases(&mut hub).try_into().unwrap();
    buy.reply(&no("sold out"));
    hub.tick();
    network.go_down();
    network.come_up();
    assert_eq!(play(&mut hub, 5).await, ["detached 4001", "reattached"]);
    assert_eq!(reply.await, Ok(no("sold out")));
}

#[test]
fn a_client_has_at_most_64_requests_open() {
    let mut hub = TestHub::<Events, Commands>::new(config());
    let player = hub.join();
    for _ in 0..5 {
        let mut requests: Vec<_> =
            (0..65).map(|number| hub.request(player, &Buy(number))).collect();
        assert_eq!(hub.reply(&mut requests[64]), Some(Err(RequestError::TooMany)));
        for buy in purchases(&mut hub) {
            let why = buy.0.to_string();
            buy.reply(&no(&why));
        }
        hub.tick();
        for (number, request) in requests[..64].iter_mut().enumerate() {
            assert_eq!(hub.reply(request), Some(Ok(no(&number.to_string()))));
        }
    }
}

#[tokio::test(start_paused = true)]
async fn the_server_closes_a_client_that_opens_more_whether_they_are_kept_or_refused() {
    // A `Buy`, which is kept, and a `Pray`, which is over its rate.
    for (request, ticks_between) in [(&[5, 0, 1, 0, 0, 0, 0][..], 1), (&[5, 1, 1], 0)] {
        for (count, is_closed) in [(64, false), (65, true)] {
            let mut hub = game();
            let mut client = Manual::join(&mut hub).await;
            let mut kept = Vec::new();
            for _ in 0..count {
                client.wire.as_mut().unwrap().send(request).await;
                settle().await;
                kept.extend(purchases(&mut hub));
                (0..ticks_between).for_each(|_| _ = hub.tick());
            }
            hub.tick();
            client.exchange().await;
            assert_eq!(client.end(), is_closed.then_some(CloseCode::PROTOCOL_ERROR));
        }
    }
}

mod older {
    use subs_runtime::prelude::*;

    #[derive(NetEvent)]
    #[route_to_server]
    pub(crate) struct Buy(pub u32);

    #[derive(EventSet)]
    pub(crate) enum Commands {
        Buy(Buy),
    }

    #[derive(NetEvent)]
    #[route_to_server(reply = u8)]
    pub(crate) struct Pray;

    #[derive(EventSet)]
    pub(crate) enum Prayers {
        Pray(subs_runtime::Request<Pray>),
    }
}

#[tokio::test(start_paused = true)]
async fn a_command_may_gain_a_reply_and_older_clients_get_none() {
    let mut hub = game();
    let builder = Client::<Events, older::Commands>::builder();
    let mut player = builder.connect_local(hub.acceptor()).await.unwrap();
    player.send(&older::Buy(3)).unwrap();
    let mut of_wire_1_0 = Wire::dial(&hub.acceptor());
    of_wire_1_0.send(b"\x01subs\x01\x00").await;
    of_wire_1_0.send(&[5, 0, 3, 0, 0, 0]).await;
    settle().await;
    let bought = purchases(&mut hub);
    assert_eq!(bought.iter().map(|buy| buy.0).collect::<Vec<_>>(), [3, 3]);
    bought.into_iter().for_each(|buy| buy.reply(&no("")));
    assert_eq!(hub.tick().emitted, 0);
    assert_eq!(player.try_recv(), Ok(None));
}

#[test]
fn a_reply_that_differs_or_that_the_server_lacks_is_refused_by_name() {
    let ours = Catalog::of::<Events, Commands>();
    assert_eq!(Catalog::from_json(ours.to_json().as_bytes()).unwrap(), ours);
    let lacking = Catalog::of::<Events, older::Commands>().check_client(&ours).unwrap_err();
    let text = "command `Buy`, field `reply`: only the client has it, so none would ever come";
    assert_eq!(lacking.to_string(), text);
    let differing = ours.check_client(&Catalog::of::<Events, older::Prayers>()).unwrap_err();
    assert_eq!((differing.event(), differing.field()), ("Pray", "reply"));
    let typescript = Catalog::of::<Events, older::Prayers>().to_typescript();
    assert!(typescript.contains("export interface Replies {\n  Pray: number;\n}"), "{typescript}");
}

#[test]
fn a_reply_that_could_never_fit_a_frame_is_refused_at_the_start() {
    #[derive(NetEvent)]
    #[route_to_server(reply = #[field(max = 70_000)] Vec<u8>)]
    struct Download;

    #[derive(EventSet)]
    enum Downloads {
        Download(Request<Download>),
    }

    let error = Hub::<Events, Downloads>::new(config()).unwrap_err().to_string();
    assert!(error.contains("max_frame_bytes") && error.contains("`Download`"), "{error}");
}

#[test]
fn a_result_travels_as_an_enum_of_two() {
    #[derive(Debug, PartialEq, NetEvent)]
    #[broadcast]
    struct Outcome(#[field(max = 3)] Result<u8, String>);

    for (value, bytes) in [(Ok(7), &[0, 7][..]), (Err("no".to_owned()), b"\x01\x02no")] {
        let outcome = Outcome(value);
        assert_eq!(subs_runtime::to_bytes(&outcome).unwrap(), bytes);
        assert_eq!(subs_runtime::from_bytes::<Outcome>(bytes).unwrap(), outcome);
    }
    assert!(subs_runtime::to_bytes(&Outcome(Err("four".to_owned()))).is_err());
    assert_eq!(Outcome::DESCRIPTOR.max_size, 5);
}
