//! One script on a host, with what it prints.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::thread::JoinHandle;
use std::time::Duration;

use super::address::Address;
use super::protocol::BUILD;
use crate::read::error::ReadError;
use crate::trace::Progress;

/// A login script may print before it.
const MARK: &[u8] = b"wavelens begins\n";
const MOST_BYTES_BEFORE_THE_MARK: u64 = 1 << 20;
const MOST_ERROR_BYTES: u64 = 1 << 20;
/// The status of `ssh` itself when it fails.
const SSH_FAILED: i32 = 255;
const LACKS_WAVELENS: i32 = 97;
const MOST_RETRIES: u32 = 6;
const FIRST_PAUSE: Duration = Duration::from_millis(500);

/// They overrule the user's configuration only where that would start something else, or listen on
/// a port.
const OPTIONS: [&str; 5] = [
    "ClearAllForwardings=yes",
    "RemoteCommand=none",
    "PermitLocalCommand=no",
    "ForwardX11=no",
    // A link that has gone silent then counts as broken after 45 seconds.
    "ServerAliveInterval=15",
];

/// Makes one word of any text, for a POSIX shell.
pub fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

/// A script that runs the host's wavelens, if that is the same as this one.
pub fn run_wavelens(arguments: &[String]) -> String {
    let program = std::env::var("WAVELENS_ON_HOST").unwrap_or_default();
    let program = quoted(if program.is_empty() {
        "wavelens"
    } else {
        &program
    });
    let arguments = Vec::from_iter(arguments.iter().map(|argument| quoted(argument))).join(" ");
    // A command over ssh often lacks the folders that pip and cargo install to.
    format!(
        "PATH=$PATH:$HOME/.local/bin:$HOME/.cargo/bin
        [ \"$({program} serve 2>/dev/null)\" = '{BUILD}' ] || exit {LACKS_WAVELENS}
        exec {program} {arguments}"
    )
}

#[derive(Debug, PartialEq, Eq)]
pub enum Ending {
    /// With what the script wrote to its standard error.
    Status(i32, String),
    LacksWavelens,
    /// With what `ssh` said.
    Broken(String),
}

/// Dropping it ends `ssh`.
pub struct Link {
    ssh: Child,
    pub output: BufReader<ChildStdout>,
    errors: Option<JoinHandle<Vec<u8>>>,
    /// Whether the script has begun to run.
    pub is_up: bool,
}

impl Link {
    /// The script goes through the link's input, so that the user's login shell never sees it.
    pub fn open(address: &Address, script: &str, compresses: bool) -> Result<Self, ReadError> {
        Self::start(address, script, compresses)
            .map_err(|cause| address.failure(format_args!("ssh could not be run: {cause}")))
    }

    fn start(address: &Address, script: &str, compresses: bool) -> io::Result<Self> {
        let mut command = Command::new("ssh");
        command.arg("-T").args(compresses.then_some("-C"));
        for option in OPTIONS {
            command.args(["-o", option]);
        }
        command.args(["--", &address.destination, "sh"]);
        let mut ssh = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()?;
        let (Some(mut input), Some(output), Some(mut errors)) =
            (ssh.stdin.take(), ssh.stdout.take(), ssh.stderr.take())
        else {
            return Err(io::Error::other("it has no pipes"));
        };
        let errors = std::thread::Builder::new().spawn(move || {
            let mut text = Vec::new();
            let _ = (&mut errors).take(MOST_ERROR_BYTES).read_to_end(&mut text);
            let _ = io::copy(&mut errors, &mut io::sink());
            text
        })?;
        // The braces make the shell read all of it before it runs any. If `ssh` has failed
        // already, its ending says why.
        let mark = String::from_utf8_lossy(MARK);
        let _ = write!(input, "{{ echo; echo {mark}{script}\n}} </dev/null\n");
        drop(input);
        let mut link = Self {
            ssh,
            output: BufReader::new(output),
            errors: Some(errors),
            is_up: false,
        };
        let mut greeting = (&mut link.output).take(MOST_BYTES_BEFORE_THE_MARK);
        let mut line = Vec::new();
        while !link.is_up && greeting.read_until(b'\n', &mut line)? > 0 {
            link.is_up = std::mem::take(&mut line) == MARK;
        }
        if greeting.limit() == 0 {
            return Err(io::Error::other("the host's login prints without end"));
        }
        Ok(link)
    }

    /// Once its output has ended, or is of no more use.
    pub fn finish(mut self) -> Ending {
        if self.output.fill_buf().is_ok_and(|rest| !rest.is_empty()) {
            let _ = self.ssh.kill();
        }
        let status = self.ssh.wait().ok().and_then(|status| status.code());
        let errors = self
            .errors
            .take()
            .and_then(|thread| thread.join().ok())
            .unwrap_or_default();
        let errors = String::from_utf8_lossy(&errors).trim().to_owned();
        match status {
            None | Some(SSH_FAILED) => Ending::Broken(errors),
            Some(_) if !self.is_up => Ending::Broken(format!("it runs no POSIX shell. {errors}")),
            Some(LACKS_WAVELENS) => Ending::LacksWavelens,
            Some(status) => Ending::Status(status, errors),
        }
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        // It may have ended already.
        let _ = self.ssh.kill();
        let _ = self.ssh.wait();
    }
}

/// Decides whether a broken link is tried again. One that has never been up is not.
#[derive(Default)]
pub struct Retries {
    has_been_up: bool,
    /// Since the last headway.
    count: u32,
}

impl Retries {
    /// Waits before the next try, or fails with `cause`.
    pub fn wait(
        &mut self,
        was_up: bool,
        address: &Address,
        cause: &str,
        progress: &Progress,
    ) -> Result<(), ReadError> {
        self.has_been_up |= was_up;
        if !self.has_been_up {
            return Err(address.failure(format_args!(
                "there is no such file here, and ssh failed: {cause}"
            )));
        }
        if self.count == MOST_RETRIES {
            return Err(address.failure(format_args!(
                "the link broke, and did not come back. {cause}"
            )));
        }
        for _ in 0..1 << self.count {
            progress.check()?;
            std::thread::sleep(FIRST_PAUSE);
        }
        self.count += 1;
        Ok(())
    }

    pub fn note_headway(&mut self) {
        self.count = 0;
    }
}

impl Address {
    pub fn failure(&self, cause: impl std::fmt::Display) -> ReadError {
        let cause = cause.to_string().replace("\r\n", " ").replace('\n', " ");
        ReadError::Refused {
            path: self.shown(),
            cause: cause.trim_end_matches([' ', '.']).to_owned(),
        }
    }
}
