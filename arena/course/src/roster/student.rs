//! One person on a roster.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Student {
    pub name: String,
    /// No other student on the roster has it.
    pub id: String,
    pub team: Option<String>,
    pub email: Option<String>,
    /// A platform's export can have several, such as a student number and a login.
    pub other_ids: Vec<String>,
}

/// An id, whatever its case, and with or without the zeros in front that a spreadsheet drops.
pub fn id_key(id: &str) -> String {
    let id = id.trim();
    let is_number = id.bytes().all(|byte| byte.is_ascii_digit());
    if is_number { id.trim_start_matches('0').to_owned() } else { id.to_lowercase() }
}
