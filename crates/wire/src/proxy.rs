//! The HTTP proxy that the environment names.
//!
//! reqwest would read it too, but goes round a proxy whose URL it cannot parse, and says nothing.

use std::env;

use base64::{Engine, prelude::BASE64_STANDARD};
use hyper_util::client::proxy::matcher::Matcher;
use percent_encoding::percent_decode_str;
use reqwest::{Proxy, Url, header::HeaderValue};

use crate::{HubUrl, WireError};

/// The first of each list that is set and not empty counts.
const PROXY_VARIABLES: [&str; 4] = ["HTTPS_PROXY", "https_proxy", "ALL_PROXY", "all_proxy"];
const EXCEPTION_VARIABLES: [&str; 2] = ["NO_PROXY", "no_proxy"];

/// The proxy through which to reach `hub`, if any.
pub(crate) fn from_environment(hub: &HubUrl) -> Result<Option<Proxy>, WireError> {
    let Some((variable, text)) = first_set(&PROXY_VARIABLES) else { return Ok(None) };
    if first_set(&EXCEPTION_VARIABLES).is_some_and(|(_, exceptions)| is_excepted(hub, &exceptions)) {
        return Ok(None);
    }
    // The text is not quoted, since it may hold a password.
    let wrong = || {
        WireError::Input(format!(
            "{variable} does not name an HTTP proxy: write it as http://[user:password@]host:port, or list {} in \
             NO_PROXY",
            hub.host()
        ))
    };
    let Address { url, login } = Address::parse(&text).ok_or_else(wrong)?;
    let proxy = Proxy::all(url).map_err(|_| wrong())?;
    let Some(login) = login else { return Ok(Some(proxy)) };
    let mut header = HeaderValue::try_from(format!("Basic {}", BASE64_STANDARD.encode(login))).map_err(|_| wrong())?;
    header.set_sensitive(true);
    Ok(Some(proxy.custom_http_auth(header)))
}

fn first_set(variables: &[&'static str]) -> Option<(&'static str, String)> {
    let mut set = variables.iter().filter_map(|&name| Some((name, env::var_os(name)?.to_string_lossy().into_owned())));
    set.find(|(_, value)| !value.trim().is_empty())
}

#[derive(Debug, PartialEq)]
struct Address {
    /// Without the login.
    url: Url,
    /// `user:password`, with its escapes decoded.
    login: Option<Vec<u8>>,
}

impl Address {
    fn parse(text: &str) -> Option<Self> {
        let (scheme, rest) = text.trim().split_once("://").unwrap_or(("http", text.trim()));
        // A host holds no `@`, so the login may hold anything, as those of Windows domains do.
        let (login, place) = rest.rsplit_once('@').map_or((None, rest), |(login, place)| (Some(login), place));
        let url = Url::parse(&format!("{scheme}://{place}")).ok()?;
        let is_plain_host = url.host_str()?.chars().all(|c| c.is_ascii_alphanumeric() || "-._[:]".contains(c));
        let login = login.map(|login| if login.contains(':') { login.to_owned() } else { format!("{login}:") });
        let login = login.map(|login| percent_decode_str(&login).collect());
        (matches!(url.scheme(), "http" | "https") && is_plain_host).then_some(Self { url, login })
    }
}

/// As reqwest would judge, except that `*` also covers addresses.
fn is_excepted(hub: &HubUrl, exceptions: &str) -> bool {
    let matcher = Matcher::builder().all("any-proxy").no(exceptions).build();
    exceptions.split(',').any(|entry| entry.trim() == "*")
        || hub.to_string().parse().is_ok_and(|uri| matcher.intercept(&uri).is_none())
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    fn parsed(text: &str) -> Option<(String, Option<String>)> {
        let Address { url, login } = Address::parse(text)?;
        Some((url.into(), login.map(|login| String::from_utf8(login).unwrap())))
    }

    #[test]
    fn logins_may_hold_anything_and_other_kinds_of_proxy_are_refused() {
        let proxy = |login: Option<&str>| Some(("http://proxy:3128/".to_owned(), login.map(str::to_owned)));
        assert_eq!(parsed("proxy:3128"), proxy(None));
        assert_eq!(parsed(r"http://CORP\ann:p^w@proxy:3128"), proxy(Some(r"CORP\ann:p^w")));
        assert_eq!(parsed("HTTP://ann%40corp:a@b/c#@proxy:3128/"), proxy(Some("ann@corp:a@b/c#")));
        assert_eq!(parsed("http://ann@proxy:3128"), proxy(Some("ann:")));
        assert_eq!(parsed("https://[::1]:8443").unwrap().0, "https://[::1]:8443/");
        assert_eq!(parsed("10.0.0.1:80").unwrap().0, "http://10.0.0.1/");
        for text in ["socks5://proxy:1080", "http://", "http://proxy:port", "http://pro xy", "http://\"proxy\""] {
            assert_eq!(parsed(text), None, "{text}");
        }
    }

    #[test]
    fn exceptions_cover_names_addresses_and_networks() {
        let is_excepted = |host, list| is_excepted(&format!("https://{host}:8443").parse().unwrap(), list);
        for (host, exceptions) in [
            ("10.1.2.3", "*"),
            ("10.1.2.3", "localhost, 10.0.0.0/8"),
            ("[::1]", "::1"),
            ("hub.example.org", "other,.Example.org"),
        ] {
            assert!(is_excepted(host, exceptions), "{host} in {exceptions}");
        }
        for (host, exceptions) in [("10.1.2.3", "2.3"), ("11.1.2.3", "10.0.0.0/8"), ("notexample.org", "example.org")] {
            assert!(!is_excepted(host, exceptions), "{host} in {exceptions}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..Default::default() })]

        #[test]
        fn no_login_changes_which_proxy_is_meant(user in "[^%:]*", password in "[^%]*") {
            let found = parsed(&format!("http://{user}:{password}@proxy:3128"));
            prop_assert_eq!(found, Some(("http://proxy:3128/".into(), Some(format!("{user}:{password}")))));
        }
    }
}
