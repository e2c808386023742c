//! `user@host:path`.

use std::path::{Path, PathBuf};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Address {
    /// As `ssh` takes it: a host, perhaps with a user.
    pub destination: String,
    /// As it was typed.
    pub path: String,
}

impl Address {
    /// `None` for a path on this machine. As with `scp`, one with a slash before its first colon is
    /// always that. So is one that exists.
    pub fn of(path: &Path) -> Option<Self> {
        Self::parse(path.to_str()?).filter(|_| {
            !path
                .ancestors()
                .any(|part| !part.as_os_str().is_empty() && part.exists())
        })
    }

    fn parse(text: &str) -> Option<Self> {
        let (destination, path) = match text.split_once("]:") {
            Some((numeric, path)) if numeric.starts_with('[') || numeric.contains("@[") => {
                (numeric.replacen('[', "", 1), path)
            }
            _ => text
                .split_once(':')
                .map(|(host, path)| (host.to_owned(), path))?,
        };
        // `ssh` would take a leading dash for an option, and may hand the name to a shell.
        let is_plain = |part: &str| {
            !part.is_empty()
                && !part.starts_with('-')
                && part
                    .chars()
                    .all(|letter| letter.is_ascii_alphanumeric() || "._-:".contains(letter))
        };
        let is_drive = cfg!(windows) && destination.len() == 1;
        let is_url = path.starts_with("//");
        (destination.split('@').all(is_plain) && !is_drive && !is_url).then(|| Self {
            destination,
            path: path.to_owned(),
        })
    }

    /// What a command on the host gets. It never looks like an option, `demo` or another host.
    pub fn path_on_host(&self) -> String {
        match self.path.as_str() {
            "~" => ".".to_owned(),
            absolute if absolute.starts_with('/') => absolute.to_owned(),
            relative => format!("./{}", relative.strip_prefix("~/").unwrap_or(relative)),
        }
    }

    /// What messages and titles call it.
    pub fn shown(&self) -> PathBuf {
        self.shown_with(Path::new(&self.path))
    }

    /// The same for another path on its host.
    pub fn shown_with(&self, path: &Path) -> PathBuf {
        let host = match self.destination.rsplit_once('@') {
            _ if !self.destination.contains(':') => self.destination.clone(),
            Some((user, numeric)) => format!("{user}@[{numeric}]"),
            None => format!("[{}]", self.destination),
        };
        format!("{host}:{}", path.display()).into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_host_is_a_plain_name_and_a_path_is_anything() {
        for (text, destination, on_host) in [
            ("node1:/data/a b.db", "node1", "/data/a b.db"),
            ("me@login.example:~/run:2", "me@login.example", "./run:2"),
            ("me@[::1]:-rf", "me@::1", "./-rf"),
            ("node1:", "node1", "./"),
        ] {
            let address = Address::parse(text).unwrap();
            assert_eq!(
                [&address.destination, &address.path_on_host()],
                [destination, on_host]
            );
            assert_eq!(address.shown(), Path::new(text));
        }
        for local in [
            "./a:b",
            "run/a:b",
            "-oProxyCommand=x:y",
            "me@-x:y",
            "a b:c",
            "$(x):y",
            ":x",
            "https://x/y",
            "plain",
        ] {
            assert_eq!(Address::parse(local), None, "{local}");
        }
    }
}
