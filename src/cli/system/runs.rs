//! The flag `--run`, and the note for a command that adds several runs up.

use crate::cli::args::RunName;
use crate::cli::remarks::say;
use crate::trace::system::{RunChoice, SystemTrace};

impl RunName {
    pub fn choice_in(self, system: &SystemTrace) -> Result<RunChoice, String> {
        let runs = system.details.runs.len();
        let sides = system.details.header.sides.len();
        match self {
            Self::Last | Self::Number(1) if runs <= 1 => Ok(RunChoice::All),
            Self::Last => Ok(RunChoice::Run(runs - 1)),
            Self::Number(number) if (1..=runs).contains(&number) => Ok(RunChoice::Run(number - 1)),
            Self::Number(number) => {
                Err(format!("There is no run {number}. The runs count from 1 to {}.", runs.max(1)))
            }
            Self::Side(side) if side < sides => Ok(RunChoice::Side(side)),
            Self::Side(_) => {
                Err("A letter after --run names a side of a comparison, and this trace has no such side."
                    .to_owned())
            }
        }
    }
}

pub fn note_sum_of_runs(system: &SystemTrace) {
    let runs = Vec::from_iter(system.runs().map(|run| &system.details.runs[run]));
    if runs.iter().any(|run| run.side != runs[0].side) {
        say(
            "note",
            "This is of all sides of the comparison together. Choose one with --run A or --run B.",
        );
    } else if runs.len() > 1 {
        say(
            "note",
            format!(
                "This is of {} runs together. Choose one with --run N or --run last; `info` lists them.",
                runs.len()
            ),
        );
    }
}
