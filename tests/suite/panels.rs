//! The list of panels, their tabs, and a kind of document that wavelens itself does not have.

use egui::Key;
use wavelens::panels::CATALOG;
use wavelens::panels::common::query::QueryPanel;
use wavelens::panels::thread::hotspot::HotspotPanel;
use wavelens::state::{
    Asking, Document, Memo, PanelId, PanelInfo, Request, Settings, Stack, TabGroup,
};
use wavelens::table::{Spot, Table, Unit};
use wavelens::ui::panel::Panel;
use wavelens::ui::widgets::TableBrowser;
use wavelens::ui::{Catalog, PanelContext, PanelEntry, Shell};

use crate::support::driver::Driver;
use crate::support::fixture::Fixture;
use crate::support::workloads::Launch;

/// A document without a trace, and so without an axis of time.
#[derive(Default)]
struct Basket {
    stack: Stack,
    visited: Option<Spot>,
}

impl Document for Basket {
    fn stack(&self) -> &Stack {
        &self.stack
    }

    fn stack_mut(&mut self) -> &mut Stack {
        &mut self.stack
    }

    fn go_to(&mut self, spot: Spot) {
        self.visited = Some(spot);
    }
}

#[derive(Default)]
struct FruitPanel {
    table: Memo<(), Table>,
    browser: TableBrowser,
}

impl Panel for FruitPanel {
    type Document = Basket;

    const INFO: PanelInfo = PanelInfo {
        id: PanelId("fruit"),
        title: "Fruit",
        meaning: "What the basket holds",
        group: Some(TabGroup::WhatCosts),
        time: None,
    };

    fn ask(&mut self, _: &Basket, asking: &mut Asking<'_>) {
        asking.ask(&mut self.table, (), |(), _| {
            let columns = [
                ("name", "Name", Unit::Text),
                ("grams", "Grams", Unit::Number),
            ];
            let mut table = Table::new("fruit", "Fruit", "", &columns);
            for (name, grams) in [("green pear", 170), ("melon", 1500), ("=green fig", 50)] {
                table.push(
                    vec![name.into(), grams.into()],
                    Some(Spot::Lines {
                        first: grams,
                        last: grams,
                    }),
                );
            }
            table
        });
    }

    fn show(&mut self, ui: &mut egui::Ui, _: &Basket, context: &mut PanelContext<'_>) {
        if let Some(table) = self.table.latest() {
            self.browser
                .show(ui, table, self.table.generation, context, |_| {});
        }
    }
}

static WITH_FRUIT: Catalog = Catalog {
    panels: &[
        PanelEntry::of::<FruitPanel>(),
        PanelEntry::of::<QueryPanel>(),
        PanelEntry::of::<HotspotPanel>(),
    ],
    windows: Vec::new,
};

fn on_basket(fixture: &Fixture) -> Driver {
    let mut driver = Driver::empty(fixture, [900.0, 500.0], 1.0);
    let session = driver.session();
    session.shell = Shell::new(&WITH_FRUIT);
    session.state = WITH_FRUIT.state(Settings::default());
    session
        .state
        .adopt_document(Request::Path("basket".into()), Box::new(Basket::default()));
    driver.settle();
    driver
}

#[test]
fn a_document_without_time_opens_on_its_own_panel() {
    let mut driver = on_basket(&Fixture::new());
    assert_eq!(driver.open_panels(), ["fruit"]);
    assert_eq!(driver.first_cells(), ["green pear", "melon", "=green fig"]);
    assert!(
        !driver.shows("Density strip") && !driver.shows("Add note") && !driver.shows("Hotspot")
    );

    driver.press(&[Key::W, Key::N, Key::M, Key::Home, Key::Num1, Key::H]);
    driver.press_with(egui::Modifiers::COMMAND, Key::Num1);
    assert!(driver.open_panels() == ["fruit"] && driver.project().notes.bookmarks.is_empty());

    driver.click_on("melon | 1,500");
    let basket = driver.state().document_as::<Basket>().unwrap();
    assert_eq!(
        basket.visited,
        Some(Spot::Lines {
            first: 1500,
            last: 1500
        })
    );
    driver.use_menu("View", "Panels");
    driver.assert_shows(&["Show Fruit"]);
}

#[test]
fn any_table_sorts_filters_loses_columns_and_is_saved_as_it_is_shown() {
    let fixture = Fixture::new();
    let mut driver = on_basket(&fixture);
    driver.click_on("Sort by Grams");
    assert_eq!(driver.first_cells(), ["melon", "green pear", "=green fig"]);
    driver.click_on("Sort by Grams");
    driver.retype("Filter the rows", "GREEN");
    assert_eq!(driver.table_rows(), ["=green fig | 50", "green pear | 170"]);

    driver.right_click(driver.rect_of("Sort by Name").center());
    driver.click_on("Grams");
    driver.press(&[Key::Escape]);
    assert!(!driver.shows("Sort by Grams"));
    driver.click_on("Save CSV…");
    driver.give_path(&fixture.path("fruit.csv"));
    let saved = std::fs::read_to_string(fixture.path("fruit.csv")).unwrap();
    assert_eq!(saved, "name\n'=green fig\ngreen pear\n");
}

#[test]
fn every_panel_of_the_list_opens_from_the_palette() {
    let fixture = Fixture::new().with_activity();
    let mut offered = std::collections::BTreeSet::new();
    fixture.workload("workload", &[Launch::gemm()]);
    for path in [
        fixture.folder.clone(),
        fixture.rocpd(""),
        fixture.path("workload"),
    ] {
        let mut driver = Driver::on_file(&fixture, path);
        for panel in driver.stack().offered().to_vec() {
            offered.insert(panel.info.id.0);
            if panel.is_listed() {
                driver.run_action(&format!("Show {}", panel.info.title));
                assert_eq!(driver.open_panels(), [panel.info.id.0]);
                assert!(driver.state().fault.is_none() && !driver.shows("Working it out"));
            }
        }
    }
    assert_eq!(Vec::from_iter(offered), CATALOG.panel_names());
}

#[test]
fn a_group_returns_to_the_panel_that_it_showed_last() {
    let mut driver = Driver::roomy(&Fixture::new());
    assert!(!driver.shows("Hotspot"));
    driver.click_on("What costs");
    assert_eq!(driver.open_panels(), ["hotspot"]);
    driver.click_on("Flame");
    driver.click_on("What ran");
    assert_eq!(driver.open_panels(), ["compute-unit"]);
    driver.click_on("What costs");
    assert_eq!(driver.open_panels(), ["flame"]);
    driver.press(&[Key::G]);
    assert!(driver.shows("Utilization") && !driver.shows("Hotspot"));
}

#[test]
fn an_empty_panel_among_others_takes_one_line() {
    let fixture = Fixture::new();
    fixture.remove("se0_perfcounter.json");
    let mut driver = Driver::roomy(&fixture);
    let height = driver.placement().canvas.height();
    driver.open_beside("Counters");
    let line = driver.rect_holding("Counters: No counters");
    driver.assert_shows(&["--att-perfcounters"]);
    assert!(line.height() <= 24.0);
    assert_eq!(driver.placement().canvas.height(), height - line.height());
}

#[test]
fn the_stacked_views_of_stored_settings_open_as_they_were() {
    let fixture = Fixture::new().with_activity();
    let stored = serde_json::json!({ "views": { "shares_axis": false, "open": [
        { "view": "utilization", "height": 1.5 },
        { "view": "from-a-later-version", "height": 1.0 },
        { "view": "counters", "height": 0.5 },
    ] } });
    let mut driver = Driver::empty(&fixture, [1200.0, 900.0], 1.0);
    driver.session().state =
        CATALOG.state(Settings::from_stored(stored.as_object().unwrap().clone()));
    let driver = driver.opening(Request::Path(fixture.folder.clone()));
    let open = Vec::from_iter(
        driver
            .stack()
            .open()
            .map(|panel| (panel.info.id.0, panel.height)),
    );
    assert_eq!(open, [("utilization", Some(1.5)), ("counters", Some(0.5))]);
    assert!(!driver.stack().shares_axis);
}
