//! How far a cached store is believed.

/// When a cached store is taken to match its input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trust {
    /// The index is unchanged. The caller checks the rest with [`is_current`].
    SameIndex,
    SameFiles,
    Never,
}
