//! Why the kernels of a workload are slow.

use super::findings::findings_of;
use super::limiter::{limiter, why_unknown};
use super::metrics::{Metrics, Per};
use super::tables::{speed_of_light, summary};
use crate::analysis::report::{Finding, LEAST_SHARE, Report};
use crate::trace::profile::Subject;

const BASIS: &str = "Shares are of the time of all kernels, and say how much is at stake at most.";

/// The limiter and the speed of light are those of `subject`.
pub fn report(metrics: &Metrics, subject: Subject) -> Report {
    let workload = &metrics.workload;
    let whole_ns = workload.time_ns();
    let mut findings = Vec::new();
    for (position, kernel) in workload.kernels.iter().enumerate() {
        let Some(share) = kernel
            .totals
            .time_ns
            .map(|time| time / whole_ns)
            .filter(|&share| share >= LEAST_SHARE)
        else {
            continue;
        };
        let readings = metrics.read(Subject::kernel(position), Per::Dispatch);
        let of_kernel = findings_of(&readings, limiter(&readings).as_ref());
        findings.extend(of_kernel.into_iter().map(|finding| Finding {
            title: format!("{}: {}", metrics.name_of(readings.subject), finding.title),
            share: finding.share * share,
            spot: Some(readings.spot()),
            ..finding
        }));
    }
    let readings = metrics.read(subject, Per::Dispatch);
    let name = metrics.name_of(subject);
    let mut verdict = limiter(&readings).map(|limiter| limiter.verdict);
    let mut notes = metrics.caveats();
    match &mut verdict {
        Some(verdict) => verdict.title = format!("{name}: {}", verdict.title),
        None => notes.push(format!("{name}: {}", why_unknown(&readings))),
    }
    let report = Report {
        limiter: verdict,
        findings,
        basis: Some(BASIS),
        tables: vec![
            summary(metrics, false, &[], Per::Dispatch),
            speed_of_light(&readings),
        ],
        notes,
        ..Report::default()
    };
    report.ranked()
}
