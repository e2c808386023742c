//! The dark and the light theme, from `assets/themes`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::color::Color;

#[derive(Debug, Deserialize)]
pub struct Theme {
    pub is_dark: bool,
    pub background: Color,
    pub raised: Color,
    pub hovered: Color,
    pub grid: Color,
    pub line: Color,
    pub text: Color,
    pub weak_text: Color,
    pub strong_text: Color,
    pub accent: Color,
    /// The green of the selected line and its tokens.
    pub highlight: Color,
    pub warning: Color,
    pub error: Color,
    pub tokens: BTreeMap<String, Color>,
    pub states: BTreeMap<String, Color>,
    pub kernels: Vec<Color>,
}

impl ThemeName {
    pub fn theme(self) -> &'static Theme {
        static THEMES: LazyLock<[Theme; 2]> = LazyLock::new(|| {
            [
                include_str!("../../assets/themes/dark.json"),
                include_str!("../../assets/themes/light.json"),
            ]
            .map(|json| serde_json::from_str(json).expect("an embedded theme is valid"))
        });
        &THEMES[self as usize]
    }
}

impl Theme {
    /// How much of its colour an event keeps while it waits.
    pub const STALLED_SHARE: f32 = 0.45;

    pub fn stalled(&self, color: Color) -> Color {
        color.over(self.background, Self::STALLED_SHARE)
    }

    /// The fill behind a chosen row or selected text.
    pub fn selected(&self, color: Color) -> Color {
        color.over(self.background, 0.25)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum ThemeName {
    #[default]
    Dark,
    Light,
}
