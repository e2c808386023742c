//! Saying what has changed between the main loops of two kernels.

use super::profile::{KernelProfile, LoopProfile};
use crate::analysis::diff::{change, signed};
use crate::analysis::report::{listed, whole_percent};
use crate::isa::Pipe;
use crate::text::format::grouped;

/// In percent. A figure that changes by less is not named.
const NOTABLE_CHANGE: f64 = 10.0;

pub fn explain_change([kernel_a, kernel_b]: &[KernelProfile; 2]) -> Vec<String> {
    let mut sentences = Vec::new();
    if let Some((a, b)) = kernel_a.main_loop().zip(kernel_b.main_loop()) {
        sentences.extend(speed(a, b));
        sentences.extend(reuse(a, b));
        sentences.extend(spills(a, b));
        sentences.extend(mix(a, b));
    }
    if let Some((a, b)) = kernel_a
        .resident_waves
        .zip(kernel_b.resident_waves)
        .filter(|&(a, b)| is_notable(a, b))
    {
        sentences.push(format!("The waves on a SIMD go from {a:.1} to {b:.1}."));
    }
    if let Some((a, b)) = kernel_a
        .limiter
        .as_ref()
        .zip(kernel_b.limiter.as_ref())
        .filter(|(a, b)| a.kind != b.kind)
    {
        sentences.push(format!("A: {}. B: {}.", a.title, b.title));
    }
    sentences
}

fn is_notable(before: f64, after: f64) -> bool {
    change(before, after).is_some_and(|change| change.abs() >= NOTABLE_CHANGE)
}

/// For the same work, where the loops tell what their work is.
fn speed(a: &LoopProfile, b: &LoopProfile) -> Option<String> {
    let of_both = |figure_of: fn(&LoopProfile) -> Option<f64>| figure_of(a).zip(figure_of(b));
    let (work, pipe, (before, after)) = if let Some(cycles) = of_both(LoopProfile::cycles_per_mflop)
    {
        ("an MFLOP", Pipe::Matrix, cycles)
    } else if let Some(cycles) = of_both(LoopProfile::cycles_per_kib) {
        ("a KiB", Pipe::Valu, cycles)
    } else {
        (
            "an iteration",
            Pipe::Valu,
            of_both(LoopProfile::simd_cycles_per_iteration)?,
        )
    };
    Some(format!(
        "In the main loop, {work} goes from {} to {} cycles of a SIMD{}, and {} from {} to {} busy.",
        grouped(before.round() as i128),
        grouped(after.round() as i128),
        signed(change(before, after)),
        pipe.noun(),
        whole_percent(a.busy_share(pipe)?),
        whole_percent(b.busy_share(pipe)?)
    ))
}

fn reuse(a: &LoopProfile, b: &LoopProfile) -> Option<String> {
    let before = a.flops_per_byte()?;
    let after = b.flops_per_byte()?;
    let tile = if after > before { "larger" } else { "smaller" };
    is_notable(before, after).then(|| format!("The FLOPs for each byte of global memory go from {before:.0} to {after:.0}, as with a {tile} tile."))
}

fn spills(a: &LoopProfile, b: &LoopProfile) -> Option<String> {
    let registers = a
        .peak_registers
        .zip(b.peak_registers)
        .map(|(before, after)| format!(", and the live registers from {before} to {after}"));
    ((a.spills - b.spills).abs() >= 1.0).then(|| {
        format!(
            "The spills and reloads of an iteration go from {:.0} to {:.0}{}.",
            a.spills,
            b.spills,
            registers.unwrap_or_default()
        )
    })
}

/// For the same matrix work if both have some, and else for an iteration.
fn mix(a: &LoopProfile, b: &LoopProfile) -> Option<String> {
    let has_flops = a.flops > 0.0 && b.flops > 0.0;
    let work_of_b = if has_flops { b.flops / a.flops } else { 1.0 };
    let change_of = |pipe: Pipe| {
        let before = a.instructions[pipe];
        let after = b.instructions[pipe] / work_of_b;
        let percent = change(before, after).filter(|_| is_notable(before, after))?;
        Some(format!("{percent:+.0}% for {}", pipe.noun()))
    };
    let changes = listed(Pipe::ALL.into_iter().filter_map(change_of));
    let basis = if has_flops {
        "For the same FLOPs"
    } else {
        "In an iteration"
    };
    (!changes.is_empty()).then(|| format!("{basis}, the instructions change by {changes}."))
}
