//! A class's submissions, rosters, rubrics, grades and reports.

pub mod grades;
pub mod intake;
pub mod report;
mod sheet;
