//! The teacher's private list of similar bots.

use std::path::Path;

use super::{Output, ReportError};
use crate::similar::SimilarBots;

const PAGE: &str = "data/similar.html";

/// Writes the list and its page, and returns the line that tells the teacher of them.
pub fn write(
    similar: Option<&SimilarBots>,
    output: &Output,
    folder: &Path,
) -> Result<String, ReportError> {
    let Some(similar) = similar else {
        return Ok(
            "Similar bots:      not compared, since a merge has no bots. For that, run the \
                   tournament's command without --shard."
                .to_owned(),
        );
    };
    let list = serde_json::to_string_pretty(&similar.groups).expect("it is plain data");
    output.write("data/similar.json", list + "\n")?;
    output.write(PAGE, similar.page()?)?;
    let page = folder.join(PAGE);
    Ok(match similar.groups.len() {
        0 => "Similar bots:      none".to_owned(),
        1 => format!("Similar bots:      1 group, private: {}", page.display()),
        count => format!("Similar bots:      {count} groups, private: {}", page.display()),
    })
}
