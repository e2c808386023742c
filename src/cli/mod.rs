//! The command line.

mod answers;
mod args;
mod bench;
mod commands;
mod forward;
mod input;
mod kinds;
mod output;
mod pictures;
mod profile;
mod reference;
mod remarks;
mod serve;
mod system;
pub mod thread;
mod trace_commands;

use std::io::{self, IsTerminal};
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches};

use self::remarks::say;
use crate::app::WindowError;
use crate::gpu::GpuError;
use crate::read::ReadError;
use crate::trace::BuildError;
use crate::write::{Occupied, Output};

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("{0}")]
    Said(String),
    /// A limit of `--fail-above` was passed.
    #[error("{0}")]
    OverLimit(String),
    #[error(transparent)]
    Read(#[from] ReadError),
    #[error(transparent)]
    Build(#[from] BuildError),
    #[error(transparent)]
    Gpu(#[from] GpuError),
    #[error(transparent)]
    Window(#[from] WindowError),
    #[error("The output could not be written: {0}.")]
    Output(#[from] io::Error),
}

impl From<String> for Failure {
    fn from(message: String) -> Self {
        Self::Said(message)
    }
}

impl Failure {
    fn of_writing(path: &std::path::Path, cause: &impl std::fmt::Display) -> Self {
        Self::Said(crate::write::failure(path, cause))
    }

    fn of_output(output: &Output, cause: io::Error) -> Self {
        if cause.kind() == io::ErrorKind::BrokenPipe {
            return Self::Output(cause);
        }
        let message = crate::write::failure(&output.path, &cause);
        if cause.get_ref().is_some_and(|inner| inner.is::<Occupied>()) {
            return Self::Said(format!(
                "{message} Choose another name, or replace it with --force."
            ));
        }
        Self::Said(message)
    }
}

fn run_here_or_on_host() -> Result<ExitCode, Failure> {
    let matches = args::Args::command().get_matches();
    let args = args::Args::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    if args.format == output::Format::Parquet && io::stdout().is_terminal() {
        return Err(
            "Parquet is no text. Send it to a file, as in `> table.parquet`."
                .to_owned()
                .into(),
        );
    }
    match forward::forward(&matches, args.format)? {
        Some(code) => Ok(code),
        None => commands::run(args).map(|()| ExitCode::SUCCESS),
    }
}

pub fn run() -> ExitCode {
    match run_here_or_on_host() {
        Ok(code) => code,
        Err(Failure::Output(error)) if error.kind() == io::ErrorKind::BrokenPipe => {
            ExitCode::SUCCESS
        }
        Err(failure) => {
            say("error", &failure);
            if matches!(failure, Failure::OverLimit(_)) {
                ExitCode::from(3)
            } else {
                ExitCode::FAILURE
            }
        }
    }
}
