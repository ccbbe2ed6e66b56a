//! A class's submissions, rosters, rubrics, grades and reports.

pub mod grades;
pub mod intake;
pub mod report;
pub mod roster;
mod sheet;
mod spelling;

pub use sheet::SheetError;
