//! A layer's query and key for each position bucket. They depend only on the weights, so each is computed once: when a
//! sequence first reaches its distance. All at once would be a third of the start-up.

use super::fixed::{Pairs, Panel, TILE_COLUMNS};
use super::gemm;
use super::packing::PackedLinear;
use crate::engine::{Activation, Matrix};
use std::cell::{Ref, RefCell};
use std::ops::Range;
use std::rc::Rc;

/// Buckets that are added at a time, at least, since each time costs a sweep over the weights.
const STEP: usize = 32;

pub struct Positions {
    embeddings: Rc<Matrix>,
    project: Rc<PackedLinear>,
    tables: RefCell<Tables>,
}

/// A column for each bucket.
#[derive(Default)]
pub struct Tables {
    pub queries: Pairs,
    pub keys: Pairs,
    known: Range<usize>,
}

impl Positions {
    pub fn new(embeddings: Rc<Matrix>, project: Rc<PackedLinear>) -> Self {
        let mut tables = Tables::default();
        for table in [&mut tables.queries, &mut tables.keys] {
            table.reset(embeddings.columns / 2, embeddings.height().next_multiple_of(TILE_COLUMNS));
        }
        Self { embeddings, project, tables: tables.into() }
    }

    /// Tables that hold these buckets, which ascend.
    pub fn tables(&self, buckets: &[u32]) -> Ref<'_, Tables> {
        let (first, last) = (buckets[0] as usize, buckets[buckets.len() - 1] as usize);
        let (start, end) = (first / STEP * STEP, (last + 1).next_multiple_of(STEP).min(self.embeddings.height()));
        let known = Some(self.tables.borrow().known.clone()).filter(|known| !known.is_empty()).unwrap_or(start..start);
        for missing in [start..known.start, known.end..end].into_iter().filter(|missing| !missing.is_empty()) {
            self.compute(missing);
        }
        self.tables.borrow_mut().known = start.min(known.start)..end.max(known.end);
        self.tables.borrow()
    }

    fn compute(&self, buckets: Range<usize>) {
        let (hidden, Tables { queries, keys, .. }) = (self.embeddings.columns, &mut *self.tables.borrow_mut());
        let values = self.embeddings.values[buckets.start * hidden..buckets.end * hidden].to_vec();
        let projected = gemm::linear(&Matrix { columns: hidden, values }, &self.project, 2 * hidden, Activation::None);
        let mut rows = Pairs::default();
        for (table, first) in [(queries, 0), (keys, hidden)] {
            rows.left(Panel { values: &projected.values[first..], width: hidden, ..Panel::whole(&projected) });
            table.set_columns(buckets.start, &rows);
        }
    }
}
