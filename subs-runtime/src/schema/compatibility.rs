//! Whether a client and a server with different catalogs understand each other.

use std::fmt;

use super::message::{Direction, Message, tag_of};
use super::shape::{FieldShape, Quoted, Shape, VariantShape};

/// A client and a server disagree about an event, state or command that both have.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct Incompatible {
    direction: Direction,
    event: String,
    field: String,
    problem: String,
}

impl fmt::Display for Incompatible {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} {}", self.direction.noun(), Quoted(&self.event))?;
        if !self.field.is_empty() {
            write!(formatter, ", field {}", Quoted(&self.field))?;
        }
        write!(formatter, ": {}", self.problem)
    }
}

impl Incompatible {
    /// The wire name of the event, state or command.
    #[must_use]
    pub fn event(&self) -> &str {
        &self.event
    }

    /// The field at fault. Inside a struct, tuple or enum it is a path, such as `loot.Gold.amount`.
    /// It is empty if one side has an event where the other has a state.
    #[must_use]
    pub fn field(&self) -> &str {
        &self.field
    }
}

/// Checks that none of the `client`'s messages is in another of the `server`'s lists.
pub(super) fn check_absent(
    ours: Direction,
    client: &[Message],
    theirs: Direction,
    server: &[Message],
) -> Result<(), Incompatible> {
    match client.iter().find(|message| tag_of(server, &message.name).is_some()) {
        Some(message) => Err(Incompatible {
            direction: ours,
            event: message.name.clone(),
            field: String::new(),
            problem: format!("the server has it among its {}s", theirs.noun()),
        }),
        None => Ok(()),
    }
}

/// Compares the messages that both lists have.
pub(super) fn check(
    direction: Direction,
    server: &[Message],
    client: &[Message],
) -> Result<(), Incompatible> {
    for ours in client {
        let Some(tag) = tag_of(server, &ours.name) else {
            continue;
        };
        let theirs = &server[tag];
        let fields = message(direction, &theirs.fields, &ours.fields);
        fields.and_then(|()| reply(theirs.reply.as_ref(), ours.reply.as_ref())).map_err(
            |difference| Incompatible {
                direction,
                event: ours.name.clone(),
                field: difference.path.join("."),
                problem: difference.problem,
            },
        )?;
    }
    Ok(())
}

struct Difference {
    path: Vec<String>,
    problem: String,
}

impl Difference {
    fn new(problem: impl Into<String>) -> Self {
        Self { path: Vec::new(), problem: problem.into() }
    }

    fn inside(mut self, name: &str) -> Self {
        self.path.insert(0, name.to_owned());
        self
    }
}

fn message(
    direction: Direction,
    server: &[FieldShape],
    client: &[FieldShape],
) -> Result<(), Difference> {
    shared_fields(server, client)?;
    if let Some(field) = client.iter().skip(server.len()).find(|field| !field.default) {
        let problem = "only the client has it, so it must say `#[field(default)]`";
        return Err(Difference::new(problem).inside(&field.name));
    }
    match server.get(client.len()) {
        // A server reads commands by its own catalog alone: it never sees the client's.
        Some(field) if direction == Direction::Command => {
            let problem =
                "only the server has it, so the client cannot send it; add a new command instead";
            Err(Difference::new(problem).inside(&field.name))
        }
        _ => Ok(()),
    }
}

/// A client that has no reply for a request gets none.
fn reply(server: Option<&Shape>, client: Option<&Shape>) -> Result<(), Difference> {
    match (server, client) {
        (_, None) => Ok(()),
        (None, Some(_)) => Err(Difference::new("only the client has it, so none would ever come")),
        (Some(server), Some(client)) => shape(server, client),
    }
    .map_err(|difference| difference.inside("reply"))
}

/// Compares fields as far as the shorter list goes.
fn shared_fields(server: &[FieldShape], client: &[FieldShape]) -> Result<(), Difference> {
    server.iter().zip(client).try_for_each(|(server, client)| {
        if server.name == client.name {
            shape(&server.layout, &client.layout)
        } else {
            Err(Difference::new(format!("the server has {} in its place", Quoted(&server.name))))
        }
        .map_err(|difference| difference.inside(&client.name))
    })
}

fn nested_fields(server: &[FieldShape], client: &[FieldShape]) -> Result<(), Difference> {
    shared_fields(server, client)?;
    let Some((side, field)) = first_unshared(server, client) else {
        return Ok(());
    };
    let problem = format!(
        "only the {side} has it; fields can be appended to an event, but not to a value inside one"
    );
    Err(Difference::new(problem).inside(&field.name))
}

fn variants(server: &[VariantShape], client: &[VariantShape]) -> Result<(), Difference> {
    for (server, client) in server.iter().zip(client) {
        if server.name != client.name {
            return Err(Difference::new(format!(
                "the server has the variant {} where the client has {}",
                Quoted(&server.name),
                Quoted(&client.name)
            )));
        }
        nested_fields(&server.fields, &client.fields)
            .map_err(|difference| difference.inside(&client.name))?;
    }
    let Some((side, variant)) = first_unshared(server, client) else {
        return Ok(());
    };
    Err(Difference::new(format!("only the {side} has the variant {}", Quoted(&variant.name))))
}

/// The first item past the end of the shorter list, and whose it is.
fn first_unshared<'a, T>(server: &'a [T], client: &'a [T]) -> Option<(&'static str, &'a T)> {
    let on_server = server.get(client.len()).map(|item| ("server", item));
    on_server.or(client.get(server.len()).map(|item| ("client", item)))
}

fn shape(server: &Shape, client: &Shape) -> Result<(), Difference> {
    match (server, client) {
        (Shape::List { max: a, item: server }, Shape::List { max: b, item: client })
        | (Shape::Array { len: a, item: server }, Shape::Array { len: b, item: client })
            if a == b =>
        {
            shape(server, client)
        }
        (Shape::Option { item: server }, Shape::Option { item: client }) => shape(server, client),
        (Shape::Tuple { items: server }, Shape::Tuple { items: client })
            if server.len() == client.len() =>
        {
            server.iter().zip(client).enumerate().try_for_each(|(index, (server, client))| {
                shape(server, client).map_err(|difference| difference.inside(&index.to_string()))
            })
        }
        (Shape::Struct { fields: server }, Shape::Struct { fields: client }) => {
            nested_fields(server, client)
        }
        (Shape::Enum { variants: server }, Shape::Enum { variants: client }) => {
            variants(server, client)
        }
        // Their parameters were not read, so two that look alike may differ.
        (Shape::Unknown { .. }, Shape::Unknown { .. }) => {
            Err(Difference::new(format!("comparing {server} takes a later version of subs")))
        }
        _ if server == client => Ok(()),
        _ => Err(Difference::new(format!("the server has {server}, the client has {client}"))),
    }
}
