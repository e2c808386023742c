//! The agents of one process of a CSV export, and their table.

use std::collections::BTreeMap;
use std::io;

use super::tables::{AGENTS, Files, quoted};
use crate::read::system::exported::ExportedAgent;
use crate::read::system::{HARDWARE, pci_numbers};
use crate::trace::system::{Branch, BranchId, BranchKind, PCI_LOCATION, SystemTrace};

struct Agent<'a> {
    name: String,
    /// `None` for one that only a copy names.
    branch: Option<&'a Branch>,
}

/// By logical node id. Every process lists all agents of its host, so that an id means one GPU in
/// all files.
pub struct Agents<'a> {
    source: usize,
    all: Vec<Agent<'a>>,
}

impl<'a> Agents<'a> {
    pub fn of(system: &'a SystemTrace, host: BranchId, source: usize) -> Self {
        let branches = system.details.branches.iter();
        let own = branches
            .filter(|branch| branch.kind == BranchKind::Agent && branch.parent == Some(host));
        let mut all = Vec::from_iter(own.map(|branch| Agent {
            name: branch.name.clone(),
            branch: Some(branch),
        }));
        all.sort_by_key(|agent| {
            (
                !agent.name.starts_with("CPU"),
                agent.name.len(),
                agent.name.clone(),
            )
        });
        Self { source, all }
    }

    /// Empty unless the branch is an agent.
    pub fn cell_of(&self, branch: &Branch) -> String {
        let id = self
            .all
            .iter()
            .position(|agent| agent.branch.is_some_and(|own| std::ptr::eq(own, branch)));
        id.map_or(quoted(""), cell)
    }

    /// `name` is what the process calls it.
    pub fn cell_of_name(&mut self, name: &str) -> String {
        let name_here = |agent: &Agent<'a>| {
            agent
                .branch
                .and_then(|branch| branch.known_as.get(&self.source))
        };
        let known = self
            .all
            .iter()
            .position(|agent| name_here(agent).is_some_and(|own| own == name));
        let namesake = self
            .all
            .iter()
            .position(|agent| name_here(agent).is_none() && agent.name == name);
        if let Some(id) = known.or(namesake) {
            return cell(id);
        }
        self.all.push(Agent {
            name: name.to_owned(),
            branch: None,
        });
        cell(self.all.len() - 1)
    }

    pub fn exported(&self) -> BTreeMap<i64, ExportedAgent> {
        let export = |agent: &Agent<'_>| match agent.branch {
            Some(branch) => ExportedAgent::of(branch, self.source),
            None => ExportedAgent::named(&agent.name),
        };
        (0..).zip(self.all.iter().map(export)).collect()
    }

    pub fn write(&self, files: &mut Files) -> io::Result<()> {
        for (id, agent) in self.all.iter().enumerate() {
            let cells = Vec::from_iter(AGENTS.split(' ').map(|column| agent.cell(id, column)));
            files.row("agent_info", AGENTS, &cells)?;
        }
        Ok(())
    }
}

fn cell(id: usize) -> String {
    quoted(format_args!("Agent {id}"))
}

impl Agent<'_> {
    fn cell(&self, id: usize, column: &str) -> String {
        let fact = |name: &str| self.branch?.fact(name);
        let [domain, location] = fact(PCI_LOCATION).and_then(pci_numbers).unwrap_or_default();
        match column {
            "Node_Id" | "Logical_Node_Id" => id.to_string(),
            "Agent_Type" => quoted(if self.name.starts_with("CPU") {
                "CPU"
            } else {
                "GPU"
            }),
            "Name" => quoted(fact("Architecture").unwrap_or(&self.name)),
            "Product_Name" => quoted(self.branch.map_or("", |branch| &branch.description)),
            "Vendor_Name" | "Model_Name" => quoted(""),
            "Domain" => domain.to_string(),
            "Location_Id" => location.to_string(),
            _ => {
                let known = HARDWARE
                    .iter()
                    .find(|(key, _)| column.eq_ignore_ascii_case(key));
                known
                    .and_then(|(_, name)| fact(name)?.parse::<u64>().ok())
                    .unwrap_or(0)
                    .to_string()
            }
        }
    }
}
