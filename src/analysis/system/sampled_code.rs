//! PC samples as counts on a disassembly, which is all that a `ui_output` folder has of them.

use std::cmp::Reverse;

use super::samples::{By, ISSUED, REASONS, Ranked, ranked};
use crate::analysis::names::innermost_source;
use crate::trace::system::SystemTrace;
use crate::trace::thread::{Instruction, Isa, Sampled};

pub fn ranking_of_code(isa: &Isa, by: By) -> Vec<Ranked> {
    let (mut counts, mut kernel) = (Vec::new(), "");
    for row in isa.rows() {
        if let Some(label) = row.label() {
            kernel = if row.source.is_empty() { label } else { &row.source };
        }
        let Some(sampled) = &row.samples else { continue };
        let both = [sampled.count(), sampled.stalled];
        match by {
            By::Instruction => counts.push((row.text.as_deref().unwrap_or_default().trim(), both)),
            By::Source => counts.push((innermost_source(&row.source), both)),
            By::Kernel => counts.push((kernel, both)),
            By::Stall => {
                counts.push((ISSUED, [sampled.issued, 0]));
                counts.extend(
                    REASONS.iter().zip(&sampled.reasons).map(|(&(name, _), &count)| (name, [count; 2])),
                );
            }
        }
    }
    ranked(counts)
}

/// A label for each kernel, and its sampled instructions: by address, or without one the most sampled first.
pub(super) fn code_of(system: &SystemTrace, by_site: Vec<Sampled>) -> Vec<Instruction> {
    let mut sites =
        Vec::from_iter(system.details.sites.iter().zip(by_site).filter(|(_, sampled)| sampled.count() > 0));
    sites.sort_by_key(|(site, sampled)| {
        (site.kernel.map(|name| system.name(name)), site.address, Reverse(sampled.count()))
    });
    let (mut rows, mut kernel) = (Vec::new(), None);
    for (site, sampled) in sites {
        let (code_object, address) = site.address.unwrap_or_default();
        let place = Instruction { code_object, address, ..Instruction::default() };
        if kernel.replace(site.kernel) != Some(site.kernel) {
            let name = site.kernel.map_or("(dispatch not traced)", |name| system.name(name));
            rows.push(Instruction { text: Some(format!("; {name}")), ..place.clone() });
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
    rows.iter_mut().zip(0..).for_each(|(row, line)| row.line = line);
    rows
}
