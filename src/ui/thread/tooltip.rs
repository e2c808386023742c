//! What the pointer is over, in words.

use std::cmp::Reverse;

use egui::{RichText, Ui};

use crate::analysis::thread::{TokenFacts, token_facts};
use crate::draw::{Color, Theme};
use crate::state::RowsId;
use crate::state::thread::{PIPE_ROWS, ThreadDocument, WAVE_ROWS};
use crate::text::format;
use crate::text::names::{self, clipped};
use crate::trace::thread::{MarkKind, TokenType, WaveState, end_is_known, kernel_class, unit_name};
use crate::trace::{Event, NodeId, Span, Summary, Ticks};
use crate::ui::style::SMALL;
use crate::ui::widgets::{ListRow, card, card_title, hint};
use crate::view::thread::{kernel_color, mark_color, state_color, token_swatch};
use crate::view::{Look, Pick};

const CLASSES_LISTED: usize = 4;
const LONGEST_NAME_SHOWN: usize = 400;

pub struct Card<'a> {
    ui: &'a mut Ui,
    theme: &'a Theme,
    document: &'a ThreadDocument,
    /// Whether the events are waves, not tokens.
    is_global: bool,
}

pub fn show(
    ui: &mut Ui,
    theme: &Theme,
    document: &ThreadDocument,
    rows: RowsId,
    look: &Look<'_>,
    pick: &Pick,
) {
    let mut card = Card {
        is_global: rows == WAVE_ROWS,
        ..Card::new(ui, theme, document)
    };
    let thread = &document.thread;
    match *pick {
        Pick::Name(node) => card.name(node, rows),
        Pick::Event { lane, event, .. } if thread.trace.node(lane).holds_marks => {
            card.mark(lane, &event)
        }
        Pick::Event { lane, event, .. } if card.is_global => card.wave(lane, &event),
        Pick::Event {
            lane,
            ordinal,
            event,
        } => {
            match thread
                .token_at(lane, ordinal)
                .and_then(|id| token_facts(thread, id))
            {
                Some(token) => card.token(&token),
                None => {
                    let pipe = if event.class == TokenType::Lds as u32 {
                        "LDS"
                    } else {
                        "Vector memory"
                    };
                    card.title(RichText::new(format!("{pipe} of the neighbour SIMD")));
                    card.times(lane, &event);
                    card.hint("It shares the pipe. Its waves and instructions are not traced.");
                }
            }
        }
        Pick::Companion { lane, event } => card.state(lane, &event),
        Pick::Aggregate {
            node,
            span,
            ref summary,
            ..
        } if thread.trace.node(node).holds_marks => {
            card.title(RichText::new(format!(
                "{} in these {}",
                format::counted(summary.count, "mark"),
                card.cycles(span.length())
            )));
        }
        Pick::Aggregate {
            node,
            span,
            ref summary,
            is_companion,
        } => card.aggregate(look, node, span, summary, is_companion),
    }
}

/// The figures of a token, which the side panel shows too.
pub fn token_figures(
    ui: &mut Ui,
    theme: &Theme,
    document: &ThreadDocument,
    token: &TokenFacts<'_>,
) {
    let mut card = Card {
        ui,
        theme,
        document,
        is_global: false,
    };
    let event = token.event;
    let wave = token.wave;
    card.times(token.node, &event);
    if document.thread.details.records_stall {
        card.fact("Stall", &card.cycles(event.stall));
    }
    card.fact("ISA line", &event.name.to_string());
    let cu = wave.cu.map_or(String::new(), |cu| {
        format!(" · {}", unit_name(cu, document.thread.details.gfxip))
    });
    card.fact(
        "Wave",
        &format!(
            "SE {}{cu} · {}-{} · WID {}",
            wave.se, wave.simd, wave.slot, wave.wid
        ),
    );
}

impl<'a> Card<'a> {
    pub fn new(ui: &'a mut Ui, theme: &'a Theme, document: &'a ThreadDocument) -> Self {
        card(ui);
        Self {
            ui,
            theme,
            document,
            is_global: false,
        }
    }

    fn token(&mut self, token: &TokenFacts<'_>) {
        self.title(
            RichText::new(
                token
                    .instruction
                    .text
                    .as_deref()
                    .unwrap_or("Not in the disassembly"),
            )
            .monospace(),
        );
        let source = names::short_source(&token.instruction.source);
        self.entry(
            token_swatch(self.theme, self.document, token.kind),
            token.kind.name(),
            source,
        );
        token_figures(self.ui, self.theme, self.document, token);
        self.fact("Iteration", &format::grouped(token.iteration));
    }

    fn mark(&mut self, lane: NodeId, event: &Event) {
        let kind = MarkKind::from_class(event.class);
        let mark = self
            .document
            .thread
            .details
            .marks
            .get(event.name as usize)
            .filter(|_| !kind.is_data());
        let name = mark.map_or(format!("{:#010x} = {0}", event.name), |mark| {
            names::demangled(&mark.name)
        });
        self.title(RichText::new(format!("{name:.LONGEST_NAME_SHOWN$}")));
        self.entry(mark_color(self.theme, kind), kind.name(), "");
        for (name, value) in mark.into_iter().flat_map(|mark| &mark.facts) {
            self.fact(name, value);
        }
        self.times(lane, event);
        if !end_is_known(event) {
            self.hint("It was never closed, and is drawn to the end of its slot's last wave.");
        }
    }

    fn wave(&mut self, lane: NodeId, wave: &Event) {
        let name = self
            .document
            .thread
            .details
            .kernels
            .get(&wave.name)
            .map(|kernel| names::demangled(&kernel.name));
        let name = name.unwrap_or_default();
        self.title(RichText::new(clipped(&name, LONGEST_NAME_SHOWN)));
        self.fact("Place", &self.place(lane));
        self.times(lane, wave);
        if self.document.thread.traced_wave(lane, wave).is_some() {
            self.hint("Its instructions were traced. Click to make it the target wave.");
        }
        if !end_is_known(wave) {
            self.ui.colored_label(
                self.theme.warning,
                "Its end was not recorded; it is drawn up to the next record.",
            );
        }
    }

    fn state(&mut self, lane: NodeId, event: &Event) {
        let state = WaveState::from_class(event.class);
        self.entry(state_color(self.theme, state), state.name(), "wave state");
        self.hint(state.meaning());
        self.times(lane, event);
    }

    fn name(&mut self, id: NodeId, rows: RowsId) {
        let node = self.document.thread.trace.node(id);
        self.title(RichText::new(self.place(id)));
        self.fact(
            "Holds",
            &format::counted(
                node.events,
                if node.holds_marks {
                    "mark"
                } else {
                    self.noun()
                },
            ),
        );
        if node.offset != Ticks(0) {
            self.fact("Clock offset", &format!("+{}", self.cycles(node.offset)));
        }
        self.hint(match rows {
            _ if !node.is_lane() => "Click to fold or unfold.",
            _ if node.holds_marks => {
                "The engine's events, or the shader data and markers of the slot above."
            }
            PIPE_ROWS => "A row is named by its pipe and its SIMD.",
            _ => "A row is named by its SIMD and its slot.",
        });
    }

    fn aggregate(
        &mut self,
        look: &Look<'_>,
        id: NodeId,
        span: Span,
        summary: &Summary,
        is_companion: bool,
    ) {
        let thread = &self.document.thread;
        let total = summary.total_ticks();
        let noun = if is_companion {
            "wave state"
        } else {
            self.noun()
        };

        self.title(RichText::new(format!(
            "{} in these {}",
            format::counted(summary.count, noun),
            self.cycles(span.length())
        )));
        let mut classes: Vec<_> = (0..)
            .zip(summary.class_ticks)
            .filter(|&(_, ticks)| ticks > 0)
            .collect();
        classes.sort_by_key(|&(_, ticks)| Reverse(ticks));
        for &(class, ticks) in classes.iter().take(CLASSES_LISTED) {
            let (name, color) = self.legend_entry(class, is_companion);
            let share = format::percent(ticks, total);
            self.entry(color, &name, &share);
        }
        self.ui.add_space(SMALL);
        self.fact("From", &self.cycles(span.start - thread.details.span.start));
        if is_companion {
            return;
        }
        self.fact("Place", &self.place(id));
        if self.is_global {
            let mean = total as f64 / span.length().as_f64();
            self.fact(
                "Running, on average",
                &format!(
                    "{mean:.1} in {}",
                    format::counted(thread.trace.node(id).lanes, "slot")
                ),
            );
        } else if look.waiting_class.is_none() {
            let capacity = span
                .length()
                .0
                .cast_unsigned()
                .saturating_mul(thread.trace.node(id).lanes.into());
            self.fact("Issue cycles", &format::share_of(total, capacity));
        } else if thread.details.records_stall {
            self.fact("Stalled", &format::percent(summary.stalled_ticks, total));
        }
        let name = (look.label)(summary.longest.name, 0)
            .split(' ')
            .next()
            .unwrap_or_default();
        let name = if self.is_global && classes.len() == 1 {
            ""
        } else {
            name
        };
        self.fact(
            format!("Longest {name}").trim_end(),
            &self.cycles(summary.longest.length),
        );
        if !thread.trace.node(id).children.is_empty() {
            self.hint("This row stands for several. Click to see each.");
        }
    }

    fn legend_entry(&self, class: u32, is_companion: bool) -> (String, Color) {
        let theme = self.theme;
        let state = WaveState::from_class(class);
        let kind = TokenType::from_class(class);
        match self.is_global {
            _ if is_companion => (state.name().to_owned(), state_color(theme, state)),
            false => (
                kind.name().to_owned(),
                token_swatch(theme, self.document, kind),
            ),
            true => {
                let kernels = self
                    .document
                    .short_kernel_names
                    .iter()
                    .filter(|(id, _)| kernel_class(**id) == class);
                (
                    kernels
                        .map(|(_, name)| name.as_str())
                        .collect::<Vec<_>>()
                        .join(" or "),
                    kernel_color(theme, class),
                )
            }
        }
    }

    fn times(&mut self, lane: NodeId, event: &Event) {
        let thread = &self.document.thread;
        let details = &self.document.thread.details;
        let start = event.start + thread.trace.node(lane).offset - details.span.start;
        self.fact("Start", &self.cycles(start));
        self.fact(
            "End",
            &self.cycles(Ticks(start.0.saturating_add(event.duration.0))),
        );
        self.fact(
            "Duration",
            &format::cycles_and_time(event.duration, details.shader_hz),
        );
        self.fact("Recorded start", &format::grouped(event.start.0));
    }

    fn place(&self, id: NodeId) -> String {
        let trace = &self.document.thread.trace;
        let mut labels: Vec<&str> = trace
            .ancestry(id)
            .map(|id| trace.node(id).label.as_str())
            .collect();
        labels.reverse();
        labels.join(" · ")
    }

    fn noun(&self) -> &'static str {
        if self.is_global { "wave" } else { "token" }
    }

    fn cycles(&self, ticks: Ticks) -> String {
        format::duration(ticks, self.document.thread.trace.clock())
    }

    pub fn instruction_title(&mut self, row: usize) {
        let instruction = &self.document.thread.details.isa.rows()[row];
        let text = format!("{} {:.200}", instruction.line, instruction.trimmed_text());
        self.title(RichText::new(text).monospace());
    }

    pub fn title(&mut self, text: RichText) {
        card_title(self.ui, self.theme, text);
    }

    pub fn hint(&mut self, text: &str) {
        hint(self.ui, text);
    }

    pub fn entry(&mut self, color: Color, name: &str, figure: &str) {
        ListRow {
            swatch: Some(color),
            ..ListRow::new(self.theme, name, figure)
        }
        .show(self.ui, self.theme);
    }

    pub fn fact(&mut self, name: &str, figure: &str) {
        ListRow::fact(self.theme, name, figure).show(self.ui, self.theme);
    }
}
