//! Summary: names by their total time, and how the durations of one are spread.

use std::sync::Arc;

use egui::{ScrollArea, Ui, UiBuilder};

use super::durations::{show_histogram, time};
use super::scope::show_scope;
use crate::analysis::system::{Extract, Group, Grouping, Histogram, Query, Subject};
use crate::state::system::SystemDocument;
use crate::state::{Asking, Memo, PanelId, PanelInfo, TabGroup};
use crate::text::format;
use crate::text::names::clipped;
use crate::trace::system::{Domain, SystemTrace};
use crate::trace::{EventId, Progress};
use crate::ui::system::SystemView;
use crate::ui::widgets::{ListRow, hint, section_title};
use crate::ui::{MEDIUM, Panel, PanelContext, ROW, SMALL};
use crate::view::event_color;

/// Names by their total time.
struct Ranking {
    work: Vec<Group>,
    /// With the markers.
    calls: Vec<Group>,
}

impl Ranking {
    fn of(system: &SystemTrace, extract: &Extract, progress: &Progress) -> Result<Self, String> {
        let query = Query {
            grouping: Some(Grouping::NameInDomain),
            ..Query::new(extract.clone())
        };
        let groups = query.run(system, progress)?.groups;
        let (work, calls) = groups
            .into_iter()
            .partition(|group| Domain::from_class(group.first.class).is_device_work());
        Ok(Self { work, calls })
    }
}

#[derive(Default)]
pub struct SummaryPanel {
    ranking: Memo<Extract, Result<Ranking, String>>,
    histogram: Memo<(Extract, Group), Histogram>,
    /// The name and the class that the histogram is of. Until one is chosen, the first.
    chosen: Option<(u32, u32)>,
    /// The selected event that `chosen` followed last.
    followed: Option<EventId>,
}

impl Panel for SummaryPanel {
    type Document = SystemDocument;

    const INFO: PanelInfo = PanelInfo {
        id: PanelId("summary"),
        title: "Summary",
        meaning: "Names by their total time, and how the durations of one are spread",
        group: Some(TabGroup::WhatCosts),
        time: None,
    };

    fn ask(&mut self, document: &SystemDocument, asking: &mut Asking<'_>) {
        let selected = document.details().map(|details| details.event);
        if self.followed != selected.map(|found| found.id) {
            self.followed = selected.map(|found| found.id);
            self.chosen = selected
                .map(|found| (found.event.name, found.event.class))
                .or(self.chosen);
        }
        let extract = Extract {
            omits_bookkeeping: true,
            ..document.extract(Subject::Events)
        };
        let system = Arc::clone(&document.counted);
        asking.ask(
            &mut self.ranking,
            extract.clone(),
            move |extract, progress| Ranking::of(&system, extract, progress),
        );
        asking.collect(&mut self.histogram);
        if let Some(&group) = self.chosen_group().filter(|_| !self.ranking.is_running()) {
            let system = Arc::clone(&document.counted);
            asking.ask(
                &mut self.histogram,
                (extract, group),
                move |(extract, group), progress| Histogram::of(&system, extract, *group, progress),
            );
        }
    }

    fn show_in_tab_bar(
        &mut self,
        ui: &mut Ui,
        document: &SystemDocument,
        context: &mut PanelContext<'_>,
    ) {
        show_scope(ui, document, 0, self.ranking.is_running(), context);
    }

    fn show(&mut self, ui: &mut Ui, document: &SystemDocument, context: &mut PanelContext<'_>) {
        let view = SystemView::new(context.state, document);
        let ranking = match self.ranking.latest() {
            Some(Ok(ranking)) => ranking,
            Some(Err(message)) => return hint(&mut third_of(ui, 0), message),
            None => return,
        };
        let chosen = self.chosen_group();
        let of_work = show_ranking(
            view,
            &mut third_of(ui, 0),
            "GPU work, by total time",
            &ranking.work,
            chosen,
        );
        let of_calls = show_ranking(
            view,
            &mut third_of(ui, 1),
            "Calls and markers, by total time",
            &ranking.calls,
            chosen,
        );
        if let Some(histogram) = self.histogram.latest().filter(|_| chosen.is_some()) {
            show_histogram(view, &mut third_of(ui, 2), histogram, context.intents);
        }
        if let Some(group) = of_work.or(of_calls) {
            self.chosen = Some((group.first.name, group.first.class));
        }
    }
}

impl SummaryPanel {
    fn chosen_group(&self) -> Option<&Group> {
        let ranking = self.ranking.latest()?.as_ref().ok()?;
        let mut groups = ranking.work.iter().chain(&ranking.calls);
        let is_chosen = |group: &&Group| self.chosen == Some((group.first.name, group.first.class));
        self.chosen
            .and_then(|_| groups.clone().find(is_chosen))
            .or(groups.next())
    }
}

fn third_of(ui: &mut Ui, index: usize) -> Ui {
    let room = ui.available_rect_before_wrap();
    let [left, right] =
        [index, index + 1].map(|edge| (room.left() + room.width() * edge as f32 / 3.0).round());
    let rect = room.with_min_x(left + 12.0).with_max_x(right - SMALL);
    let mut column = ui.new_child(UiBuilder::new().id_salt(index).max_rect(rect));
    column.spacing_mut().item_spacing.y = 2.0;
    column
}

/// Returns the group that was clicked.
fn show_ranking<'a>(
    view: SystemView<'_>,
    ui: &mut Ui,
    title: &str,
    groups: &'a [Group],
    chosen: Option<&Group>,
) -> Option<&'a Group> {
    let mut clicked = None;
    section_title(ui, title);
    if groups.is_empty() {
        hint(ui, "None.");
    }
    ScrollArea::vertical().auto_shrink(false).show_rows(
        ui,
        ROW - 2.0,
        groups.len(),
        |ui, in_view| {
            ui.set_width((ui.available_width() - MEDIUM).max(0.0));
            for group in &groups[in_view] {
                if show_rank(view, ui, group, groups[0].total, Some(group) == chosen) {
                    clicked = Some(group);
                }
            }
        },
    );
    clicked
}

/// Says whether it was clicked.
fn show_rank(
    view: SystemView<'_>,
    ui: &mut Ui,
    group: &Group,
    most: i128,
    is_chosen: bool,
) -> bool {
    let theme = view.theme;
    let first = group.first;
    let name = clipped(view.document.short_name(first.name, first.class), 200);
    let figure = format!(
        "{}× · {}",
        format::grouped(group.count),
        time(group.total as f64)
    );
    let row = ListRow {
        swatch: Some(event_color(theme, view.document, first.name)),
        bar: (ui.available_width() > 380.0).then_some(group.total as f32 / most.max(1) as f32),
        fill: is_chosen.then(|| theme.selected(theme.accent)),
        is_clickable: true,
        ..ListRow::new(theme, &name, &figure)
    };
    let response = row.show(ui, theme).on_hover_ui(|ui| {
        ui.label(clipped(view.document.full_name(first.name), 800));
        ui.weak(format!(
            "{:.1}% of the time of the domain {}",
            group.percent,
            Domain::from_class(first.class).name()
        ));
    });
    response.clicked()
}
