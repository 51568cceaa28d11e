//! Divides a frame's size cap among its blocks, and refuses a schema that could never fit.

use crate::codec::varint;
use crate::config::{Config, ConfigError};
use crate::schema::{Delivery, Descriptor, Route, wire_tags};
use crate::wire::block::HEADER_LEN;
use crate::wire::message::NUMBERED_LEN;

/// A block's header with the varint that opens `LOST` and `EVENTS`.
const COUNTED_BLOCK_LEN: usize = HEADER_LEN + varint::len(u64::MAX);

/// The most that a state block may hold, so that there is always room for the next event.
pub(crate) fn state_room(config: &Config, events: &[Descriptor]) -> Result<usize, ConfigError> {
    let mut reserved = NUMBERED_LEN + 2 * COUNTED_BLOCK_LEN + HEADER_LEN;
    let mut needs = String::from("its headers");
    if let Some((name, size)) = largest(events, |event| event.delivery == Delivery::Unreliable) {
        if size > config.max_snapshot_bytes {
            return Err(never_fits("max_snapshot_bytes", config.max_snapshot_bytes, name, size));
        }
        reserved += HEADER_LEN + config.max_snapshot_bytes;
        needs += &format!(", `max_snapshot_bytes` ({})", config.max_snapshot_bytes);
    }
    if let Some((name, size)) = largest(events, |event| event.delivery != Delivery::Unreliable) {
        reserved = reserved.saturating_add(size);
        needs += &format!(", and `{name}` at its largest ({size})");
    }
    config.max_frame_bytes.checked_sub(reserved).ok_or_else(|| {
        let cap = config.max_frame_bytes;
        let problem = format!("is {cap}, but a frame needs {reserved} bytes for {needs}");
        ConfigError::setting("max_frame_bytes", problem)
    })
}

pub(crate) fn check_sets(
    config: &Config,
    events: &[Descriptor],
    commands: &[Descriptor],
) -> Result<(), ConfigError> {
    let is_command = |message: &&Descriptor| matches!(message.route, Route::Server { .. });
    let stray_command = events.iter().find(is_command);
    if let Some(stray) = stray_command.or(commands.iter().find(|message| !is_command(message))) {
        return Err(ConfigError::WrongSet { name: stray.name });
    }
    match largest(commands, |_| true) {
        // The message's kind takes a byte.
        Some((name, size)) if size >= config.max_message_bytes => {
            let needed = size.saturating_add(1);
            Err(never_fits("max_message_bytes", config.max_message_bytes, name, needed))
        }
        _ => Ok(()),
    }
}

/// The name and size, tag included, of the largest of the chosen messages.
fn largest(
    messages: &[Descriptor],
    chosen: impl Fn(&Descriptor) -> bool,
) -> Option<(&'static str, usize)> {
    (messages.iter().zip(wire_tags(messages)))
        .filter(|(message, _)| chosen(message))
        .map(|(message, tag)| {
            (message.name, message.max_size.saturating_add(varint::len(tag.into())))
        })
        .max_by_key(|&(_, size)| size)
}

fn never_fits(setting: &'static str, value: usize, name: &str, size: usize) -> ConfigError {
    ConfigError::setting(setting, format!("is {value}, but `{name}` can take {size} bytes"))
}
