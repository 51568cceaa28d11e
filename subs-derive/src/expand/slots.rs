//! The constant that stands for each travelling field, and the code that uses it.

use proc_macro2::{Literal, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::punctuated::Punctuated;
use syn::{Expr, Ident, Lit, Meta, Token, Type};

use super::scope::{Scope, ends, impl_parameters, placed};
use crate::arguments::literal;
use crate::codec::{Codec, Parameter};
use crate::model::{Container, Field, Record, member_name, peel};

/// Types that are known to need no `max`, which saves the compiler a check for each field.
const FIXED_SIZE: &[&str] =
    &["bool", "u8", "u16", "u32", "u64", "i8", "i16", "i32", "i64", "f32", "f64", "EntityId"];

/// The slots of one type.
pub(super) struct Slots {
    /// A local type that has the table of codecs and, for a generic type, the slots.
    holder: Ident,
    codecs: Vec<TokenStream>,
    constants: Vec<TokenStream>,
}

/// A field with the path of its slot, if it travels or a route has to convert it.
pub(super) struct Slotted<'a> {
    pub(super) field: &'a Field<'a>,
    pub(super) slot: Option<TokenStream>,
}

impl Slotted<'_> {
    /// The slot of a field that travels.
    pub(super) fn travelling(&self) -> Option<&TokenStream> {
        self.slot.as_ref().filter(|_| self.field.travels())
    }
}

impl Slots {
    pub(super) fn new(scope: &mut Scope) -> Self {
        Self { holder: scope.claim("Fields"), codecs: Vec::new(), constants: Vec::new() }
    }

    /// Adds the slots of `record`. Only an event's fields may be `default`.
    pub(super) fn add<'a>(
        &mut self,
        scope: &mut Scope,
        record: &'a Record,
        is_event: bool,
    ) -> Vec<Slotted<'a>> {
        let prefix =
            record.variant.as_ref().map_or(String::new(), |(name, _)| format!("{}_", name.unraw()));
        let slotted = record.fields.iter().map(|field| {
            let ty = &field.syntax.ty;
            let is_default = is_event && field.options.default.is_some();
            if is_default || field.options.ignore.is_some() {
                scope.require(|Scope { subs, .. }| quote!(#ty: #subs::Absent));
            }
            let is_converted = is_event && field.is_carried() && !field.is_refused;
            let slot = (field.travels() || is_converted).then(|| {
                let name =
                    scope.claim(&format!("{prefix}{}", member_name(&field.member)).to_uppercase());
                self.add_slot(scope, field, &name, is_default)
            });
            Slotted { field, slot }
        });
        slotted.collect()
    }

    fn add_slot(
        &mut self,
        scope: &mut Scope,
        field: &Field,
        name: &Ident,
        is_default: bool,
    ) -> TokenStream {
        let (subs, wire_name) = (scope.subs.clone(), field.wire_name());
        let ty = scope.without_self(&field.syntax.ty);
        let spec = codec(scope, field).map(|codec| {
            let (holder, index) =
                (self.holder(scope), Literal::usize_unsuffixed(self.codecs.len()));
            self.codecs.push(scope.without_self(codec));
            quote!(#holder, #index)
        });
        // The type is inferred, and these tokens lie over the field's, where an error then points.
        let (first, last) = ends(&field.syntax.ty);
        let (subs_at, slot_at) = (placed(&subs, first), placed(&scope.slot, first));
        let constant = Ident::new("SLOT", last);
        let element = element_type(scope, field);
        let mut slot = match (&element, spec) {
            (Some(_), spec) => {
                let (conversion, arguments) = conversion(scope, field, spec);

                scope.require(|_| quote!(#ty: #subs::#conversion<#arguments>));

                quote!(#subs_at::#conversion::<#arguments>::#constant.named(#wire_name))
            }
            (None, Some(spec)) => quote_spanned!(last=> #slot_at::coded::<#spec>(#wire_name)),
            (None, None) => quote!(#subs_at::NetValue::#constant.named(#wire_name)),
        };
        if element.is_none() {
            scope.require(|_| quote!(#ty: #subs::NetValue));
        }
        scope.has_slots = true;
        let (slot_type, element) = (&scope.slot, element.into_iter());
        let slot_type = quote!(#slot_type<#ty #(, #element)*>);
        slot.extend(is_default.then(|| quote!(.or_default())));

        if !scope.is_generic() {
            // Each check is a constant of its own, so that one failure hides no other.
            let checks = checks(scope, field, name);
            self.constants.push(quote! {
                const #name: #slot_type = #slot;
                #(const _: () = #checks;)*
            });
            return name.to_token_stream();
        }
        let local = scope.fresh("slot");
        let checks = checks(scope, field, &local);
        if !checks.is_empty() {
            slot = quote!({ let #local: #slot_type = #slot; #(#checks;)* #local });
        }
        self.constants.push(quote!(const #name: #slot_type = #slot;));
        let holder = self.holder(scope);
        quote!(<#holder>::#name)
    }

    fn holder(&self, scope: &Scope) -> TokenStream {
        let (holder, (_, arguments, _)) = (&self.holder, scope.input.generics.split_for_impl());
        quote!(#holder #arguments)
    }

    /// The items. Call it last, when every bound is known.
    pub(super) fn into_items(self, scope: &Scope) -> TokenStream {
        let Self { holder, codecs, constants } = &self;
        let (subs, name, where_clause) = (&scope.subs, &scope.input.ident, scope.where_clause());
        let parameters = impl_parameters(&scope.input.generics);
        let (_, arguments, _) = scope.input.generics.split_for_impl();
        let own_where_clause = scope.own_where_clause();
        let table = (!codecs.is_empty()).then(|| {
            quote! {
                impl #parameters #subs::Codecs for #holder #arguments #own_where_clause {
                    const CODECS: &'static [#subs::Codec] = &[#(#codecs),*];
                }
            }
        });
        if scope.is_generic() {
            return quote! {
                struct #holder #parameters (#subs::PhantomData<#name #arguments>) #own_where_clause;
                #table
                impl #parameters #holder #arguments #where_clause { #(#constants)* }
            };
        }
        let holder = table.is_some().then(|| quote!(struct #holder;));
        quote!(#holder #table #(#constants)*)
    }
}

/// What the elements of a field with `entity` or `via` become.
pub(super) fn element_type(scope: &Scope, field: &Field) -> Option<TokenStream> {
    let subs = &scope.subs;
    match &field.options.via {
        Some(via) => Some(scope.without_self(&via.value)),
        None => field.is_carried().then(|| quote!(#subs::EntityId)),
    }
}

/// The runtime's trait that makes the slot of a field with `entity` or `via`, and its arguments.
fn conversion(
    scope: &Scope,
    field: &Field,
    spec: Option<TokenStream>,
) -> (TokenStream, TokenStream) {
    let subs = &scope.subs;
    let mapper = field.options.entity.as_ref().and_then(|entity| entity.value.as_ref());
    let (name, argument) = match (&field.options.via, mapper) {
        (Some(via), _) => (quote!(TravelsVia), Some(&via.value)),
        (None, Some(_)) => (quote!(MappedBy), mapper),
        (None, None) => (quote!(EntityHandle), None),
    };
    let containers = peel(&field.syntax.ty).0;
    // An error points at the first argument, which after a bare `entity` is this one.
    let at = field.options.entity.as_ref().map_or_else(Span::call_site, |entity| entity.key.span());
    let subs_at = placed(subs, at);
    let depth = containers
        .iter()
        .fold(quote_spanned!(at=> ()), |inner, _| quote_spanned!(at=> #subs_at::Each<#inner>));
    let argument = argument.map(|argument| scope.without_self(argument)).into_iter();
    let spec = spec.map_or(quote!(#subs::Exact), |spec| quote!(#subs::Nth<#spec>));
    (name, quote!(#(#argument,)* #depth, #spec))
}

/// The field's entry in the table of codecs, if it needs one.
fn codec(scope: &Scope, field: &Field) -> Option<TokenStream> {
    let (subs, options) = (&scope.subs, &field.options);
    let mut codec = match &options.codec {
        Some(codec) => codec_value(scope, &codec.value),
        None if options.max.is_some() => quote!(#subs::EXACT),
        None => return None,
    };
    if let Some(max) = &options.max {
        let max = &max.value;
        codec = quote!(#subs::Codec::max(#codec, #max));
    }
    if options.saturate.is_some() {
        codec = quote!(#subs::Codec::saturate(#codec));
    }
    Some(codec)
}

fn codec_value(scope: &Scope, codec: &Codec) -> TokenStream {
    let Some(built_in) = &codec.built_in else {
        return codec.expr.to_token_stream();
    };
    let (subs, name) = (&scope.subs, &built_in.name);
    if built_in.arguments.is_empty() {
        return quote!(#subs::#name);
    }
    // Bounds may be constants of the field's own type, whichever that is.
    let arguments = built_in.arguments.iter().map(|(parameter, argument)| {
        match (parameter, literal(argument)) {
            (Parameter::Float, Some((Lit::Float(number), _))) if number.suffix().is_empty() => {
                quote!(#argument)
            }
            (Parameter::Float, _) => quote!(#subs::same(#argument) as #subs::f64),
            (Parameter::Integer, _) if !is_untyped(argument) => {
                quote!(#subs::integer(#argument) as #subs::i128)
            }
            _ => quote!(#argument),
        }
    });
    quote!(#subs::#name(#(#arguments),*))
}

/// Whether `expr` is made of bare literals, which take the type that they are given.
fn is_untyped(expr: &Expr) -> bool {
    match expr {
        Expr::Lit(literal) => literal.lit.suffix().is_empty(),
        Expr::Group(group) => is_untyped(&group.expr),
        Expr::Paren(paren) => is_untyped(&paren.expr),
        Expr::Unary(unary) => is_untyped(&unary.expr),
        Expr::Binary(binary) => is_untyped(&binary.left) && is_untyped(&binary.right),
        _ => false,
    }
}

/// The compile-time checks of one field, each placed on what it may find fault with.
fn checks(scope: &Scope, field: &Field, slot: &Ident) -> Vec<TokenStream> {
    let options = &field.options;
    let check = |function: &str, at: &dyn ToTokens| scope.call_at(function, quote!(&#slot), at);
    let mut checks = Vec::new();
    checks.extend(options.codec.as_ref().map(|codec| check("check_codec", &codec.value.expr)));
    match &options.max {
        Some(max) => checks.push(check("check_max", &max.key)),
        None if !field.travels() || is_fixed_size(field) => {}
        None => checks.push(check("check_bounded", &field.syntax.ty)),
    }
    checks.extend(options.saturate.as_ref().map(|saturate| check("check_saturate", &saturate.key)));
    checks
}

fn is_fixed_size(field: &Field) -> bool {
    let (containers, element) = peel(&field.syntax.ty);
    let is_known = |ty: &Type| match peel(ty) {
        (containers, Type::Path(path)) if !containers.contains(&Container::Vec) => {
            FIXED_SIZE.iter().any(|name| path.path.is_ident(name))
        }
        _ => false,
    };
    let element = field.options.via.as_ref().map_or(element, |via| &via.value);
    !containers.contains(&Container::Vec) && (field.options.entity.is_some() || is_known(element))
}

/// `&[…]` of what the descriptor says of each travelling field.
pub(super) fn described(fields: &[Slotted]) -> TokenStream {
    let slots = fields.iter().filter_map(Slotted::travelling);
    quote!(&[#(#slots.field),*])
}

/// `&self.field`; in a packed struct, of a copy.
pub(super) fn borrow(scope: &Scope, member: &syn::Member) -> TokenStream {
    let is_packed =
        scope.input.attrs.iter().filter(|attribute| attribute.path().is_ident("repr")).any(
            |attribute| {
                attribute
                    .parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated)
                    .is_ok_and(|hints| hints.iter().any(|hint| hint.path().is_ident("packed")))
            },
        );
    if is_packed { quote!(&{ self.#member }) } else { quote!(&self.#member) }
}

/// A statement for each field of a struct, which calls the slot's method `write`.
pub(super) fn write_struct(scope: &Scope, fields: &[Slotted], write: &TokenStream) -> TokenStream {
    let writer = &scope.writer;
    let statements = fields.iter().map(|slotted| {
        let value = borrow(scope, &slotted.field.member);
        match slotted.travelling() {
            Some(slot) => quote!(#slot.#write(#value, #writer);),
            // Else rustc would call a field that only `Debug` shows dead code.
            None => quote!(let _ = #value;),
        }
    });
    statements.collect()
}

/// The value of a field that did not travel.
pub(super) fn absent(scope: &Scope, field: &Field) -> TokenStream {
    let (subs, ty) = (&scope.subs, &field.syntax.ty);
    if field.is_refused {
        quote!(#subs::refused())
    } else {
        quote!(<#ty as #subs::Absent>::absent())
    }
}

/// The record, as an expression or a pattern, from one part for each field.
pub(super) fn assemble(record: &Record, parts: impl Iterator<Item = TokenStream>) -> TokenStream {
    let path = match &record.variant {
        Some((variant, _)) => quote!(Self::#variant),
        None => quote!(Self),
    };
    let members = record.fields.iter().map(|field| &field.member);
    match record.syntax {
        syn::Fields::Named(_) => quote!(#path { #(#members: #parts),* }),
        syn::Fields::Unnamed(_) => quote!(#path(#(#parts),*)),
        syn::Fields::Unit => path,
    }
}
