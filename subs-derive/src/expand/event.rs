//! `impl NetEvent`, which a state has too.

use proc_macro2::{Literal, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{DeriveInput, Ident, Lit, Member};

use super::scope::{Scope, impl_parameters};
use super::slots::{self, Slots, Slotted};
use crate::arguments::{Keyed, literal};
use crate::model::{Event, Record};
use crate::route::{Kind, Radius, Role, Route};

pub(crate) fn event(event: &Event, source: String) -> TokenStream {
    let mut scope = Scope::new(event.input, source, &event.options);
    let mut slots = Slots::new(&mut scope);
    let fields =
        event.record.as_ref().map_or_else(Vec::new, |record| slots.add(&mut scope, record, true));
    let reply = event.reply.as_ref().and_then(|reply| slots.add(&mut scope, reply, false).pop());
    let position = event.options.position.as_ref().map(|position| &position.value);
    let fill_address =
        event.route.as_ref().and_then(|route| fill_address(&mut scope, &fields, route, position));

    let Scope { subs, writer, reader, .. } = &scope;
    let sent = scope.fresh("sent");
    let (name, described) = (event.wire_name(), slots::described(&fields));
    let (route, delivery) = (route_value(&scope, event.route.as_ref()), delivery(event));
    let mut writes = slots::write_struct(&scope, &fields, &quote!(write));
    if event.route.is_none() {
        // A misspelt route is left to rustc. If it accepts the attribute after all, this stops the build.
        writes.extend(quote!(const { #subs::no_route() }));
    }
    let rate = event
        .route
        .as_ref()
        .and_then(|route| route.per_second.as_ref())
        .filter(|_| !scope.is_generic());
    let check_rate = rate.filter(|rate| literal(&rate.value).is_none()).map(|rate| {
        let check = scope.call_at("check_rate", scope.without_self(&rate.value), &rate.value);
        quote!(const _: () = #check;)
    });
    let read = match &event.record {
        Some(record) => read(&scope, record, &fields, &sent),
        None => quote!(#subs::refused()),
    };
    let header = scope.impl_header(quote!(#subs::NetEvent));
    let slots = slots.into_items(&scope);
    let mut descriptor =
        quote!(#subs::descriptor(#name, #route, #subs::Delivery::#delivery, #described));
    if let Some(reply) = &reply {
        let field =
            reply.travelling().map_or_else(|| quote!(#subs::REFUSED), |slot| quote!(#slot.field));
        descriptor = quote!(#subs::with_reply(#descriptor, &[#field]));
    }
    let request = reply.map(|reply| request(&scope, &reply));
    let senders = senders(event).iter().map(|name| {
        let name = Ident::new(name, Span::call_site());
        let header = scope.impl_header(quote!(#subs::#name));
        quote!(#header {})
    });
    scope.wrap(quote! {
        #slots
        #check_rate
        #header {
            const DESCRIPTOR: #subs::Descriptor = #descriptor;

            #[inline(always)]
            fn write_fields(&self, #writer: &mut #subs::Writer<'_>) {
                #writes
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn read_fields(#reader: &mut #subs::Reader<'_>, #sent: #subs::usize) -> #subs::Decoded<Self> {
                #subs::Ok(#read)
            }

            #fill_address
        }
        #(#senders)*
        #request
    })
}

fn request(scope: &Scope, reply: &Slotted) -> TokenStream {
    let Scope { subs, writer, reader, .. } = scope;
    let (header, value) = (scope.impl_header(quote!(#subs::NetRequest)), scope.fresh("reply"));
    let ty = &reply.field.syntax.ty;
    let (write, read) = match reply.travelling() {
        Some(slot) => (quote!(#slot.write(#value, #writer);), quote!(#slot.read(#reader))),
        None => (quote!(let _ = (#value, #writer);), quote!(let _ = #reader; #subs::refused())),
    };
    quote! {
        #header {
            type Reply = #ty;

            #[inline]
            fn write_reply(#value: &Self::Reply, #writer: &mut #subs::Writer<'_>) {
                #write
            }

            #[inline]
            fn read_reply(#reader: &mut #subs::Reader<'_>) -> #subs::Decoded<Self::Reply> {
                #read
            }
        }
    }
}

/// The traits that say which call may send it.
fn senders(event: &Event) -> &'static [&'static str] {
    match (event.role, event.route.as_ref().map(|route| route.kind)) {
        // Every call takes it, so that the one error stays one.
        _ if event.is_role_unclear => &["ToClients", "ToSession", "ToServer", "NetState"],
        (Role::State, _) => &["NetState"],
        (Role::Event, Some(Kind::Session)) => &["ToSession"],
        (Role::Event, _) if event.reply.is_some() => &[],
        (Role::Event, Some(Kind::Server)) => &["ToServer"],
        (Role::Event, _) => &["ToClients"],
    }
}

/// The impl of a route attribute, which compiles only beside a derive.
pub(crate) fn routed(input: &DeriveInput, runtime: &TokenStream) -> TokenStream {
    let mut generics = input.generics.clone();
    if !generics.params.is_empty() {
        generics.make_where_clause().predicates.push(syn::parse_quote!(Self: #runtime::NetEvent));
    }
    let (name, (_, arguments, where_clause)) = (&input.ident, generics.split_for_impl());
    let parameters = impl_parameters(&generics);
    let is_deprecated = input.attrs.iter().any(|attribute| attribute.path().is_ident("deprecated"));
    let allow = is_deprecated.then(|| quote!(#[allow(deprecated)]));
    quote! {
        #allow
        impl #parameters #runtime::__private::Routed for #name #arguments #where_clause {}
    }
}

fn read(scope: &Scope, record: &Record, fields: &[Slotted], sent: &Ident) -> TokenStream {
    let reader = &scope.reader;
    let mut travelling = 0;
    let parts = fields.iter().map(|slotted| {
        let field = slotted.field;
        let Some(slot) = slotted.travelling() else {
            return slots::absent(scope, field);
        };
        travelling += 1;
        if field.options.default.is_none() {
            return quote!(#slot.read(#reader)?);
        }
        let (position, absent) =
            (Literal::usize_unsuffixed(travelling - 1), slots::absent(scope, field));
        quote!(if #sent > #position { #slot.read(#reader)? } else { #absent })
    });
    slots::assemble(record, parts)
}

fn route_value(scope: &Scope, route: Option<&Route>) -> TokenStream {
    let subs = &scope.subs;
    let Some(route) = route else {
        return quote!(#subs::Route::Broadcast);
    };
    match (route.kind, &route.per_second) {
        (Kind::Near, _) => quote!(#subs::Route::Near),
        (Kind::Known, _) => quote!(#subs::Route::Known),
        (Kind::Owner, _) => quote!(#subs::Route::Owner),
        (Kind::Group, _) => quote!(#subs::Route::Group),
        (Kind::Session, _) => quote!(#subs::Route::Session),
        (Kind::Broadcast, _) => quote!(#subs::Route::Broadcast),
        (Kind::Server, None) => quote!(#subs::TO_SERVER),
        (Kind::Server, Some(Keyed { value: rate, .. })) => quote!(#subs::to_server(#rate)),
    }
}

fn delivery(event: &Event) -> TokenStream {
    match (&event.options.reliable, &event.options.unreliable) {
        _ if event.role == Role::State => quote!(State),
        (Some(_), _) => quote!(Reliable),
        (None, Some(_)) => quote!(Unreliable),
        (None, None) => quote!(BestEffort),
    }
}

/// How a route sees a field that says `entity` or `via`.
#[derive(Clone, Copy, PartialEq)]
enum Seen {
    Converted,
    AsDeclared,
}

fn fill_address(
    scope: &mut Scope,
    fields: &[Slotted],
    route: &Route,
    position: Option<&Member>,
) -> Option<TokenStream> {
    let address = scope.claim("address");
    let subject = match route.kind {
        Kind::Near if route.space.is_some() => ("PointInSpace", Seen::Converted),
        Kind::Near => ("PointOrEntity", Seen::Converted),
        Kind::Group => ("OneGroup", Seen::AsDeclared),
        _ => ("Entities", Seen::Converted),
    };
    let mut parts: Vec<_> = route.subjects.iter().map(|member| (member, subject)).collect();
    let mut constant_radius = None;
    match route.radius.as_ref().map(|radius| &radius.value) {
        Some(Radius::Field(member)) => parts.push((member, ("Radius", Seen::AsDeclared))),
        Some(Radius::Constant(radius)) => {
            let radius = match literal(radius) {
                Some((Lit::Int(whole), _)) => {
                    syn::LitFloat::new(&format!("{}.0", whole.base10_digits()), whole.span())
                        .into_token_stream()
                }
                Some(_) => radius.to_token_stream(),
                None => quote!(const { #radius }),
            };
            constant_radius = Some(quote!(#address.radius(#radius);));
        }
        None => {}
    }
    parts.extend(position.map(|position| (position, ("Position", Seen::Converted))));
    parts.extend(route.space.iter().map(|space| (&space.value, ("Space", Seen::AsDeclared))));
    parts.extend(route.except.iter().map(|except| (&except.value, ("OneEntity", Seen::Converted))));

    let statements: Vec<_> = (parts.into_iter())
        .filter_map(|(member, (role, seen))| {
            route_field(scope, fields, member, role, seen, &address)
        })
        .chain(constant_radius)
        .collect();
    let subs = &scope.subs;
    (!statements.is_empty()).then(|| {
        quote! {
            #[inline]
            fn fill_address(&self, #address: &mut #subs::Address<'_>) {
                #(#statements)*
            }
        }
    })
}

/// Hands one field to the runtime's trait `role`, whose error underlines `member` in the route.
fn route_field(
    scope: &mut Scope,
    fields: &[Slotted],
    member: &Member,
    role: &str,
    seen: Seen,
    address: &Ident,
) -> Option<TokenStream> {
    let Slotted { field, slot } =
        fields.iter().find(|slotted| slotted.field.is_named_by(member))?;
    if field.is_refused {
        return None;
    }
    let converted = slots::element_type(scope, field).filter(|_| seen == Seen::Converted);
    let ty = converted.clone().unwrap_or_else(|| field.syntax.ty.to_token_stream());
    let (subs, role) = (scope.subs.clone(), Ident::new(role, Span::call_site()));
    scope.require(|_| quote!(#ty: #subs::#role));

    // These tokens lie over the field's name in the route, where an error then points.
    let route = quote_spanned!(member.span()=> <_ as #subs::#role>::route);
    let (value, element) = (slots::borrow(scope, &field.member), scope.fresh("element"));
    Some(match converted {
        Some(_) => quote!(#slot.visit(#value, |#element| #route(#element, #address));),
        None => quote!(#route(#value, #address);),
    })
}
