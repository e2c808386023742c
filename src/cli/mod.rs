//! The command line.

mod answers;
mod args;
mod bench;
mod commands;
mod figures;
mod input;
mod output;
mod pictures;
mod remarks;
mod system;

use std::io;
use std::process::ExitCode;

use clap::Parser;

use crate::app::WindowError;
use crate::gpu::GpuError;
use crate::read::ReadError;
use crate::trace::BuildError;
use remarks::say;

#[derive(Debug, thiserror::Error)]
enum Failure {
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
}

pub fn run() -> ExitCode {
    match commands::run(args::Args::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(Failure::Output(error)) if error.kind() == io::ErrorKind::BrokenPipe => ExitCode::SUCCESS,
        Err(failure) => {
            say("error", &failure);
            if matches!(failure, Failure::OverLimit(_)) { ExitCode::from(3) } else { ExitCode::FAILURE }
        }
    }
}
