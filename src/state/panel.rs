//! What the state knows of a panel, which is anything that a user can open as a tab.

/// The name of a panel in `--view`, in the settings and in projects.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PanelId(pub &'static str);

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PanelInfo {
    pub id: PanelId,
    pub title: &'static str,
    /// What it shows, in a few words.
    pub meaning: &'static str,
    /// A panel without a group has no tab, and is always shown.
    pub group: Option<TabGroup>,
    /// `None` for a panel that does not show time.
    pub time: Option<TimeView>,
}

/// The question that some panels answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TabGroup {
    WhatRan,
    HowBusy,
    WhySlow,
    WhatCosts,
    Data,
}

impl TabGroup {
    pub fn title(self) -> &'static str {
        match self {
            Self::WhatRan => "What ran",
            Self::HowBusy => "How busy",
            Self::WhySlow => "Why slow",
            Self::WhatCosts => "What costs",
            Self::Data => "Data",
        }
    }

    pub fn question(self) -> &'static str {
        match self {
            Self::WhatRan => "What ran where, and when?",
            Self::HowBusy => "How busy was the GPU?",
            Self::WhySlow => "Why is it slow, and what has changed?",
            Self::WhatCosts => "Which code takes the time?",
            Self::Data => "What exactly was recorded?",
        }
    }
}

/// One of a document's axes of time. Panels that share an axis take the lowest of theirs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct AxisId(pub usize);

/// One of a document's lists of rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RowsId(pub usize);

/// The part of a document's timeline that a panel shows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TimeView {
    pub axis: AxisId,
    /// A plot has none.
    pub rows: Option<RowsId>,
}

/// Whether a panel has anything to show of one document.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Availability {
    Ready,
    /// It works, but a document never opens on it.
    OnRequest,
    /// Its tab says how to fill it.
    Empty(Emptiness),
    /// It is empty, and not worth a tab until it is asked for by name.
    Unlisted(Emptiness),
}

/// Why a panel is empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Emptiness {
    pub title: &'static str,
    /// How to fill it.
    pub advice: &'static str,
}

impl Availability {
    pub fn emptiness(self) -> Option<Emptiness> {
        match self {
            Self::Ready | Self::OnRequest => None,
            Self::Empty(emptiness) | Self::Unlisted(emptiness) => Some(emptiness),
        }
    }
}
