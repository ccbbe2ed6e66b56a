//! The address under which the server is known, and the check that keeps other sites out.

use std::net::{IpAddr, SocketAddr};

use axum::http::header::{HOST, ORIGIN};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, Uri};

use crate::ServeError;

pub struct PublicAddress {
    url: String,
    /// As browsers write it: the scheme, the host and any unusual port.
    origin: String,
    host: String,
}

impl PublicAddress {
    pub fn new(listen: SocketAddr, url: Option<&str>) -> Result<PublicAddress, ServeError> {
        let url = match url {
            Some(url) => url.trim().trim_end_matches('/').to_owned(),
            None if listen.ip().is_unspecified() => return Err(ServeError::NoUrl(listen.ip())),
            None => format!("http://{listen}"),
        };
        let parts = url.parse::<Uri>().ok().filter(|_| !url.contains(['?', '#', '@']));
        let (scheme, usual_port, authority) =
            match parts.as_ref().map(|it| (it.scheme_str(), it.authority())) {
                Some((Some("http"), Some(authority))) => ("http", 80, authority),
                Some((Some("https"), Some(authority))) => ("https", 443, authority),
                _ => return Err(ServeError::BadUrl(url)),
            };
        let host = authority.host().to_ascii_lowercase();
        let origin = match authority.port_u16().filter(|port| *port != usual_port) {
            Some(port) => format!("{scheme}://{host}:{port}"),
            None => format!("{scheme}://{host}"),
        };
        Ok(PublicAddress { url, origin, host })
    }

    pub fn url(&self) -> &str {
        &self.url
    }

    pub fn is_loopback(&self) -> bool {
        self.host == "localhost" || ip_address(&self.host).is_some_and(|ip| ip.is_loopback())
    }

    /// Whether the request is meant for this server. Another site can point a name of its own at
    /// this machine, but it can do so with neither `localhost` nor a number.
    pub fn is_own_host(&self, headers: &HeaderMap) -> bool {
        let authority =
            headers.get(HOST).and_then(|host| Authority::try_from(host.as_bytes()).ok());
        authority.is_some_and(|authority| {
            let host = authority.host().to_ascii_lowercase();
            host == self.host || host == "localhost" || ip_address(&host).is_some()
        })
    }

    /// Whether the request comes from one of this server's pages, or from no page at all.
    pub fn is_own_origin(&self, headers: &HeaderMap) -> bool {
        let is_own = |origin: &[u8]| {
            let direct = headers.get(HOST).map(|host| [b"http://", host.as_bytes()].concat());
            let is_direct = direct.is_some_and(|direct| direct == origin);
            origin == self.origin.as_bytes() || is_direct && !self.origin.starts_with("https:")
        };
        headers.get(ORIGIN).is_none_or(|origin| is_own(origin.as_bytes()))
            && headers
                .get("sec-fetch-site")
                .is_none_or(|site| site == "same-origin" || site == "none")
    }
}

fn ip_address(host: &str) -> Option<IpAddr> {
    host.trim_matches(['[', ']']).parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn address(url: Option<&str>) -> Result<PublicAddress, ServeError> {
        PublicAddress::new("127.0.0.1:8080".parse().unwrap(), url)
    }

    fn accepts(url: Option<&str>, host: &str, origin: &str) -> bool {
        let headers =
            [(HOST, host), (ORIGIN, origin)].map(|(name, it)| (name, it.parse().unwrap()));
        let (address, headers) = (address(url).unwrap(), HeaderMap::from_iter(headers));
        address.is_own_host(&headers) && address.is_own_origin(&headers)
    }

    #[test]
    fn only_the_servers_own_pages_are_accepted() {
        assert!(accepts(None, "localhost:8080", "http://localhost:8080"));
        assert!(accepts(None, "[::1]:8080", "http://[::1]:8080"));
        assert!(!accepts(None, "localhost:8080", "http://localhost:3000"));
        assert!(!accepts(None, "localhost:8080", "null"));
        assert!(!accepts(None, "other.example:8080", "http://other.example:8080"));
        let url = Some("https://Agon.example.edu:443/cs1/");
        assert!(accepts(url, "agon.example.edu", "https://agon.example.edu"));
        assert!(accepts(url, "127.0.0.1:8080", "https://agon.example.edu"));
        assert!(!accepts(url, "agon.example.edu", "http://agon.example.edu"));
    }

    #[test]
    fn a_url_needs_a_scheme_and_tells_whether_other_machines_are_served() {
        assert!(address(Some("agon.example.edu")).is_err());
        assert!(address(Some("https://agon.example.edu/#top")).is_err());
        assert!(address(None).unwrap().is_loopback());
        assert!(!address(Some("https://agon.example.edu")).unwrap().is_loopback());
    }
}
