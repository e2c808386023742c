//! What the pointer is over, in words.

use std::cmp::Reverse;

use egui::{Label, RichText, Ui};

use super::style::SMALL;
use super::widgets::ListRow;
use crate::analysis::{TokenFacts, format, names, token_facts};
use crate::draw::{Color, Theme};
use crate::state::{Document, ViewKind};
use crate::trace::thread::{TokenType, WaveState, end_is_known, kernel_class, unit_name};
use crate::trace::{Event, NodeId, Span, Summary, Ticks};
use crate::view::{Look, Pick, kernel_color, state_color, token_swatch};

const WIDTH: f32 = 300.0;
const CLASSES_LISTED: usize = 4;
const LONGEST_NAME_SHOWN: usize = 400;

struct Card<'a> {
    ui: &'a mut Ui,
    theme: &'a Theme,
    document: &'a Document,
}

pub fn show(ui: &mut Ui, theme: &Theme, document: &Document, look: &Look<'_>, pick: &Pick) {
    ui.set_width(WIDTH);
    ui.spacing_mut().item_spacing.y = 0.0;
    let mut card = Card { ui, theme, document };
    match *pick {
        Pick::Name(node) => card.name(node),
        Pick::Event { lane, event, .. } if document.view == ViewKind::Global => card.wave(lane, &event),
        Pick::Event { lane, ordinal, .. } => {
            if let Some(token) =
                document.thread.token_at(lane, ordinal).and_then(|id| token_facts(&document.thread, id))
            {
                card.token(&token);
            }
        }
        Pick::Companion { lane, event } => card.state(lane, &event),
        Pick::Aggregate { node, span, ref summary, is_companion } => {
            card.aggregate(look, node, span, summary, is_companion)
        }
    }
}

/// The figures of a token, which the side panel shows too.
pub fn token_figures(ui: &mut Ui, theme: &Theme, document: &Document, token: &TokenFacts<'_>) {
    let mut card = Card { ui, theme, document };
    let (event, wave) = (token.event, token.wave);
    card.times(token.node, &event);
    if document.thread.details.records_stall {
        card.fact("Stall", &card.cycles(event.stall));
    }
    card.fact("Iteration", &format::grouped(token.iteration));
    card.fact("ISA line", &event.name.to_string());
    let cu =
        wave.cu.map_or(String::new(), |cu| format!(" · {}", unit_name(cu, document.thread.details.gfxip)));
    card.fact("Wave", &format!("SE {}{cu} · {}-{} · WID {}", wave.se, wave.simd, wave.slot, wave.wid));
}

impl Card<'_> {
    fn token(&mut self, token: &TokenFacts<'_>) {
        self.title(
            RichText::new(token.instruction.text.as_deref().unwrap_or("Not in the disassembly")).monospace(),
        );
        let swatch = Some(token_swatch(self.theme, self.document, token.kind));
        let source = names::short_source(&token.instruction.source);
        ListRow { swatch, ..ListRow::new(self.theme, token.kind.name(), source) }.show(self.ui, self.theme);
        token_figures(self.ui, self.theme, self.document, token);
    }

    fn wave(&mut self, lane: NodeId, wave: &Event) {
        let name =
            self.document.thread.details.kernels.get(&wave.name).map(|kernel| names::demangled(&kernel.name));
        let name = name.unwrap_or_default();
        let shown = &name[..name.floor_char_boundary(LONGEST_NAME_SHOWN)];
        self.title(RichText::new(format!("{shown}{}", if shown.len() < name.len() { "…" } else { "" })));
        self.fact("Place", &self.place(lane));
        self.times(lane, wave);
        if !end_is_known(wave) {
            self.ui.colored_label(
                self.theme.warning,
                "Its end was not recorded; it is drawn up to the next record.",
            );
        }
    }

    fn state(&mut self, lane: NodeId, event: &Event) {
        let state = WaveState::from_class(event.class);
        let swatch = Some(state_color(self.theme, state));
        ListRow { swatch, ..ListRow::new(self.theme, state.name(), "wave state") }.show(self.ui, self.theme);
        self.hint(state.meaning());
        self.times(lane, event);
    }

    fn name(&mut self, id: NodeId) {
        let node = self.document.thread.trace.node(id);
        self.title(RichText::new(self.place(id)));
        self.fact("Holds", &format::counted(node.events, self.noun()));
        if node.offset != Ticks(0) {
            self.fact("Clock offset", &format!("+{}", self.cycles(node.offset)));
        }
        self.hint(if node.children.is_empty() {
            "A row is named by its SIMD and its slot."
        } else {
            "Click to fold or unfold."
        });
    }

    fn aggregate(&mut self, look: &Look<'_>, id: NodeId, span: Span, summary: &Summary, is_companion: bool) {
        let (thread, total) = (&self.document.thread, summary.total_ticks());
        let noun = if is_companion { "wave state" } else { self.noun() };

        self.title(RichText::new(format!(
            "{} in these {}",
            format::counted(summary.count, noun),
            self.cycles(span.length())
        )));
        let mut classes: Vec<_> = (0..).zip(summary.class_ticks).filter(|&(_, ticks)| ticks > 0).collect();
        classes.sort_by_key(|&(_, ticks)| Reverse(ticks));
        for &(class, ticks) in classes.iter().take(CLASSES_LISTED) {
            let ((name, color), share) =
                (self.legend_entry(class, is_companion), format::percent(ticks, total));
            ListRow { swatch: Some(color), ..ListRow::new(self.theme, &name, &share) }
                .show(self.ui, self.theme);
        }
        self.ui.add_space(SMALL);
        self.fact("From", &self.cycles(span.start - thread.details.span.start));
        if is_companion {
            return;
        }
        self.fact("Place", &self.place(id));
        if self.document.view == ViewKind::Global {
            let mean = total as f64 / span.length().as_f64();
            self.fact(
                "Running, on average",
                &format!("{mean:.1} in {}", format::counted(thread.trace.node(id).lanes, "slot")),
            );
        } else if thread.details.records_stall {
            self.fact("Stalled", &format::percent(summary.stalled_ticks, total));
        }
        let name = (look.label)(summary.longest.name).split(' ').next().unwrap_or_default();
        let name = if self.document.view == ViewKind::Global && classes.len() == 1 { "" } else { name };
        self.fact(format!("Longest {name}").trim_end(), &self.cycles(summary.longest.length));
        if !thread.trace.node(id).children.is_empty() {
            self.hint("This row stands for several. Click to see each.");
        }
    }

    fn legend_entry(&self, class: u32, is_companion: bool) -> (String, Color) {
        let (theme, state, kind) = (self.theme, WaveState::from_class(class), TokenType::from_class(class));
        match self.document.view {
            _ if is_companion => (state.name().to_owned(), state_color(theme, state)),
            ViewKind::ComputeUnit => (kind.name().to_owned(), token_swatch(theme, self.document, kind)),
            ViewKind::Global => {
                let kernels =
                    self.document.short_kernel_names.iter().filter(|(id, _)| kernel_class(**id) == class);
                (
                    kernels.map(|(_, name)| name.as_str()).collect::<Vec<_>>().join(" or "),
                    kernel_color(theme, class),
                )
            }
        }
    }

    fn times(&mut self, lane: NodeId, event: &Event) {
        let (thread, details) = (&self.document.thread, &self.document.thread.details);
        let start = event.start + thread.trace.node(lane).offset - details.span.start;
        self.fact("Start", &self.cycles(start));
        self.fact("End", &self.cycles(Ticks(start.0.saturating_add(event.duration.0))));
        self.fact("Duration", &format::cycles_and_time(event.duration, details.shader_hz));
        self.fact("Recorded start", &format::grouped(event.start.0));
    }

    fn place(&self, id: NodeId) -> String {
        let trace = &self.document.thread.trace;
        let mut labels: Vec<&str> = trace.ancestry(id).map(|id| trace.node(id).label.as_str()).collect();
        labels.reverse();
        labels.join(" · ")
    }

    fn noun(&self) -> &'static str {
        match self.document.view {
            ViewKind::ComputeUnit => "token",
            ViewKind::Global => "wave",
        }
    }

    fn cycles(&self, ticks: Ticks) -> String {
        format::duration(ticks, self.document.thread.trace.clock())
    }

    fn title(&mut self, text: RichText) {
        self.ui.add(Label::new(text.color(self.theme.strong_text)).wrap());
        self.ui.add_space(SMALL);
    }

    fn hint(&mut self, text: &str) {
        self.ui.add_space(SMALL);
        self.ui.add(Label::new(RichText::new(text).small().weak()).wrap());
        self.ui.add_space(SMALL);
    }

    fn fact(&mut self, name: &str, figure: &str) {
        ListRow::fact(self.theme, name, figure).show(self.ui, self.theme);
    }
}
