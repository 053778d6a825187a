//! The options that name a running server, and a parser whose errors never quote a password.
//!
//! ```
//! use lesson_server::cli::{ServerArgs, try_parse};
//!
//! #[derive(Debug, clap::Parser)]
//! struct Options {
//!     #[command(flatten)]
//!     server: ServerArgs,
//! }
//!
//! let options: Options = try_parse(["program", "--url", "redis://:secret@localhost:7000"])?;
//! assert_eq!(options.server.address()?.unwrap().to_string(), "localhost:7000");
//!
//! let error = try_parse::<Options>(["program", "redis://:secret@localhost:7000"]).unwrap_err();
//! assert!(!error.to_string().contains("secret"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use std::env;
use std::ffi::OsString;
use std::path::PathBuf;

use clap::error::ErrorKind;

use crate::{Address, ServerError};

/// Options whose values are the user's own text, which may well hold a link or an email address.
const FREE_TEXT: [&str; 6] = [
    "--exclude",
    "--field",
    "--group",
    "--ignore",
    "--key",
    "--policy",
];

/// `--url` and its certificates. Parse them with [`try_parse`], as the [module](self) shows.
#[derive(Debug, Clone, clap::Args)]
pub struct ServerArgs {
    #[arg(
        long,
        help = "A running server: redis://HOST:PORT, rediss:// for TLS, unix:///PATH, or \
                redis+sentinel://HOST:PORT/SERVICE; REDISCLI_AUTH gives the password"
    )]
    url: Option<Address>,

    /// The certificate authority to trust for TLS, in place of the system's
    #[arg(long, value_name = "FILE", requires = "url")]
    cacert: Option<PathBuf>,

    /// A client certificate, for a server that asks for one
    #[arg(long, value_name = "FILE", requires_all = ["url", "key_file"])]
    cert: Option<PathBuf>,

    /// The client certificate's private key
    #[arg(long, value_name = "FILE", requires = "cert")]
    key_file: Option<PathBuf>,
}

impl ServerArgs {
    /// Returns the address from `--url`, or `None` if that option was not given. The certificates
    /// from the other options, and any password in `REDISCLI_AUTH`, are added to the address.
    ///
    /// # Errors
    ///
    /// If a certificate cannot be used.
    pub fn address(&self) -> Result<Option<Address>, ServerError> {
        let Some(mut address) = self.url.clone() else {
            return Ok(None);
        };
        // A password is safer in this variable than in the URL, because other people can see a
        // command line in the shell's history or with `ps`.
        if let Ok(password) = env::var("REDISCLI_AUTH")
            && !password.is_empty()
        {
            address = address.or_password(&password);
        }
        let has_certificates = self.cacert.is_some() || self.cert.is_some();
        #[cfg(feature = "tls")]
        if has_certificates {
            let cert_and_key = self.cert.as_deref().zip(self.key_file.as_deref());
            address = address.with_tls(self.cacert.as_deref(), cert_and_key)?;
        }
        #[cfg(not(feature = "tls"))]
        if has_certificates || matches!(address.server, redis::ConnectionAddr::TcpTls { .. }) {
            let reason = "this program was built without its feature `tls`";
            return Err(ServerError::Tls(reason.to_owned()));
        }
        Ok(Some(address))
    }
}

/// Like [`clap::Parser::try_parse_from`], but first refuses any URL that is wrong or out of place.
/// Otherwise clap or the program would quote that URL in an error, and so show its password.
///
/// # Errors
///
/// If a URL is invalid, or is given anywhere but straight after `--url`. Any error from clap is
/// returned too, including the one that clap uses to show `--help`.
pub fn try_parse<P: clap::Parser>(
    arguments: impl IntoIterator<Item = impl Into<OsString>>,
) -> Result<P, clap::Error> {
    let arguments: Vec<OsString> = arguments.into_iter().map(Into::into).collect();
    for pair in arguments.windows(2) {
        let previous = pair[0].to_string_lossy();
        let argument = pair[1].to_string_lossy();
        // An option and its value are either one argument, `--url=VALUE`, or two, `--url VALUE`.
        // But an `=` can also be part of a URL. If the user forgets the space and types
        // `--urlunix:///s?pass=x`, the text before the `=` is not an option's name.
        match argument.split_once('=') {
            Some((option, value)) if option.starts_with("--") && !is_url(option) => {
                check_value(option, value)?;
            }
            _ => check_value(&previous, &argument)?,
        }
    }
    P::try_parse_from(arguments)
}

/// Checks that `--url` is given a valid URL, and that no other option is given a URL.
fn check_value(option: &str, value: &str) -> Result<(), clap::Error> {
    let refuse = |message: &str| Err(clap::Error::raw(ErrorKind::InvalidValue, message));
    if option == "--url" {
        return match value.parse::<Address>() {
            Ok(_) => Ok(()),
            Err(error) => refuse(&format!("--url: {error}\n")),
        };
    }
    // Some options take the user's own text, such as a key, which may look like a URL. Such a value
    // is refused only if it really is a server's address.
    let is_misplaced = if FREE_TEXT.contains(&option) {
        value.parse::<Address>().is_ok()
    } else {
        is_url(value)
    };
    if is_misplaced {
        return refuse("a URL is allowed only straight after --url\n");
    }
    Ok(())
}

/// Whether the text looks like a URL, and so may hold a password. Part of a URL counts too, such as
/// `me:secret@localhost` without the `redis://`.
fn is_url(text: &str) -> bool {
    text.contains("://") || text.contains("pass=") || has_login(text)
}

/// Whether the text has the form `USER:PASSWORD@HOST`.
fn has_login(text: &str) -> bool {
    let Some((login, host)) = text.rsplit_once('@') else {
        return false;
    };
    let Some((user, password)) = login.split_once(':') else {
        return false;
    };
    // Paths such as `logs/12:00@desk` and `C:\Users\me@work` have that form too.
    let is_path = user.contains('/') || password.starts_with('\\');
    // The value of a `--pause` option, such as `svc:billing@17:00+30m`, has that form too. We
    // recognise such a value by the `+` after the `@`, because a host name cannot contain `+`. If
    // there is also a `/` or `?`, the `+` may be in a URL's path or query instead.
    let is_pause = host.contains('+') && !host.contains(['/', '?']);
    !is_path && !is_pause
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Debug, clap::Parser)]
    struct Options {
        #[arg(long, aliases = ["key", "exclude", "ignore", "policy", "file"])]
        pause: String,
    }

    fn parse(option: &str, value: &str) -> Result<Options, clap::Error> {
        try_parse(["program", option, value])
    }

    #[test]
    fn text_that_only_looks_like_a_login_is_accepted() {
        for (option, value) in [
            ("--pause", "svc:billing@17:00+30m"),
            ("--pause", "a:b@c@day 1 17:00+30m"),
            ("--file", r"C:\Users\me@work"),
            ("--file", "logs/12:00@desk"),
            ("--key", "inbox:me@example.org"),
            ("--exclude", "inbox:*@example.org"),
            ("--ignore", "inbox:*@example.org"),
            ("--policy", "inbox:*@example.org=safe"),
        ] {
            assert_eq!(parse(option, value).unwrap().pause, value);
        }
    }

    #[test]
    fn a_misplaced_password_is_refused_and_not_quoted() {
        for (option, value) in [
            ("--pause", "default:hunter2@127.0.0.1:1"),
            ("--pause", "redis://:hunter2@localhost"),
            ("--pause", ":hunter2+x@localhost"),
            ("--pause", ":hunter2@localhost/?a=b+c"),
            ("--exclude", "redis://:hunter2@localhost"),
        ] {
            let message = parse(option, value).unwrap_err().to_string();
            assert!(message.contains("--url") && !message.contains("hunter2"));
        }
    }
}
