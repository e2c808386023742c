//! The colours of tokens, wave states, kernels, marks and curves.

use crate::analysis::thread::limiter::cause::Cause;
use crate::analysis::thread::plot::Hue;
use crate::draw::{Color, Theme};
use crate::state::thread::{COMPUTE_UNIT, ThreadDocument};
use crate::trace::thread::{MarkKind, TokenType, WaveState, kernel_class};

pub fn token_color(theme: &Theme, kind: TokenType) -> Color {
    theme.tokens[kind.name()]
}

/// The colour in a legend. Waits stall from start to end, so they are only ever seen dimmed.
pub fn token_swatch(theme: &Theme, document: &ThreadDocument, kind: TokenType) -> Color {
    let color = token_color(theme, kind);
    let is_dimmed = document.thread.details.records_stall && document.stack.is_shown(COMPUTE_UNIT);
    if kind == TokenType::Immed && is_dimmed {
        theme.stalled(color)
    } else {
        color
    }
}

pub fn state_color(theme: &Theme, state: WaveState) -> Color {
    theme.states[state.name()]
}

pub fn kernel_color(theme: &Theme, class: u32) -> Color {
    theme.kernels[class as usize % theme.kernels.len()]
}

pub fn mark_color(theme: &Theme, kind: MarkKind) -> Color {
    match kind {
        MarkKind::Data | MarkKind::ImmediateData | MarkKind::Event => theme.text,
        MarkKind::TrapData | MarkKind::Point => theme.warning,
        MarkKind::Function => kernel_color(theme, 6),
        MarkKind::Kernel => kernel_color(theme, 5),
        MarkKind::Scope => kernel_color(theme, 3),
        MarkKind::Dispatch => theme.accent,
        MarkKind::PacketLoss => theme.error,
    }
}

/// Once the palette has run out, it comes round again in other shades.
pub fn hue_color(theme: &Theme, hue: Hue) -> Color {
    match hue {
        Hue::State(WaveState::Idle) | Hue::Total => theme.weak_text,
        Hue::State(state) => state_color(theme, state),
        Hue::Kernel(id) => kernel_color(theme, kernel_class(id)),
        Hue::Nth(nth) => {
            let shades = [
                (theme.background, 1.0),
                (theme.background, 0.65),
                (theme.strong_text, 0.6),
                (theme.weak_text, 0.5),
            ];
            let (other, share) = shades[nth / theme.kernels.len() % shades.len()];
            kernel_color(theme, nth as u32).over(other, share)
        }
    }
}

/// That of the tokens which the cause is mostly made of.
pub fn cause_color(theme: &Theme, cause: Cause) -> Color {
    let of_token = |kind| token_color(theme, kind);
    match cause {
        Cause::Matrix => of_token(TokenType::Matrix),
        Cause::Valu => of_token(TokenType::Valu),
        Cause::Lds => of_token(TokenType::Lds),
        Cause::MemoryIssue => of_token(TokenType::Vmem),
        Cause::MemoryLatency => of_token(TokenType::Flat),
        Cause::Scalar => of_token(TokenType::Salu),
        Cause::Barrier => of_token(TokenType::Immed),
        Cause::InstructionFetch | Cause::Launch | Cause::Unknown => theme.line,
    }
}
