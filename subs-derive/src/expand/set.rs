//! `impl EventSet`, and `impl Contains` for each event.

use proc_macro2::{Literal, TokenStream};
use quote::quote;
use syn::ext::IdentExt;
use syn::{Data, Ident, Type};

use super::scope::Scope;
use crate::model::Set;

pub(crate) fn set(set: &Set, source: String) -> TokenStream {
    let mut scope = Scope::new(set.input, source, &set.options);
    // A generic set has been refused. This keeps that its only error.
    scope.require_static();
    let Scope { subs, reader, .. } = &scope;
    let (variants, events): (Vec<&Ident>, Vec<&Type>) = set
        .variants
        .iter()
        .filter_map(|variant| Some((&variant.syntax.ident, variant.event?)))
        .unzip();
    let positions: Vec<_> = (0..events.len()).map(Literal::usize_unsuffixed).collect();
    let [index, sent, event, cause] =
        ["index", "sent", "event", "cause"].map(|stem| scope.fresh(stem));

    let is_whole = matches!(set.input.data, Data::Enum(_)) && variants.len() == set.variants.len();
    let variant = match (is_whole, variants.is_empty()) {
        (true, false) => {
            quote!(match self { #(Self::#variants(#event) => (#positions, #event),)* })
        }
        (true, true) => quote!(match *self {}),
        (false, _) => quote!(#subs::refused()),
    };
    let memberships = events.iter().zip(&positions).map(|(event, position)| {
        let header = scope.impl_header(quote!(#subs::Contains<#event>));
        quote!(#header { const INDEX: #subs::usize = #position; })
    });
    let header = scope.impl_header(quote!(#subs::EventSet));
    let check_members = check_members(&scope, &variants, &events);
    scope.wrap(quote! {
        #header {
            const DESCRIPTORS: &'static [#subs::Descriptor] = &[#(<#events as #subs::NetEvent>::DESCRIPTOR),*];

            fn variant(&self) -> (#subs::usize, &dyn #subs::Any) {
                #variant
            }

            fn read_variant(
                #index: #subs::usize,
                #reader: &mut #subs::Reader<'_>,
                #sent: #subs::usize,
            ) -> #subs::Decoded<Self> {
                match #index {
                    #(#positions => match <#events as #subs::NetEvent>::read_fields(#reader, #sent) {
                        #subs::Ok(#event) => #subs::Ok(Self::#variants(#event)),
                        #subs::Err(#cause) => #subs::Err(#cause),
                    },)*
                    _ => #subs::Err(#subs::DecodeCause::UnknownVariant),
                }
            }
        }
        #(#memberships)*
        #check_members
    })
}

/// The check that each variant suits those before it, in time linear in their number.
fn check_members(scope: &Scope, variants: &[&Ident], events: &[&Type]) -> Option<TokenStream> {
    let (subs, members) = (&scope.subs, scope.fresh("members"));
    let places = Literal::usize_unsuffixed(2 * events.len());
    let additions = variants.iter().zip(events).map(|(variant, event)| {
        let variant = variant.unraw().to_string();
        let arguments = quote!(&mut #members, #variant, <#event as #subs::NetEvent>::DESCRIPTOR);
        scope.call_at("add_member", arguments, event)
    });
    (!events.is_empty()).then(|| {
        quote! {
            let mut #members = #subs::Members::<#places>::NONE;
            #(#additions;)*
        }
    })
}
