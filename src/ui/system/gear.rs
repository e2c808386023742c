//! The menu behind a track's gear.

use egui::{DragValue, Role, Ui};

use super::SystemView;
use crate::state::system::{Coloring, SystemCommand, TrackStyle};
use crate::text::format::measured;
use crate::trace::TrackId;
use crate::trace::system::{CounterTrack, Domain};
use crate::ui::intents::Intents;
use crate::ui::widgets::{chip_label, named};
use crate::view::domain_color;

const COLORINGS: [(Coloring, &str); 3] = [
    (Coloring::Name, "Colour by name"),
    (Coloring::Domain, "Colour by domain"),
    (Coloring::None, "No colour"),
];

impl SystemView<'_> {
    pub(super) fn show_gear(self, ui: &mut Ui, id: TrackId, intents: &mut Intents) {
        let before = *self.document.tracks.style(id);
        let system = &self.document.system;
        let mut style = before;
        ui.set_width(230.0);
        match &system.track(id).counter {
            Some(counter) => show_counter_options(ui, counter, &mut style),
            None => COLORINGS.into_iter().for_each(|(coloring, text)| {
                drop(ui.radio_value(&mut style.coloring, coloring, text))
            }),
        }
        if style.coloring == Coloring::Domain {
            let present = Domain::ALL
                .into_iter()
                .filter(|&domain| system.details.events_by_domain[domain as usize] > 0);
            ui.horizontal_wrapped(|ui| {
                for it in present {
                    chip_label(ui, self.theme, it.name(), domain_color(self.theme, it));
                }
            });
        }
        if ui.checkbox(&mut style.is_compact, "Compact").changed() {
            style.height = None;
        }
        ui.separator();
        if ui.button("Use for all tracks of this kind").clicked() {
            intents.send(SystemCommand::SpreadStyle(id));
            ui.close();
        }
        style.is_hidden = ui.button("Hide this track").clicked();
        if style != before {
            intents.send(SystemCommand::SetStyle(id, style));
        }
    }
}

fn show_counter_options(ui: &mut Ui, counter: &CounterTrack, style: &mut TrackStyle) {
    ui.radio_value(&mut style.is_line, false, "Bars");
    ui.radio_value(&mut style.is_line, true, "Line");
    let figures = [
        ("Minimum", counter.min),
        ("Maximum", counter.max),
        ("Mean", counter.mean),
    ];
    for ((name, value), is_marked) in figures.into_iter().zip(&mut style.marks) {
        ui.checkbox(
            is_marked,
            format!("{name}, {}", measured(value, &counter.unit)),
        );
    }
    ui.checkbox(&mut style.highlights, "Highlight a range of values");
    if style.highlights {
        ui.horizontal(|ui| {
            for (bound, name) in style
                .highlighted
                .iter_mut()
                .zip(["Least value to highlight", "Greatest value to highlight"])
            {
                let field = DragValue::new(bound)
                    .speed((counter.max - counter.min) / 200.0)
                    .range(f64::MIN..=f64::MAX)
                    .update_while_editing(false);
                named(ui.add(field), Role::SpinButton, name);
            }
        });
    }
}
