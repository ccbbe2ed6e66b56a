//! Grades and feedback for Moodle, by way of its offline grading worksheet.

mod participants;
mod status;
mod upload;
mod worksheet;

pub use worksheet::{Worksheet, WorksheetError};
