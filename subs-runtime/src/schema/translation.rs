//! Reads and writes by a server's catalog, where that differs from the client's own.

use super::catalog::{Catalog, Message, tag_of};
use super::shape::Quoted;
use super::{EventSet, Incompatible, decode, skip};
use crate::codec::{DecodeCause, DecodeError, EntityId, Reader, varint};

/// What a client with given sets of events and commands needs to talk to one server.
#[derive(Debug)]
pub(crate) struct Translation {
    /// By the server's tag.
    events: Vec<EventPlan>,
    /// By the client's variant index; `None` if the server lacks the command.
    commands: Vec<Option<CommandPlan>>,
}

#[derive(Debug)]
struct EventPlan {
    sent: Message,
    /// The client's variant, if it has the event.
    index: Option<usize>,
    /// How many fields both sides have. The server's others are skipped.
    shared_fields: usize,
}

#[derive(Debug)]
struct CommandPlan {
    tag: u32,
    /// The server's form of the command, if that lacks some of the client's fields.
    shorter: Option<Message>,
}

/// An event on the wire does not match the catalog that came with it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum ReadError {
    #[error("cannot read an event's tag: {0}")]
    Tag(DecodeCause),
    #[error("the catalog has no event with the tag {0}")]
    UnknownTag(u64),
    #[error(transparent)]
    Decode(DecodeError),
    #[error(
        "cannot skip event {}, field {}: {cause}",
        Quoted(event),
        Quoted(field)
    )]
    Skip {
        event: String,
        field: String,
        cause: DecodeCause,
    },
    #[error("cannot read event {}: {cause}", Quoted(event))]
    End { event: String, cause: DecodeCause },
}

impl Translation {
    pub(crate) fn new<E: EventSet, C: EventSet>(server: Catalog) -> Result<Self, Incompatible> {
        server.check_client(&Catalog::of::<E, C>())?;

        let commands = C::DESCRIPTORS.iter().map(|ours| {
            let tag = tag_of(&server.commands, ours.name)?;
            let theirs = &server.commands[tag];
            let shorter = (theirs.fields.len() < ours.fields.len()).then(|| theirs.clone());
            Some(CommandPlan {
                tag: tag as u32,
                shorter,
            })
        });
        let events = server.events.into_iter().map(|sent| {
            let index = E::DESCRIPTORS
                .iter()
                .position(|ours| ours.name == sent.name);
            let our_fields = index.map_or(0, |index| E::DESCRIPTORS[index].fields.len());
            EventPlan {
                index,
                shared_fields: our_fields.min(sent.fields.len()),
                sent,
            }
        });
        Ok(Self {
            events: events.collect(),
            commands: commands.collect(),
        })
    }

    /// Reads one tag and event off the front of `bytes`. Gives the tag, and `None` for an event
    /// that `E` does not have.
    #[inline]
    pub(crate) fn read_event<E: EventSet>(
        &self,
        bytes: &mut &[u8],
        resolve: &dyn Fn(u64) -> EntityId,
    ) -> Result<(usize, Option<E>), ReadError> {
        let tag = varint::read(bytes).map_err(ReadError::Tag)?;
        let plan = usize::try_from(tag)
            .ok()
            .and_then(|tag| self.events.get(tag));
        let Some(plan) = plan else {
            return Err(ReadError::UnknownTag(tag));
        };

        let mut reader = Reader::with_entities(bytes, resolve);
        let event = plan
            .index
            .map(|index| decode::<E>(index, &mut reader, plan.shared_fields));
        let event = event.transpose().map_err(ReadError::Decode)?;
        // Where both sides have the same layout, the generated decoder has done all the work.
        if plan.shared_fields < plan.sent.fields.len() {
            plan.skip_unshared(&mut reader)?;
        }
        let rest = reader.finish().map_err(|cause| ReadError::End {
            event: plan.sent.name.clone(),
            cause,
        })?;
        *bytes = &bytes[bytes.len() - rest.len()..];
        Ok((tag as usize, event))
    }

    /// How many events the server has; every tag is below this.
    pub(crate) fn event_count(&self) -> usize {
        self.events.len()
    }

    /// The server's tag for the client's command `index`, if the server has it.
    pub(crate) fn command_tag(&self, index: usize) -> Option<u32> {
        self.commands[index].as_ref().map(|plan| plan.tag)
    }

    /// Cuts the fields that an older server lacks from command `index`, which is `out[start..]`.
    pub(crate) fn trim_command(&self, index: usize, out: &mut Vec<u8>, start: usize) {
        let Some(CommandPlan {
            shorter: Some(theirs),
            ..
        }) = &self.commands[index]
        else {
            return;
        };
        let mut reader = Reader::new(&out[start..]);
        skip::fields(&theirs.fields, &mut reader)
            .expect("the command was encoded with these very layouts");
        let (len, open_byte) = (reader.position(), reader.open_byte());
        out.truncate(start + len);
        // A cut field may have put bits in a byte that stays.
        if let Some((at, used_bits @ ..8)) = open_byte {
            out[start + at] &= (1 << used_bits) - 1;
        }
    }
}

impl EventPlan {
    fn skip_unshared(&self, reader: &mut Reader<'_>) -> Result<(), ReadError> {
        self.sent.fields[self.shared_fields..]
            .iter()
            .try_for_each(|field| {
                skip::value(&field.layout, reader).map_err(|cause| ReadError::Skip {
                    event: self.sent.name.clone(),
                    field: field.name.clone(),
                    cause,
                })
            })
    }
}
