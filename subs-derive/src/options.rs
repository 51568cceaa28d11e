//! Reads `#[net(…)]`, `#[field(…)]` and `#[ignore]`.

use syn::parse::ParseStream;
use syn::{Attribute, Error, Expr, Ident, Lit, LitStr, Member, Meta, Path, Result, Token, Type};

use crate::arguments::{self, Keyed, flag, member, set_once, value};
use crate::codec::Codec;
use crate::errors::{Errors, suggest};

const NET_KEYS: &[&str] = &["name", "crate", "reliable", "unreliable", "position"];
const FIELD_KEYS: &[&str] =
    &["codec", "max", "saturate", "entity", "via", "default", "name", "ignore"];

/// What `#[net(…)]` says of a type or a variant.
#[derive(Default)]
pub(crate) struct NetOptions {
    pub(crate) name: Option<Keyed<LitStr>>,
    pub(crate) runtime: Option<Keyed<Path>>,
    pub(crate) reliable: Option<Keyed<()>>,
    pub(crate) unreliable: Option<Keyed<()>>,
    pub(crate) position: Option<Keyed<Member>>,
}

impl NetOptions {
    pub(crate) fn parse(attributes: &[Attribute], errors: &mut Errors) -> Self {
        let mut options = Self::default();
        for attribute in attributes {
            if attribute.path().is_ident("net") {
                arguments::for_each(attribute, errors, |input| options.read(input));
            } else if attribute.path().is_ident("field") {
                errors.add(attribute.path(), "`#[field]` goes on a field: move it there");
            }
        }
        options
    }

    fn read(&mut self, input: ParseStream) -> Result<()> {
        let key = arguments::key(input)?;
        match key.to_string().as_str() {
            "name" => set_once(&mut self.name, key.clone(), wire_name(&key, input)?),
            "crate" => {
                set_once(&mut self.runtime, key.clone(), value(&key, input, "my_engine::subs")?)
            }
            "reliable" => set_once(&mut self.reliable, key.clone(), flag(&key, input)?),
            "unreliable" => set_once(&mut self.unreliable, key.clone(), flag(&key, input)?),
            "position" => {
                set_once(&mut self.position, key.clone(), member(&value(&key, input, "at")?)?)
            }
            other if FIELD_KEYS.contains(&other) => Err(Error::new(
                key.span(),
                format!("`{key}` is an option of a field: put it in `#[field(…)]` on the field"),
            )),
            "space" => Err(Error::new(
                key.span(),
                "`#[net]` has no option `space`: an entity changes space with `hub.place_in`, and an event says `#[route_near(point, space = field)]`",
            )),
            other => Err(Error::new(
                key.span(),
                format!("`#[net]` has no option `{key}`: {}", suggest(other, NET_KEYS)),
            )),
        }
    }
}

/// What `#[field(…)]` and `#[ignore]` say of a field.
#[derive(Default)]
pub(crate) struct FieldOptions {
    /// Whether the field has either attribute.
    pub(crate) is_marked: bool,
    pub(crate) codec: Option<Keyed<Codec>>,
    pub(crate) max: Option<Keyed<Expr>>,
    pub(crate) saturate: Option<Keyed<()>>,
    /// With the mapper, if there is one.
    pub(crate) entity: Option<Keyed<Option<Type>>>,
    pub(crate) via: Option<Keyed<Type>>,
    pub(crate) default: Option<Keyed<()>>,
    pub(crate) name: Option<Keyed<LitStr>>,
    pub(crate) ignore: Option<Keyed<Ignore>>,
}

#[derive(PartialEq)]
pub(crate) enum Ignore {
    /// `#[ignore]`, which a route attribute has to take away.
    Bare,
    /// `#[field(ignore)]`
    InField,
}

impl FieldOptions {
    pub(crate) fn parse(attributes: &[Attribute], errors: &mut Errors) -> Self {
        let mut options = Self::default();
        for attribute in attributes {
            let Some(name) = attribute.path().get_ident() else {
                continue;
            };
            if name == "field" {
                arguments::for_each(attribute, errors, |input| options.read(input));
            } else if name == "ignore" {
                if !matches!(attribute.meta, Meta::Path(_)) {
                    errors.add(&attribute.meta, "`#[ignore]` takes no arguments: write it alone");
                } else if let Err(error) = set_once(&mut options.ignore, name.clone(), Ignore::Bare)
                {
                    errors.push(error);
                }
            } else if name == "net" {
                errors
                    .add(name, "`#[net]` goes on the type: a field's options go in `#[field(…)]`");
            } else {
                continue;
            }
            options.is_marked = true;
        }
        options
    }

    fn read(&mut self, input: ParseStream) -> Result<()> {
        let key = arguments::key(input)?;
        match key.to_string().as_str() {
            "codec" => {
                set_once(&mut self.codec, key.clone(), Codec::parse(value(&key, input, "U16")?)?)
            }
            "max" => set_once(&mut self.max, key.clone(), count(&key, input, "64")?),
            "saturate" => set_once(&mut self.saturate, key.clone(), flag(&key, input)?),
            "entity" => {
                let mapper = input.peek(Token![=]).then(|| value(&key, input, "MyMapper"));
                set_once(&mut self.entity, key, mapper.transpose()?)
            }
            "via" => set_once(&mut self.via, key.clone(), value(&key, input, "[f32; 3]")?),
            "default" => set_once(&mut self.default, key.clone(), flag(&key, input)?),
            "name" => set_once(&mut self.name, key.clone(), wire_name(&key, input)?),
            "ignore" => set_once(
                &mut self.ignore,
                key.clone(),
                flag(&key, input).map(|()| Ignore::InField)?,
            ),
            other => Err(Error::new(key.span(), unknown_field_option(other))),
        }
    }
}

fn unknown_field_option(key: &str) -> String {
    if key == "position" {
        return "`position` is an option of a state: write `#[net(position = field)]` above the struct".to_owned();
    }
    if NET_KEYS.contains(&key) {
        return format!("`{key}` is an option of the type: put it in `#[net(…)]` above the struct");
    }
    let remedy = match key {
        // What serde calls them.
        "skip" => "did you mean `ignore`?".to_owned(),
        "rename" => "did you mean `name`?".to_owned(),
        _ if Codec::is_built_in(key) => format!("put `codec = ` before `{key}`"),
        _ => suggest(key, FIELD_KEYS),
    };
    format!("`#[field]` has no option `{key}`: {remedy}")
}

/// Reads `= n`, where a literal has to be a whole number above 0.
pub(crate) fn count(key: &Ident, input: ParseStream, example: &str) -> Result<Expr> {
    let expr = value(key, input, example)?;
    match arguments::literal(&expr) {
        None => Ok(expr),
        Some((Lit::Int(number), false)) if number.base10_digits() != "0" => Ok(expr),
        Some(_) => Err(Error::new_spanned(
            expr,
            format!("`{key}` takes a whole number above 0, as in `{key} = {example}`"),
        )),
    }
}

fn wire_name(key: &Ident, input: ParseStream) -> Result<LitStr> {
    let name: LitStr = value(key, input, "\"OnTheWire\"")?;
    let text = name.value();
    if text.is_empty() || text.chars().any(char::is_control) {
        return Err(Error::new(name.span(), "a wire name is one or more printable characters"));
    }
    Ok(name)
}
