//! Settings that make no sense are refused by name.

use std::time::Duration;

use subs_runtime::ConfigError;
use subs_runtime::prelude::*;

use crate::harness::*;

/// The setting that is refused, if any.
fn refused(config: Config) -> Option<&'static str> {
    let error = Game::<()>::new(config).err()?;
    let ConfigError::Setting { setting, .. } = error else { panic!("{error}") };
    assert!(error.to_string().starts_with(&format!("`Config::{setting}` ")));
    Some(setting)
}

#[test]
fn each_setting_has_a_range() {
    macro_rules! check {
        ($($setting:ident: $($bad:expr),+;)*) => {$($(
            assert_eq!(refused(Config::default().$setting($bad)), Some(stringify!($setting)));
        )+)*};
    }
    check! {
        tick_rate: 0, u16::MAX;
        first_tick: u64::MAX;
        log_ticks: 0, u32::MAX;
        lag_limit: Duration::ZERO, Duration::MAX;
        stall_limit: Duration::ZERO, Duration::MAX;
        silence_limit: Duration::ZERO, Duration::MAX;
        handshake_timeout: Duration::ZERO, Duration::MAX;
        close_timeout: Duration::ZERO, Duration::MAX;
        max_sessions: 0, usize::MAX;
        max_handshakes: 0, usize::MAX;
        max_message_bytes: 0, 1 << 24;
        max_inbound_bytes_per_second: 0, usize::MAX;
        max_frame_bytes: 0, 1 << 24;
        max_snapshot_bytes: 0, usize::MAX;
        max_datagram_bytes: 0, usize::MAX;
        max_backlog_bytes: usize::MAX;
        max_emit_bytes: 0, usize::MAX;
        link_buffer_bytes: 0, usize::MAX;
    }
    let error = Game::<()>::new(Config::default().tick_rate(0)).unwrap_err();
    assert_eq!(error.to_string(), "`Config::tick_rate` must be from 1 to 10000, but is 0");
}

#[test]
fn a_limit_under_which_something_could_never_travel_is_refused() {
    type Setter = fn(Config, usize) -> Config;
    let cases: [(Setter, usize, &str, &str); 4] = [
        (
            Config::max_inbound_bytes_per_second,
            16 << 10,
            "max_inbound_bytes_per_second",
            "max_message_bytes",
        ),
        (Config::max_message_bytes, 204, "max_message_bytes", "Chat"),
        (Config::max_snapshot_bytes, 2003, "max_snapshot_bytes", "Radar"),
        (Config::max_frame_bytes, 41 + (16 << 10) + 2003, "max_frame_bytes", "Blob"),
    ];
    for (set, least, setting, culprit) in cases {
        assert_eq!(refused(set(Config::default(), least)), None, "{setting}");
        let too_low = set(Config::default(), least - 1);
        assert_eq!(refused(too_low.clone()), Some(setting));
        let error = Game::<()>::new(too_low).unwrap_err().to_string();
        assert!(error.contains(&format!("`{culprit}`")), "{error}");
    }
}

#[test]
fn a_message_in_the_wrong_set_is_named() {
    let swapped = Hub::<Commands, Events>::new(Config::default()).unwrap_err();
    assert!(matches!(swapped, ConfigError::WrongSet { name: "Wave", .. }));
    let twice = Hub::<Events, Events>::new(Config::default()).unwrap_err();
    assert!(matches!(twice, ConfigError::WrongSet { name: "Note", .. }));
}

#[tokio::test(start_paused = true)]
async fn the_largest_settings_overflow_nothing() {
    let day = Duration::from_secs(24 * 60 * 60);
    let config = (Config::default().tick_rate(10_000).first_tick(1 << 52).log_ticks(1024))
        .lag_limit(day)
        .stall_limit(day)
        .silence_limit(day)
        .handshake_timeout(day)
        .close_timeout(day)
        .max_sessions(1 << 24)
        .max_handshakes(1 << 24)
        .max_message_bytes((1 << 24) - 1)
        .max_inbound_bytes_per_second(1 << 30)
        .max_frame_bytes((1 << 24) - 1)
        .max_backlog_bytes(1 << 30)
        .max_emit_bytes(1 << 30);
    let mut hub = game(config);
    let mut player = player(&mut hub).await;
    player.send(&Step(0)).unwrap();
    hub.emit(&Note(0));
    hub.tick();
    assert_eq!(heard_by(&mut player).await, notes(0..1));
    assert_eq!(inputs(&mut hub), steps(player.session(), 0..1));
    hub.shutdown().await;
}
