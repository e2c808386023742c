//! Collecting hosts, processes and agents, so that each of them is one branch however many files
//! name it.

use rustc_hash::FxHashMap;

use super::topology::{Branch, BranchId, PCI_LOCATION, UUID};

#[derive(Default)]
pub(super) struct Branches {
    all: Vec<Branch>,
    ids: FxHashMap<(Option<BranchId>, String), BranchId>,
    /// By host.
    agents: FxHashMap<Option<BranchId>, Vec<BranchId>>,
}

impl Branches {
    pub fn get(&self, id: BranchId) -> &Branch {
        &self.all[id.0]
    }

    /// One with the parent and key of an earlier one is that one.
    pub fn add(&mut self, branch: Branch) -> BranchId {
        *self
            .ids
            .entry((branch.parent, branch.key.clone()))
            .or_insert_with(|| {
                self.all.push(branch);
                BranchId(self.all.len() - 1)
            })
    }

    /// A container image can give one machine id to every node, so the name counts too.
    pub fn add_host(&mut self, mut host: Branch) -> BranchId {
        let earlier = self.ids.get(&(None, host.key.clone()));
        if earlier.is_some_and(|id| self.all[id.0].name != host.name) {
            host.key = format!("{}/{}", host.key, host.name);
        }
        self.add(host)
    }

    pub fn add_agent(&mut self, source: usize, mut agent: Branch) -> BranchId {
        let name = agent.name.clone();
        let id = match self.find_agent(source, &agent) {
            Some(id) => id,
            None => {
                if self.ids.contains_key(&(agent.parent, agent.key.clone())) {
                    agent.key = format!("{} of {source}", agent.key);
                }
                let host = agent.parent;
                let id = self.add(agent);
                self.agents.entry(host).or_default().push(id);
                id
            }
        };
        self.all[id.0].known_as.insert(source, name);
        id
    }

    fn find_agent(&self, source: usize, agent: &Branch) -> Option<BranchId> {
        let siblings = self.agents.get(&agent.parent)?;
        let name_here = |id: &BranchId| self.all[id.0].known_as.get(&source);
        if let Some(&id) = siblings
            .iter()
            .find(|id| name_here(id) == Some(&agent.name))
        {
            return Some(id);
        }
        // The partitions of one GPU can share its identity. Two names in one process are two
        // agents.
        let unused = siblings
            .iter()
            .copied()
            .filter(|id| name_here(id).is_none());
        let alike = unused.filter(|id| is_same_device(&self.all[id.0], agent));
        alike.min_by_key(|id| self.all[id.0].name != agent.name)
    }

    /// Agents of one host that their processes gave one name get their PCI location added to it.
    pub fn finish(mut self) -> Vec<Branch> {
        for siblings in self.agents.values() {
            let names = Vec::from_iter(siblings.iter().map(|id| self.all[id.0].name.clone()));
            for (position, id) in siblings.iter().enumerate() {
                let agent = &mut self.all[id.0];
                if names.iter().filter(|&name| *name == agent.name).count() > 1 {
                    let identity = agent
                        .fact(PCI_LOCATION)
                        .or(agent.fact(UUID))
                        .map(str::to_owned);
                    agent.name += &format!(
                        " ({})",
                        identity.unwrap_or_else(|| (position + 1).to_string())
                    );
                }
            }
        }
        self.all
    }
}

/// By the identities that both state, or else by name.
fn is_same_device(left: &Branch, right: &Branch) -> bool {
    let agreements = [PCI_LOCATION, UUID].map(|fact| Some(left.fact(fact)? == right.fact(fact)?));
    agreements
        .into_iter()
        .flatten()
        .reduce(|all, one| all && one)
        .unwrap_or(left.name == right.name)
}
