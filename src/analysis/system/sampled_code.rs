//! PC samples as counts on a disassembly, which is all that a `ui_output` folder has of them.

use crate::isa::Target;
use std::cmp::Reverse;

use super::samples::{By, ISSUED, REASONS, Ranked, ranked};
use crate::text::names::innermost_source;
use crate::trace::system::SystemTrace;
use crate::trace::thread::{Instruction, Isa, Sampled};

/// Each instruction with its kernel, and the count of each state. Host-trap samples have an empty
/// one.
pub fn counts_of_code(isa: &Isa) -> impl Iterator<Item = (&Instruction, &str, &str, u64)> {
    let with_kernels = isa.rows().iter().scan("", |kernel, row| {
        *kernel = row.label().map_or(*kernel, |label| {
            if row.source.is_empty() {
                label
            } else {
                &row.source
            }
        });
        Some(
            row.samples
                .as_deref()
                .map(|sampled| (row, *kernel, sampled)),
        )
    });
    with_kernels.flatten().flat_map(|(row, kernel, sampled)| {
        let reasons = REASONS
            .iter()
            .zip(&sampled.reasons)
            .map(|(&(name, _), &count)| (name, count));
        let without_reason = reasons.clone().fold(sampled.stalled, |rest, (_, count)| {
            rest.saturating_sub(count)
        });
        let states = [
            (ISSUED, sampled.issued),
            ("", sampled.unexplained),
            (REASONS[0].0, without_reason),
        ]
        .into_iter()
        .chain(reasons);
        states
            .filter(|&(_, count)| count > 0)
            .map(move |(state, count)| (row, kernel, state, count))
    })
}

pub fn ranking_of_code(isa: &Isa, by: By) -> Vec<Ranked> {
    ranked(
        counts_of_code(isa)
            .filter(|&(_, _, state, _)| by != By::Stall || !state.is_empty())
            .map(|(row, kernel, state, count)| {
                let name = match by {
                    By::Instruction => row.text.as_deref().unwrap_or_default().trim(),
                    By::Source => innermost_source(&row.source),
                    By::Kernel => kernel,
                    By::Stall => state,
                };
                (
                    name,
                    [
                        count,
                        if matches!(state, ISSUED | "") {
                            0
                        } else {
                            count
                        },
                    ],
                )
            }),
    )
}

/// A label for each kernel, and its sampled instructions: by address, or without one the most
/// sampled first.
pub(super) fn code_of(system: &SystemTrace, by_site: Vec<Sampled>) -> Isa {
    let mut sites = Vec::from_iter(
        system
            .details
            .sites
            .iter()
            .zip(by_site)
            .filter(|(_, sampled)| sampled.count() > 0),
    );
    sites.sort_by_key(|(site, sampled)| {
        (
            site.kernel.map(|name| system.name(name)),
            site.address,
            Reverse(sampled.count()),
        )
    });
    let mut rows = Vec::new();
    let mut kernel = None;
    for (site, sampled) in sites {
        let (code_object, address) = site.address.unwrap_or_default();
        let place = Instruction {
            code_object,
            address,
            ..Instruction::default()
        };
        if kernel.replace(site.kernel) != Some(site.kernel) {
            let name = site
                .kernel
                .map_or("(dispatch not traced)", |name| system.name(name));
            rows.push(Instruction {
                text: Some(format!("; {name}")),
                ..place.clone()
            });
        }
        let (text, source) = if site.instruction.is_empty() {
            ("(not decoded)", "")
        } else {
            (&*site.instruction, &*site.comment)
        };
        rows.push(Instruction {
            text: Some(text.to_owned()),
            source: source.to_owned(),
            samples: Some(Box::new(sampled)),
            ..place
        });
    }
    for (row, line) in rows.iter_mut().zip(0..) {
        row.line = line;
    }
    Isa::new(rows, target_of(system))
}

/// The first GPU that has a name. Without one, gfx9, where PC sampling began.
fn target_of(system: &SystemTrace) -> Target {
    let mut names = system
        .details
        .branches
        .iter()
        .filter_map(|branch| branch.fact("Architecture"));
    names
        .find_map(Target::named)
        .unwrap_or(Target::of_generation(9))
}
