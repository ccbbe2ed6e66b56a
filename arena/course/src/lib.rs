//! A class's submissions, rosters, rubrics, grades and reports.

pub mod grades;
pub mod intake;
pub mod knockout;
pub mod leaks;
pub mod report;
pub mod roster;
pub mod settings;
mod sheet;
pub mod similar;
mod spelling;
pub mod term;
pub mod tournament;

pub use sheet::{SheetError, to_bytes as sheet_bytes};
