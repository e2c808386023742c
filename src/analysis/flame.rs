//! The tree of a flame graph. `Kind` says what a frame stands for.

use std::cmp::Reverse;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Frame<Kind> {
    pub name: String,
    pub kind: Kind,
    /// With all below it.
    pub weight: u64,
    pub parent: usize,
    /// The heaviest first, once the tree is finished.
    pub children: Vec<usize>,
}

/// Its first frame is the root.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Flame<Kind>(pub Vec<Frame<Kind>>);

impl<Kind> Flame<Kind> {
    pub fn new(root: Kind) -> Self {
        Self(vec![Frame {
            name: "All".to_owned(),
            kind: root,
            weight: 0,
            parent: 0,
            children: Vec::new(),
        }])
    }

    /// Returns the new frame.
    pub fn add_frame(&mut self, parent: usize, name: String, kind: Kind) -> usize {
        let index = self.0.len();
        self.0.push(Frame {
            name,
            kind,
            weight: 0,
            parent,
            children: Vec::new(),
        });
        self.0[parent].children.push(index);
        index
    }

    /// To a frame and all above it but the root.
    pub fn add_weight(&mut self, mut frame: usize, weight: u64) {
        while frame != 0 {
            self.0[frame].weight = self.0[frame].weight.saturating_add(weight);
            frame = self.0[frame].parent;
        }
    }

    /// Weighs the root, and puts the children in order.
    pub fn finished(self) -> Self {
        let Self(mut frames) = self;
        let below_root = frames[0].children.iter().map(|&child| frames[child].weight);
        frames[0].weight = below_root.fold(0, u64::saturating_add);
        for index in 0..frames.len() {
            let mut children = std::mem::take(&mut frames[index].children);
            children.sort_by_key(|&child| Reverse(frames[child].weight));
            frames[index].children = children;
        }
        Self(frames)
    }
}
