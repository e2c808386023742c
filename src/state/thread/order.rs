//! What stands at each position of the list of instructions.

use std::collections::BTreeSet;

use crate::analysis::thread::flow::Flow;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Entry {
    /// Of the ISA.
    Row(usize),
    /// Of one of the flow's sections.
    Heading(usize),
}

#[derive(Default)]
pub struct Order {
    entries: Vec<Entry>,
    /// For each row. One that is folded away has that of its heading.
    positions: Vec<u32>,
}

impl Order {
    /// `rows` hold each row once.
    pub fn sorted(rows: Vec<usize>) -> Self {
        let mut positions = vec![0; rows.len()];
        for (&row, position) in rows.iter().zip(0..) {
            positions[row] = position;
        }
        Self {
            entries: rows.into_iter().map(Entry::Row).collect(),
            positions,
        }
    }

    pub fn of_program(flow: &Flow, folded: &BTreeSet<usize>) -> Self {
        let mut order = Self::default();
        let mut sections = flow.sections.iter().enumerate().peekable();
        let mut hidden_until = 0;
        for row in 0..flow.ran.len() {
            while let Some((index, section)) =
                sections.next_if(|(_, section)| section.rows.start <= row)
            {
                if row >= hidden_until {
                    order.entries.push(Entry::Heading(index));
                    if folded.contains(&index) {
                        hidden_until = section.rows.end;
                    }
                }
            }
            if row >= hidden_until {
                order.entries.push(Entry::Row(row));
            }
            order.positions.push(order.entries.len() as u32 - 1);
        }
        order
    }

    pub fn count(&self) -> usize {
        self.entries.len()
    }

    pub fn entry_at(&self, position: usize) -> Entry {
        self.entries[position]
    }

    pub fn position_of(&self, row: usize) -> usize {
        self.positions
            .get(row)
            .map_or(self.count(), |&position| position as usize)
    }
}
