//! The entries of a catalog.

use serde::Serialize;

use super::shape::FieldShape;
use super::{Delivery, Descriptor, Route};

/// The version of the catalog's JSON. It changes only if an older reader would misread the result.
pub(super) const FORMAT: u32 = 1;

/// An event or a command.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(super) struct Message {
    pub(super) name: String,
    pub(super) delivery: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) per_second: Option<u32>,
    pub(super) fields: Vec<FieldShape>,
}

/// Which of the catalog's two lists a message is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Direction {
    Event,
    Command,
}

impl Direction {
    pub(super) fn noun(self) -> &'static str {
        match self {
            Self::Event => "event",
            Self::Command => "command",
        }
    }
}

pub(super) fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("a catalog has no map whose keys are not strings")
}

pub(super) fn messages(descriptors: &[Descriptor]) -> Vec<Message> {
    let mut messages: Vec<Message> = descriptors.iter().map(message).collect();
    messages.sort_by(|a, b| a.name.cmp(&b.name));
    messages
}

fn message(descriptor: &Descriptor) -> Message {
    let delivery = match descriptor.delivery {
        Delivery::BestEffort => "best_effort",
        Delivery::Reliable => "reliable",
        Delivery::Unreliable => "unreliable",
    };
    Message {
        name: descriptor.name.to_owned(),
        delivery: delivery.to_owned(),
        per_second: match descriptor.route {
            Route::Server { per_second } => per_second,
            _ => None,
        },
        fields: FieldShape::all(descriptor.fields),
    }
}

/// The tag of the message called `name`, in one of a catalog's lists.
pub(super) fn tag_of(messages: &[Message], name: &str) -> Option<usize> {
    messages.binary_search_by(|message| message.name.as_str().cmp(name)).ok()
}

/// The tag of each of a set's variants, in variant order.
pub(crate) fn wire_tags(descriptors: &[Descriptor]) -> Vec<u32> {
    let mut names: Vec<&str> = descriptors.iter().map(|descriptor| descriptor.name).collect();
    names.sort_unstable();
    descriptors
        .iter()
        .map(|descriptor| names.partition_point(|name| *name < descriptor.name) as u32)
        .collect()
}
