//! Collects mistakes, so that one build reports them all.

use std::fmt::Display;

use proc_macro2::TokenStream;
use quote::ToTokens;

#[derive(Default)]
pub(crate) struct Errors(Vec<syn::Error>);

impl Errors {
    pub(crate) fn add(&mut self, at: impl ToTokens, message: impl Display) {
        self.push(syn::Error::new_spanned(at, message));
    }

    pub(crate) fn push(&mut self, error: syn::Error) {
        self.0.push(error);
    }

    pub(crate) fn count(&self) -> usize {
        self.0.len()
    }

    pub(crate) fn into_tokens(self) -> TokenStream {
        self.0.into_iter().map(syn::Error::into_compile_error).collect()
    }
}

/// The name that `typed` is most likely a slip for.
pub(crate) fn closest<'a>(typed: &str, names: &[&'a str]) -> Option<&'a str> {
    let distance = |name: &str| strsim::osa_distance(&typed.to_lowercase(), &name.to_lowercase());
    let is_slip = |name: &&str| {
        let extends = |long: &str, short: &str| short.len() >= 3 && long.starts_with(short);
        distance(name) <= typed.len().max(3) / 3 || extends(typed, name) || extends(name, typed)
    };
    names.iter().copied().filter(is_slip).min_by_key(|name| distance(name))
}

/// The remedy for an unknown name: the likely one, or else all of them.
pub(crate) fn suggest(typed: &str, names: &[&str]) -> String {
    if let Some(name) = closest(typed, names) {
        return format!("did you mean `{name}`?");
    }
    let quoted: Vec<String> = names.iter().map(|name| format!("`{name}`")).collect();
    match quoted.as_slice() {
        [] => "there are none".to_owned(),
        [only] => format!("the only one is {only}"),
        [others @ .., last] => format!("use {} or {last}", others.join(", ")),
    }
}
