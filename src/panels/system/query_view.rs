//! What the Event Table and the Sample Table share: a filter, a grouping and an order, which a
//! query over the store answers.

use std::collections::BTreeSet;
use std::sync::Arc;

use egui::{Align, Sense, Ui};

use super::query_rows::{QueryRows, ROW_LIMITS};
use super::scope::show_scope;
use crate::analysis::system::{
    Column, Extract, Filter, Grouping, Query, QueryResult, Sort, Subject,
};
use crate::state::system::{SystemCommand, SystemDocument};
use crate::state::{Asking, Command, Memo, TableFile};
use crate::table::{Projection, Spot};
use crate::text::format::counted;
use crate::trace::system::SystemTrace;
use crate::ui::widgets::{
    Grid, GridEvent, GridState, SortMark, choice, csv_file, csv_text, export_buttons, header,
    notice, text_field,
};
use crate::ui::{Intents, PanelContext};

/// More rows are fetched once the table is scrolled this near to the last.
const ROWS_AHEAD: f64 = 1000.0;

pub struct QueryView {
    subject: Subject,
    pub choices: Choices,
    pub result: Memo<Query, Result<QueryResult, String>>,
    grid: GridState,
}

#[derive(Clone, Default, PartialEq)]
pub struct Choices {
    pub filter: String,
    pub grouping: Option<Column>,
    pub sort: Option<Sort>,
}

impl QueryView {
    pub fn new(subject: Subject) -> Self {
        let mut grid = GridState::default();
        grid.hidden.insert(Column::Process.key(subject).to_owned());
        Self {
            subject,
            choices: Choices::default(),
            result: Memo::default(),
            grid,
        }
    }

    /// Fails if the filter cannot be read.
    fn query(&self, document: &SystemDocument) -> Result<Query, String> {
        let limit = ROW_LIMITS
            .into_iter()
            .find(|&limit| limit as f64 > self.grid.top + ROWS_AHEAD);
        Ok(Query {
            extract: Extract {
                tracks: document.selected_tracks.clone(),
                ..document.extract(self.subject)
            },
            filter: Filter::parse(&self.choices.filter, self.subject)?,
            grouping: self.choices.grouping.map(Grouping::By),
            sort: self.choices.sort,
            limit: limit.unwrap_or(ROW_LIMITS[2]),
            origin: Some(document.system.details.span.start),
        })
    }

    pub fn ask(&mut self, document: &SystemDocument, asking: &mut Asking<'_>) {
        let system = Arc::clone(&document.counted);
        match self.query(document) {
            Ok(query) => asking.ask(&mut self.result, query, move |query, progress| {
                query.clone().run(&system, progress)
            }),
            Err(_) => asking.collect(&mut self.result),
        }
    }

    pub fn show_scope(
        &self,
        ui: &mut Ui,
        document: &SystemDocument,
        context: &mut PanelContext<'_>,
    ) {
        show_scope(
            ui,
            document,
            document.selected_tracks.len(),
            self.result.is_running(),
            context,
        );
    }

    pub fn show(&mut self, ui: &mut Ui, document: &SystemDocument, context: &mut PanelContext<'_>) {
        let theme = context.theme;
        let before = self.choices.clone();
        let answer = self.result.latest();
        let result = answer.and_then(|answer| answer.as_ref().ok());
        let fault = self
            .query(document)
            .err()
            .or(answer.and_then(|answer| answer.as_ref().err().cloned()));
        header(ui, theme, |ui| {
            self.choices.show(ui, self.subject, &document.system);
            if let Some(result) = result.filter(|_| fault.is_none()) {
                show_count_and_export(ui, document, result, &self.grid.hidden, context.intents);
            }
        });
        if let Some(fault) = &fault {
            notice(ui, theme, fault, Sense::hover());
            // These rows answer an earlier filter.
            ui.disable();
        } else if self.grid.top + 100.0 > ROW_LIMITS[2] as f64
            && result.is_some_and(|result| result.count > result.listed() as u64)
        {
            notice(
                ui,
                theme,
                "The list ends here. Sort the other way, narrow it, or save it as CSV to get every row.",
                Sense::hover(),
            );
        }
        self.show_rows(ui, document, context);
        if self.choices != before {
            self.grid.top = 0.0;
            if let Some(column) = self.choices.grouping {
                self.grid.hidden.remove(column.key(self.subject));
            }
        }
    }

    fn show_rows(
        &mut self,
        ui: &mut Ui,
        document: &SystemDocument,
        context: &mut PanelContext<'_>,
    ) {
        let Some(Ok(result)) = self.result.latest() else {
            return;
        };
        let columns = result.query.columns();
        let rows = QueryRows::new(document, result, &columns);
        let order = result.query.order();
        let sorted = columns.iter().position(|&column| column == order.column);
        let grid = Grid {
            theme: context.theme,
            rows: &rows,
            edition: egui::Id::unique(self.result.generation),
            sort: sorted.map(|column| SortMark {
                column,
                is_descending: order.is_descending(),
            }),
            empty_text: &format!(
                "No {} of these tracks lies in this range and passes the filter.",
                self.subject.noun()
            ),
        };
        match grid.show(ui, &mut self.grid) {
            Some(GridEvent::SortBy(position)) => {
                let column = columns[position];
                self.choices.sort = Some(Sort {
                    column,
                    is_reversed: order.column == column && !order.is_reversed,
                });
            }
            Some(GridEvent::GroupBy(position)) => self.choices.group_by(Some(columns[position])),
            Some(GridEvent::Click(row)) if let Some(Spot::Event(event)) = rows.spot(row) => {
                let keeps_others = ui.input(|input| input.modifiers.command);
                context.send(SystemCommand::ToggleEvent {
                    event,
                    keeps_others,
                });
            }
            Some(GridEvent::GoTo(row)) if let Some(spot) = rows.spot(row) => {
                context.send(Command::GoTo(spot))
            }
            _ => {}
        }
    }
}

impl Choices {
    fn show(&mut self, ui: &mut Ui, subject: Subject, system: &SystemTrace) {
        let example = match subject {
            Subject::Events => "duration > 2ms and name like '%gemm%'",
            Subject::Samples => "value > 100 and name like '%power%'",
        };
        let width = (ui.available_width() - 450.0).clamp(120.0, 480.0);
        text_field(
            ui,
            "Filter the rows",
            &format!("Filter, as in {example}"),
            width,
            &mut self.filter,
        );
        let groupings = || {
            let keys = system
                .argument_keys()
                .into_iter()
                .filter(|_| subject == Subject::Events);
            let arguments = std::collections::BTreeSet::from_iter(keys.map(Column::argument));
            let columns = subject.columns().iter().copied().chain(arguments);
            [None].into_iter().chain(columns.map(Some))
        };
        let title = |grouping: Option<Column>| match grouping {
            Some(column) => format!("By {}", column.title(subject).to_lowercase()),
            None => "No grouping".to_owned(),
        };
        if let Some(grouping) = choice(ui, "Group the rows", 110.0, self.grouping, groupings, title)
        {
            self.group_by(grouping);
        }
    }

    fn group_by(&mut self, grouping: Option<Column>) {
        self.grouping = grouping;
        self.sort = None;
    }
}

fn show_count_and_export(
    ui: &mut Ui,
    document: &SystemDocument,
    result: &QueryResult,
    hidden: &BTreeSet<String>,
    intents: &mut Intents,
) {
    let noun = if result.query.grouping.is_some() {
        "group"
    } else {
        result.subject().noun()
    };
    ui.weak(counted(result.count, noun));
    let columns = result.query.columns();
    let table = result.table(&document.system, &columns);
    ui.with_layout(egui::Layout::right_to_left(Align::Center), |ui| {
        export_buttons(
            ui,
            &Projection::new(&table, hidden, None),
            result.count,
            intents,
            || file_of_all_rows(document, &result.query, hidden),
        );
    });
}

fn file_of_all_rows(
    document: &SystemDocument,
    query: &Query,
    hidden: &BTreeSet<String>,
) -> TableFile {
    let system = Arc::clone(&document.counted);
    let query = Query {
        limit: usize::MAX,
        ..query.clone()
    };
    let hidden = hidden.clone();
    let name = match query.extract.subject {
        Subject::Events => "events",
        Subject::Samples => "samples",
    };
    csv_file(name, move |progress| {
        let columns = query.columns();
        let result = query.clone().run(&system, progress)?;
        let text = csv_text(&Projection::new(
            &result.table(&system, &columns),
            &hidden,
            None,
        ))?;
        if system.trace.is_damaged() {
            return Err("the trace's store was damaged; save again once it is rebuilt".to_owned());
        }
        Ok(text)
    })
}
