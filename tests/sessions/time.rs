//! The tick that a command carries, and a client's estimate of the server's.

use std::collections::VecDeque;
use std::time::Duration;

use subs_runtime::prelude::*;
use tokio::time::{Instant, sleep};

use crate::game::*;

fn seen_ticks(hub: &mut Game) -> Vec<Option<u64>> {
    let seen = |input| match input {
        Input::Command { seen_tick, .. } => seen_tick,
        other => panic!("{other:?}"),
    };
    std::iter::from_fn(|| hub.next_input()).map(seen).collect()
}

#[tokio::test(start_paused = true)]
async fn a_command_has_the_newest_tick_that_its_client_had_when_it_was_given() {
    let first = (1 << 32) - 2;
    let mut hub = Game::new(config().first_tick(first)).unwrap();
    let mut client = Manual::join(&mut hub).await;
    trade(&mut hub, 0..5).await;
    // They all wait for the link, and then for a return.
    for number in 0..4 {
        client.core.send(&Step(number)).unwrap();
        client.receive().await;
    }
    client.core.send(&Steer(0)).unwrap();
    client.cut().await;
    client.ask_on(Wire::dial(&hub.acceptor())).await;
    inputs(&mut hub);
    client.exchange().await;
    let ticks = [Some(3), None, Some(0), Some(1), Some(2)].map(|tick| Some(first + tick?));
    assert_eq!(seen_ticks(&mut hub), ticks);
}

#[tokio::test(start_paused = true)]
async fn the_hub_reports_no_tick_that_it_has_not_sent() {
    let mut hub = game();
    let mut client = Manual::join(&mut hub).await;
    let claim = |seen: &[u8]| [&[15], seen, &[3, 0, 0, 0, 0]].concat();
    let wire = client.wire.as_mut().unwrap();
    wire.send(&claim(&[1])).await;
    settle().await;
    assert_eq!(seen_ticks(&mut hub), [None]);

    trade(&mut hub, 0..3).await;
    (0..5).for_each(|_| _ = hub.tick());
    for seen in [&[2][..], &[4], &[0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 1]] {
        wire.send(&claim(seen)).await;
    }
    settle().await;
    assert_eq!(seen_ticks(&mut hub), [Some(1), Some(2), Some(2)]);
}

/// Plays on a link that takes 40 ms and up to 20 more each way. `tick_millis` says how long each
/// tick lasts. Gives the estimate's errors in ticks, at each 10 ms after the first three seconds.
async fn errors(is_quiet: bool, ticks: u64, tick_millis: impl Fn(u64) -> u64) -> Vec<(u64, f64)> {
    let mut hub = game();
    let mut client = Manual::join(&mut hub).await;
    client.cut().await;
    client.ask_on(Wire::dial(&hub.acceptor())).await;
    let (mut rng, mut wire) = (fastrand::Rng::with_seed(1), client.wire.take().unwrap());
    let [mut down, mut up]: [VecDeque<(Duration, Vec<u8>)>; 2] = Default::default();
    let (origin, mut errors, mut last) = (Instant::now(), Vec::new(), 0.0);
    for tick in 0..ticks {
        if !is_quiet {
            hub.emit(&noise(1));
        }
        hub.tick();
        let (start, lasts) = (origin.elapsed(), ms(tick_millis(tick)));
        while origin.elapsed() < start + lasts {
            while let Some(message) = wire.next().await {
                down.push_back((origin.elapsed() + ms(rng.u64(40..60)), message));
            }
            let now = origin.elapsed();
            while let Some((_, message)) = down.pop_front_if(|next| next.0 <= now) {
                client.core.receive(&message, now);
            }
            while let Some(message) = client.core.next_message() {
                up.push_back((now + ms(rng.u64(40..60)), message.to_vec()));
            }
            while let Some((_, message)) = up.pop_front_if(|next| next.0 <= now) {
                wire.send(&message).await;
            }
            let estimate = client.core.server_tick(now).unwrap();
            assert!(estimate >= std::mem::replace(&mut last, estimate), "it ran backwards");
            let truth = tick as f64 + (now - start).as_secs_f64() / lasts.as_secs_f64();
            errors.extend(
                (tick >= 30 && now.as_millis() % 10 == 0).then_some((tick, estimate - truth)),
            );
        }
    }
    errors
}

fn worst(errors: &[(u64, f64)], from_tick: u64) -> f64 {
    errors
        .iter()
        .filter(|(tick, _)| *tick >= from_tick)
        .map(|(_, error)| error.abs())
        .fold(0.0, f64::max)
}

#[tokio::test(start_paused = true)]
async fn the_estimate_is_close_in_a_busy_game_and_within_a_tick_in_a_quiet_one() {
    let busy = worst(&errors(false, 150, |_| 100).await, 0);
    assert!(busy < 0.2, "{busy}");
    let quiet = worst(&errors(true, 150, |_| 100).await, 0);
    assert!(quiet < 1.1, "{quiet}");
}

#[tokio::test(start_paused = true)]
async fn the_estimate_follows_a_server_that_runs_slow_or_pauses() {
    let slow = worst(&errors(false, 200, |_| 103).await, 0);
    assert!(slow < 1.0, "{slow}");
    let paused = errors(false, 120, |tick| if tick == 40 { 8000 } else { 100 }).await;
    // It runs on for no more than two pings, and stands still until the server has caught up.
    assert!(worst(&paused, 0) < 22.0, "{}", worst(&paused, 0));
    assert!(worst(&paused, 75) < 0.2, "{}", worst(&paused, 75));
}

#[tokio::test(start_paused = true)]
async fn the_async_client_has_it_too() {
    let mut hub = Game::new(config().first_tick(5000)).unwrap();
    let player = Player::builder().connect_local(hub.acceptor()).await.unwrap();
    inputs(&mut hub);
    for _ in 0..20 {
        hub.emit(&noise(1));
        play(&mut hub, 1).await;
    }
    hub.tick();
    sleep(ms(25)).await;
    assert!((player.server_tick() - 5020.25).abs() < 0.02, "{}", player.server_tick());
}
