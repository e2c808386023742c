//! One module for each thing that a user can open as a tab, and their one list.
//!
//! The tabs, the menu, the palette, `render --view`, the benchmark and the tests all read it.

pub mod common;
pub mod profile;
pub mod system;
pub mod thread;

use crate::ui::profile::ProfileWindow;
use crate::ui::system::SystemWindow;
use crate::ui::thread::ThreadWindow;
use crate::ui::{Catalog, PanelEntry};

pub static CATALOG: Catalog = Catalog {
    panels: &[
        PanelEntry::of::<thread::compute_unit::ComputeUnitPanel>(),
        PanelEntry::of::<thread::utilization::UtilizationPanel>(),
        PanelEntry::of::<thread::global::GlobalPanel>(),
        PanelEntry::of::<thread::wave_states::WaveStatesPanel>(),
        PanelEntry::of::<thread::occupancy::OccupancyPanel>(),
        PanelEntry::of::<thread::dispatches::DispatchesPanel>(),
        PanelEntry::of::<thread::counters::CountersPanel>(),
        PanelEntry::of::<thread::samples::SamplesPanel>(),
        PanelEntry::of::<thread::findings::FindingsPanel>(),
        PanelEntry::of::<thread::comparison::ComparisonPanel>(),
        PanelEntry::of::<thread::summary::SummaryPanel>(),
        PanelEntry::of::<thread::iteration::IterationPanel>(),
        PanelEntry::of::<thread::registers::RegistersPanel>(),
        PanelEntry::of::<thread::hotspot::HotspotPanel>(),
        PanelEntry::of::<thread::loops::LoopsPanel>(),
        PanelEntry::of::<thread::flame::FlamePanel>(),
        PanelEntry::of::<thread::explorer::ExplorerPanel>(),
        PanelEntry::of::<system::timeline::TimelinePanel>(),
        PanelEntry::of::<system::summary::SummaryPanel>(),
        PanelEntry::of::<system::steps::StepsPanel>(),
        PanelEntry::of::<system::operators::OperatorsPanel>(),
        PanelEntry::of::<system::roofline::RooflinePanel>(),
        PanelEntry::of::<system::flame::FlamePanel>(),
        PanelEntry::of::<system::memory::MemoryPanel>(),
        PanelEntry::of::<system::gpu_time::GpuTimePanel>(),
        PanelEntry::of::<system::samples::SamplesPanel>(),
        PanelEntry::of::<system::findings::FindingsPanel>(),
        PanelEntry::of::<system::ranks::RanksPanel>(),
        PanelEntry::of::<system::comparison::ComparisonPanel>(),
        PanelEntry::of::<system::event_table::EventTablePanel>(),
        PanelEntry::of::<system::sample_table::SampleTablePanel>(),
        PanelEntry::of::<system::track_details::TrackDetailsPanel>(),
        PanelEntry::of::<profile::summary::SummaryPanel>(),
        PanelEntry::of::<profile::roofline::RooflinePanel>(),
        PanelEntry::of::<profile::speed_of_light::SpeedOfLightPanel>(),
        PanelEntry::of::<profile::memory_chart::MemoryChartPanel>(),
        PanelEntry::of::<profile::findings::FindingsPanel>(),
        PanelEntry::of::<profile::comparison::ComparisonPanel>(),
        PanelEntry::of::<profile::metrics::MetricsPanel>(),
        PanelEntry::of::<common::query::QueryPanel>(),
        PanelEntry::of::<common::annotations::AnnotationsPanel>(),
    ],
    windows: || {
        vec![
            Box::new(ThreadWindow::default()),
            Box::new(SystemWindow),
            Box::new(ProfileWindow),
        ]
    },
};
