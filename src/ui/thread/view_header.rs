//! The line above a view: its options, its legend, and whether it is being worked out.

use std::collections::BTreeSet;

use egui::{Align, Layout, Popup, PopupCloseBehavior, RichText, ScrollArea, Ui};

use crate::analysis::thread::flame::Stacking;
use crate::analysis::thread::hotspot::Binning;
use crate::draw::Theme;
use crate::state::thread::{Document, ViewKind, ViewOptions};
use crate::state::{RowZoom, State};
use crate::text::format;
use crate::trace::thread::{MarkKind, unit_name};
use crate::ui::actions::Action;
use crate::ui::controls::{choice, number};
use crate::ui::intents::{Dialog, Intents};
use crate::ui::style::{MEDIUM, ROW, SMALL};
use crate::ui::widgets::{chip, quiet_button, section_title};
use crate::view::hue_color;

/// More would be thinner than a pixel.
const MOST_BINS: u32 = 2048;

const STACKINGS: [(Stacking, &str); 3] = [
    (Stacking::Source, "By source"),
    (Stacking::MarkersAndSource, "By marker, then source"),
    (Stacking::Markers, "Markers of all waves"),
];

pub fn show(
    ui: &mut Ui,
    state: &State,
    document: &Document,
    view: ViewKind,
    intents: &mut Intents,
) {
    let theme = state.settings.theme.theme();
    let mut options = document.options.clone();
    let margin = egui::Margin::symmetric(MEDIUM as i8, 3);
    egui::Frame::NONE.inner_margin(margin).show(ui, |ui| {
        ui.horizontal_wrapped(|ui| {
            ui.set_min_height(ROW);
            if document.stack.open().len() > 1 {
                ui.label(RichText::new(view.title()).color(theme.strong_text));
            }
            match view {
                ViewKind::Utilization => pipes(ui, document, &mut options),
                ViewKind::Hotspot => binning(ui, document, &mut options.binning),
                ViewKind::Flame => flame(ui, document, &mut options),
                ViewKind::Counters => counters(ui, theme, document, &mut options, intents),
                ViewKind::Summary
                | ViewKind::Explorer
                | ViewKind::ComputeUnit
                | ViewKind::Global => {
                    ui.label(RichText::new(view.meaning()).small().weak());
                }
                _ => {}
            }
            for series in document
                .answers
                .plot(view)
                .iter()
                .flat_map(|plot| &plot.bands)
                .flat_map(|band| &band.series)
            {
                let is_shown = !options.hidden_curves.contains(&series.name);
                if chip(
                    ui,
                    theme,
                    &series.name,
                    hue_color(theme, series.hue),
                    is_shown,
                )
                .clicked()
                {
                    toggle(&mut options.hidden_curves, series.name.clone());
                }
            }
            if document.answers.is_updating(view) {
                ui.label(RichText::new("Updating…").small().color(theme.warning));
            }
            if view.has_rows() {
                ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                    row_buttons(ui, state, document, view, intents)
                });
            }
        });
    });
    if options != document.options {
        intents.send(options);
    }
}

fn toggle<T: Ord>(set: &mut BTreeSet<T>, item: T) {
    if !set.remove(&item) {
        set.insert(item);
    }
}

fn row_buttons(
    ui: &mut Ui,
    state: &State,
    document: &Document,
    view: ViewKind,
    intents: &mut Intents,
) {
    let rows = document.timeline_of(view).rows;
    ui.spacing_mut().item_spacing.x = SMALL;
    for (text, action) in [
        ("Zoom out", Action::ResetZoom),
        (
            if rows.zoom() == RowZoom::Fit {
                "Readable rows"
            } else {
                "Fit rows"
            },
            Action::FitRows,
        ),
        (
            if rows.all_are_folded() {
                "Unfold all"
            } else {
                "Fold all"
            },
            Action::FoldAll,
        ),
    ] {
        let hint = |ui: &mut Ui| drop(ui.label(action.hint(ui.ctx())));
        if ui.available_width() > 100.0 && quiet_button(ui, text).on_hover_ui(hint).clicked() {
            action.perform(state, 0.5, intents);
        }
    }
}

fn pipes(ui: &mut Ui, document: &Document, options: &mut ViewOptions) {
    ui.checkbox(&mut options.pipes.shows_immed, "Show IMMED")
        .on_hover_text("The last cycles of waits, barriers and no-ops");
    if document.thread.details.gfxip < 10 {
        ui.checkbox(&mut options.pipes.lds_apart, "LDS apart from VMEM")
            .on_hover_text("On gfx9 the two share a lane");
    }
}

fn binning(ui: &mut Ui, document: &Document, binning: &mut Binning) {
    let whole = Binning::whole(&document.thread.details.isa);
    ui.weak("Bins");
    number(ui, "Number of bins", &mut binning.bins, 1..=MOST_BINS);
    ui.weak("Lines");
    number(
        ui,
        "First line",
        &mut binning.first_line,
        whole.first_line..=binning.last_line,
    );
    ui.weak("to");
    number(
        ui,
        "Last line",
        &mut binning.last_line,
        binning.first_line..=whole.last_line,
    );
    let marked = document.selection.marked_lines.clone();
    let choices = [
        ("Marked lines", marked),
        ("All lines", Some(whole.first_line..=whole.last_line)),
    ];
    for (text, lines) in choices
        .into_iter()
        .filter_map(|(text, lines)| Some((text, lines?)))
    {
        if lines != (binning.first_line..=binning.last_line) && quiet_button(ui, text).clicked() {
            (binning.first_line, binning.last_line) = lines.into_inner();
        }
    }
}

fn flame(ui: &mut Ui, document: &Document, ViewOptions { flame, .. }: &mut ViewOptions) {
    if document
        .thread
        .details
        .marks
        .iter()
        .any(|mark| MarkKind::is_scope(mark.kind))
    {
        let title = |stacking| {
            STACKINGS
                .iter()
                .find(|(other, _)| *other == stacking)
                .map_or("", |it| it.1)
                .to_owned()
        };
        flame.stacking = choice(
            ui,
            "Stacking",
            170.0,
            flame.stacking,
            || STACKINGS.map(|it| it.0),
            title,
        )
        .unwrap_or(flame.stacking);
    }
    if flame.stacking != Stacking::Markers {
        ui.checkbox(&mut flame.counts_idle, "Count idle")
            .on_hover_text("The gaps before the tokens");
    }
    if flame.stacking == Stacking::Source {
        let hint = "Leave out the cycles in which the SIMD did other work anyway";
        ui.checkbox(&mut flame.without_hidden, "Without hidden latency")
            .on_hover_text(hint);
    }
    if document
        .answers
        .flame
        .latest()
        .is_some_and(|flame| flame.0[0].cycles == 0)
    {
        ui.weak("Nothing lies in the clock range.");
    }
}

fn counters(
    ui: &mut Ui,
    theme: &Theme,
    document: &Document,
    options: &mut ViewOptions,
    intents: &mut Intents,
) {
    let details = &document.thread.details;
    let plot = document.answers.plot(ViewKind::Counters);
    let menu = Popup::menu(&ui.button("Counters shown"))
        .close_behavior(PopupCloseBehavior::CloseOnClickOutside);
    menu.show(|ui| {
        ui.horizontal_top(|ui| {
            let names = plot
                .iter()
                .flat_map(|plot| &plot.bands)
                .flat_map(|band| &band.series)
                .map(|it| it.name.clone());
            checklist(
                ui,
                "Counters",
                names.collect(),
                &mut options.hidden_curves,
                String::clone,
            );
            let places = details.counter_places.iter();
            let engines = BTreeSet::from_iter(places.clone().map(|place| place.engine))
                .into_iter()
                .collect();
            checklist(
                ui,
                "Engines",
                engines,
                &mut options.counters.hidden_engines,
                |engine| format!("SE {engine}"),
            );
            let cus = BTreeSet::from_iter(places.map(|place| place.cu))
                .into_iter()
                .collect();
            checklist(ui, "CUs", cus, &mut options.counters.hidden_cus, |&cu| {
                unit_name(cu, details.gfxip)
            });
        });
    });
    let text = match plot.map_or(0, |plot| plot.faults.len() as u64) {
        0 => RichText::new("Derived counters…"),
        faults => RichText::new(format!(
            "Derived counters: {}",
            format::counted(faults, "error")
        ))
        .color(theme.error),
    };
    if ui.button(text).clicked() {
        intents.dialog = Some(Dialog::DerivedCounters);
    }
}

fn checklist<T: Ord>(
    ui: &mut Ui,
    title: &str,
    items: Vec<T>,
    hidden: &mut BTreeSet<T>,
    name: impl Fn(&T) -> String,
) {
    ui.vertical(|ui| {
        section_title(ui, title);
        let mut shows_all = !items.iter().any(|item| hidden.contains(item));
        let sets_all = ui
            .checkbox(&mut shows_all, format!("All {title}"))
            .changed();
        ScrollArea::vertical()
            .id_salt(title)
            .min_scrolled_height(16.0 * ROW)
            .max_height(16.0 * ROW)
            .show(ui, |ui| {
                for item in items {
                    let mut is_shown = !hidden.contains(&item);
                    if ui.checkbox(&mut is_shown, name(&item)).changed()
                        || (sets_all && is_shown != shows_all)
                    {
                        toggle(hidden, item);
                    }
                }
            });
    });
}
