//! Reads an event's route attribute.

use syn::ext::IdentExt;
use syn::parse::ParseStream;
use syn::{Attribute, Error, Expr, Ident, Index, Lit, Member, Result, Token};

use crate::arguments::{self, Keyed, literal, set_once, ungrouped, value};
use crate::errors::{Errors, suggest};
use crate::options;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    Near,
    Known,
    Owner,
    Group,
    Session,
    Broadcast,
    Server,
}

impl Kind {
    pub(crate) const ALL: [Self; 7] = [
        Self::Near,
        Self::Known,
        Self::Owner,
        Self::Group,
        Self::Session,
        Self::Broadcast,
        Self::Server,
    ];

    /// The route that `attribute` is, by the last part of its path.
    pub(crate) fn of(attribute: &Attribute) -> Option<Self> {
        let name = attribute.path().segments.last()?.ident.to_string();
        Self::ALL.into_iter().find(|kind| kind.name() == name)
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Near => "route_near",
            Self::Known => "route_to_known",
            Self::Owner => "route_to_owner",
            Self::Group => "route_to_group",
            Self::Session => "route_to_session",
            Self::Broadcast => "broadcast",
            Self::Server => "route_to_server",
        }
    }

    fn keys(self) -> &'static [&'static str] {
        match self {
            Self::Near => &["radius", "space", "except"],
            Self::Known | Self::Owner | Self::Group | Self::Broadcast => &["except"],
            Self::Session => &[],
            Self::Server => &["per_second"],
        }
    }

    /// What the fields that it names hold, and an example; `None` if it names none.
    fn subject(self) -> Option<(&'static str, &'static str)> {
        match self {
            Self::Near => Some(("the point or entity", "at")),
            Self::Known | Self::Owner => Some(("an entity", "target")),
            Self::Group => Some(("the group", "party")),
            Self::Session | Self::Broadcast | Self::Server => None,
        }
    }
}

pub(crate) struct Route {
    pub(crate) kind: Kind,
    /// The fields before the options.
    pub(crate) subjects: Vec<Member>,
    pub(crate) radius: Option<Keyed<Radius>>,
    pub(crate) space: Option<Keyed<Member>>,
    pub(crate) except: Option<Keyed<Member>>,
    pub(crate) per_second: Option<Keyed<Expr>>,
}

pub(crate) enum Radius {
    Field(Member),
    Constant(Expr),
}

impl Route {
    /// Finds the one route among a struct's attributes. In a tuple struct, integers name fields.
    pub(crate) fn parse(
        attributes: &[Attribute],
        is_tuple: bool,
        errors: &mut Errors,
    ) -> Option<Self> {
        let mut routes =
            attributes.iter().filter_map(|attribute| Some((Kind::of(attribute)?, attribute)));
        let (kind, attribute) = routes.next()?;
        for (_, extra) in routes {
            let first = kind.name();
            errors.add(
                extra.path(),
                format!("an event has one route, and this one already has `#[{first}]`: keep one, or declare two events"),
            );
        }
        let mut route = Self {
            kind,
            subjects: Vec::new(),
            radius: None,
            space: None,
            except: None,
            per_second: None,
        };
        let earlier_errors = errors.count();
        arguments::for_each(attribute, errors, |input| route.read(input, is_tuple));
        if let Some((subject, example)) = kind.subject()
            && route.subjects.is_empty()
            && errors.count() == earlier_errors
        {
            let name = kind.name();
            errors.add(
                attribute.path(),
                format!(
                    "`{name}` needs the field that holds {subject}, as in `#[{name}({example})]`"
                ),
            );
        }
        Some(route)
    }

    /// Every field that the route reads.
    pub(crate) fn members(&self) -> impl Iterator<Item = &Member> {
        let radius = match &self.radius {
            Some(Keyed { value: Radius::Field(member), .. }) => Some(member),
            _ => None,
        };
        let others = [&self.space, &self.except].into_iter().flatten().map(|option| &option.value);
        self.subjects.iter().chain(radius).chain(others)
    }

    fn read(&mut self, input: ParseStream, is_tuple: bool) -> Result<()> {
        if !(input.peek(Ident::peek_any) && input.peek2(Token![=])) {
            return self.read_subject(&input.parse()?);
        }
        let key = arguments::key(input)?;
        let text = key.to_string();
        if !self.kind.keys().contains(&text.as_str()) {
            return Err(Error::new(key.span(), self.unknown_option(&text)));
        }
        match text.as_str() {
            "radius" => set_once(
                &mut self.radius,
                key.clone(),
                radius(value(&key, input, "80.0")?, is_tuple)?,
            ),
            "space" => set_once(&mut self.space, key.clone(), member(&value(&key, input, "map")?)?),
            "except" => {
                set_once(&mut self.except, key.clone(), member(&value(&key, input, "attacker")?)?)
            }
            _ => set_once(&mut self.per_second, key.clone(), options::count(&key, input, "30")?),
        }
    }

    fn read_subject(&mut self, expr: &Expr) -> Result<()> {
        let name = self.kind.name();
        let message = match self.kind {
            Kind::Session => {
                format!("`{name}` takes no arguments: the session is given to `emit_to`")
            }
            Kind::Broadcast => {
                format!("`{name}` names no field; its one option is `except = field`")
            }
            Kind::Server => format!("`{name}` names no field; its one option is `per_second = n`"),
            Kind::Near if !self.subjects.is_empty() => {
                format!("`{name}` takes one point or entity; a radius is written `radius = …`")
            }
            Kind::Group if !self.subjects.is_empty() => {
                format!("`{name}` takes one group: to reach two, emit twice")
            }
            _ if self.subjects.contains(&member(expr)?) => {
                "this field is named twice: keep one".to_owned()
            }
            _ => {
                self.subjects.push(member(expr)?);
                return Ok(());
            }
        };
        Err(Error::new_spanned(expr, message))
    }

    fn unknown_option(&self, key: &str) -> String {
        let remedy = match key {
            "radius" | "space" => "it belongs to `route_near`".to_owned(),
            "per_second" => "it limits a command, and belongs to `route_to_server`".to_owned(),
            "except" => "there is only one recipient, so remove it".to_owned(),
            _ => suggest(key, self.kind.keys()),
        };
        format!("`{}` has no option `{key}`: {remedy}", self.kind.name())
    }
}

/// Whether there is a misspelt route, which rustc reports itself, with the likely name.
pub(crate) fn has_misspelt(attributes: &[Attribute]) -> bool {
    let is_near =
        |name: &str| Kind::ALL.iter().any(|kind| strsim::osa_distance(name, kind.name()) <= 2);
    let mut written = attributes.iter().filter_map(|attribute| attribute.path().get_ident());
    written.any(|name| is_near(&name.to_string()))
}

fn member(expr: &Expr) -> Result<Member> {
    let member = match ungrouped(expr) {
        Expr::Path(path) => path.path.get_ident().cloned().map(Member::Named),
        Expr::Lit(syn::ExprLit { lit: Lit::Int(index), .. }) => {
            Some(Member::Unnamed(Index { index: index.base10_parse()?, span: index.span() }))
        }
        _ => None,
    };
    member.ok_or_else(|| {
        Error::new_spanned(expr, "expected the bare name of one of this struct's fields")
    })
}

fn radius(expr: Expr, is_tuple: bool) -> Result<Radius> {
    match (literal(&expr), member(&expr)) {
        (Some((Lit::Int(_) | Lit::Float(_), true)), _) => {
            Err(Error::new_spanned(expr, "a radius cannot be negative"))
        }
        (_, Ok(index @ Member::Unnamed(_))) if is_tuple => Ok(Radius::Field(index)),
        (_, Ok(Member::Named(name))) if !name.to_string().starts_with(char::is_uppercase) => {
            Ok(Radius::Field(Member::Named(name)))
        }
        (Some((Lit::Int(_) | Lit::Float(_), _)) | None, _) => Ok(Radius::Constant(expr)),
        (Some(_), _) => Err(Error::new_spanned(
            expr,
            "`radius` takes a number or a field, as in `radius = 80.0`",
        )),
    }
}
