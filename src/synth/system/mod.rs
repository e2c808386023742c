//! A training run as a system trace, and a trace that is as irregular as can be.

pub mod irregular;
pub mod training;

use std::sync::Arc;

use crate::trace::cache::Cache;
use crate::trace::{AnyTrace, BuildError, Progress};

pub fn training_demo(cache: &Cache, progress: &Progress) -> Result<AnyTrace, BuildError> {
    let system = training::Training::demo().build(cache, progress)?;
    Ok(AnyTrace::System(Arc::new(system)))
}
