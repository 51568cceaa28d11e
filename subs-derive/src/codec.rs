//! Reads the value of `codec = …`.
//!
//! What needs a constant's value or the field's type is checked by the runtime's `const fn`s.

use syn::{Error, Expr, Ident, Lit, Result};

use crate::arguments::{literal, ungrouped};
use crate::errors::{closest, suggest};

/// What one of a codec's arguments has to be.
#[derive(Clone, Copy)]
pub(crate) enum Parameter {
    Integer,
    Float,
    Bits { least: u32, most: u32 },
}

const STEP_BITS: Parameter = Parameter::Bits { least: 2, most: 32 };

const PLAIN: &[&str] = &[
    "U8", "U16", "U32", "U64", "I8", "I16", "I32", "I64", "VarUInt", "VarInt", "F16", "F32", "F64",
];

/// Each with its parameters, and how they are shown.
const WITH_ARGUMENTS: &[(&str, &[Parameter], &str)] = &[
    ("Bits", &[Parameter::Bits { least: 1, most: 64 }], "bits"),
    ("Range", &[Parameter::Integer, Parameter::Integer], "min, max"),
    ("Quant", &[Parameter::Float, Parameter::Float, STEP_BITS], "min, max, bits"),
    ("Unorm", &[STEP_BITS], "bits"),
    ("Snorm", &[STEP_BITS], "bits"),
    ("Angle", &[STEP_BITS], "bits"),
    ("Quat", &[STEP_BITS], "bits"),
];

pub(crate) struct Codec {
    /// As the user wrote it.
    pub(crate) expr: Expr,
    /// `None` for a constant of the user's own.
    pub(crate) built_in: Option<BuiltIn>,
}

pub(crate) struct BuiltIn {
    pub(crate) name: Ident,
    pub(crate) arguments: Vec<(Parameter, Expr)>,
}

impl Codec {
    pub(crate) fn is_built_in(name: &str) -> bool {
        names().contains(&name)
    }

    pub(crate) fn parse(expr: Expr) -> Result<Self> {
        let (head, arguments) = match ungrouped(&expr) {
            Expr::Call(call) => (ungrouped(&call.func), Some(call.args.iter().cloned().collect())),
            other => (other, None),
        };
        let Expr::Path(path) = head else {
            let message = "expected a codec, such as `U16` or `Quant(0.0, 100.0, 10)`";
            return Err(Error::new_spanned(expr, message));
        };
        let built_in = match path.path.get_ident() {
            Some(name) if !is_constant(&name.to_string()) => {
                Some(BuiltIn::new(name, arguments, &expr)?)
            }
            _ => None,
        };
        Ok(Self { expr, built_in })
    }
}

fn names() -> Vec<&'static str> {
    PLAIN.iter().copied().chain(WITH_ARGUMENTS.iter().map(|(name, ..)| *name)).collect()
}

/// Tells `POSITION` from `U16` and `U12`.
fn is_constant(name: &str) -> bool {
    !name.chars().any(char::is_lowercase) && width(name).is_none()
}

/// The 12 of `U12`.
fn width(name: &str) -> Option<u32> {
    name.strip_prefix(['U', 'I', 'F'])?.parse().ok()
}

impl BuiltIn {
    fn new(name: &Ident, arguments: Option<Vec<Expr>>, whole: &Expr) -> Result<Self> {
        let text = name.to_string();
        if PLAIN.contains(&text.as_str()) {
            if arguments.is_some() {
                let message = format!("`{name}` takes no arguments: write `codec = {name}`");
                return Err(Error::new_spanned(whole, message));
            }
            return Ok(Self { name: name.clone(), arguments: Vec::new() });
        }
        let Some((_, parameters, shown)) = WITH_ARGUMENTS.iter().find(|(known, ..)| *known == text)
        else {
            return Err(Error::new(
                name.span(),
                format!("there is no codec `{name}`: {}", remedy(&text)),
            ));
        };
        let arguments = arguments.unwrap_or_default();
        if arguments.len() != parameters.len() {
            let message = format!("this codec is written `{name}({shown})`");
            return Err(Error::new_spanned(whole, message));
        }
        let arguments: Vec<_> = parameters.iter().copied().zip(arguments).collect();
        for (parameter, argument) in &arguments {
            check_literal(name, *parameter, argument)?;
        }
        Ok(Self { name: name.clone(), arguments })
    }
}

fn remedy(typed: &str) -> String {
    match width(typed) {
        Some(bits @ 1..=64) if !typed.starts_with('F') => format!("did you mean `Bits({bits})`?"),
        _ if closest(typed, &names()).is_some() => suggest(typed, &names()),
        _ => format!("{}, or a `Codec` constant named in capitals", suggest(typed, &names())),
    }
}

fn check_literal(codec: &Ident, parameter: Parameter, argument: &Expr) -> Result<()> {
    let Some((literal, is_negative)) = literal(argument) else {
        return Ok(());
    };
    let message = match (parameter, literal) {
        (Parameter::Integer, Lit::Int(_)) | (Parameter::Float, Lit::Int(_) | Lit::Float(_)) => {
            return Ok(());
        }
        (Parameter::Bits { least, most }, Lit::Int(bits))
            if !is_negative
                && bits.base10_parse().is_ok_and(|bits| (least..=most).contains(&bits)) =>
        {
            return Ok(());
        }
        (Parameter::Bits { least, most }, _) => format!("`{codec}` takes {least} to {most} bits"),
        (Parameter::Float, _) => format!("the bounds of `{codec}` are numbers"),
        (Parameter::Integer, _) => {
            format!("the bounds of `{codec}` are integers: for floats, use `Quant(min, max, bits)`")
        }
    };
    Err(Error::new_spanned(argument, message))
}
