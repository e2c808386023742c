//! All integration tests, in one binary so that they link once.

mod architecture;
mod kernel;
mod panels;
mod parquet;
mod partial;
mod support;

mod answers;
mod archives;
mod bad_input;
mod cache;
mod charts;
mod commands;
mod curves;
mod damage;
mod density;
mod derived;
mod drawing;
mod faults;
mod figures;
mod installing;
mod instructions;
mod keyboard;
mod layout;
mod loading;
mod look_ahead;
#[cfg(target_os = "linux")]
mod manual;
mod navigation;
mod oddities;
mod operators;
mod output;
mod pipelines;
mod preview;
mod profile;
mod raw;
mod reading;
#[cfg(target_os = "linux")]
mod remote;
mod settings;
mod shaders;
mod side_panel;
mod snapshots;
mod store;
mod storm;
mod synthetic;
mod system;
mod themes;
mod version_d;
mod waits;
mod window;
