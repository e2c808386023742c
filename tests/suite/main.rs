//! All integration tests, in one binary so that they link once.

mod support;

mod answers;
mod bad_input;
mod cache;
mod charts;
mod commands;
mod curves;
mod density;
mod derived;
mod drawing;
mod figures;
mod instructions;
mod layout;
mod loading;
mod navigation;
mod pipelines;
mod reading;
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
