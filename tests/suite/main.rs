//! All integration tests, in one binary so that they link once.

mod support;

mod bad_input;
mod cache;
mod commands;
mod density;
mod drawing;
mod loading;
mod navigation;
mod pipelines;
mod reading;
mod settings;
mod shaders;
mod snapshots;
mod store;
mod storm;
mod synthetic;
mod themes;
mod window;
