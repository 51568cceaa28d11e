//! Finds the mistakes that syntax alone shows.

use std::collections::HashMap;

use proc_macro2::{Span, TokenStream};
use quote::ToTokens;
use syn::{Data, GenericArgument, Ident, Member, PathArguments, Type, Visibility};

use crate::arguments::Keyed;
use crate::errors::{Errors, suggest};
use crate::model::{Container, Event, Field, Record, Set, Value, member_name, peel};
use crate::options::{Ignore, NetOptions};
use crate::route::{self, Kind, Role, Route, STATE_ROUTES};

pub(crate) fn event(event: &mut Event, errors: &mut Errors) {
    let Event { role, input, options, route, is_role_unclear, record, reply } = event;
    let Some(record) = record else {
        let (keyword, message) = match &input.data {
            data if *role == Role::State => (
                keyword(data),
                "a state is a struct: to send an enum, derive `NetValue` for it and put it in a field",
            ),
            Data::Enum(data) => (
                data.enum_token.to_token_stream(),
                "an event is a struct: to send this enum, derive `NetValue` and put it in a field; to register events, derive `EventSet`",
            ),
            data => (
                keyword(data),
                "an event is a struct, and a union cannot travel: use an enum that derives `NetValue` as a field",
            ),
        };
        return errors.add(keyword, message);
    };
    if route.is_none() && !route::has_misspelt(&input.attrs) {
        let message = match role {
            Role::Event => "this event has no route: below the derive, add one of `#[route_near(point)]`, `#[route_to_known(entity)]`, `#[route_to_owner(entity)]`, `#[route_to_group(group)]`, `#[route_to_session]`, `#[broadcast]` or `#[route_to_server]`".to_owned(),
            Role::State => format!("this state has no route: below the derive, add one of {STATE_ROUTES}"),
        };
        errors.add(&input.ident, message);
    }
    let earlier_errors = errors.count();
    delivery(options, *role, route.as_ref(), errors);
    if let Some(position) = options.position.take_if(|_| *role == Role::Event) {
        errors.add(
            position.key,
            "`position` places a state's entity: derive `NetState`, or route this event with `#[route_near(field)]`",
        );
    }
    *is_role_unclear |= errors.count() > earlier_errors;
    let position = options.position.as_ref().map(|position| &position.value);
    let routed = || route.iter().flat_map(Route::members).chain(position);
    for field in &mut record.fields {
        let is_routed = routed().any(|member| field.is_named_by(member));
        refuse_on_error(field, errors, |field, errors| {
            field_options(field, is_routed, errors);
            field_type(field, &input.ident, errors);
            explicit_visibility(field, &input.vis, errors);
        });
    }
    for field in reply.iter_mut().flat_map(|reply| &mut reply.fields) {
        refuse_on_error(field, errors, reply_field);
    }
    distinct_field_names(record, errors);
    routed().for_each(|member| field_exists(member, &input.ident, &record.fields, errors));
    single_fields(route.as_ref(), position, &mut record.fields, errors);
}

pub(crate) fn value(value: &mut Value, errors: &mut Errors) {
    let Value { input, options, records, is_also_event } = value;
    match &input.data {
        Data::Union(_) => errors.add(keyword(&input.data), "a union cannot travel: use an enum"),
        Data::Enum(_) if records.is_empty() => {
            errors.add(&input.ident, "an enum without variants has no value to send: add one");
        }
        _ => {}
    }
    if !*is_also_event {
        refuse(
            &options.name,
            "a `NetValue` type's own name does not travel: remove `name`",
            errors,
        );
        refuse_message_options(options, errors);
    }
    let mut variant_names = HashMap::new();
    for record in records {
        if let (Some((ident, options)), Some(name)) = (&record.variant, record.wire_name()) {
            refuse(&options.runtime, "`crate` goes on the enum, not on a variant", errors);
            refuse_message_options(options, errors);
            if let Some(first) = variant_names.insert(name.clone(), *ident) {
                let at = options
                    .name
                    .as_ref()
                    .map_or(ident.to_token_stream(), |name| name.value.to_token_stream());
                errors.add(
                    at,
                    format!(
                        "the variant `{first}` already has the wire name `{name}`: choose another"
                    ),
                );
            }
        }
        for field in &mut record.fields {
            refuse_on_error(field, errors, |field, errors| {
                field_options(field, *is_also_event, errors);
                field_type(field, &input.ident, errors);
                if !*is_also_event {
                    event_only_options(field, errors);
                }
            });
        }
        distinct_field_names(record, errors);
    }
}

pub(crate) fn set(set: &mut Set, errors: &mut Errors) {
    let Set { input, options, variants } = set;
    if !matches!(input.data, Data::Enum(_)) {
        let message =
            "a set is an enum with one event in each variant; for an event, derive `NetEvent`";
        errors.add(keyword(&input.data), message);
    }
    let is_generic = !input.generics.params.is_empty();
    if is_generic {
        let message =
            "a set cannot be generic, since it fixes the wire: name each event's type in full";
        errors.add(&input.generics, message);
    }
    refuse_event_options(options, errors);
    let mut holders = HashMap::new();
    for variant in variants {
        let name = &variant.syntax.ident;
        refuse_event_options(&variant.options, errors);
        refuse(&variant.options.runtime, "`crate` goes on the enum, not on a variant", errors);
        let Some(event) = variant.event else {
            errors.add(
                name,
                format!("each variant of a set holds exactly one event, as in `{name}({name})`"),
            );
            continue;
        };
        if is_generic {
            variant.event = None;
        } else if let Some(first) = holders.insert(event.to_token_stream().to_string(), name) {
            errors.add(
                event,
                format!("this event is already in the set, as `{first}`: remove one variant"),
            );
            variant.event = None;
        }
    }
}

fn keyword(data: &Data) -> TokenStream {
    match data {
        Data::Struct(data) => data.struct_token.to_token_stream(),
        Data::Enum(data) => data.enum_token.to_token_stream(),
        Data::Union(data) => data.union_token.to_token_stream(),
    }
}

fn key<T>(option: &Option<Keyed<T>>) -> Option<&Ident> {
    option.as_ref().map(|option| &option.key)
}

fn refuse<T>(option: &Option<Keyed<T>>, message: &str, errors: &mut Errors) {
    if let Some(key) = key(option) {
        errors.add(key, message);
    }
}

fn refuse_message_options(options: &NetOptions, errors: &mut Errors) {
    for key in [key(&options.reliable), key(&options.unreliable)].into_iter().flatten() {
        errors.add(key, format!("`{key}` is an option of an event: put it on the event's struct"));
    }
    refuse(
        &options.position,
        "`position` is an option of a state: put it on the state's struct",
        errors,
    );
}

fn refuse_event_options(options: &NetOptions, errors: &mut Errors) {
    refuse(
        &options.name,
        "a wire name belongs to the event: put `name` on the event's struct",
        errors,
    );
    refuse_message_options(options, errors);
}

fn refuse_on_error(
    field: &mut Field,
    errors: &mut Errors,
    check: impl FnOnce(&Field, &mut Errors),
) {
    let earlier_errors = errors.count();
    check(field, errors);
    field.is_refused |= errors.count() > earlier_errors;
}

fn delivery(options: &NetOptions, role: Role, route: Option<&Route>, errors: &mut Errors) {
    if role == Role::State {
        for key in [key(&options.reliable), key(&options.unreliable)].into_iter().flatten() {
            errors.add(
                key,
                format!("a state has no delivery class, since its latest value always arrives: remove `{key}`, or derive `NetEvent` and `emit` it"),
            );
        }
    } else if let Some(route) = route.filter(|route| route.kind == Kind::Server) {
        let message = "a command is reliable unless it says `unreliable`: remove `reliable`";
        refuse(&options.reliable, message, errors);
        if route.reply.is_some() {
            let message = "an unreliable command may never arrive, so it can have no reply: remove `unreliable`, or `reply`";
            refuse(&options.unreliable, message, errors);
        }
    } else if options.reliable.is_some() {
        refuse(
            &options.unreliable,
            "an event cannot be both `reliable` and `unreliable`: keep one",
            errors,
        );
    }
}

fn field_options(field: &Field, is_routed: bool, errors: &mut Errors) {
    let options = &field.options;
    if options.ignore.is_some() {
        let for_the_wire = [
            key(&options.codec),
            key(&options.max),
            key(&options.saturate),
            key(&options.default),
            key(&options.name),
        ];
        let for_routes_too =
            [key(&options.entity), key(&options.via)].into_iter().filter(|_| !is_routed);
        for key in for_the_wire.into_iter().chain(for_routes_too).flatten() {
            errors.add(key, format!("an ignored field does not travel, so `{key}` has no effect: remove it, or `ignore`"));
        }
    } else if options.entity.is_some() {
        refuse(
            &options.codec,
            "an entity is always a varint and takes no codec: remove it",
            errors,
        );
    }
    if options.entity.is_some() {
        refuse(
            &options.via,
            "`entity` already sends this field as an `EntityId`: remove `via`, or `entity`",
            errors,
        );
    }
}

fn reply_field(field: &Field, errors: &mut Errors) {
    let options = &field.options;
    for key in
        [key(&options.ignore), key(&options.default), key(&options.name)].into_iter().flatten()
    {
        errors.add(
            key,
            format!(
                "a reply is one value that always travels, so `{key}` has no effect: remove it"
            ),
        );
    }
    if options.ignore.is_none() {
        field_options(field, false, errors);
        // A reply may be of its request's own type.
        field_type(field, &Ident::new("Self", Span::call_site()), errors);
    }
}

fn event_only_options(field: &Field, errors: &mut Errors) {
    let message =
        "only an event can gain fields, so `default` has no effect in a `NetValue`: remove it";
    refuse(&field.options.default, message, errors);
    if let Some(Keyed { key, value: Ignore::Bare }) = &field.options.ignore {
        errors.add(key, "in a `NetValue`, write `#[field(ignore)]`");
    }
}

fn field_type(field: &Field, owner: &Ident, errors: &mut Errors) {
    if field.options.ignore.is_some() {
        return;
    }
    let on_the_wire = match (&field.options.via, &field.options.entity) {
        (Some(via), _) => &via.value,
        (None, Some(_)) => return,
        (None, None) => &field.syntax.ty,
    };
    if let Some(mention) = find_mention(on_the_wire, owner) {
        errors.add(
            mention,
            format!("`{owner}` contains itself, so it has no largest size: flatten it into a `Vec` whose items refer to each other by index"),
        );
    } else if let (_, reference @ Type::Reference(_)) = peel(on_the_wire) {
        errors.add(
            reference,
            "a reference cannot be decoded: use an owned type, such as `String` or `Vec`",
        );
    }
}

/// Finds `owner` or `Self` in a type.
fn find_mention<'a>(ty: &'a Type, owner: &Ident) -> Option<&'a Type> {
    match peel(ty).1 {
        Type::Tuple(tuple) => tuple.elems.iter().find_map(|item| find_mention(item, owner)),
        element @ Type::Path(path) => {
            let last = path.path.segments.last()?;
            let is_bare = path.qself.is_none() && path.path.segments.len() == 1;
            if is_bare && (last.ident == *owner || last.ident == "Self") {
                return Some(element);
            }
            // Another generic type may hold it as a mere tag, as `Id<Self>` does.
            match &last.arguments {
                PathArguments::AngleBracketed(arguments) if last.ident == "Box" => {
                    match arguments.args.first()? {
                        GenericArgument::Type(inner) => find_mention(inner, owner),
                        _ => None,
                    }
                }
                _ => None,
            }
        }
        _ => None,
    }
}

fn explicit_visibility(field: &Field, of_struct: &Visibility, errors: &mut Errors) {
    if field.options.is_marked || is_as_visible(&field.syntax.vis, of_struct) {
        return;
    }
    errors.add(
        field.syntax.ident.as_ref().map_or(field.syntax.ty.to_token_stream(), Ident::to_token_stream),
        "this field is less visible than its struct, so say whether it is sent: add `#[field]` to send it, or `#[ignore]` to leave it out",
    );
}

fn is_as_visible(field: &Visibility, of_struct: &Visibility) -> bool {
    let scope = |visibility: &Visibility| match visibility {
        Visibility::Public(_) => "pub".to_owned(),
        Visibility::Restricted(restricted) => restricted.path.to_token_stream().to_string(),
        Visibility::Inherited => "self".to_owned(),
    };
    match (scope(field).as_str(), scope(of_struct).as_str()) {
        ("pub", _) | (_, "self") => true,
        (_, "pub") => false,
        (field, of_struct) => field == "crate" || field == of_struct,
    }
}

fn distinct_field_names(record: &Record, errors: &mut Errors) {
    if record.fields.iter().all(|field| field.options.name.is_none()) {
        return;
    }
    // Fields that keep their own names go first, so that the error is on a `name`.
    let (own, renamed): (Vec<_>, Vec<_>) = record
        .fields
        .iter()
        .filter(|field| field.travels())
        .partition(|field| field.options.name.is_none());
    let mut holders = HashMap::new();
    for field in own.into_iter().chain(renamed) {
        if let (Some(first), Some(name)) =
            (holders.insert(field.wire_name(), &field.member), &field.options.name)
        {
            let first = member_name(first);
            errors.add(
                &name.value,
                format!("the field `{first}` already has this wire name: choose another"),
            );
        }
    }
}

fn field_exists(member: &Member, owner: &Ident, fields: &[Field], errors: &mut Errors) {
    if fields.iter().any(|field| field.is_named_by(member)) {
        return;
    }
    let typed = member_name(member);
    let names: Vec<String> = fields.iter().map(|field| member_name(&field.member)).collect();
    let mut remedy = suggest(&typed, &names.iter().map(String::as_str).collect::<Vec<_>>());
    if let (Member::Unnamed(_), [_, ..]) = (member, names.as_slice()) {
        remedy = format!("its fields are `{}`", names.join("`, `"));
    }
    errors.add(member, format!("`{owner}` has no field `{typed}`: {remedy}"));
}

/// The runtime's traits judge other fields. They see a carried one an element at a time.
fn single_fields(
    route: Option<&Route>,
    position: Option<&Member>,
    fields: &mut [Field],
    errors: &mut Errors,
) {
    let mut check_single = |member: &Member, allowed: &[Container], message: &str| {
        let Some(field) = fields.iter_mut().find(|field| field.is_named_by(member)) else {
            return;
        };
        if field.is_carried()
            && !peel(&field.syntax.ty).0.iter().all(|container| allowed.contains(container))
        {
            errors.add(member, message);
            field.is_refused = true;
        }
    };
    if let Some(position) = position {
        let message = "`position` needs exactly one point, not an `Option`, array or `Vec` of them";
        check_single(position, &[], message);
    }
    let Some(route) = route else {
        return;
    };
    if let (Kind::Near, Some(subject)) = (route.kind, route.subjects.first()) {
        check_single(
            subject,
            &[],
            "`route_near` needs exactly one point or entity, not an `Option`, array or `Vec` of them",
        );
    }
    if let Some(except) = &route.except {
        check_single(
            &except.value,
            &[Container::Option],
            "`except` needs one entity, not an array or `Vec` of them",
        );
    }
}
