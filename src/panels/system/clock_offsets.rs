//! The offset of each host, which can be typed over.

use egui::{Align, Label, Layout, RichText, Ui};

use crate::analysis::parse_offset;
use crate::analysis::system::report::basis_in_words;
use crate::draw::Theme;
use crate::state::system::SystemCommand;
use crate::text::format::exact_nanoseconds;
use crate::trace::system::{Basis, SystemTrace};
use crate::ui::Intents;
use crate::ui::widgets::{hint, section_title, symbol_button, typed};

pub fn show(ui: &mut Ui, theme: &Theme, system: &SystemTrace, intents: &mut Intents) {
    let fault_id = ui.scope_id().with("fault");
    section_title(ui, "Offsets of the clocks");
    for (host, clock) in system.clocks() {
        let name = &system.branch(host).name;
        ui.horizontal(|ui| {
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                if symbol_button(
                    ui,
                    "×",
                    &format!("Take the offset of {name} back"),
                    clock.basis == Basis::Hand,
                ) {
                    intents.send(SystemCommand::AlignHost(host, None));
                }
                if let Some(parsed) = typed(
                    ui,
                    &format!("Offset of {name}"),
                    140.0,
                    exact_nanoseconds(clock.offset),
                )
                .map(|text| parse_offset(&text))
                {
                    for &offset in parsed.iter() {
                        intents.send(SystemCommand::AlignHost(host, Some(offset)));
                    }
                    ui.data_mut(|data| data.insert_temp(fault_id, parsed.err()));
                }
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                    ui.add(Label::new(name).truncate());
                    ui.add(
                        Label::new(RichText::new(basis_in_words(clock.basis)).small().weak())
                            .truncate(),
                    );
                });
            })
        });
    }
    match ui
        .data(|data| data.get_temp::<Option<String>>(fault_id))
        .flatten()
    {
        Some(fault) => {
            ui.colored_label(theme.error, fault);
        }
        None => hint(
            ui,
            "To align a host by hand, type an offset such as -1.5ms.",
        ),
    }
}
