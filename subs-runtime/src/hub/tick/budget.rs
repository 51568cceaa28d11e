//! Divides a frame's size cap among its blocks, and refuses a schema that could never fit.

use crate::codec::varint;
use crate::config::{Config, ConfigError};
use crate::schema::{Delivery, Descriptor, Route, wire_tags};
use crate::wire::block::{COUNTED_HEADER_LEN, HEADER_LEN};
use crate::wire::commands::MAX_REQUEST_ID_LEN;
use crate::wire::message::NUMBERED_LEN;
use crate::wire::record::{MAX_NET_ID, MAX_PARTS, PartHead};

/// What a frame has for state. There is always room for the next event beside it.
#[derive(Clone, Copy)]
pub(crate) struct StateRoom {
    /// For the contents of the raw block.
    pub raw: usize,
    /// For entries, changes and exits, with their blocks' headers.
    pub typed: usize,
}

impl StateRoom {
    pub(crate) fn new(config: &Config, set: &[Descriptor]) -> Result<Self, ConfigError> {
        let room = room_beside_events(config, set)?;
        let Some((name, entry)) = largest_entry(set) else {
            return Ok(Self { raw: room, typed: 0 });
        };
        let refuse = |setting: &'static str, value: usize, needed: usize| {
            let problem = format!(
                "is {value}, but must be {needed} for an entity with every state at its largest; the largest is `{name}`"
            );
            Err(ConfigError::setting(setting, problem))
        };
        // `VIEW_COMPLETE` stands outside the budget.
        let needed = entry.saturating_add(HEADER_LEN);
        if needed > room {
            let cap = config.max_frame_bytes;
            return refuse("max_frame_bytes", cap, (cap - room).saturating_add(needed));
        }
        if entry > config.max_state_bytes {
            return refuse("max_state_bytes", config.max_state_bytes, entry);
        }
        let room = room - HEADER_LEN;
        let typed = config.max_state_bytes.min(entry.max(room / 2));
        Ok(Self { raw: room - typed, typed })
    }
}

/// The name of the largest state, and the size of a block with one entry at its largest.
fn largest_entry(set: &[Descriptor]) -> Option<(&'static str, usize)> {
    let part = |(state, tag): (&Descriptor, u32)| {
        let head = PartHead { tag: tag.into(), is_removal: false, has_next: true };
        (state.max_size.saturating_add(varint::len(head.to_wire())), state.name)
    };
    let states = set.iter().zip(wire_tags(set)).filter(|(message, _)| message.is_state());
    let mut parts: Vec<(usize, &'static str)> = states.map(part).collect();
    parts.sort_unstable_by(|one, other| other.cmp(one));
    let sizes = parts.iter().take(MAX_PARTS).map(|&(size, _)| size);
    Some((
        parts.first()?.1,
        sizes.fold(HEADER_LEN + varint::len(MAX_NET_ID), usize::saturating_add),
    ))
}

fn room_beside_events(config: &Config, events: &[Descriptor]) -> Result<usize, ConfigError> {
    let mut reserved = NUMBERED_LEN + 2 * COUNTED_HEADER_LEN + HEADER_LEN;
    let mut needs = String::from("its headers");
    if let Some((name, size)) = largest(events, |event| event.delivery == Delivery::Unreliable) {
        if size > config.max_snapshot_bytes {
            return Err(never_fits("max_snapshot_bytes", config.max_snapshot_bytes, name, size));
        }
        reserved += HEADER_LEN + config.max_snapshot_bytes;
        needs += &format!(", `max_snapshot_bytes` ({})", config.max_snapshot_bytes);
    }
    let is_ordered =
        |event: &Descriptor| matches!(event.delivery, Delivery::BestEffort | Delivery::Reliable);
    if let Some((name, size)) = largest(events, is_ordered) {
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
            let id = if message.is_request() { MAX_REQUEST_ID_LEN } else { 0 };
            (message.name, message.max_size.saturating_add(varint::len(tag.into()) + id))
        })
        .max_by_key(|&(_, size)| size)
}

fn never_fits(setting: &'static str, value: usize, name: &str, size: usize) -> ConfigError {
    ConfigError::setting(setting, format!("is {value}, but `{name}` can take {size} bytes"))
}
