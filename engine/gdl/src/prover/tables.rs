//! Remembers the answers to each call, for as long as they hold.

use super::plan::ModeId;
use crate::rows::Rows;
use crate::terms::{NONE, Row, Term};

pub type TableId = u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TableStatus {
    /// Its rules must run, or run again.
    Due,
    /// It is part of a recursion that began at this height of the open tables, and may still grow.
    Open(u32),
    Complete,
}

pub struct AnswerTable {
    pub progress: TableStatus,
    first: u32,
    last: u32,
}

/// A place in a table. It also reaches answers that are added later.
#[derive(Clone, Copy, Default)]
pub struct Cursor {
    table: TableId,
    answer: u32,
}

impl Cursor {
    pub fn before(table: TableId) -> Cursor {
        Cursor { table, answer: NONE }
    }
}

#[derive(Default)]
pub struct AnswerTables {
    /// Each table's mode and given arguments.
    pub calls: Rows,
    pub tables: Vec<AnswerTable>,
    /// Each answer's table and terms.
    answers: Rows,
    /// The following answer of the same table.
    links: Vec<u32>,
    /// The lookups whose rows have been spread over tables.
    indexed: Vec<bool>,
}

impl AnswerTables {
    pub fn size(&self) -> usize {
        self.calls.size() + self.answers.size() + 4 * self.tables.len() + self.links.len()
    }

    pub fn clear(&mut self) {
        self.calls.clear();
        self.tables.clear();
        self.answers.clear();
        self.links.clear();
        self.indexed.clear();
    }

    #[inline]
    pub fn table(&mut self, call: &[u32]) -> TableId {
        let (table, is_new) = self.calls.intern(call);
        if is_new {
            self.tables.push(AnswerTable { progress: TableStatus::Due, first: NONE, last: NONE });
        }
        table
    }

    #[inline]
    pub fn is_empty(&self, table: TableId) -> bool {
        self.tables[table as usize].first == NONE
    }

    /// Adds an answer, which starts with its table. True if it is new.
    #[inline]
    pub fn add(&mut self, answer: &[u32]) -> bool {
        let (id, is_new) = self.answers.intern(answer);
        if is_new {
            self.link(answer[0], id);
        }
        is_new
    }

    /// Adds an answer that cannot come twice.
    pub fn push(&mut self, answer: &[u32]) {
        let id = self.answers.push(answer);
        self.link(answer[0], id);
    }

    fn link(&mut self, table: TableId, answer: u32) {
        let table = &mut self.tables[table as usize];
        match std::mem::replace(&mut table.last, answer) {
            NONE => table.first = answer,
            last => self.links[last as usize] = answer,
        }
        self.links.push(NONE);
    }

    #[inline]
    pub fn next(&self, cursor: &mut Cursor) -> Option<&[Term]> {
        let next = match cursor.answer {
            NONE => self.tables[cursor.table as usize].first,
            answer => self.links[answer as usize],
        };
        (next != NONE).then(|| {
            cursor.answer = next;
            &self.answers.get(next)[1..]
        })
    }

    #[inline]
    pub fn is_indexed(&self, mode: ModeId) -> bool {
        self.indexed.get(mode as usize) == Some(&true)
    }

    pub fn mark_indexed(&mut self, mode: ModeId) {
        self.indexed.resize(self.indexed.len().max(mode as usize + 1), false);
        self.indexed[mode as usize] = true;
    }

    /// Files `row` under its `given` columns.
    pub fn index(&mut self, mode: ModeId, given: &[bool], row: &[Term]) {
        let (mut call, mut answer) = (Row::from(&[mode]), Row::from(&[0]));
        for (term, is_given) in row.iter().zip(given) {
            if *is_given { &mut call } else { &mut answer }.push(*term);
        }
        answer[0] = self.table(&call);
        self.push(&answer);
    }
}
