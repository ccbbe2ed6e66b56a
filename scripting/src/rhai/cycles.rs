//! Frees the values of a bot that refer to themselves, which Rhai's reference counts never would.
//!
//! A closure holds the variables that it captured and its file's constants, and may be stored in
//! either. So these cells are noted as they are made, and emptied when the match is over.

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use rhai::{Dynamic, GlobalRuntimeState};

trait Clearable {
    fn clear(&self);
}

impl<T: Default> Clearable for RefCell<T> {
    fn clear(&self) {
        self.take();
    }
}

/// The cells that one bot's closures may hold. Dropping this empties them.
#[derive(Default)]
pub struct CapturedCells(Vec<Weak<dyn Clearable>>);

impl CapturedCells {
    /// Puts a variable into a cell, as Rhai does when a closure captures it.
    pub fn share(&mut self, variable: &mut Dynamic) {
        let cell = Rc::new(RefCell::new(variable.take()));
        self.note(&cell);
        *variable = cell.into();
    }

    /// Notes the constants that the running file has defined so far.
    pub fn note_constants(&mut self, global: &GlobalRuntimeState) {
        global.constants.iter().for_each(|constants| self.note(constants));
    }

    fn note(&mut self, cell: &Rc<impl Clearable + 'static>) {
        if self.0.len() == self.0.capacity() {
            self.0.retain(|cell| cell.strong_count() > 0);
            self.0.reserve(self.0.len());
        }
        self.0.push(Rc::downgrade(cell) as _);
    }
}

impl Drop for CapturedCells {
    fn drop(&mut self) {
        self.0.iter().filter_map(Weak::upgrade).for_each(|cell| cell.clear());
    }
}
