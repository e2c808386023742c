//! Where the panes of the window lie.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Pane {
    Views,
    Instructions,
    Source,
}

impl Pane {
    pub fn title(self) -> &'static str {
        match self {
            Self::Views => "Views",
            Self::Instructions => "Instructions",
            Self::Source => "Source",
        }
    }
}

/// The numbers are sizes against those of the siblings.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Dock {
    Pane(Pane),
    Row(Vec<(f32, Dock)>),
    Column(Vec<(f32, Dock)>),
    Tabs { shown: usize, tabs: Vec<Dock> },
}

impl Default for Dock {
    fn default() -> Self {
        let code = Self::Row(vec![
            (0.64, Self::Pane(Pane::Instructions)),
            (0.36, Self::Pane(Pane::Source)),
        ]);
        Self::Column(vec![(0.62, Self::Pane(Pane::Views)), (0.38, code)])
    }
}

impl Dock {
    /// The code beside the views, each pane on a tab, and the code below the views, in turn.
    pub fn next(&self) -> Self {
        let [views, instructions, source] =
            [Pane::Views, Pane::Instructions, Pane::Source].map(Self::Pane);
        match self {
            Self::Column(_) => Self::Row(vec![
                (0.55, views),
                (
                    0.45,
                    Self::Column(vec![(0.64, instructions), (0.36, source)]),
                ),
            ]),
            Self::Row(_) => Self::Tabs {
                shown: 0,
                tabs: vec![views, instructions, source],
            },
            _ => Self::default(),
        }
    }

    /// Whether it has each pane once, and with some room. An edited settings file may not.
    pub fn is_whole(&self) -> bool {
        let mut panes = self.panes();
        panes.sort();
        panes == [Pane::Views, Pane::Instructions, Pane::Source]
    }

    fn panes(&self) -> Vec<Pane> {
        match self {
            Self::Pane(pane) => vec![*pane],
            Self::Row(parts) | Self::Column(parts) => parts
                .iter()
                .filter(|(size, _)| *size > 0.0 && size.is_finite())
                .flat_map(|(_, it)| it.panes())
                .collect(),
            Self::Tabs { tabs, .. } => tabs.iter().flat_map(Self::panes).collect(),
        }
    }
}
