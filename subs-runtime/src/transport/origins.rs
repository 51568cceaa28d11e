//! Which web pages may connect.

use std::sync::Arc;

use url::{Host, Url};

/// The web pages that may connect over WebSocket or WebTransport.
///
/// A browser lets any page connect to any server, and names the page in the `Origin` header. A
/// client that sends no such header is no browser and is always let through, so this does not
/// replace the admission hook.
#[derive(Clone, Debug, Default)]
pub struct Origins(Rule);

#[derive(Clone, Debug, Default)]
enum Rule {
    #[default]
    Loopback,
    Only(Arc<[String]>),
    Any,
}

/// What [`Origins::only`] was given is not an origin.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "{0:?} is not an origin: write a scheme, a host and maybe a port, with no path or wildcard, as in \"https://game.example\""
)]
pub struct InvalidOrigin(String);

impl Origins {
    /// Pages from `localhost` or a loopback address, on any port. This is the default.
    pub fn loopback() -> Self {
        Self(Rule::Loopback)
    }

    /// Pages from just these origins, such as `https://game.example` or `http://localhost:8080`.
    ///
    /// # Errors
    ///
    /// If one is not an origin, and so could never match.
    pub fn only(origins: impl IntoIterator<Item: AsRef<str>>) -> Result<Self, InvalidOrigin> {
        let origins = origins.into_iter().map(|origin| {
            let origin = origin.as_ref();
            as_browsers_send(origin).ok_or_else(|| InvalidOrigin(origin.to_owned()))
        });
        Ok(Self(Rule::Only(origins.collect::<Result<_, _>>()?)))
    }

    /// Every page. Use it only if neither a cookie nor being on your network admits a player.
    pub fn any() -> Self {
        Self(Rule::Any)
    }

    pub(super) fn allow(&self, origin: &str) -> bool {
        match &self.0 {
            Rule::Loopback => Url::parse(origin).is_ok_and(|url| match url.host() {
                Some(Host::Domain(name)) => name == "localhost",
                Some(Host::Ipv4(address)) => address.is_loopback(),
                Some(Host::Ipv6(address)) => address.is_loopback(),
                None => false,
            }),
            Rule::Only(origins) => origins.iter().any(|allowed| allowed == origin),
            Rule::Any => true,
        }
    }
}

/// In lower case, with no default port and no slash. Schemes of apps, such as `tauri`, count too.
fn as_browsers_send(origin: &str) -> Option<String> {
    let url = Url::parse(origin).ok()?;
    let host = url.host_str().filter(|host| !host.contains('*'))?;
    let port = url.port().map(|port| format!(":{port}"));
    let origin = format!("{}://{host}{}", url.scheme(), port.unwrap_or_default());
    (url.as_str().trim_end_matches('/') == origin).then_some(origin)
}
