//! Reads a URL into an [`Address`].

use std::collections::BTreeSet;
use std::str::FromStr;
use std::time::Duration;

use redis::{ConnectionAddr, ConnectionInfo, IntoConnectionInfo};
use url::Url;

use super::address::Address;
use crate::ServerError;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(5);
const SENTINEL_PORT: u16 = 26379;

impl FromStr for Address {
    type Err = ServerError;

    fn from_str(text: &str) -> Result<Self, ServerError> {
        parse_url(text.trim()).ok_or(ServerError::Url)
    }
}

/// Copies the server, the login, the database and any TLS settings from a [`ConnectionInfo`].
impl From<&ConnectionInfo> for Address {
    fn from(info: &ConnectionInfo) -> Self {
        let login = info.redis_settings();
        Self {
            server: info.addr().clone(),
            service: None,
            sentinels: Vec::new(),
            cluster_nodes: BTreeSet::new(),
            user: login.username().map(str::to_owned),
            password: login.password().map(str::to_owned),
            database: login.db(),
            timeout: DEFAULT_TIMEOUT,
        }
    }
}

/// Reads the URL of one server, or a Sentinel URL such as `redis+sentinel://a:1,b:2/main`.
fn parse_url(text: &str) -> Option<Address> {
    if let Some((scheme, rest)) = text.split_once("://")
        && let Some(scheme) = scheme.to_ascii_lowercase().strip_suffix("+sentinel")
    {
        return parse_sentinels(scheme, rest);
    }
    parse_server(Url::parse(text).ok()?)
}

/// Reads the URL of one server, such as `redis://me:secret@localhost:7000/2`.
fn parse_server(mut url: Url) -> Option<Address> {
    // The redis crate would read the `+` in `?pass=a+b` as a space, as web forms do. So we write it
    // as `%2B`, which is the escape for a real plus sign.
    if let Some(query) = url.query() {
        url.set_query(Some(&query.replace('+', "%2B")));
    }
    if has_stray_part(&url) {
        return None;
    }
    // The redis crate reads `rediss://` only if it is built with TLS. A URL must mean the same in
    // every build, so the crate is given the plain scheme.
    let wants_tls = matches!(url.scheme(), "rediss" | "valkeys");
    if wants_tls {
        url.set_scheme("redis").ok()?;
    }
    let mut address = Address::from(&url.into_connection_info().ok()?);
    if wants_tls && let ConnectionAddr::Tcp(host, port) = address.server {
        address.server = ConnectionAddr::TcpTls {
            host,
            port,
            insecure: false,
            tls_params: None,
        };
    }
    Some(address)
}

/// Reads a Sentinel URL. `scheme` is `redis` or `rediss`, and `rest` is the text after `://`.
///
/// `rest` has the form `LOGIN@HOSTS/SERVICE/DATABASE`, as in `me:secret@a:1,b:2/main/3`. The login
/// and the database are optional.
fn parse_sentinels(scheme: &str, rest: &str) -> Option<Address> {
    let (login_and_hosts, path) = rest.split_once('/')?;
    let (login, hosts) = login_and_hosts
        .rsplit_once('@')
        .unwrap_or(("", login_and_hosts));
    let (service, database) = path.split_once('/').unwrap_or((path, ""));
    if service.is_empty() || !is_name(service) {
        return None;
    }

    // Each Sentinel is read as an ordinary URL, such as `redis://me:secret@a:1/3`.
    let mut sentinels = Vec::new();
    for host in hosts.split(',').map(str::trim) {
        let mut url = Url::parse(&format!("{scheme}://{login}@{host}/{database}")).ok()?;
        let port = url.port().unwrap_or(SENTINEL_PORT);
        url.set_port(Some(port)).ok()?;
        sentinels.push(parse_server(url)?);
    }

    // All the Sentinels have the same login and database, so take those from the first.
    let mut address = sentinels[0].clone();
    address.service = Some(service.to_owned());
    for sentinel in sentinels {
        address.sentinels.push(sentinel.endpoint()?);
    }
    Some(address)
}

/// Whether the URL has a part that does not belong, which usually comes from a mistyped password.
///
/// For example, `unix:///s&pass=secret` has `&` in place of `?`. The password becomes part of the
/// path, so error messages would show it. In `unix:///s?pass=c#d`, the `#` starts the URL's
/// fragment, so the password would be cut down to `c`.
fn has_stray_part(url: &Url) -> bool {
    let is_socket = url.scheme().ends_with("unix");
    // Any URL may have `?protocol=`. Only the URL of a socket may give the database and the login
    // as parameters. Every other parameter is a mistake.
    for (parameter, _) in url.query_pairs() {
        match parameter.as_ref() {
            "protocol" => {}
            "db" | "pass" | "user" if is_socket => {}
            _ => return true,
        }
    }
    if url.fragment().is_some() {
        return true;
    }
    if is_socket {
        // An `=` in the path probably means that the user forgot the `?` before `pass=`.
        url.path().contains('=')
    } else {
        !is_name(url.host_str().unwrap_or(""))
    }
}

/// Whether the text could be the name of a service, or the name or IP address of a host.
fn is_name(text: &str) -> bool {
    text.chars()
        .all(|character| character.is_ascii_alphanumeric() || "-._:[]".contains(character))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_password_is_read_as_it_was_meant() {
        for (url, password) in [
            #[cfg(unix)]
            ("unix:///s?pass=a+b", "a+b"),
            #[cfg(unix)]
            ("unix:///run/redis@1/s?user=me&pass=c%26d", "c&d"),
            ("redis://:a+b&c=d@localhost", "a+b&c=d"),
            (" REDIS://me:p@ss:w%2Frd@[::1]:7000/2\r\n", "p@ss:w/rd"),
            ("redis+sentinel://me:p@ss,w%2Frd@a:1,b:2/main", "p@ss,w/rd"),
        ] {
            let address: Address = url.parse().unwrap();
            assert_eq!(address.password.unwrap(), password);
        }
    }

    #[test]
    fn a_sentinel_url_names_every_sentinel() {
        let url = " Rediss+Sentinel://a, [::1],c:7/Main/2\n";
        let address: Address = url.parse().unwrap();
        assert_eq!(address.to_string(), "Main at Sentinel a:26379");
        assert_eq!(address.database(), 2);
        assert!(matches!(address.server, ConnectionAddr::TcpTls { .. }));
        let all = [("a", 26379), ("::1", 26379), ("c", 7)];
        assert_eq!(
            address.sentinels,
            all.map(|(host, port)| (host.to_owned(), port))
        );
    }

    #[test]
    fn a_url_with_a_part_out_of_place_is_refused() {
        for url in [
            "default:secret@127.0.0.1:1",
            "http://:secret@localhost",
            "redis://secret:1/x@localhost",
            "redis://secret:1?x@localhost",
            "redis://secret#x@localhost",
            "redis://localhost&pass=secret",
            "redis://localhost?user=nobody",
            "unix:///s&pass=secret",
            "unix:///s?pass=c&d",
            "unix:///s?pass=c#d",
            "unix:///s?password=secret",
            "redis+sentinel://a:1",
            "redis+sentinel://a:1,/main",
            "redis+sentinel://a:1/main/x",
            "redis+sentinel://me:1/secret@a:1",
            "unix+sentinel://a/main",
        ] {
            assert!(url.parse::<Address>().is_err(), "{url}");
        }
    }
}
