//! A tick's viewers in the order of their cells, to be served in parts.

use super::buckets::Buckets;

/// A part takes the rest of its last cell too, unless that is more viewers than this. Two parts of
/// one cell each gather its candidates.
const WHOLE_CELL: usize = 256;

#[derive(Clone, Copy, Default)]
pub(super) struct Viewer {
    pub at: [f32; 3],
    pub radius_squared: f32,
    /// The position of its view.
    pub index: u32,
}

/// Some viewers that lie next to each other, with the candidates of their cells.
pub(crate) struct Cells<'a> {
    viewers: &'a mut [Viewer],
    /// The position of the first among all the grid's viewers.
    first: usize,
    /// By cell, where its viewers end.
    ends: &'a [u32],
    candidates: &'a Buckets<u32>,
    /// Whether every z is 0, of viewers and sources alike.
    pub(super) is_flat: bool,
}

impl<'a> Cells<'a> {
    pub(super) fn new(
        viewers: &'a mut Buckets<Viewer>,
        candidates: &'a Buckets<u32>,
        is_flat: bool,
    ) -> Self {
        let (viewers, ends) = viewers.all_mut();
        Self { viewers, first: 0, ends, candidates, is_flat }
    }

    /// How many viewers they have.
    pub(crate) fn len(&self) -> usize {
        self.viewers.len()
    }

    fn cell_of(&self, viewer: usize) -> usize {
        self.ends.partition_point(|&end| end as usize <= viewer)
    }

    /// Takes about `count` viewers off the front: at least one, and no more than there are.
    pub(crate) fn take(&mut self, count: usize) -> Self {
        let (first, end) = (self.first, self.first + count);
        let rest_of_cell = self.ends[self.cell_of(end - 1)] as usize - end;
        let count = count + if rest_of_cell <= WHOLE_CELL { rest_of_cell } else { 0 };
        let (viewers, rest) = std::mem::take(&mut self.viewers).split_at_mut(count);
        (self.viewers, self.first) = (rest, first + count);
        Self { viewers, first, ..*self }
    }

    /// Visits each cell that has both viewers and sources that they might see.
    pub(super) fn for_each(&mut self, mut visit: impl FnMut(&mut [Viewer], &[u32])) {
        let (mut cell, mut start) = (self.cell_of(self.first), 0);
        while start < self.len() {
            let end = self.len().min(self.ends[cell] as usize - self.first);
            let candidates = self.candidates.get(cell);
            if start < end && !candidates.is_empty() {
                visit(&mut self.viewers[start..end], candidates);
            }
            (cell, start) = (cell + 1, end);
        }
    }

    /// Gives `visit` the position of each view that a search of them serves.
    pub(crate) fn for_each_view(&mut self, mut visit: impl FnMut(usize)) {
        self.for_each(|viewers, _| viewers.iter().for_each(|viewer| visit(viewer.index as usize)));
    }
}
