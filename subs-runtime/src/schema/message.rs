//! The entries of a catalog.

use serde::Serialize;

use super::shape::{FieldShape, Shape};
use super::{Delivery, Descriptor, Route};

/// The version of the catalog's JSON. It changes only if an older reader would misread the result.
pub(super) const FORMAT: u32 = 1;

/// An event, a state or a command.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(super) struct Message {
    pub(super) name: String,
    pub(super) delivery: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) per_second: Option<u32>,
    pub(super) fields: Vec<FieldShape>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) reply: Option<Shape>,
}

/// Which of the catalog's lists a message is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Direction {
    Event,
    State,
    Command,
}

impl Direction {
    pub(super) fn noun(self) -> &'static str {
        match self {
            Self::Event => "event",
            Self::State => "state",
            Self::Command => "command",
        }
    }
}

pub(super) fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("a catalog has no map whose keys are not strings")
}

/// The entries of those `descriptors` that are states, or of the others.
pub(super) fn messages(descriptors: &[Descriptor], states: bool) -> Vec<Message> {
    let chosen = descriptors.iter().filter(|descriptor| descriptor.is_state() == states);
    let mut messages: Vec<Message> = chosen.map(message).collect();
    messages.sort_by(|a, b| a.name.cmp(&b.name));
    messages
}

fn message(descriptor: &Descriptor) -> Message {
    let delivery = match descriptor.delivery {
        Delivery::BestEffort => "best_effort",
        Delivery::Reliable => "reliable",
        Delivery::Unreliable => "unreliable",
        Delivery::State => "state",
    };
    Message {
        name: descriptor.name.to_owned(),
        delivery: delivery.to_owned(),
        per_second: match descriptor.route {
            Route::Server { per_second } => per_second,
            _ => None,
        },
        fields: FieldShape::all(descriptor.fields),
        reply: FieldShape::all(descriptor.reply).pop().map(|field| field.layout),
    }
}

/// The tag of the message called `name`, in one of a catalog's lists.
pub(super) fn tag_of(messages: &[Message], name: &str) -> Option<usize> {
    messages.binary_search_by(|message| message.name.as_str().cmp(name)).ok()
}

/// The tag of each of a set's variants, in variant order. States are numbered apart.
pub(crate) fn wire_tags(descriptors: &[Descriptor]) -> Vec<u32> {
    let key = |descriptor: &Descriptor| (descriptor.is_state(), descriptor.name);
    let mut keys: Vec<(bool, &str)> = descriptors.iter().map(key).collect();
    keys.sort_unstable();
    let position = |of: (bool, &str)| keys.partition_point(|&key| key < of) as u32;
    (descriptors.iter())
        .map(|descriptor| position(key(descriptor)) - position((descriptor.is_state(), "")))
        .collect()
}
