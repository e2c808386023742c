//! The PC Samples tab: a ranking, why the waves stood still, and where on the chip they were.

use std::sync::Arc;

use egui::{Align, Rect, RichText, Role, ScrollArea, Sense, Ui, UiBuilder, vec2};

use super::SystemWindow;
use super::details::scrolled;
use crate::analysis::system::samples::{By, Ranked, SampleReport};
use crate::state::{Command, Derived, Request};
use crate::text::format::{counted, grouped, percent, share_of};
use crate::text::names::{self, clipped};
use crate::trace::cache::Cache;
use crate::trace::system::PIPES;
use crate::trace::thread::ThreadTrace;
use crate::trace::{AnyTrace, Progress};
use crate::ui::controls::named;
use crate::ui::intents::Intents;
use crate::ui::sample_shares::{show_share, show_stalls};
use crate::ui::style::{BODY, CAPTION, CODE, MEDIUM, ROW};
use crate::ui::thread::part_colors;
use crate::ui::widgets::{ListRow, band, header, hint, section_title, text_in};

const RANKINGS: [(By, &str); 3] = [
    (By::Kernel, "Kernels"),
    (By::Instruction, "Instructions"),
    (By::Source, "Source lines"),
];
const WITHOUT_ADDRESSES: &str = "A CSV has no addresses, so instructions of equal text count as one, and their order is unknown. \
    It also lacks the pipes and the places on the chip. --output-format json has them.";

impl SystemWindow<'_> {
    pub(super) fn show_samples(self, ui: &mut Ui, intents: &mut Intents) {
        let document = self.document;
        let options = &self.document.options;
        let Some(report) = document.answers.samples.latest() else {
            return;
        };
        header(ui, self.theme, |ui| {
            for (by, _) in RANKINGS.into_iter().filter(|&(by, title)| {
                ui.selectable_label(options.samples_by == by, title)
                    .clicked()
            }) {
                intents.change_system(document, |options| {
                    options.samples_by = by;
                    options.sample_focus = None;
                });
            }
            let mut lists = options.lists_samples;
            if ui.checkbox(&mut lists, "List single samples").changed() {
                intents.change_system(document, |options| options.lists_samples = lists);
            }
            if ui
                .button("Open the code")
                .on_hover_text(
                    "These samples in the panes of instructions and source, in a new tab",
                )
                .clicked()
            {
                let code = Arc::clone(&report.code);
                let build = move |cache: &Cache, progress: &Progress| {
                    let thread = ThreadTrace::of_sampled_code(&code, cache, progress)?;
                    Ok(AnyTrace::Thread(Arc::new(thread)))
                };
                intents.send(Command::Open(Request::Derived(Derived {
                    title: "Sampled code",
                    build: Arc::new(build),
                })));
            }
            let dispatches = if document.sample_query().dispatches.is_empty() {
                ""
            } else {
                " of the selected dispatches"
            };
            let range = if document.range.span().is_some() {
                " in the range"
            } else {
                ""
            };
            let text = if document.answers.samples.is_running() {
                "Updating…".to_owned()
            } else {
                format!("{}{dispatches}{range}", counted(report.total, "sample"))
            };
            ui.add(egui::Label::new(RichText::new(text).weak()).truncate());
        });
        let room = ui.available_rect_before_wrap();
        let mut part = |from: f32, to: f32| {
            let rect = room
                .with_min_x((room.left() + room.width() * from).round())
                .with_max_x((room.left() + room.width() * to).round());
            ui.new_child(UiBuilder::new().id_salt(from.to_bits()).max_rect(rect))
        };
        self.show_ranking(&mut part(0.005, 0.4), report, intents);
        if options.lists_samples {
            return self.list_samples(&mut part(0.41, 1.0), report, intents);
        }
        scrolled(&mut part(0.4, 0.7), "states", |ui| {
            self.show_states(ui, report)
        });
        scrolled(&mut part(0.7, 1.0), "hardware", |ui| {
            self.show_hardware(ui, report)
        });
    }

    fn show_ranking(self, ui: &mut Ui, report: &SampleReport, intents: &mut Intents) {
        let theme = self.theme;
        let options = &self.document.options;
        ui.spacing_mut().item_spacing.y = 2.0;
        section_title(ui, "By share of the waves' time");
        ScrollArea::vertical().auto_shrink(false).show_rows(
            ui,
            ROW - 2.0,
            report.ranking.len(),
            |ui, in_view| {
                ui.set_width((ui.available_width() - 12.0).max(0.0));
                for Ranked {
                    name,
                    samples,
                    stalled,
                } in &report.ranking[in_view]
                {
                    let shown = match options.samples_by {
                        By::Kernel if name.is_empty() => "(dispatch not traced)".to_owned(),
                        By::Source if name.is_empty() => "(no debug information)".to_owned(),
                        _ if name.is_empty() => "(not decoded)".to_owned(),
                        By::Kernel => names::short(name),
                        By::Source => names::short_source(name).to_owned(),
                        _ => clipped(name, 200),
                    };
                    let is_focused = options.sample_focus.as_ref() == Some(name);
                    let figure = share_of(*samples, report.total);
                    let row = ListRow {
                        name_font: if options.samples_by == By::Instruction {
                            CODE
                        } else {
                            BODY
                        },
                        bar: Some(*samples as f32 / report.ranking[0].samples as f32),
                        fill: is_focused.then(|| theme.selected(theme.accent)),
                        is_clickable: true,
                        ..ListRow::new(theme, &shown, &figure)
                    };
                    let stalls = if report.issued > 0 || !report.reasons.is_empty() {
                        format!("\n{} stalled.", percent(*stalled, *samples))
                    } else {
                        String::new()
                    };
                    if row
                        .show(ui, theme)
                        .on_hover_text(format!(
                            "{}{stalls}\nClick to look into these alone.",
                            clipped(name, 600)
                        ))
                        .clicked()
                    {
                        intents.change_system(self.document, |options| {
                            options.sample_focus = (!is_focused).then(|| name.clone())
                        });
                    }
                }
            },
        );
    }

    fn show_states(self, ui: &mut Ui, report: &SampleReport) {
        show_stalls(
            ui,
            self.theme,
            report.issued,
            &Vec::from_iter(&report.reasons),
        );
        if !report.kinds.is_empty() {
            section_title(ui, "What was issued");
        }
        let [(_, issuing), ..] = part_colors(self.theme);
        report.kinds.iter().for_each(|kind| {
            show_share(
                ui,
                self.theme,
                &kind.name,
                [kind.samples, report.issued],
                issuing,
            )
        });
    }

    fn show_hardware(self, ui: &mut Ui, report: &SampleReport) {
        let theme = self.theme;
        let mean = |sum: u64, count: u64| format!("{:.1}", sum as f64 / count as f64);
        section_title(ui, "Waves, on average");
        if let (count @ 1.., active, all) = report.lanes {
            let figure = format!(
                "{}{}",
                mean(active, count),
                all.map(|all| format!(" · {}", percent(active, all)))
                    .unwrap_or_default()
            );
            ListRow::fact(theme, "Active lanes", &figure)
                .show(ui, theme)
                .on_hover_text("Of the samples at vector instructions");
        }
        if let (count @ 1.., sum) = report.waves_on_cu {
            ListRow::fact(theme, "Waves on the CU", &mean(sum, count)).show(ui, theme);
        }
        if self
            .document
            .system
            .details
            .sites
            .iter()
            .any(|site| site.address.is_none())
        {
            hint(ui, WITHOUT_ADDRESSES);
        }
        if let (count @ 1.., taking) = report.pipes {
            section_title(ui, "Pipes of the SIMD that took an instruction");
            PIPES
                .into_iter()
                .zip(taking)
                .filter(|&(_, part)| part > 0)
                .for_each(|(pipe, part)| show_share(ui, theme, pipe, [part, count], theme.accent));
        }
        if !report.chip.is_empty() {
            section_title(ui, "Samples on each compute unit");
            self.show_chip(ui, report);
        }
    }

    /// A row for each engine of each die, and a cell for each compute unit.
    fn show_chip(self, ui: &mut Ui, report: &SampleReport) {
        let units = std::collections::BTreeSet::from_iter(
            report.chip.values().flat_map(|units| units.keys()),
        );
        let most = report
            .chip
            .values()
            .flat_map(|units| units.values().copied())
            .fold(1, u64::max);
        ui.spacing_mut().item_spacing.y = 0.0;
        for ([die, engine], counts) in &report.chip {
            let row = band(ui, 13.0);
            text_in(
                ui,
                row,
                Align::Min,
                format!("Die {die} SE {engine}"),
                CAPTION,
                self.theme.weak_text,
            );
            let width = ((row.width() - 72.0 - MEDIUM) / units.len() as f32)
                .clamp(2.0, 28.0)
                .floor();
            for (&&[array, unit], column) in units.iter().zip(0..) {
                let cell = Rect::from_min_size(
                    row.min + vec2(80.0 + width * column as f32, 0.0),
                    vec2(width - 1.0, 12.0),
                );
                let count = counts.get(&[array, unit]);
                let color = count.map_or(self.theme.raised, |&count| {
                    self.theme.warning.over(
                        self.theme.background,
                        0.2 + 0.8 * count as f32 / most as f32,
                    )
                });
                ui.painter().rect_filled(cell, 1, color);
                if let Some(&count) = count.filter(|_| ui.is_rect_visible(cell)) {
                    let response = ui.interact(
                        cell,
                        ui.scope_id().with([*die, *engine, array, unit]),
                        Sense::hover(),
                    );
                    named(
                        response,
                        Role::Label,
                        &format!(
                            "Die {die}, SE {engine}, array {array}, CU {unit}: {}",
                            grouped(count)
                        ),
                    );
                }
            }
        }
    }
}
