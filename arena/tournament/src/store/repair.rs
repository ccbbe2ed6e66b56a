//! Finds damage in a store, and makes the store anew from what is intact.

use std::fmt;
use std::path::PathBuf;

use super::{Row, Store, StoreError, StoreProblem};

/// How many matches are read, and handed on, at a time.
const ROWS_AT_ONCE: usize = 2000;
/// The search for rows beyond an unreadable part ends after skipping this many.
const LONGEST_SKIP: i64 = 1 << 32;

/// What was wrong in a store.
#[derive(Debug, PartialEq, Eq)]
pub struct Damage {
    pub path: PathBuf,
    /// Matches whose rows are not as they were written.
    pub matches: u64,
    /// A copy of a plan or SQLite's own structure is damaged, which may hide more matches.
    pub elsewhere: bool,
}

impl fmt::Display for Damage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} is damaged: ", self.path.display())?;
        match (self.matches, self.elsewhere) {
            (1, false) => f.write_str("1 match has to be played again"),
            (matches, false) => write!(f, "{matches} matches have to be played again"),
            (_, true) => f.write_str("any match that was lost has to be played again"),
        }
    }
}

impl Store {
    /// Reads the whole store, and tells what is wrong with it.
    pub fn inspect(&self) -> Result<Option<Damage>, StoreError> {
        let has_damaged_plan = self.plans()?.iter().any(|plan| plan.is_damaged);
        let report = self.with(|db| {
            Ok(db.query_row("PRAGMA integrity_check(1)", (), |row| Ok(row.get(0).ok()))?)
        });
        let is_whole = unless_damaged(report)?.flatten() == Some("ok".to_owned());
        let damage = self.scan(|_| Ok(()))?;
        if is_whole && !has_damaged_plan {
            return Ok(damage);
        }
        let matches = damage.map_or(0, |damage| damage.matches);
        Ok(Some(Damage { path: self.path.clone(), matches, elsewhere: true }))
    }

    /// Replaces this store with one of today's format that has all that is intact in it.
    pub(super) fn rebuild(self, damage: Option<Damage>) -> Result<Store, StoreError> {
        let store = Store::write_whole(&self.path, |draft| {
            for json in self.plans()?.into_iter().filter_map(|plan| plan.json) {
                draft.add_plan_json(&json)?;
            }
            self.scan(|rows| draft.add(rows)).map(drop)
        })?;
        store.damage.borrow_mut().extend(damage);
        Ok(store)
    }

    /// Hands every intact match to `visit`, some at a time, and tells of the others.
    pub(super) fn scan(
        &self,
        mut visit: impl FnMut(&[Row]) -> Result<(), StoreError>,
    ) -> Result<Option<Damage>, StoreError> {
        let mut damage = Damage { path: self.path.clone(), matches: 0, elsewhere: false };
        let (mut last, mut skip) = (0_i64, 1);
        while skip < LONGEST_SKIP {
            let (mut rows, first) = (Vec::new(), last);
            let read = self.with(|db| {
                let mut select =
                    db.prepare_cached("SELECT *, rowid FROM matches WHERE rowid > ?")?;
                let id_column = select.column_count() - 1;
                let mut found = select.query([first])?;
                for _ in 0..ROWS_AT_ONCE {
                    let Some(columns) = found.next()? else { return Ok(true) };
                    // Rows are numbered without gaps. Their own numbers may be damaged.
                    last = columns.get::<_, i64>(id_column)?.clamp(last + 1, last + skip + 1);
                    match self.intact_row(columns) {
                        Some(row) => rows.push(row),
                        None => damage.matches += 1,
                    }
                }
                Ok(false)
            });
            let is_at_end = unless_damaged(read)?;
            visit(&rows)?;
            if !rows.is_empty() {
                skip = 1;
            }
            match is_at_end {
                Some(true) => break,
                Some(false) => {}
                None => (damage.elsewhere, last, skip) = (true, last + skip, 2 * skip),
            }
        }
        Ok((damage.matches > 0 || damage.elsewhere).then_some(damage))
    }
}

/// `None` if SQLite met damage.
fn unless_damaged<T>(result: Result<T, StoreError>) -> Result<Option<T>, StoreError> {
    match result {
        Err(StoreError { problem: StoreProblem::Damaged, .. }) => Ok(None),
        result => result.map(Some),
    }
}
