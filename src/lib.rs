//! wavelens is a GPU-rendered viewer for the traces that AMD's ROCm profilers write.
//!
//! Its interface is the command line and its JSON, which [`run`] provides. The hidden modules are
//! public for the tests and benches only, and may change in any release.

mod cli;

#[doc(hidden)]
pub mod analysis;
#[doc(hidden)]
pub mod app;
#[doc(hidden)]
pub mod draw;
#[doc(hidden)]
pub mod gpu;
#[doc(hidden)]
pub mod isa;
#[doc(hidden)]
pub mod panels;
#[doc(hidden)]
pub mod read;
#[doc(hidden)]
pub mod state;
#[doc(hidden)]
pub mod synth;
#[doc(hidden)]
pub mod table;
#[doc(hidden)]
pub mod text;
#[doc(hidden)]
pub mod trace;
#[doc(hidden)]
pub mod ui;
#[doc(hidden)]
pub mod view;
#[doc(hidden)]
pub mod write;

/// Runs the command line of this process, and returns its exit status.
pub fn run() -> std::process::ExitCode {
    cli::run()
}
