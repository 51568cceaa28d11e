//! The URL that a client connects to.

use std::io;

use url::Url;

/// Errors leave the URL out, since it may hold a secret.
pub(super) fn parse(url: &str, schemes: &[&str]) -> io::Result<Url> {
    let url = Url::parse(url).map_err(|error| invalid(&format!("not a URL: {error}")))?;
    if schemes.contains(&url.scheme()) {
        return Ok(url);
    }
    let schemes = schemes.join(":// or ");
    Err(invalid(&format!("the URL must start with {schemes}://")))
}

/// The host and port, which a URL has under each scheme that the links take.
pub(super) fn address(url: &Url) -> String {
    let host = url.host_str().unwrap_or_default();
    format!("{host}:{}", url.port_or_known_default().unwrap_or_default())
}

pub(super) fn invalid(problem: &str) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidInput, problem)
}
