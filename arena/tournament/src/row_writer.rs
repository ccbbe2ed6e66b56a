//! Stores matches as they are played, many in each transaction.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use crate::store::{Row, Store, StoreError};

/// Matches wait this long to be stored together, and are all that a kill can lose.
const COMMIT_EVERY: Duration = Duration::from_millis(250);

pub struct RowWriter<'a> {
    store: &'a Store,
    rows: Vec<Row>,
    committed: Instant,
    written: Result<(), StoreError>,
}

impl RowWriter<'_> {
    pub fn new(store: &Store) -> RowWriter<'_> {
        RowWriter { store, rows: Vec::new(), committed: Instant::now(), written: Ok(()) }
    }

    /// Without a row, it only stores those that have waited long enough.
    ///
    /// Breaks if the store failed. [`RowWriter::finish`] then says how.
    pub fn push(&mut self, row: Option<Row>) -> ControlFlow<()> {
        self.rows.extend(row);
        if !self.rows.is_empty() && self.committed.elapsed() >= COMMIT_EVERY {
            self.written = self.store.add(&std::mem::take(&mut self.rows));
            self.committed = Instant::now();
        }
        if self.written.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    }

    pub fn finish(self) -> Result<(), StoreError> {
        self.written.and_then(|()| self.store.add(&self.rows))
    }
}
