//! `impl NetValue`.

use proc_macro2::{Literal, TokenStream};
use quote::{ToTokens, quote};

use super::scope::Scope;
use super::slots::{self, Slots, Slotted};
use crate::model::{Record, Value, member_name};

/// A type with more fields than this is not worth a copy in every event that holds it.
const MOST_FIELDS_INLINED: usize = 8;

struct Body {
    layout: TokenStream,
    write: TokenStream,
    read: TokenStream,
}

pub(crate) fn value(value: &Value, source: String) -> TokenStream {
    let mut scope = Scope::new(value.input, source, &value.options);
    let mut slots = Slots::new(&mut scope);
    let records: Vec<_> =
        value.records.iter().map(|record| (record, slots.add(&mut scope, record, false))).collect();

    let Scope { subs, writer, reader, .. } = &scope;
    let Body { layout, write, read } = match records.as_slice() {
        [] => Body {
            layout: quote!(#subs::structure(&[])),
            write: quote!(),
            read: quote!(#subs::refused()),
        },
        [(record, fields)] if record.variant.is_none() => structure(&scope, record, fields),
        variants => enumeration(&scope, variants),
    };
    let field_count: usize = value.records.iter().map(|record| record.fields.len()).sum();
    let inline = if field_count <= MOST_FIELDS_INLINED {
        quote!(#[inline(always)])
    } else {
        quote!(#[inline])
    };
    let spec = scope.fresh("Spec");
    let header = scope.impl_header(quote!(#subs::NetValue));
    let slots = slots.into_items(&scope);
    scope.wrap(quote! {
        #slots
        #header {
            const LAYOUT: #subs::Layout = #layout;
            type Coded<#spec: #subs::Spec> = #subs::Leaf<Self, #spec>;

            #inline
            fn write_value(&self, _: #subs::Codec, #writer: &mut #subs::Writer<'_>) {
                #write
            }

            #inline
            fn read_value(_: #subs::Codec, #reader: &mut #subs::Reader<'_>) -> #subs::Decoded<Self> {
                #read
            }
        }
    })
}

fn structure(scope: &Scope, record: &Record, fields: &[Slotted]) -> Body {
    let (subs, described, read) =
        (&scope.subs, slots::described(fields), read(scope, record, fields));
    Body {
        layout: quote!(#subs::structure(#described)),
        write: slots::write_struct(scope, fields, &quote!(write_part)),
        read: quote!(#subs::Ok(#read)),
    }
}

fn enumeration(scope: &Scope, variants: &[(&Record, Vec<Slotted>)]) -> Body {
    let Scope { subs, writer, reader, .. } = scope;
    let count = Literal::usize_unsuffixed(variants.len());
    let positions: Vec<_> = (0..variants.len()).map(Literal::usize_unsuffixed).collect();
    let names = variants.iter().map(|(record, _)| record.wire_name());
    let described = variants.iter().map(|(_, fields)| slots::described(fields));
    let reads = variants.iter().map(|(record, fields)| read(scope, record, fields));

    // The position is written apart from the fields, so that it compiles to no branch.
    let position = scope.fresh("position");
    let idents = variants.iter().flat_map(|(record, _)| &record.variant).map(|(ident, _)| ident);
    let mut write = quote! {
        let #position = match self { #(Self::#idents { .. } => #positions,)* };
        #writer.variant(#position, #count);
    };
    if variants.iter().any(|(_, fields)| !fields.is_empty()) {
        let arms = variants.iter().map(|(record, fields)| write_arm(scope, record, fields));
        write.extend(quote!(match self { #(#arms)* }));
    }
    Body {
        layout: quote!(#subs::enumeration(&[#(#subs::variant(#names, #described)),*])),
        write,
        read: quote! {
            match #reader.variant(#count)? {
                #(#positions => #subs::Ok(#reads),)*
                _ => #subs::Err(#subs::DecodeCause::UnknownVariant),
            }
        },
    }
}

fn write_arm(scope: &Scope, record: &Record, fields: &[Slotted]) -> TokenStream {
    let writer = &scope.writer;
    let bindings: Vec<_> = fields
        .iter()
        .map(|Slotted { field, .. }| scope.fresh(&format!("field_{}", member_name(&field.member))))
        .collect();
    let pattern = slots::assemble(record, bindings.iter().map(ToTokens::to_token_stream));
    let statements = fields.iter().zip(&bindings).filter_map(|(slotted, binding)| {
        slotted.travelling().map(|slot| quote!(#slot.write_part(#binding, #writer);))
    });
    quote!(#pattern => { #(#statements)* })
}

fn read(scope: &Scope, record: &Record, fields: &[Slotted]) -> TokenStream {
    let reader = &scope.reader;
    let parts = fields.iter().map(|slotted| match slotted.travelling() {
        Some(slot) => quote!(#slot.read_part(#reader)?),
        None => slots::absent(scope, slotted.field),
    });
    slots::assemble(record, parts)
}
