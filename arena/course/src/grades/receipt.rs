//! What a grade in a course was given for.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Receipt {
    /// It identifies the graded files, whose paths are `files`.
    pub hash: String,
    pub files: Vec<String>,
    /// When they were handed in, or else when the course took them in.
    pub time: String,
    pub is_time_sent: bool,
    pub repetition: Repetition,
}

/// How a student can play the grading matches again, or why they cannot.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Repetition {
    Command {
        command: String,
        /// The version of Agon that gave the grade.
        agon: String,
        /// The hash under which the course keeps the rules, unless they are bundled.
        rules: Option<String>,
    },
    NotReleased,
    NeedsPrivateBot,
    NeedsClass,
    OnlyPositions,
}
