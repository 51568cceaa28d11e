use std::time::Duration;

use crate::game::*;

/// Emits one `News` in each of `ticks` ticks, numbered from 0.
fn news_for(hub: &mut Game, ticks: u32) {
    for n in 0..ticks {
        hub.emit(&News { n });
        hub.tick();
    }
}

fn stalled(config: Config) -> (Game, SessionId) {
    let mut hub = Game::new(config);
    let session = hub.join();
    hub.stall(session);
    (hub, session)
}

#[test]
fn a_frame_carries_the_last_eight_ticks_and_counts_what_is_older() {
    for (stall, lost) in [(7, 0), (8, 1), (100, 93)] {
        let (mut hub, session) = stalled(Config::default());
        let healthy = hub.join();
        news_for(&mut hub, stall);
        hub.resume(session);
        hub.tick();

        let notice = (lost > 0).then_some(Got::Lost(lost.into()));
        let rest = (lost..stall).map(|n| Got::Event(n.into(), n));
        assert_eq!(got(&mut hub, session), notice.into_iter().chain(rest).collect::<Vec<_>>());
        assert_eq!(hub.session_stats(session).unwrap().traffic.frames, 1);
        assert!(heard(&mut hub, healthy).into_iter().eq(0..stall));
    }
}

#[test]
fn a_loss_is_told_once_even_if_nothing_else_waits() {
    let (mut hub, session) = stalled(Config::default().log_ticks(1));
    news_for(&mut hub, 3);
    pass(&mut hub, 5);
    hub.resume(session);
    pass(&mut hub, 5);
    assert_eq!(got(&mut hub, session), [Got::Lost(3)]);
}

#[test]
fn only_what_was_routed_to_a_session_counts_as_its_loss() {
    let (mut hub, session) = stalled(Config::default());
    for x in 0..30 {
        hub.set_interest(session, Interest::around([x as f32, 0.0], 2.0));
        hub.emit(&Step { n: x, at: [10.0, 0.0] });
        hub.tick();
    }
    hub.resume(session);
    hub.tick();
    assert_eq!(got(&mut hub, session), [Got::Lost(5)]);
}

#[test]
fn nothing_changes_when_the_tick_passes_the_largest_on_the_wire() {
    let first = u64::from(u32::MAX) - 3;
    let (mut hub, slow) = stalled(Config::default().first_tick(first));
    let prompt = hub.join();
    news_for(&mut hub, 9);
    let newcomer = hub.join();
    hub.resume(slow);
    hub.emit(&News { n: 9 });
    assert_eq!(hub.tick().tick, first + 9);

    let from = |n| (n..10).map(|n| Got::Event(first + u64::from(n), n));
    assert!(got(&mut hub, prompt).into_iter().eq(from(0)));
    assert!(got(&mut hub, slow).into_iter().eq([Got::Lost(2)].into_iter().chain(from(2))));
    assert!(got(&mut hub, newcomer).into_iter().eq(from(9)));
}

#[test]
fn a_newcomer_in_a_leavers_slot_hears_none_of_its_events() {
    let (mut hub, leaver) = stalled(Config::default().max_sessions(1));
    hub.emit(&Decree { n: 0 });
    news_for(&mut hub, 10);
    hub.emit_to(leaver, &Whisper { n: 1 });
    hub.leave(leaver);
    let Some(Input::Left { stats, .. }) = take_inputs(&mut hub).pop() else {
        panic!("no `Left`");
    };
    let traffic = stats.traffic;
    assert_eq!((traffic.routed, traffic.lost, traffic.abandoned), (11, 2, 9));

    let newcomer = hub.join();
    pass(&mut hub, 10);
    assert_eq!(got(&mut hub, newcomer), []);
}

#[test]
fn a_session_skipped_for_the_stall_limit_is_closed_and_a_break_resets_that() {
    let config = Config::default().tick_rate(10).stall_limit(Duration::from_secs(2));
    let (mut hub, session) = stalled(config);
    news_for(&mut hub, 19);
    hub.resume(session);
    hub.tick();
    hub.stall(session);
    news_for(&mut hub, 19);
    assert_eq!(hub.closed(session), None);
    hub.tick();
    assert_eq!(hub.closed(session).unwrap().code, CloseCode::STALLED);
}

#[test]
fn a_tick_with_nothing_waiting_sends_nothing_and_is_not_lag() {
    let (mut hub, session) = stalled(Config::default());
    hub.join();
    pass(&mut hub, 1000);
    assert_eq!(hub.stats().traffic, Default::default());
    hub.resume(session);
    news_for(&mut hub, 1);
    assert_eq!(got(&mut hub, session), [Got::Event(1000, 0)]);
}

#[test]
fn reliable_events_outlive_the_log_and_keep_their_place() {
    let (mut hub, session) = stalled(Config::default().log_ticks(2));
    for n in [10, 20, 30] {
        hub.emit(&News { n });
        hub.emit(&Decree { n: n + 1 });
        hub.emit(&News { n: n + 2 });
        hub.tick();
    }
    hub.resume(session);
    pass(&mut hub, 3);
    let events = [(0, 11), (1, 21), (2, 30), (2, 31), (2, 32)];
    let events = events.map(|(tick, n)| Got::Event(tick, n));
    assert!(got(&mut hub, session).into_iter().eq([Got::Lost(4)].into_iter().chain(events)));
}

#[test]
fn a_reliable_burst_drains_over_more_ticks_than_the_log_has() {
    let mut hub = Game::new(small_frames());
    let session = hub.join();
    (0..1000).for_each(|n| hub.emit(&Decree { n }));
    pass(&mut hub, 40);
    assert!(got(&mut hub, session).into_iter().eq((0..1000).map(|n| Got::Event(0, n))));
}

#[test]
fn a_backlog_that_overflows_closes_the_session_rather_than_leave_a_gap() {
    // Each costs its 5 bytes and 16 more.
    for (decrees, code) in [(10, None), (11, Some(CloseCode::BACKLOG_OVERFLOW))] {
        let (mut hub, session) = stalled(Config::default().max_backlog_bytes(210));
        (0..decrees).for_each(|n| hub.emit(&Decree { n }));
        pass(&mut hub, 9);
        assert_eq!(hub.closed(session).map(|closed| closed.code), code);
    }
}

#[test]
fn a_link_that_is_ready_in_a_quiet_tick_has_had_its_break() {
    for with_raw_state in [false, true] {
        let config = Config::default().tick_rate(10).stall_limit(Duration::from_secs(2));
        let (mut hub, session) = stalled(config);
        // A snapshot leaves nothing waiting, so there is no frame to end the run of skips.
        let wind_for = |hub: &mut Game, ticks| {
            for n in 0..ticks {
                hub.emit(&Wind { n });
                hub.tick();
            }
        };
        wind_for(&mut hub, 19);
        hub.resume(session);
        _ = if with_raw_state { hub.tick_with_state(|_, _| {}) } else { hub.tick() };
        hub.stall(session);
        wind_for(&mut hub, 19);
        assert_eq!(hub.closed(session), None);
        wind_for(&mut hub, 1);
        assert_eq!(hub.closed(session).unwrap().code, CloseCode::STALLED);
    }
}

#[test]
fn what_a_leaver_abandons_is_in_the_next_report_and_no_other() {
    let (mut hub, leaver) = stalled(Config::default());
    news_for(&mut hub, 3);
    hub.leave(leaver);
    take_inputs(&mut hub);
    let reports = [hub.tick(), hub.tick()];
    assert_eq!(reports.map(|report| report.traffic.abandoned), [3, 0]);
    assert_eq!(hub.stats().traffic.abandoned, 3);
}
