//! Running a command on the host of its traces, so that only its answer comes back.

use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::ArgMatches;

use super::Failure;
use super::output::Format;
use crate::read::remote::{Address, Ending, Link, Retries, run_wavelens};
use crate::trace::Progress;
use crate::write::table::printable;

/// They write files, or draw, on this machine.
const LOCAL_COMMANDS: [&str; 6] = ["bench", "export", "generate", "manual", "render", "trim"];
const LONGEST_ANSWER_BYTES: u64 = 4 << 30;

/// `None` if the command is to run here.
pub fn forward(matches: &ArgMatches, format: Format) -> Result<Option<ExitCode>, Failure> {
    let Some((address, arguments)) = on_host(matches) else {
        return Ok(None);
    };
    let mut retries = Retries::default();
    loop {
        let mut link = Link::open(&address, &run_wavelens(&arguments), true)?;
        let was_up = link.is_up;
        let mut answer = Vec::new();
        (&mut link.output)
            .take(LONGEST_ANSWER_BYTES)
            .read_to_end(&mut answer)?;
        if answer.len() as u64 == LONGEST_ANSWER_BYTES {
            return Err(address
                .failure("the answer is over 4 GiB long. Use `export`")
                .into());
        }
        match link.finish() {
            Ending::LacksWavelens => return Ok(None),
            Ending::Broken(cause) => {
                retries.wait(was_up, &address, &cause, &Progress::default())?
            }
            Ending::Status(status, remarks) => {
                // A closed pipe must not hide the status.
                let _ = write_as_text(&remarks, &mut io::stderr());
                let written = match format {
                    Format::Parquet => io::stdout().write_all(&answer),
                    _ => write_as_text(&String::from_utf8_lossy(&answer), &mut io::stdout().lock()),
                };
                if status == 0 {
                    written?;
                }
                return Ok(Some(ExitCode::from(u8::try_from(status).unwrap_or(1))));
            }
        }
    }
}

/// The host is not trusted with the terminal.
fn write_as_text(text: &str, out: &mut impl Write) -> io::Result<()> {
    let mut out = io::BufWriter::new(out);
    text.lines()
        .try_for_each(|line| writeln!(out, "{}", printable(line)))?;
    out.flush()
}

/// The first address and the command line for its host, if every path of the command lies there.
fn on_host(matches: &ArgMatches) -> Option<(Address, Vec<String>)> {
    let (command, own) = matches.subcommand()?;
    let writes = own.try_contains_id("output").unwrap_or(false);
    if LOCAL_COMMANDS.contains(&command) || writes {
        return None;
    }
    let paths = own
        .ids()
        .filter_map(|id| own.try_get_many::<PathBuf>(id.as_str()).ok()?)
        .flatten();
    let addresses: Vec<Address> = paths.map(|path| Address::of(path)).collect::<Option<_>>()?;
    let first = addresses.first().filter(|first| {
        addresses
            .iter()
            .all(|other| other.destination == first.destination)
    })?;
    let for_host = |argument: std::ffi::OsString| {
        let address = addresses.iter().find(|address| address.shown() == argument);
        address
            .map(Address::path_on_host)
            .or(argument.into_string().ok())
    };
    Some((
        first.clone(),
        std::env::args_os()
            .skip(1)
            .map(for_host)
            .collect::<Option<_>>()?,
    ))
}
