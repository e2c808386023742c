//! What each plot shows: bands of curves over time.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use super::counters::{Counters, Ending};
use super::derived::derive;
use super::occupancy::running_waves;
use super::wave_states::{MOST_EXACT_STATES, PLOTTED_STATES, WaveStates};
use crate::analysis::curve::Curve;
use crate::analysis::expression::Fault;
use crate::text::distinct;
use crate::trace::thread::{Scope, ThreadTrace, WaveState};
use crate::trace::{Progress, Span};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct CounterFilter {
    pub hidden_engines: BTreeSet<u32>,
    pub hidden_cus: BTreeSet<u32>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PlotKind {
    WaveStates,
    Occupancy,
    Dispatches,
    Counters {
        filter: CounterFilter,
        derived: String,
    },
}

/// What a curve's colour stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hue {
    State(WaveState),
    Kernel(u32),
    Nth(usize),
    Total,
}

pub struct Series {
    pub name: String,
    pub hue: Hue,
    pub curve: Curve,
}

/// Curves that share a value axis.
pub struct Band {
    pub title: &'static str,
    pub series: Vec<Series>,
    /// Whether the curves are parts of one whole.
    pub has_shares: bool,
}

#[derive(Default)]
pub struct Plot {
    pub bands: Vec<Band>,
    /// Gives finer curves than those of the bands, one for each.
    pub states: Option<WaveStates>,
    /// Whether any curve is a sum over several engines.
    pub adds_engines: bool,
    /// Where counters reach outside the waves.
    pub span: Option<Span>,
    pub faults: Vec<Fault>,
}

pub fn plot(thread: &ThreadTrace, scope: Scope, subject: &PlotKind, progress: &Progress) -> Plot {
    let details = &thread.details;
    let adds_engines = scope == Scope::All && details.occupancy_roots.len() > 1;
    let mut plot = match subject {
        PlotKind::WaveStates => wave_states(thread, scope, progress),
        PlotKind::Occupancy => Plot {
            bands: occupancy(thread, scope),
            adds_engines,
            ..Plot::default()
        },
        PlotKind::Dispatches => {
            let full_names =
                Vec::from_iter(details.kernels.values().map(|kernel| kernel.name.as_str()));
            let names = BTreeMap::from_iter(
                details
                    .kernels
                    .keys()
                    .zip(distinct::kernel_names(&full_names)),
            );
            let series = |(id, curve)| Series {
                name: format!("{id}-{}", names.get(&id).map_or("", String::as_str)),
                hue: Hue::Kernel(id),
                curve,
            };
            let series = running_waves(thread, scope, |_, wave| wave.name)
                .into_iter()
                .map(series)
                .collect();
            Plot {
                bands: vec![Band {
                    title: "Waves of each kernel",
                    series,
                    has_shares: true,
                }],
                adds_engines,
                ..Plot::default()
            }
        }
        PlotKind::Counters { filter, derived } => counters(thread, scope, filter, derived),
    };
    plot.bands.retain(|band| !band.series.is_empty());
    plot
}

fn wave_states(thread: &ThreadTrace, scope: Scope, progress: &Progress) -> Plot {
    let mut states = WaveStates::of(thread, scope, MOST_EXACT_STATES, progress);
    let band = |(state, curve): (WaveState, Curve)| Band {
        title: state.name(),
        series: vec![Series {
            name: state.name().to_owned(),
            hue: Hue::State(state),
            curve,
        }],
        has_shares: false,
    };
    Plot {
        bands: PLOTTED_STATES
            .into_iter()
            .zip(std::mem::take(&mut states.curves))
            .map(band)
            .collect(),
        states: Some(states),
        adds_engines: scope == Scope::All && thread.details.token_roots.len() > 1,
        ..Plot::default()
    }
}

fn occupancy(thread: &ThreadTrace, scope: Scope) -> Vec<Band> {
    let series = |(engine, curve)| Series {
        name: format!("SE {engine}"),
        hue: Hue::Nth(engine as usize),
        curve,
    };
    let engines: Vec<_> = running_waves(thread, scope, |engine, _| engine)
        .into_iter()
        .map(series)
        .collect();
    let total = if engines.len() > 1 {
        running_waves(thread, scope, |_, _| 0)
    } else {
        Vec::new()
    };
    let total = total.into_iter().map(|(_, curve)| Series {
        name: "All engines".to_owned(),
        hue: Hue::Total,
        curve,
    });
    vec![
        Band {
            title: "Waves on all engines",
            series: total.collect(),
            has_shares: false,
        },
        Band {
            title: "Waves on each engine",
            series: engines,
            has_shares: true,
        },
    ]
}

fn counters(thread: &ThreadTrace, scope: Scope, filter: &CounterFilter, text: &str) -> Plot {
    let mut counters = Counters::of(thread);
    let only = thread.engine_of(scope);
    counters.retain(Span::ALL, |place| {
        let is_hidden =
            filter.hidden_engines.contains(&place.engine) || filter.hidden_cus.contains(&place.cu);
        !is_hidden && only.is_none_or(|only| only == place.engine)
    });
    let series = |(nth, (name, curve))| Series {
        name,
        hue: Hue::Nth(nth),
        curve,
    };
    let recorded: Vec<_> = counters
        .names
        .par_iter()
        .map(|(&number, name)| (name.clone(), counters.curve(number, Ending::Zero)))
        .collect();
    let derived = derive(text, &counters, &thread.details.clocks);
    let band = |title, curves: Vec<_>| Band {
        title,
        series: curves.into_iter().enumerate().map(series).collect(),
        has_shares: false,
    };
    Plot {
        adds_engines: counters
            .series
            .iter()
            .any(|series| series.place.engine != counters.series[0].place.engine),
        bands: vec![
            band("Counts in a sample", recorded),
            band("Derived", derived.curves),
        ],
        states: None,
        span: Some(counters.span),
        faults: derived.faults,
    }
}
