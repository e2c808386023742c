//! All integration tests, in one binary so that they link once.

mod support;

mod answers;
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
mod navigation;
mod oddities;
mod pipelines;
mod preview;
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
